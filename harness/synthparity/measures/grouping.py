"""Columns as groups, and combinations of groups as cells. Values are compared, never text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from synthparity.measures.tables import Tables
from synthparity.table.binning import Bins, level_groups, ordinary, quantile_breaks
from synthparity.table.schema import Column

MISSING = "<NA>"
_LAST_DIGIT = 1e-15


@dataclass(frozen=True, eq=False)
class Grouping:
    """One column of all the tables, pooled, as group numbers. The last group is missing."""

    groups: np.ndarray = field(repr=False)
    size: int
    _label: Callable[[int], str] = field(repr=False)

    def label(self, group: int) -> str:
        """Name a group. The name may be a real value."""
        return MISSING if group == self.size - 1 else self._label(group)

    @property
    def is_missing(self) -> np.ndarray:
        """Which rows are missing."""
        return self.groups == self.size - 1


def exact(tables: Tables, name: str) -> Grouping:
    """Give each level or number a group of its own, in rising order.

    Fractions that differ only in their last digit, as after a trip through a text file, are equal.
    """
    column, values = tables.schema[name], tables.pooled(name)
    if (levels := column.levels) is not None:
        return Grouping(
            level_groups(values, len(levels)), len(levels) + 1, lambda i: str(levels[i])
        )
    seen, distinct = pd.factorize(values)
    order = np.argsort(distinct)
    distinct = distinct[order]
    whole, starts = distinct == np.rint(distinct), np.ones(len(distinct), bool)
    starts[1:] = (np.diff(distinct) > _LAST_DIGIT * np.abs(distinct[1:])) | (whole[1:] & whole[:-1])
    distinct = distinct[starts]
    group_of = np.full(len(order) + 1, len(distinct))  # Missing is -1, so it takes the last.
    group_of[order] = np.cumsum(starts) - 1
    return Grouping(group_of[seen], len(distinct) + 1, lambda i: written(column, distinct[i]))


def binned(tables: Tables, name: str, ngroups: int, *, at_least_three: bool = True) -> Grouping:
    """Group numbers by their pooled quantiles, as R does. Each missing code is a further group."""
    column = tables.schema[name]
    if column.is_factor:
        return exact(tables, name)
    values, codes = tables.pooled(name), tables.codes[name]
    pool = np.sort(ordinary(values, codes))
    if np.count_nonzero(pool[1:] != pool[:-1]) < ngroups:
        return exact(tables, name)
    breaks = quantile_breaks(pool, ngroups, len(codes) if at_least_three else None)
    bins = Bins(breaks[1:-1], codes)
    ends = [written(column, end, digits=6) for end in breaks]
    if len(set(ends)) < len(ends):
        ends = [written(column, end) for end in breaks]
    labels = [f"[{ends[i]}, {ends[i + 1]})" for i in range(len(ends) - 1)]
    labels[-1] = labels[-1][:-1] + "]"
    labels += [written(column, code) for code in codes]
    return Grouping(bins(values), bins.n_groups, labels.__getitem__)


def written(column: Column, number: float, digits: int = 15) -> str:
    """Write an encoded number or date for a label."""
    if column.kind == "date":
        return str(np.datetime64(round(number * 86400), "s")).removesuffix("T00:00:00")
    return f"{float(f'{number:.{digits}g}') + 0:.15g}"


def cells(parts: Sequence[tuple[np.ndarray, int]]) -> tuple[np.ndarray, int]:
    """Number the combinations of several (groups, size), and give a bound on those numbers.

    The bound never exceeds twice the rows, so counts by cell fit in memory for any keys.
    """
    combined, bound = parts[0]
    for groups, size in parts[1:]:
        if bound * size >= 2**63:
            combined, bound = _renumbered(combined)
        combined, bound = combined * size + groups, bound * size
    return _renumbered(combined) if bound > 2 * len(combined) else (combined, bound)


def crossed(groupings: Sequence[Grouping]) -> tuple[np.ndarray, int]:
    """Give the ``cells`` of some groupings."""
    return cells([(grouping.groups, grouping.size) for grouping in groupings])


def _renumbered(numbers: np.ndarray) -> tuple[np.ndarray, int]:
    dense, distinct = pd.factorize(numbers)
    return dense, len(distinct)
