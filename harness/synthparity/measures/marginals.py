"""Statistics of single columns."""

import math

import numpy as np

from synthparity.jit import kernel
from synthparity.measures.statistic import Statistic, centre_and_scale, measured_columns
from synthparity.table.binning import ContNa, blank_codes, level_groups, missing_codes, ordinary
from synthparity.table.encoded import Table

_PERCENTS = (10, 25, 50, 75, 90)
_PROBABILITIES = np.array(_PERCENTS) / 100
_SCALED = ("mean", "sd", *(f"q{percent}" for percent in _PERCENTS))
_NAMES = ("ks", "skewness", *_SCALED)
# A quantile is withheld unless this many values lie beyond those that it is made from.
_SHIELD = 2


class Marginals:
    """Each column's distribution, prepared once from the original.

    A column of numbers gives ``ks`` (the distance to the original), ``skewness``, ``mean``,
    ``sd`` and ``q10`` to ``q90`` of its ordinary values, and a ``code_share`` per missing code.
    A factor gives a ``share`` per level. Both give ``missing``. Shares are of all rows.
    """

    def __init__(self, original: Table, cont_na: ContNa | None = None) -> None:
        self._codes = missing_codes(original.schema, cont_na)
        self._columns = measured_columns(original.schema)
        self._reference: dict[str, np.ndarray] = {}
        statistics = []
        for column in self._columns:
            name, codes = column.name, self._codes[column.name]
            if not column.is_factor:
                self._reference[name] = np.sort(ordinary(original[name], codes))
                _, sd = centre_and_scale(self._reference[name])
                statistics += [
                    Statistic("marginals", what, (name,), unit=sd if what in _SCALED else 1.0)
                    for what in _NAMES
                ]
            for share, count in (("share", column.n_levels), ("code_share", len(codes))):
                statistics += [Statistic("marginals", share, (name,), i) for i in range(count)]
            statistics.append(Statistic("marginals", "missing", (name,)))
        self.statistics = tuple(statistics)

    def __call__(self, table: Table) -> np.ndarray:
        """Give the table's value of each of ``statistics``; NaN where it is undefined."""
        parts = [np.empty(0)]
        n_rows = table.n_rows or np.nan
        for column in self._columns:
            values, codes = table[column.name], self._codes[column.name]
            missing = np.count_nonzero(np.isnan(values))
            if column.is_factor:
                groups = level_groups(values, table.schema[column.name].n_levels)
                counts = list(np.bincount(groups, minlength=column.n_levels)[: column.n_levels])
            else:
                in_order = np.sort(blank_codes(values, codes))
                counts = [np.count_nonzero(values == code) for code in codes]
                in_order = in_order[: len(values) - missing - sum(counts)]
                parts.append(_describe(in_order, self._reference[column.name], _PROBABILITIES))
            parts.append(np.array([*counts, missing]) / n_rows)
        return np.concatenate(parts)


def ks_test(original: np.ndarray, synthetic: np.ndarray) -> tuple[float, float]:
    """Give the two-sample Kolmogorov-Smirnov distance and its p-value, ignoring NaN.

    The p-value comes from the limiting distribution, as in R's ``ks.test(exact = FALSE)``.
    """
    first, second = (np.sort(ordinary(np.asarray(x, float))) for x in (original, synthetic))
    if len(first) == 0 or len(second) == 0:
        return np.nan, np.nan
    distance = ks_distance(first, second)
    size = len(first) * len(second) / (len(first) + len(second))
    return distance, _kolmogorov_tail(math.sqrt(size) * distance)


def _kolmogorov_tail(x: float) -> float:
    if x >= 1:
        return 2 * sum((-1) ** (j - 1) * math.exp(-2 * (j * x) ** 2) for j in range(1, 6))
    # R stops this series after one term. That errs by under 4e-5, and only where p exceeds 0.26.
    return 1 - math.sqrt(2 * math.pi) / x * math.exp(-((math.pi / x) ** 2) / 8) if x else 1.0


@kernel
def ks_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Give the largest gap between the distribution functions of two sorted, complete samples."""
    n, k = len(first), len(second)
    i = j = largest = 0
    while i < n and j < k:
        value = min(first[i], second[j])
        while i < n and first[i] == value:
            i += 1
        while j < k and second[j] == value:
            j += 1
        largest = max(largest, abs(i * k - j * n))
    return largest / (float(n) * k)


@kernel
def _describe(values: np.ndarray, reference: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Give the statistics of ``_NAMES``. Both samples are sorted and complete."""
    n = len(values)
    out = np.empty(4 + len(probabilities))
    for i in range(len(out)):
        out[i] = np.nan
    if n == 0:
        return out
    out[0] = ks_distance(values, reference)
    if n <= _SHIELD:
        return out
    middle, shift = values[n // 2], 0.0  # Summing around a value keeps a constant exact.
    for value in values:
        shift += value - middle
    mean, squares, cubes = middle + shift / n, 0.0, 0.0
    for value in values:
        squares += (value - mean) ** 2
        cubes += (value - mean) ** 3
    out[1] = cubes / n / (squares / n) ** 1.5
    out[2] = mean
    out[3] = (squares / (n - 1)) ** 0.5
    for i in range(len(probabilities)):
        position = (n - 1) * probabilities[i]
        if _SHIELD <= position <= n - 1 - _SHIELD:
            lower = int(position)
            out[4 + i] = values[lower] + (position - lower) * (values[lower + 1] - values[lower])
    return out
