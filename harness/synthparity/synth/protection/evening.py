"""The kernel that replaces a run of sorted numbers by a smooth curve through a few averages."""

import numpy as np

from synthparity.jit import lean_kernel

_MARGIN = 5
"""The fewest people between two averages, and in one."""
_UNEVEN = 0.9
"""The Kolmogorov statistic above which a stretch is too uneven to be spread as one."""
DEEPEST = 64


@lean_kernel
def even_out(
    places: np.ndarray, runs: np.ndarray, limits: np.ndarray, pending: np.ndarray,
    sums: np.ndarray, moved: np.ndarray,
) -> None:  # fmt: skip
    """Fill ``moved`` (n,) for each of ``runs`` (start, end), within its ``limits`` (low, high).

    ``places`` (n,) is sorted. A stretch is halved only where it is more uneven than chance
    explains, so the line follows the population's shape and not the sample's accidents. Its
    corners are then rounded, as each would show as a step in the density beside real people.
    ``pending`` (DEEPEST, 2) and ``sums`` (n + 1,) are scratch.
    """
    for run in range(len(runs)):
        start, n = runs[run, 0], runs[run, 1] - runs[run, 0]
        low, high = limits[run, 0], limits[run, 1]
        left, left_place, done, depth = 0.0, low, 0, 1
        pending[0, 0], pending[0, 1], sums[0] = n, high, 0.0
        while depth:
            right, right_place = pending[depth - 1, 0], pending[depth - 1, 1]
            first, last, size = int(left) + _MARGIN, int(right) - _MARGIN, right - left
            slope, uneven = (right_place - left_place) / size, False
            # In a short stretch the test has no power, yet that is where a long tail bends most.
            allowed = min(_UNEVEN * size**0.5, size / 5) * slope
            for i in range(first, last if slope > 0 else first):
                if abs(places[start + i] - left_place - slope * (i + 0.5 - left)) > allowed:
                    uneven = True
                    break
            if uneven:
                at = (first + last) // 2
                reach, total = max(_MARGIN // 2, int(min(size / 10, 1.5 * size**0.5))), 0.0
                for i in range(at - reach, at + reach + 1):
                    total += places[start + i]
                pending[depth, 0] = at + 0.5
                pending[depth, 1] = min(max(total / (2 * reach + 1), left_place), right_place)
                depth += 1
                continue
            while done + 0.5 <= right:
                sums[done + 1] = sums[done] + left_place - low + slope * (done + 0.5 - left)
                done += 1
            left, left_place, depth = right, right_place, depth - 1
        widest, latest = int(2.5 * n**0.5), low
        for i in range(n):
            reach = min(min(i, n - 1 - i) // 2, widest)
            mean = low + (sums[i + reach + 1] - sums[i - reach]) / (2 * reach + 1)
            moved[start + i] = latest = min(max(mean, latest), high)
