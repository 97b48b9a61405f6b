"""The kernels that replace each run of rare numbers by a smooth curve through a few averages."""

import numpy as np

from synthparity.jit import as_int, inner_kernel, lean_kernel, merged_kernel
from synthparity.verdict import FEWEST_PEOPLE

RUN = 7
"""The fewest people among whom values are spread; fewer join the nearest value that stays."""
EDGE = 5
"""How many people at the end of a run decide where it ends."""
_HEAP = 10
"""A value that so many people share is a feature of the population, and always stays."""
_REACH = 2
"""Lesser ties so few values from a rare one move too. Left alone, they would mark members."""
_IN_REACH = (1 << (2 * _REACH + 1)) - 1
_MARGIN = 5
"""The fewest people between two averages, and in one."""
_UNEVEN = 0.9
"""The Kolmogorov statistic above which a stretch is too uneven to be spread as one."""
_DEEPEST = 64


def evened(places: np.ndarray, holders: np.ndarray, unit: float) -> np.ndarray:
    """Give new places for each long enough run of rare values, and NaN for all others.

    ``places`` is sorted, with an entry for each of the ``holders`` of each value. ``unit`` is the
    step that places were rounded to: 1, or 0 at full precision.
    """
    n = len(places)
    smooth, sums, moved = np.empty(n), np.empty(n + 1), np.full(n, np.nan)
    loose, pending = np.zeros(n + _HEAP, bool), np.empty((_DEEPEST, 2))
    _even_runs(places, holders, unit, loose, smooth, pending, sums, moved)
    return moved


@lean_kernel
def inner_edge(ordered: np.ndarray, end: int, inward: int) -> float:
    """Average the third to the fifth person: nobody's value, and two outliers cannot move it."""
    total = 0.0
    for rank in range(FEWEST_PEOPLE - 1, EDGE):
        total += ordered[min(max(end + inward * rank, 0), len(ordered) - 1)]
    return total / (EDGE - FEWEST_PEOPLE + 1)


@lean_kernel
def _even_runs(
    places: np.ndarray, holders: np.ndarray, unit: float, loose: np.ndarray, smooth: np.ndarray,
    pending: np.ndarray, sums: np.ndarray, moved: np.ndarray,
) -> None:  # fmt: skip
    """Fill ``moved`` for :func:`evened`. The arrays between ``unit`` and it are scratch."""
    _mark_loose(holders, loose)
    _untie(places, unit, smooth, sums)
    n, start = len(places), as_int(0)
    for end in range(1, n + 1):
        if end < n and loose[end] == loose[start] and not _is_wide_gap(places, end, unit):
            continue
        size = end - start
        if loose[start] and size >= FEWEST_PEOPLE:
            below = places[start - 1] + unit / 2 if start > 0 and not loose[start - 1] else -np.inf
            above = places[end] - unit / 2 if end < n and not loose[end] else np.inf
            low = inner_edge(smooth, start, as_int(1))
            high = inner_edge(smooth, end - 1, as_int(-1))
            enclosed = 0 < above - below <= 2 * size * unit
            # Reaching a close neighbour leaves no empty strip where the outermost people were.
            close = np.inf if enclosed else 2 * unit + EDGE * (high - low) / size
            low = below if low - below <= close else low
            high = above if above - high <= close else high
            if enclosed or size >= RUN:
                _even_out(smooth[start:end], low, high, pending, sums, moved[start:end])
        start = end


@inner_kernel
def _mark_loose(holders: np.ndarray, loose: np.ndarray) -> None:
    """Mark the entries that may move in ``loose``, which is clear and has places to spare."""
    at, rare = 0, 0  # A bit for each value in reach
    for ahead in range(len(holders) + _REACH):
        rare = (rare << 1 | (ahead < len(holders) and holders[ahead] < FEWEST_PEOPLE)) & _IN_REACH
        if ahead >= _REACH:
            count = holders[ahead - _REACH]
            # Later values write over the excess, which beats a branch that cannot be predicted.
            for entry in range(_HEAP):
                loose[np.uint64(at + entry)] = (rare > 0) & (count < _HEAP)
            at += count


@inner_kernel
def _untie(places: np.ndarray, unit: float, smooth: np.ndarray, ranks: np.ndarray) -> None:
    """Space equal places evenly over the step that they were rounded from."""
    n, below, above, before, after = len(places), np.nan, np.nan, 0, 0
    for i in range(n):
        j = np.uint64(n - 1 - i)
        before, after = (
            (before + 1) & -as_int(places[i] == below),
            (after + 1) & -as_int(places[j] == above),
        )
        below, above, ranks[i], smooth[j] = places[i], places[j], before + 0.5, after + 0.5
    for i in range(n):
        smooth[i] = places[i] + ranks[i] / (ranks[i] + smooth[i]) - 0.5 if unit else places[i]


@inner_kernel
def _is_wide_gap(places: np.ndarray, at: int, unit: float) -> bool:
    """Tell a gap between clusters, which must stay empty. Chance gives six in 10^8."""
    if at < RUN or at + RUN > len(places):
        return False
    below, above = places[np.uint64(at - 1)], places[np.uint64(at)]
    spans = (below - places[np.uint64(at - RUN)]) + (places[np.uint64(at + RUN - 1)] - above)
    return bool(above - below > 3 * (spans + unit))


@merged_kernel
def _even_out(
    places: np.ndarray, low: float, high: float, pending: np.ndarray, sums: np.ndarray,
    moved: np.ndarray,
) -> None:  # fmt: skip
    """Spread one run between ``low`` and ``high``.

    A stretch is halved only where it is more uneven than chance explains, so the line follows the
    population's shape and not the sample's accidents. Its corners are then rounded, as each would
    show as a step in the density beside real people.
    """
    n, left, left_place, area, done, depth = len(places), 0.0, low, 0.0, 0, 1
    pending[0, 0], pending[0, 1], sums[0] = n, high, 0.0
    while depth:
        right, right_place = pending[depth - 1, 0], pending[depth - 1, 1]
        first, last, size = int(left) + _MARGIN, int(right) - _MARGIN, right - left
        slope, uneven = (right_place - left_place) / size, False
        # In a short stretch the test has no power, yet that is where a long tail bends most.
        allowed = min(_UNEVEN * size**0.5, size / 5) * slope
        for i in range(first, last if slope > 0 else first):
            if abs(places[np.uint64(i)] - left_place - slope * (i + 0.5 - left)) > allowed:
                uneven = True
                break
        if uneven:
            at = (first + last) // 2
            reach, total = max(_MARGIN // 2, int(min(size / 10, 1.5 * size**0.5))), 0.0
            for i in range(at - reach, at + reach + 1):
                total += places[i]
            pending[depth, 0] = at + 0.5
            pending[depth, 1] = min(max(total / (2 * reach + 1), left_place), right_place)
            depth += 1
            continue
        while done + 0.5 <= right:
            sums[done + 1] = area = area + left_place - low + slope * (done + 0.5 - left)
            done += 1
        left, left_place, depth = right, right_place, depth - 1
    widest, latest = int(2.5 * n**0.5), low
    for i in range(n):
        reach = min(min(i, n - 1 - i) // 2, widest)
        mean = low + (sums[np.uint64(i + reach + 1)] - sums[np.uint64(i - reach)]) / (2 * reach + 1)
        moved[i] = latest = min(max(mean, latest), high)
