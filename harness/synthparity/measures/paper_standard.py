"""The standard of Chandra et al. (2022): no test tells the synthetic table from the original.

A verbatim copy meets it, and small tables meet it more easily, so it is no measure of safety.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from synthparity.measures.cucconi import cucconi_test
from synthparity.measures.information import raw_entropy
from synthparity.measures.kraskov import kraskov_mi
from synthparity.measures.marginals import ks_test
from synthparity.measures.model_comparison import ModelComparison
from synthparity.measures.result import Block, Result
from synthparity.measures.tables import Tables
from synthparity.table.binning import blank_codes

ALPHA = 0.05
NEIGHBOURS = 3
MI_ROWS = 5000
"""The most rows of a table from which MI is estimated, as its cost grows with their square."""


@dataclass(frozen=True, eq=False, repr=False)
class PaperStandard(Result):
    """The paper's tests and information measures.

    Attributes
    ----------
    tested
        The columns of numbers and dates. As in the paper, categories get no test.
    ks_distance, ks_p, cucconi_p
        Of shape (syntheses, ``tested``), for the values that are not missing.
    columns, entropy
        Bits in each column's exact values, of shape (1 + syntheses, columns), the original first.
    mi
        Nats between the target and all other columns, the original first; ``None`` without one.
    models
        The repeated splits and their t-test; ``None`` without a target.
    """

    measure = "paper_standard"
    tested: tuple[str, ...]
    ks_distance: np.ndarray
    ks_p: np.ndarray
    cucconi_p: np.ndarray
    columns: tuple[str, ...]
    entropy: np.ndarray
    mi: np.ndarray | None
    models: ModelComparison | None
    notes: tuple[str, ...] = ()

    def to_frame(self) -> pd.DataFrame:
        """Give a row per synthesis and test, with its p-value and whether that reaches 0.05."""
        rows = []
        for i in range(len(self.ks_p)):
            for test, found in (("ks", self.ks_p[i]), ("cucconi", self.cucconi_p[i])):
                rows += [(i + 1, test, *pair) for pair in zip(self.tested, found, strict=True)]
            if self.models is not None:
                rows.append((i + 1, "t", self.models.target, self.models.p_values[i]))
        frame = pd.DataFrame(rows, columns=["synthesis", "test", "column", "p"])
        return frame.assign(met=frame["p"] >= ALPHA)

    @property
    def met(self) -> tuple[bool, ...]:
        """Per synthesis, whether some test applies and every p is known and at least 0.05."""
        every = self.to_frame().groupby("synthesis")["met"].all()
        return tuple(bool(every.get(i + 1, False)) for i in range(len(self.ks_p)))

    def to_dict(self) -> dict[str, Any]:
        """Give plain values, with ``alpha`` and ``met``."""
        return {**super().to_dict(), "alpha": ALPHA, "met": list(self.met)}

    def _blocks(self) -> Iterator[Block]:
        frame = self.to_frame()
        yield f"The paper's standard, that every p be at least {ALPHA}"
        for i, met in enumerate(self.met, 1):
            own = frame.loc[frame["synthesis"] == i, "met"]
            count = f"by {own.sum()} of {len(own)} tests" if len(own) else "as no test applies"
            yield f"Synthesis {i}: {'met' if met else 'not met'}, {count}"
        if not frame["met"].all():
            yield frame[~frame["met"]].set_index(["synthesis", "test", "column"])[["p"]]
        if self.models is not None:
            yield from self.models._blocks()
        tables = ["original", *(f"synthesis {i}" for i in range(1, len(self.entropy)))]
        information = pd.DataFrame({"mean entropy (bits)": self.entropy.mean(axis=1)}, tables)
        yield information if self.mi is None else information.assign(**{"MI (nats)": self.mi})
        yield from self.notes


def paper_standard(
    tables: Tables, models: ModelComparison | None = None, *, seed: int = 0
) -> PaperStandard:
    """Test each column of numbers and measure entropy; with ``models``, also MI with its target."""
    names = tables.names(None, "the table")
    tested = tuple(
        name
        for name in names
        if not tables.schema[name].is_factor and tables.schema[name].kind != "constant"
    )
    found = np.empty((3, len(tables.synthetic), len(tested)))
    for j, name in enumerate(tested):
        real, *others = tables.split(blank_codes(tables.pooled(name), tables.codes[name]))
        for i, other in enumerate(others):
            found[:, i, j] = (*ks_test(real, other), cucconi_test(real, other)[1])
    everything = (tables.original, *tables.synthetic)
    entropy = np.array([[raw_entropy(table[name]) for name in names] for table in everything])
    mi, notes = None, tables.left_out(None)
    if models is not None:
        mi = _mi_with(models.target, tables, names, seed)
        if max(tables.sizes) > MI_ROWS:
            notes += (f"MI is estimated from {MI_ROWS:,} random rows of each larger table.",)
    return PaperStandard(tested, found[0], found[1], found[2], names, entropy, mi, models, notes)


def _mi_with(target: str, tables: Tables, names: tuple[str, ...], seed: int) -> np.ndarray:
    rng, others, found = np.random.default_rng(seed), [n for n in names if n != target], []
    for table in (tables.original, *tables.synthetic):
        if table.n_rows <= NEIGHBOURS:
            found.append(np.nan)
            continue
        rows = table.take(np.sort(rng.permutation(table.n_rows)[:MI_ROWS]))
        found.append(kraskov_mi(rows, others, [target], tables.cont_na, k=NEIGHBOURS, seed=seed))
    return np.array(found)
