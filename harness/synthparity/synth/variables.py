"""From a table's columns to the complete variables that models see, and back.

A factor's missing value becomes its last level. A column of numbers with missing values or
special codes becomes two variables: an indicator of which it is, and the ordinary value. A column
of ``numtocat`` is split likewise, but its indicator has a level for each group of ordinary values.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from synthparity.fitting.features import Features
from synthparity.table import Column, Table
from synthparity.table.binning import balanced_bins, quantile_breaks


@dataclass(frozen=True, eq=False)
class Variable:
    """One row of ``Features.values``.

    ``meanings`` gives the encoded cell that each level of a factor stands for, and is ``None``
    for a number. In an indicator, a level of ordinary values has the meaning ``inf``.
    """

    name: str
    column: Column
    meanings: np.ndarray | None = field(default=None, repr=False)

    @property
    def n_levels(self) -> int:
        """The number of levels, missing included; 0 for a number."""
        return 0 if self.meanings is None else len(self.meanings)

    def meant(self, values: np.ndarray) -> np.ndarray:
        """Give the encoded cells that its values stand for."""
        if self.meanings is None or (
            self.column.is_factor and self.n_levels == self.column.n_levels
        ):
            return values
        return self.meanings.take(values.astype(np.intp))


@dataclass(frozen=True)
class Parts:
    """The positions of one column's variables."""

    value: int
    indicator: int | None = None
    grouped: bool = False

    @property
    def modelled(self) -> int:
        """The variable that the column's own method draws."""
        return self.indicator if self.grouped and self.indicator is not None else self.value

    @property
    def predicting(self) -> tuple[int, ...]:
        """The variables through which the column predicts others."""
        if self.indicator is None or self.grouped:
            return (self.modelled,)
        return self.value, self.indicator


@dataclass(frozen=True, eq=False)
class Layout:
    """Every variable, in the order in which R hands predictors to a model.

    The methods take ``values`` of shape (variables, rows), original or synthetic. In a plain
    layout, those are the table's own cells.
    """

    variables: tuple[Variable, ...]
    parts: Mapping[str, Parts]
    features: Features
    is_plain: bool

    def cells(self, name: str, values: np.ndarray) -> np.ndarray:
        """Recombine a column's encoded cells."""
        parts = self.parts[name]
        cells = self._meant(parts.value, values)
        if parts.indicator is None:
            return cells
        special = self._meant(parts.indicator, values)
        return np.where(special == np.inf, cells, special)

    def is_ordinary(self, name: str, values: np.ndarray) -> np.ndarray:
        """Tell in which rows a column's value variable counts."""
        if (indicator := self.parts[name].indicator) is None:
            return np.ones(values.shape[1], bool)
        return np.asarray(self._meant(indicator, values) == np.inf)

    def store(self, name: str, cells: np.ndarray, values: np.ndarray) -> None:
        """Let later models see cells that no model drew. A kind that they never saw is replaced."""
        parts = self.parts[name]
        if parts.grouped:
            return
        if parts.indicator is not None:
            kinds = self.variables[parts.indicator].meanings
            assert kinds is not None
            special = np.isnan(cells) | np.isin(cells, kinds)
            values[parts.indicator] = _levels(kinds, np.where(special, cells, np.inf))
            values[parts.value] = np.where(special, 0, cells)
        elif (meanings := self.variables[parts.value].meanings) is not None:
            values[parts.value] = _levels(meanings, cells)
        else:
            values[parts.value] = cells
            if (missing := np.isnan(cells)).any():
                values[parts.value, missing] = np.median(self.features.values[parts.value])

    def _meant(self, variable: int, values: np.ndarray) -> np.ndarray:
        return self.variables[variable].meant(values[variable])


_Filled = tuple[Variable, np.ndarray]


