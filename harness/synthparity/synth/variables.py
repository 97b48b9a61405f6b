"""From a table's columns to the complete variables that models see, and back.

A factor's missing value becomes its last level. A column of numbers with missing values or
special codes becomes two variables: an indicator of which it is, and the ordinary value.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from synthparity.fitting.features import Features
from synthparity.table import Column, Table


@dataclass(frozen=True, eq=False)
class Variable:
    """One row of ``Features.values``.

    ``meanings`` gives the encoded cell that each level of a factor stands for, and is ``None``
    for a number. In an indicator, the level of ordinary values has the meaning ``inf``.
    """

    name: str
    column: Column
    meanings: np.ndarray | None = field(default=None, repr=False)

    @property
    def n_levels(self) -> int:
        """The number of levels, missing included; 0 for a number."""
        return 0 if self.meanings is None else len(self.meanings)


@dataclass(frozen=True)
class Parts:
    """The variables of one column, and the indicator's level for ordinary values."""

    value: int
    indicator: int | None = None
    ordinary: int = 0

    @property
    def variables(self) -> tuple[int, ...]:
        """Their positions."""
        return (self.value,) if self.indicator is None else (self.value, self.indicator)


@dataclass(frozen=True, eq=False)
class Layout:
    """Every variable, in the order in which R hands predictors to a model."""

    variables: tuple[Variable, ...]
    parts: Mapping[str, Parts]

    def cells(self, name: str, values: np.ndarray) -> np.ndarray:
        """Recombine a column's encoded cells from ``values`` (variables, rows)."""
        parts = self.parts[name]
        cells = self._meant(parts.value, values)
        if parts.indicator is None:
            return cells
        special = self._meant(parts.indicator, values)
        return np.where(special == np.inf, cells, special)

    def _meant(self, variable: int, values: np.ndarray) -> np.ndarray:
        meanings = self.variables[variable].meanings
        return values[variable] if meanings is None else meanings[values[variable].astype(np.intp)]


def expand(
    original: Table, codes: Mapping[str, Sequence[float]], minnumlevels: int = 1
) -> tuple[Layout, Features]:
    """Give the variables and their values.

    ``codes`` are each column's special numbers. A column of numbers with no more than
    ``minnumlevels`` distinct values becomes a factor.
    """
    whole: list[tuple[Variable, np.ndarray]] = []
    split: list[tuple[Variable, np.ndarray]] = []
    ordinary_level = {}
    for column, cells in zip(original.schema, original.values, strict=True):
        missing = np.isnan(cells)
        special = (
            missing | np.isin(cells, codes[column.name]) if codes.get(column.name) else missing
        )
        if column.is_factor:
            meanings = np.arange(column.n_levels + missing.any(), dtype=np.float64)
            meanings[column.n_levels :] = np.nan
            whole.append((Variable(column.name, column, meanings), np.fmin(cells, column.n_levels)))
        elif special.all() or _has_at_most(minnumlevels, cells[~missing]):
            whole.append(_as_factor(column.name, column, cells))
        elif special.any():
            indicator, levels = _as_factor(
                f"{column.name} (missing)", column, np.where(special, cells, np.inf)
            )
            split += [
                (Variable(column.name, column), np.where(special, 0, cells)),
                (indicator, levels),
            ]
            ordinary_level[column.name] = int(levels[special.argmin()])
        else:
            whole.append((Variable(column.name, column), cells))

    variables = tuple(variable for variable, _ in whole + split)
    parts = {
        variable.name: Parts(position) for position, variable in enumerate(variables[: len(whole)])
    }
    for position in range(len(whole), len(variables), 2):
        name = variables[position].name
        parts[name] = Parts(position, position + 1, ordinary_level[name])
    features = Features(
        np.stack([values for _, values in whole + split]),
        np.array([variable.n_levels for variable in variables], np.int64),
        np.array([variable.column.kind == "ordered" for variable in variables]),
    )
    return Layout(variables, parts), features


def _has_at_most(count: int, numbers: np.ndarray) -> bool:
    # The first rows nearly always settle it, which saves sorting the column.
    return len(np.unique(numbers[: 50 * count])) <= count and len(np.unique(numbers)) <= count


def _as_factor(name: str, column: Column, cells: np.ndarray) -> tuple[Variable, np.ndarray]:
    meanings, levels = np.unique(cells, return_inverse=True)  # NaN sorts last, as one value.
    return Variable(name, column, meanings), levels.astype(np.float64)
