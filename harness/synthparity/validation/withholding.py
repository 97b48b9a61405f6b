"""Which statistics and labels of the original describe too few people to be shown."""

from collections.abc import Mapping, Sequence

import numpy as np

from synthparity.measures.statistic import Statistic
from synthparity.table import Table
from synthparity.table.binning import blank_codes, level_groups
from synthparity.verdict import FEWEST_PEOPLE


class Withholding:
    """Prepared for one original. ``people`` numbers each row's person, if some have several."""

    def __init__(
        self, original: Table, codes: Mapping[str, Sequence[float]], people: np.ndarray | None
    ) -> None:
        self._original, self._codes, self._people = original, codes, people
        self._gaps = {
            name: np.isnan(blank_codes(original[name], codes.get(name, ())))
            for name in original.schema.names
        }
        self._lopsided = {name for name in self._gaps if self._few(self._unusual(name))}

    def hides(self, statistic: Statistic) -> bool:
        """Tell whether one or two people's cells could be worked out from a statistic."""
        names = statistic.columns
        if not names:
            return False
        if self._lopsided.intersection(names) or self._is_rare_level(statistic):
            return True
        groups = [~np.any([self._gaps[name] for name in names], axis=0)]
        if statistic.name.startswith("missing"):
            groups += [self._gaps[name] for name in names]
            groups += [np.isnan(self._original[name]) for name in names]
        return any(map(self._few, groups))

    def label(self, statistic: Statistic) -> str | None:
        """Give the statistic's level or missing code as text, if it has one."""
        if statistic.level is None:
            return None
        column = self._original.schema[statistic.columns[0]]
        if column.levels is None:
            return f"{self._codes[column.name][statistic.level]:g}"
        rare = self._is_rare_level(statistic)
        return "a rare category" if rare else str(column.levels[statistic.level])

    def _is_rare_level(self, statistic: Statistic) -> bool:
        if statistic.level is None:
            return False
        name, level = statistic.columns[0], statistic.level
        cell = level if self._original.schema[name].is_factor else self._codes[name][level]
        return self._holders(self._original[name] == cell) < FEWEST_PEOPLE

    def _unusual(self, name: str) -> np.ndarray:
        """Mark the rows that lack the commonest value. They alone move a column's statistics."""
        column, cells, counted = (
            self._original.schema[name],
            self._original[name],
            ~self._gaps[name],
        )
        if column.is_factor:
            cells, counted = level_groups(cells, column.n_levels), np.ones(len(cells), bool)
        if not counted.any():
            return counted
        values, counts = np.unique(cells[counted], return_counts=True)
        return np.asarray(counted & (cells != values[counts.argmax()]))

    def _few(self, rows: np.ndarray) -> bool:
        return 0 < self._holders(rows) < FEWEST_PEOPLE

    def _holders(self, rows: np.ndarray) -> int:
        return int(rows.sum()) if self._people is None else len(np.unique(self._people[rows]))
