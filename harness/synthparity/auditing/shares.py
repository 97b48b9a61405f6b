"""The largest difference between shares of the original and of a release."""

import math
from collections.abc import Sequence

import numpy as np

from synthparity.auditing.judging import Gap, share_error
from synthparity.verdict import FEWEST_PEOPLE

_INDEPENDENT = 5
"""Neighbouring cumulative shares move together, so many count as about this few."""


def share_gap(
    real: np.ndarray,
    made: np.ndarray,
    n: int,
    k: int,
    subjects: Sequence[str],
    *columns: str,
    of: str = "rows",
) -> Gap:
    """Compare counts out of ``n`` and ``k`` rows. Each subject starts that count's sentence."""
    differences = np.abs(real / n - made / k)
    at = int(differences.argmax())
    words = (
        f"{subjects[at]} {percent(made[at], k)} of the release's {of}, against "
        f"{percent(real[at], n)} of the original's."
    )
    error = share_error(real[at], n, made[at], k)
    return Gap(float(differences[at]), error, words, columns, min(len(real), _INDEPENDENT))


def percent(count: float, total: float) -> str:
    """Write a share, without showing that one or two people are meant."""
    if 0 < count < FEWEST_PEOPLE:
        return f"under {math.ceil(100 * FEWEST_PEOPLE / total)}%"
    if 0 < total - count < FEWEST_PEOPLE:
        return f"over {100 - math.ceil(100 * FEWEST_PEOPLE / total)}%"
    return f"{count / total:.0%}"
