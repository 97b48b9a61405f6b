"""Each column's frequencies, original beside synthetic: R's ``compare`` and ``multi.compare``."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from synthparity.errors import InputError
from synthparity.measures.arguments import one_of, whole_number
from synthparity.measures.grouping import MISSING, binned, exact, written
from synthparity.measures.marginals import ks_test
from synthparity.measures.result import Block, Result
from synthparity.measures.tables import Tables
from synthparity.measures.tabular import TablesUtility, utility_tables
from synthparity.table.binning import Bins, blank_codes, ordinary, pretty_breaks

_FEW_VALUES = 6
_MAX_GROUPS = 1000


@dataclass(frozen=True, eq=False)
class Frequencies:
    """The counts of one column. They are exact, so a small one is confidential.

    Attributes
    ----------
    labels
        The cells: levels, or bins named by their lower edge, then kinds of missing value.
    edges
        The edges of the bins, written out; empty for a column shown as categories.
    counts
        Of shape (1 + syntheses, groups, cells); the original's come first.
    ks, ks_p
        For a column of numbers, each synthesis's Kolmogorov-Smirnov distance and p-value.
    """

    name: str
    labels: tuple[str, ...]
    edges: tuple[str, ...]
    counts: np.ndarray
    ks: tuple[float, ...] = ()
    ks_p: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        self.counts.flags.writeable = False


def heights(counts: np.ndarray, stat: str) -> np.ndarray:
    """Turn ``Frequencies.counts`` into the original's and the mean synthesis's ``stat``."""
    pair = np.array([counts[0], counts[1:].mean(axis=0)])
    with np.errstate(invalid="ignore"):
        return pair if stat == "counts" else 100 * pair / pair.sum(axis=2, keepdims=True)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Frequencies and one-way utility of each column.

    Attributes
    ----------
    by, groups
        The grouping columns, and their labels in each group; one empty group without ``by``.
    """

    measure = "compare"
    columns: tuple[Frequencies, ...]
    stat: str
    by: tuple[str, ...]
    groups: tuple[tuple[str, ...], ...]
    utility: TablesUtility
    notes: tuple[str, ...]

    @property
    def vars(self) -> tuple[str, ...]:
        """The columns compared."""
        return self.utility.vars

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Per column, R's table: rows ``observed`` and ``synthetic``, in each group."""
        sources = ["observed", "synthetic"]
        rows = [(*group, source) for group in self.groups for source in sources]
        index = pd.MultiIndex.from_tuples(rows, names=[*self.by, None]) if self.by else sources
        return {
            column.name: pd.DataFrame(
                heights(column.counts, self.stat).swapaxes(0, 1).reshape(len(rows), -1),
                index,
                list(column.labels),
            )
            for column in self.columns
        }

    @property
    def tab_utility(self) -> pd.DataFrame:
        """Per column, its one-way utility and its KS test, as means over the syntheses."""
        frame = self.utility.to_frame()[["pMSE", "S_pMSE", "df"]].rename_axis(None)
        frame["KS"] = [np.mean(column.ks or np.nan) for column in self.columns]
        frame["KS_p"] = [np.mean(column.ks_p or np.nan) for column in self.columns]
        return frame

    def to_frame(self) -> pd.DataFrame:
        """Give a row per column, group and cell, with its ``observed`` and ``synthetic`` figure."""
        rows = [
            (column.name, ", ".join(group), label, *figures)
            for column in self.columns
            for group, cells in zip(
                self.groups, heights(column.counts, self.stat).transpose(1, 2, 0), strict=True
            )
            for label, figures in zip(column.labels, cells, strict=True)
        ]
        frame = pd.DataFrame(rows, columns=["column", "group", "cell", "observed", "synthetic"])
        return frame if self.by else frame.drop(columns="group")

    def _blocks(self) -> Iterator[Block]:
        mean = f" (means of {self.utility.m} syntheses)" if self.utility.m > 1 else ""
        yield f"Each column, original against synthetic{mean}"
        yield self.tab_utility
        within = f" by {', '.join(self.by)}" if self.by else ""
        yield f"`.tables` has the {self.stat}{within}, and `.plot()` draws them."
        yield from self.notes


