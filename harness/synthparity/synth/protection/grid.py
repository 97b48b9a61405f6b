"""The values that a column of numbers or dates can take at the precision it was recorded with."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from synthparity.table import Column
from synthparity.table.scales import CLOCKED
from synthparity.verdict import FEWEST_PEOPLE

_EXACT_INTEGERS = 2.0**52
_ENOUGH_VALUES = 10


@dataclass(frozen=True)
class Grid:
    """Counts a column's values in steps, so that its possible values are the whole numbers.

    A value is ``origin + step * position`` units, and there are ``per_value`` units in 1. With
    ``day_of_month`` a unit is a calendar month. A ``step`` of 0 is full floating-point precision.
    """

    per_value: float = 1.0
    origin: float = 0.0
    step: int = 0
    day_of_month: int | None = None

    def positions(self, values: np.ndarray) -> np.ndarray:
        """Give the place of each value."""
        if not self.step:
            return values
        monthly = self.day_of_month is not None
        units = _months(values) if monthly else np.rint(values * self.per_value)
        return (units - self.origin) / self.step

    def values(self, positions: np.ndarray) -> np.ndarray:
        """Give the possible value nearest to each place."""
        if not self.step:
            return positions
        units = self.origin + self.step * np.rint(positions)
        if self.day_of_month is not None:
            return _first_days(units) + self.day_of_month
        return units / self.per_value


def grid_of(column: Column, distinct: np.ndarray, holders: np.ndarray) -> Grid:
    """Find the grid of sorted values, such as fives, quarters, weeks or months."""
    day_of_month = None
    if column.scale.form in CLOCKED:
        per_value = 1.0 if column.scale.local_days else float(column.scale.steps_per_day)
    elif column.decimals is None:
        return Grid()
    else:
        per_value = 10.0**column.decimals
    if max(-distinct[0], distinct[-1]) >= _EXACT_INTEGERS / per_value:
        return Grid()
    units = np.rint(distinct * per_value)
    if column.kind == "date" and per_value == 1:
        days = units - _first_days(_months(units))
        if (days == days[0]).all() and days[0] < 28:
            units, day_of_month = _months(units), int(days[0])
    step, origin = _step(units.astype(np.int64), holders)
    return Grid(per_value, origin, step, day_of_month)


def _step(units: np.ndarray, holders: np.ndarray) -> tuple[int, int]:
    """Give the coarsest step and an origin. One or two people's finer values do not decide."""
    if len(units) >= FEWEST_PEOPLE * _ENOUGH_VALUES:
        # Two people cannot be in all three parts.
        size, more = divmod(len(units), FEWEST_PEOPLE)
        bounds = [part * size + min(part, more) for part in range(FEWEST_PEOPLE + 1)]
        parts = [units[start:end] for start, end in pairwise(bounds)]
        step, origin = max((_common_step(part), int(part[0])) for part in parts)
        if step == 1 or (step and holders[(units - origin) % step != 0].sum() < FEWEST_PEOPLE):
            return step, origin
    return _common_step(units) or 1, int(units[0])


def _common_step(units: np.ndarray) -> int:
    gaps = units[1:] - units[:-1]
    return 1 if (gaps == 1).any() else int(np.gcd.reduce(gaps))


def _months(days: np.ndarray) -> np.ndarray:
    return np.rint(days).astype(np.int64).astype("M8[D]").astype("M8[M]").astype(float)


def _first_days(months: np.ndarray) -> np.ndarray:
    return months.astype(np.int64).astype("M8[M]").astype("M8[D]").astype(float)
