"""Unique people who reappear in a synthesis: R's ``replicated.uniques``."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from synthparity.measures.grouping import crossed, exact
from synthparity.measures.result import Block, Mean, Scores
from synthparity.measures.statistic import measured_columns
from synthparity.measures.tables import Tables

_NAMES = (
    *("n", "k", "original_uniques", "synthetic_uniques", "synthetic_uniques_in_original"),
    *("replicated_uniques", "percent_of_original", "percent_of_synthetic"),
)


@dataclass(frozen=True, eq=False, repr=False)
class ReplicatedUniques(Scores):
    """Counts of key combinations. Each statistic's attribute is a mean over the syntheses.

    Attributes
    ----------
    n, k
        The rows of the original and of a synthesis.
    original_uniques, synthetic_uniques
        Combinations that occur once in that table.
    synthetic_uniques_in_original
        Synthetic uniques that the original holds, any number of times.
    replicated_uniques
        Combinations that are unique in both.
    percent_of_original, percent_of_synthetic
        The replicated uniques as a percentage of ``n``, and of ``k``.
    repU_rm, synU_rm
        Per synthesis, flags of the rows that are replicated uniques, and of those that are
        synthetic uniques in the original. They point at real people, so the JSON form lacks them.
    """

    measure = "replicated_uniques"
    keys: tuple[str, ...]
    repU_rm: tuple[np.ndarray, ...] = field(metadata={"json": False})
    synU_rm: tuple[np.ndarray, ...] = field(metadata={"json": False})

    n, k, original_uniques, synthetic_uniques = Mean(), Mean(), Mean(), Mean()
    synthetic_uniques_in_original, replicated_uniques = Mean(), Mean()
    percent_of_original, percent_of_synthetic = Mean(), Mean()

    def _blocks(self) -> Iterator[Block]:
        keys = ", ".join(self.keys) if len(self.keys) <= 8 else f"{len(self.keys)} columns"
        yield f"Replicated uniques on {keys}"
        rows = (
            *("Original rows", "Synthetic rows", "Unique in the original"),
            *("Unique in the synthesis", "  and present in the original"),
            *("  and unique there (replicated)", "Replicated, % of original rows"),
            "Replicated, % of synthetic rows",
        )
        yield self._shown(*_NAMES).T.set_axis(rows)


def replicated_uniques(tables: Tables, keys: Sequence[str] | None = None) -> ReplicatedUniques:
    """Count unique key combinations; see :func:`synthparity.replicated_uniques`."""
    results = [_count(tables, names) for names in key_sets(tables, keys)]
    return max(results, key=lambda result: result.replicated_uniques)


def key_sets(tables: Tables, keys: Sequence[str] | None) -> list[tuple[str, ...]]:
    """Give ``keys``, or else all columns both with and without identifiers and free text.

    A fresh identifier would hide every copied row, and a copied one may be what makes it unique.
    """
    if keys is not None:
        return [tables.names(keys, "keys")]
    measured = tuple(column.name for column in measured_columns(tables.schema))
    return [names for names in dict.fromkeys([measured, tables.schema.names]) if names]


def _count(tables: Tables, names: tuple[str, ...]) -> ReplicatedUniques:
    key, bound = crossed([exact(tables, name) for name in names])
    original, *synthetic = tables.split(key)
    in_original = np.bincount(original, minlength=bound)
    n, n_unique = len(original), np.count_nonzero(in_original == 1)
    values, replicated, present = [], [], []
    for rows in synthetic:
        alone, real = np.bincount(rows)[rows] == 1, in_original[rows]
        present.append(alone & (real > 0))
        replicated.append(alone & (real == 1))
        k, count = len(rows), replicated[-1].sum()
        counts = (n, k, n_unique, alone.sum(), present[-1].sum(), count)
        values.append((*counts, 100 * count / n, 100 * count / k))
    return ReplicatedUniques(_NAMES, np.array(values), names, tuple(replicated), tuple(present))
