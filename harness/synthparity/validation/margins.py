"""The margins of the release level, fixed beforehand. ``docs/validation.md`` gives the reasons."""

from collections.abc import Mapping, Sequence

import numpy as np

from synthparity.measures.statistic import Statistic
from synthparity.table import Table
from synthparity.table.binning import ordinary

DEVIATIONS = {"marginals": 1.0, "correlations": 1.0, "information": 1.0, "accuracy": 1.5}
ACCURACY_FLOOR = 0.01
SPREAD = 0.2  # How far the variation between releases may be from R's, as a share of it
DEFINED = 0.4  # The same for the share of releases in which a statistic exists
_QUANTILE_STEPS = 0.5


def floors(
    statistics: Sequence[Statistic],
    original: Table,
    k: int,
    codes: Mapping[str, Sequence[float]],
    proper: bool,
) -> np.ndarray:
    """Give each statistic's absolute margin: about what one row in ``k`` can change."""
    n = original.n_rows
    # A share varies as in a sample of this part of the rows. With `proper`, the variance of
    # resampling n rows is added to that of drawing k.
    part = k / (k + n) if proper else min(k / n, 1)

    def floor(statistic: Statistic) -> float:
        if statistic.family == "accuracy":
            return ACCURACY_FLOOR
        if not (statistic.name[0] == "q" and statistic.name[1:].isdecimal()):
            return statistic.unit / k
        name = statistic.columns[0]
        values = np.sort(ordinary(original[name], codes.get(name, ())))
        step = _step_near(values, int(statistic.name[1:]) / 100, part * len(values))
        return max(statistic.unit / k, _QUANTILE_STEPS * step)

    return np.array([floor(statistic) for statistic in statistics])


def _step_near(values: np.ndarray, probability: float, size: float) -> float:
    """Give the widest step between neighbouring values that a quantile may land on.

    A quantile of coarse values sits still in most releases and then jumps a whole step.
    """
    reach = 4 * np.sqrt(probability * (1 - probability) / max(size, 1))
    low, high = (np.clip([probability - reach, probability + reach], 0, 1) * len(values)).astype(
        int
    )
    # Only a value that many rows share holds a quantile still.
    near, counts = np.unique(values[low : high + 1], return_counts=True)
    heavy = counts >= max(2, reach * len(values) / 4)
    return float(np.diff(near)[heavy[1:] | heavy[:-1]].max(initial=0))
