"""Moving rare numbers to evenly spaced places, in their own order.

Noise added to each released value would average away over many rows or releases, and leave a
bump around each real value. Here the values are replaced once, before any model sees them. What
they become depends only on their ranks and on a few averages of several people, so no number of
rows brings a real value back. Since the order is kept, so are the column's associations.
"""

import numpy as np

from synthparity.synth.protection.evening import EDGE, RUN, evened, inner_edge
from synthparity.synth.protection.grid import Grid, grid_of
from synthparity.table import Column
from synthparity.table.binning import blank_codes
from synthparity.table.ordering import in_rising_order, runs_of
from synthparity.table.scales import REAL
from synthparity.verdict import FEWEST_PEOPLE


def spread(
    column: Column, cells: np.ndarray, codes: tuple[float, ...], people: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Give the column without its rare values, and a mask of the rows that took part.

    Missing values and missing ``codes`` stay as they are, and no number becomes one.
    """
    result, took_part = cells.copy(), np.zeros(len(cells), bool)
    (rows,) = (~np.isnan(blank_codes(cells, codes))).nonzero()
    entry: np.ndarray | slice = slice(None)
    owners = None
    if people is None:
        order, held = in_rising_order(cells if len(rows) == len(cells) else cells[rows])
        rows = order if len(rows) == len(cells) else rows[order]
    else:
        # One entry for each person and value, so that a person's repeated value moves as one.
        rows = rows[np.lexsort((people[rows], cells[rows]))]
        first = np.ones(len(rows), bool)
        first[1:] = (cells[rows[1:]] != cells[rows[:-1]]) | (np.diff(people[rows]) != 0)
        held, owners, entry = cells[rows[first]], people[rows[first]], np.cumsum(first) - 1
    distinct, holders = runs_of(held)
    if not len(held) or holders.min() >= FEWEST_PEOPLE:
        return result, took_part

    grid = grid_of(column, distinct, holders)
    places = grid.positions(held)
    if owners is not None:
        places = _within_three_people(places, owners)
    moved = evened(places, holders, float(grid.step > 0))
    is_moved = ~np.isnan(moved)
    new = held.copy()
    new[is_moved] = _values_at(column, grid, moved[is_moved])
    left = _held_by_few(held) & ~is_moved
    left |= is_moved & _reads_as_missing(new, column, codes)
    if left.all():
        new[:] = _average(column, grid, places)
    elif left.any():
        new[left] = nearest(np.sort(new[~left]), held[left])
    result[rows], took_part[rows] = new[entry], (is_moved | left)[entry]
    return result, took_part


def _values_at(column: Column, grid: Grid, places: np.ndarray) -> np.ndarray:
    """Give the nearest values that the column can hold. Plain decimals hold any on their grid."""
    is_plain = grid.step and grid.per_value >= 1 and column.scale == REAL
    return grid.values(places) if is_plain else column.round(grid.values(places))


def _held_by_few(held: np.ndarray) -> np.ndarray:
    """Mark the sorted entries that lie in no stretch of three equal ones."""
    reach = FEWEST_PEOPLE - 1
    common, stretches = np.zeros(len(held), bool), held[reach:] == held[:-reach]
    for offset in range(FEWEST_PEOPLE):
        common[offset : offset + len(stretches)] |= stretches
    return ~common


def _within_three_people(places: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Pull in the several extreme values of one person, which would pass for several people's."""
    limits = []
    for ordered, whose in ((places, owners), (places[::-1], owners[::-1])):
        utmost = ordered[np.sort(np.unique(whose, return_index=True)[1])]
        limits.append(inner_edge(utmost, 0, 1) if len(utmost) >= RUN else places.mean())
    return np.clip(places, min(limits), max(limits))


def _reads_as_missing(values: np.ndarray, column: Column, codes: tuple[float, ...]) -> np.ndarray:
    missing = np.isin(values, codes) if codes else np.zeros(len(values), bool)
    for low, high in column.notes.missing_ranges:
        missing |= (values >= low) & (values <= high)
    return missing


def nearest(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Give each value the nearest of the ``ordered`` ones; of two, the lower."""
    at = np.searchsorted(ordered, values)
    below, above = ordered[np.maximum(at - 1, 0)], ordered[np.minimum(at, len(ordered) - 1)]
    return np.where(values - below <= above - values, below, above)


def _average(column: Column, grid: Grid, places: np.ndarray) -> float:
    """Give the one value that stands for a handful of people; missing for one or two."""
    if len(places) < FEWEST_PEOPLE:
        return np.nan
    inner = places[1:-1] if len(places) >= EDGE else places
    return float(_values_at(column, grid, inner.mean(keepdims=True))[0])