def compare(
    tables: Tables,
    vars: Sequence[str] | None = None,
    *,
    by: Sequence[str] = (),
    stat: str = "percents",
    breaks: int = 20,
    ngroups: int = 5,
) -> Comparison:
    """Tabulate each column; see :func:`synthparity.compare`."""
    one_of(stat, "stat", ("percents", "counts"))
    whole_number(breaks, "breaks", 1)
    by = tables.names(by, "by") if len(by) else ()
    names = [name for name in tables.names(vars, "vars") if vars is not None or name not in by]
    utility = utility_tables(tables, "oneway", names, ngroups=ngroups)
    group, groups = _groups(tables, by, ngroups)
    columns = tuple(_frequencies(tables, name, breaks, group, len(groups)) for name in names)
    return Comparison(columns, stat, by, groups, utility, tables.left_out(vars))


def _groups(
    tables: Tables, by: tuple[str, ...], ngroups: int
) -> tuple[np.ndarray, tuple[tuple[str, ...], ...]]:
    """Give each pooled row's group, and the labels of the groups that occur."""
    if not by:
        return np.zeros(sum(tables.sizes), np.int64), ((),)
    groupings = [binned(tables, name, ngroups) for name in by]
    shape = [grouping.size for grouping in groupings]
    if math.prod(max(size - 1, 1) for size in shape) > _MAX_GROUPS:
        raise InputError(
            f"`by` makes over {_MAX_GROUPS:,} groups. Group by fewer columns or categories."
        )
    flat = np.ravel_multi_index([grouping.groups for grouping in groupings], shape)
    present, group = np.unique(flat, return_inverse=True)
    labels = [
        map(g.label, i) for g, i in zip(groupings, np.unravel_index(present, shape), strict=True)
    ]
    return group, tuple(zip(*labels, strict=True))


def _frequencies(
    tables: Tables, name: str, breaks: int, group: np.ndarray, n_groups: int
) -> Frequencies:
    column, values, codes = tables.schema[name], tables.pooled(name), tables.codes[name]
    edges: tuple[str, ...] = ()
    tests = []
    as_categories = column.is_factor
    if not column.is_factor:
        original, *synthetic = tables.split(blank_codes(values, codes))
        tests = [ks_test(original, other) for other in synthetic]
        pool = ordinary(values, codes)
        few = len(pd.unique(ordinary(tables.original[name]))) < _FEW_VALUES
        # A generator that blurs a few values into thousands still gets a histogram.
        few = few and len(pd.unique(pool)) <= max(breaks, 2 * _FEW_VALUES)
        as_categories = few or len(pool) == 0 or pool.min() == pool.max()
    if as_categories:
        grouping = exact(tables, name)
        cell, labels = grouping.groups, list(map(grouping.label, range(grouping.size)))
    else:
        ends = pretty_breaks(pool.min(), pool.max(), breaks)
        # A value on an edge, give or take rounding, belongs to the bin below it.
        cell = Bins(np.nextafter(ends[1:-1] + 1e-7 * (ends[1] - ends[0]), np.inf), codes)(values)
        edges = tuple(written(column, end, digits=14) for end in ends)
        labels = [*edges[:-1], *(f"miss.{written(column, code)}" for code in codes), MISSING]
    counts = tables.count(group * len(labels) + cell, n_groups * len(labels))
    counts = counts.reshape(-1, n_groups, len(labels))
    if not counts[..., -1].any():
        counts, labels = counts[..., :-1], labels[:-1]
    ks, ks_p = tuple(test[0] for test in tests), tuple(test[1] for test in tests)
    return Frequencies(name, tuple(labels), edges, counts, ks, ks_p)