def expand(
    original: Table,
    codes: Mapping[str, Sequence[float]],
    minnumlevels: int = 1,
    groups: Mapping[str, int] | None = None,
    numbers: Collection[str] = (),
) -> Layout:
    """Give the variables and their values.

    ``codes`` are each column's special numbers, and ``groups`` the number of groups of each column
    of ``numtocat``. A column with no more than ``minnumlevels`` distinct values becomes a factor,
    unless it is one of the ``numbers``.
    """
    first: list[_Filled] = []
    added: list[_Filled] = []
    parts: dict[str, Parts] = {}
    later: dict[str, int] = {}
    for column, cells in zip(original.schema, original.values, strict=True):
        name, missing = column.name, np.isnan(cells)
        special = missing | np.isin(cells, codes[name]) if codes.get(name) else missing
        parts[name] = Parts(len(first))
        if column.is_factor:
            meanings = np.arange(column.n_levels, dtype=np.float64)
            if missing.any():
                meanings, cells = np.append(meanings, np.nan), np.fmin(cells, column.n_levels)
            first.append((Variable(name, column, meanings), cells))
        elif groups and name in groups and not _has_at_most(1, cells[~special]):
            later[name], parts[name] = len(added), Parts(0, len(first), grouped=True)
            first.append(_as_groups(column, cells, special, groups[name]))
            added.append((Variable(f"{name} (in its group)", column), np.where(special, 0, cells)))
        elif special.all() or (name not in numbers and _has_at_most(minnumlevels, cells)):
            first.append(_as_factor(name, column, cells))
        elif special.any():
            later[name] = len(added)
            added.append((Variable(name, column), np.where(special, 0, cells)))
            added.append(_as_factor(f"{name} (missing)", column, np.where(special, cells, np.inf)))
        else:
            first.append((Variable(name, column), cells))
    for name, offset in later.items():
        value, grouped = len(first) + offset, parts[name].grouped
        parts[name] = Parts(value, parts[name].indicator if grouped else value + 1, grouped)

    variables, filled = zip(*first, *added, strict=True)
    is_plain = not added and all(np.may_share_memory(row, original.values) for row in filled)
    features = Features(
        np.ascontiguousarray(original.values) if is_plain else np.stack(filled),
        np.array([variable.n_levels for variable in variables], np.int64),
        np.array([variable.column.kind == "ordered" for variable in variables]),
    )
    return Layout(variables, parts, features, is_plain)


def _has_at_most(count: int, numbers: np.ndarray) -> bool:
    """Tell whether there are so few distinct numbers, not counting NaN."""
    # The first rows nearly always settle it, which saves sorting the column.
    if len({x for x in numbers[: 50 * count + 1].tolist() if x == x}) > count:
        return False
    return len(np.unique(numbers[~np.isnan(numbers)])) <= count


def _levels(meanings: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return np.minimum(np.searchsorted(meanings, cells), len(meanings) - 1)


def _as_factor(name: str, column: Column, cells: np.ndarray) -> _Filled:
    meanings, levels = np.unique(cells, return_inverse=True)  # NaN sorts last, as one value.
    return Variable(name, column, meanings), levels.astype(np.float64)


def _as_groups(column: Column, cells: np.ndarray, special: np.ndarray, count: int) -> _Filled:
    """Bin as R's ``numtocat.syn``. The levels are the codes, the bins, and then missing."""
    ordinary = cells[~special]
    breaks = quantile_breaks(ordinary, count, None)
    if _has_at_most(count, ordinary):
        breaks = np.array([ordinary.min(), *balanced_bins(ordinary, count).cuts, ordinary.max()])
    elif len(breaks) <= 3:
        breaks = np.linspace(ordinary.min(), ordinary.max(), count + 1)
    # R sorts the groups by their labels as text, which fixes the order of a cross-table's cells.
    labels = [f"[{low:.8g},{high:.8g}" for low, high in pairwise(breaks)]
    places = np.argsort(np.argsort(labels, kind="stable"))
    bins = np.unique(places[np.searchsorted(breaks[1:-1], ordinary, "right")], return_inverse=True)
    kinds, levels = np.unique(np.where(special, cells, np.inf), return_inverse=True)
    at, n_bins = int(np.searchsorted(kinds, np.inf)), len(bins[0])
    levels[levels > at] += n_bins - 1
    levels[~special] = at + bins[1]
    meanings = np.insert(kinds, at, np.full(n_bins - 1, np.inf))
    return Variable(column.name, column, meanings), levels.astype(np.float64)
