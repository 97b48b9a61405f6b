"""Moving rare numbers to evenly spaced places, in their own order.

Noise added to each released value would average away over many rows or releases, and leave a
bump around each real value. Here the values are replaced once, before any model sees them. What
they become depends only on their ranks and on a few averages of several people, so no number of
rows brings a real value back. Since the order is kept, so are the column's associations.
"""

import numpy as np

from synthparity.synth.protection.evening import DEEPEST, even_out
from synthparity.synth.protection.grid import Grid, grid_of
from synthparity.table import Column
from synthparity.table.binning import blank_codes
from synthparity.verdict import FEWEST_PEOPLE

_HEAP = 10
"""A value that so many people share is a feature of the population, and always stays."""
_REACH = 2
"""Lesser ties so few values from a rare one move too. Left alone, they would mark members."""
_RUN = 7
"""The fewest people among whom values are spread; fewer join the nearest value that stays."""
_EDGE = 5
"""How many people at the end of a run decide where it ends."""


def spread(
    column: Column, cells: np.ndarray, codes: tuple[float, ...], people: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Give the column without its rare values, and a mask of the rows that took part.

    Missing values and missing ``codes`` stay as they are, and no number becomes one.
    """
    rows = np.flatnonzero(~np.isnan(blank_codes(cells, codes)))
    if people is None:
        rows = rows[_order(cells[rows])]
        held, entry = cells[rows], np.arange(len(rows))
    else:
        # One entry for each person and value, so that a person's repeated value moves as one.
        rows = rows[np.lexsort((people[rows], cells[rows]))]
        first = np.ones(len(rows), bool)
        first[1:] = (cells[rows[1:]] != cells[rows[:-1]]) | (np.diff(people[rows]) != 0)
        held, entry = cells[rows[first]], np.cumsum(first) - 1
    result, took_part = cells.copy(), np.zeros(len(cells), bool)
    starts = np.flatnonzero(np.append(True, held[1:] != held[:-1]))
    holders = np.diff(starts, append=len(held))
    if not len(held) or holders.min() >= FEWEST_PEOPLE:
        return result, took_part

    grid = grid_of(column, held[starts], holders)
    places = grid.positions(held)
    if people is not None:
        places = _within_three_people(places, people[rows[first]])
    rare = holders < FEWEST_PEOPLE
    near_rare = np.convolve(rare, np.ones(2 * _REACH + 1))[_REACH:-_REACH] > 0
    loose = np.repeat(near_rare & (holders < _HEAP), holders)
    moved = _spread_runs(places, loose, grid)
    new = held.copy()
    is_moved = ~np.isnan(moved)
    new[is_moved] = column.round(grid.values(moved[is_moved]))
    left = np.repeat(rare, holders) & ~is_moved
    left |= is_moved & _reads_as_missing(new, column, codes)
    if left.all():
        new[:] = _average(column, grid, places)
    elif left.any():
        new[left] = nearest(np.sort(new[~left]), held[left])
    result[rows], took_part[rows] = new[entry], (is_moved | left)[entry]
    return result, took_part


def _order(values: np.ndarray) -> np.ndarray:
    """Give what a stable sort gives, in a third of its time."""
    order = np.argsort(values)
    ordered = values[order]
    offsets = np.zeros(len(values), np.int64)
    np.cumsum(ordered[1:] != ordered[:-1], out=offsets[1:])
    offsets *= len(values)
    return np.sort(offsets + order) - offsets


def _within_three_people(places: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Pull in the several extreme values of one person, which would pass for several people's."""
    limits = []
    for ordered, whose in ((places, owners), (places[::-1], owners[::-1])):
        utmost = ordered[np.sort(np.unique(whose, return_index=True)[1])]
        limits.append(float(_inner_edge(utmost, 0, 1)) if len(utmost) >= _RUN else places.mean())
    return np.clip(places, min(limits), max(limits))


def _inner_edge(ordered: np.ndarray, end: np.ndarray | int, inward: int) -> np.ndarray:
    """Average the third to the fifth person: nobody's value, and two outliers cannot move it."""
    ranks = range(FEWEST_PEOPLE - 1, _EDGE)
    total = sum(ordered.take(end + inward * rank, mode="clip") for rank in ranks)
    return np.asarray(total / len(ranks))


def _spread_runs(places: np.ndarray, loose: np.ndarray, grid: Grid) -> np.ndarray:
    """Give new places for each long enough run of loose entries, and NaN for all others."""
    unit, n = float(grid.step > 0), len(places)
    breaks = np.ones(n + 1, bool)
    breaks[1:-1] = (loose[1:] != loose[:-1]) | _wide_gaps(places, unit)
    bounds = np.flatnonzero(breaks)
    is_run = loose[bounds[:-1]] & (np.diff(bounds) >= FEWEST_PEOPLE)
    start, end = bounds[:-1][is_run], bounds[1:][is_run]
    size, after = end - start, np.minimum(end, n - 1)
    below = np.where((start > 0) & ~loose[start - 1], places[start - 1] + unit / 2, -np.inf)
    above = np.where((end < n) & ~loose[after], places[after] - unit / 2, np.inf)
    smooth = _untied(places) if unit else places
    low, high = _inner_edge(smooth, start, 1), _inner_edge(smooth, end - 1, -1)
    enclosed = (above > below) & (above - below <= 2 * size * unit)
    # Reaching a close neighbour leaves no empty strip where the outermost people were.
    close = np.where(enclosed, np.inf, 2 * unit + _EDGE * (high - low) / size)
    low, high = (
        np.where(low - below <= close, below, low),
        np.where(above - high <= close, above, high),
    )
    chosen = enclosed | (size >= _RUN)
    runs, limits = (np.column_stack(pair)[chosen] for pair in ((start, end), (low, high)))
    moved = np.full(n, np.nan)
    even_out(smooth, runs, limits, np.empty((DEEPEST, 2)), np.empty(n + 1), moved)
    return moved


def _wide_gaps(places: np.ndarray, unit: float) -> np.ndarray:
    """Mark the gaps between clusters, which must stay empty. Chance gives six in 10^8."""
    wide = np.zeros(len(places) - 1, bool)
    if len(places) >= 2 * _RUN:
        spans = places[_RUN - 1 :] - places[: 1 - _RUN]
        inner = slice(_RUN - 1, 1 - _RUN)
        wide[inner] = np.diff(places)[inner] > 3 * (spans[:-_RUN] + spans[_RUN:] + unit)
    return wide


def _untied(places: np.ndarray) -> np.ndarray:
    """Space equal places evenly over the step that they were rounded from."""
    starts = np.flatnonzero(np.append(True, places[1:] != places[:-1]))
    ties = np.diff(starts, append=len(places))
    rank = np.arange(0.5, len(places)) - np.repeat(starts, ties)
    return places + rank / np.repeat(ties, ties) - 0.5


def _reads_as_missing(values: np.ndarray, column: Column, codes: tuple[float, ...]) -> np.ndarray:
    missing = np.isin(values, codes)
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
    inner = places[1:-1] if len(places) >= _EDGE else places
    return float(column.round(grid.values(inner.mean(keepdims=True)))[0])
