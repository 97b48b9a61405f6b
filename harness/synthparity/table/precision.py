"""How many decimals a column of numbers has."""

import math

import numpy as np

_SAMPLE = 24
_POWERS = 10.0 ** np.arange(301)


def decimals_of(seen: np.ndarray) -> int | None:
    """Give the fewest decimals that hold every number; ``None`` for full precision.

    ``seen`` is finite, in the column's own float type. The error that binary floating point
    leaves in 10.1 or in 100.3 - 100.1 is forgiven, at any magnitude.
    """
    if not len(seen):
        return 0
    largest = float(max(seen.max(), -seen.min()))
    if largest == 0:
        return 0
    digits, slack = {8: (14, 1e-15), 4: (6.5, 1.2e-7), 2: (3, 5e-4)}[min(seen.itemsize, 8)]
    # With more decimals than this, any number would seem to fit.
    most = min(max(int(digits - math.log10(largest)), 0), len(_POWERS) - 1)
    fewest = max(most - 15, 0)
    # A few numbers rule out most candidates at once, so the whole column is usually read once.
    possible = _fits(seen[:_SAMPLE] * _POWERS[fewest : most + 1, None], slack).all(axis=1)
    for decimals in (fewest + np.flatnonzero(possible)).tolist():
        scaled = seen * _POWERS[decimals]
        if (np.rint(scaled) / _POWERS[decimals] == seen).all() or _fits(scaled, slack).all():
            return int(decimals)
    return None


def was_single(seen: np.ndarray) -> bool:
    """Tell finite doubles that were once float32.

    Small whole numbers and halves fit float32 too, but show no sign of having been in it.
    """
    with np.errstate(over="ignore"):
        if not np.array_equal(seen.astype(np.float32), seen):
            return False
    return np.abs(seen).max(initial=0) > 2**24 or decimals_of(seen) not in range(5)


def _fits(scaled: np.ndarray, slack: float) -> np.ndarray:
    whole = np.rint(scaled)
    size = np.abs(whole)
    return np.abs(scaled - whole) <= size * slack + np.minimum(size, 1) * 1e-9


def round_to(numbers: np.ndarray, decimals: int | None) -> np.ndarray:
    """Round, leaving alone numbers too large to have so many decimals, and never giving -0."""
    if decimals is None:
        return numbers
    with np.errstate(over="ignore", invalid="ignore"):
        rounded = np.round(numbers, decimals) + 0.0
    finite = np.isfinite(rounded)
    return rounded if finite.all() else np.where(finite, rounded, numbers)
