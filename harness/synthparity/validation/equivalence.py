"""The equivalence test of two engines' statistics over many releases.

A gap is the candidate's mean less R's, in units of its margin. The margin is a multiple of R's
standard deviation between releases, never of the candidate's, which could widen it by being
erratic. Where R hardly varies, an absolute floor takes over.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

ALPHA = 0.05


@dataclass(frozen=True, eq=False)
class Gaps:
    """One entry for each statistic, with NaN where it could not be compared.

    Attributes
    ----------
    gap, error, freedom
        The gap and its standard error in margins, and the degrees of freedom.
    absolute
        Whether the margin is the floor.
    """

    r_mean: np.ndarray
    candidate_mean: np.ndarray
    margin: np.ndarray
    absolute: np.ndarray
    gap: np.ndarray
    error: np.ndarray
    freedom: np.ndarray

    def half_width(self, tail: float = ALPHA) -> np.ndarray:
        """Give half the interval that leaves ``tail`` on each side; the 90% one by default."""
        return -stdtrit(self.freedom, tail) * self.error

    def inside(self) -> np.ndarray:
        """Tell whose 90% interval lies within the margin."""
        return np.abs(self.gap) + self.half_width() <= 1

    def outside(self, tests: int) -> np.ndarray:
        """Tell whose interval, simultaneous over ``tests`` statistics, lies wholly beyond it."""
        return np.abs(self.gap) - self.half_width(ALPHA / 2 / tests) > 1


def moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each column's count of defined values, their mean and their variance."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return (~np.isnan(values)).sum(0), np.nanmean(values, 0), np.nanvar(values, 0, ddof=1)


def gaps(r: np.ndarray, candidate: np.ndarray, deviations: np.ndarray, floor: np.ndarray) -> Gaps:
    """Compare (releases, statistics) arrays, with margins of ``deviations`` SDs or ``floor``."""
    (n_r, mean_r, var_r), (n_c, mean_c, var_c) = moments(r), moments(candidate)
    absolute = ~(deviations * np.sqrt(var_r) > floor)
    margin = np.where(absolute, floor, deviations * np.sqrt(var_r))
    with np.errstate(divide="ignore", invalid="ignore"):
        # A margin estimated from R's releases is itself uncertain.
        from_r = var_r / n_r / margin**2 + ~absolute / (2 * (n_r - 1.0))
        from_candidate = var_c / n_c / margin**2
        variance = from_r + from_candidate
        welch = variance**2 / (from_r**2 / (n_r - 1) + from_candidate**2 / (n_c - 1))
    # A few releases that happen to be alike do not show that a statistic never varies.
    variance += (variance == 0) * 4 / np.minimum(n_r, n_c).clip(1) ** 2
    freedom = np.where(np.isnan(welch), np.minimum(n_r, n_c) - 1, welch)
    gap = np.where(np.isnan(variance), np.nan, (mean_c - mean_r) / margin)
    return Gaps(mean_r, mean_c, margin, absolute, gap, np.sqrt(variance), freedom)
