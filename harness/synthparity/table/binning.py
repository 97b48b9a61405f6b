"""Turning numbers into groups. Missing values and missing codes are never ordinary values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from synthparity.table.schema import Schema

ContNa = Mapping[str, Sequence[float | None]]
"""Per column name, the numbers that stand for a kind of missing value."""


def missing_codes(schema: Schema, cont_na: ContNa | None = None) -> dict[str, tuple[float, ...]]:
    """Give each column's rising codes: its file's and ``cont_na``'s. Factors have none."""
    codes = {column.name: set(column.missing_codes) for column in schema}
    for name, values in (cont_na or {}).items():
        column = schema.columns[schema.index(name, "cont_na")]
        if not column.is_factor:
            codes[column.name].update(column.number_of(value) for value in values)
    return {
        column.name: ()
        if column.is_factor
        else tuple(sorted(float(code) for code in codes[column.name] if not np.isnan(code)))
        for column in schema
    }


def blank_codes(values: np.ndarray, codes: Sequence[float]) -> np.ndarray:
    """Give ``values`` with NaN in place of each code."""
    return np.where(np.isin(values, codes), np.nan, values) if len(codes) else values


def ordinary(values: np.ndarray, codes: Sequence[float] = ()) -> np.ndarray:
    """Keep the values that are neither missing nor a code."""
    blanked = blank_codes(values, codes)
    return blanked[~np.isnan(blanked)]


def level_groups(values: np.ndarray, n_levels: int) -> np.ndarray:
    """Give a factor's cells as integers, with missing as the level ``n_levels``."""
    return np.fmin(values, n_levels).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Bins:
    """Groups of a column of numbers: its bins, then one per code, then one for missing.

    Attributes
    ----------
    cuts
        The rising boundaries between bins. A value equal to a cut lies in the bin above it, and
        the outer bins have no end. Without cuts, all ordinary values form one group.
    codes
        The column's missing codes.
    """

    cuts: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)
    codes: tuple[float, ...] = ()

    @property
    def n_groups(self) -> int:
        """The number of groups, counting that of missing values."""
        return len(self.cuts) + len(self.codes) + 2

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Give each value's group, as int64."""
        groups = np.searchsorted(self.cuts, values, side="right").astype(np.int64, copy=False)
        for group, code in enumerate(self.codes, len(self.cuts) + 1):
            groups[values == code] = group
        groups[np.isnan(values)] = self.n_groups - 1
        return groups


def balanced_bins(values: np.ndarray, n_bins: int, codes: Sequence[float] = ()) -> Bins:
    """Make up to ``n_bins`` bins of nearly equal counts, cutting midway between values.

    Unlike quantiles, this keeps a frequent value, such as zero, apart from its neighbours.
    """
    distinct, counts = np.unique(ordinary(values, codes), return_counts=True)
    cuts = distinct[:-1] / 2 + distinct[1:] / 2
    if len(distinct) > n_bins:
        below = np.cumsum(counts)[:-1] / counts.sum()
        nearest = np.searchsorted((below[:-1] + below[1:]) / 2, np.arange(1, n_bins) / n_bins)
        cuts = cuts[np.unique(nearest)]
    return Bins(cuts, tuple(codes))


def quantile_breaks(values: np.ndarray, n_bins: int, n_codes: int | None = 0) -> np.ndarray:
    """Give R synthpop's breaks for ordinary ``values``, both ends included.

    They are the distinct quantiles. If these and ``n_codes`` make fewer than three groups, the
    bins are of equal width instead; ``None`` keeps the quantiles whatever they give.
    """
    in_order = np.sort(values)
    # R's order of operations decides on which side of a break an equal value falls.
    position = 1 + (len(values) - 1) * np.minimum(np.arange(n_bins + 1) * (1 / n_bins), 1)
    position[-1] = len(values)
    whole, part = np.floor(position).astype(np.int64), position - np.floor(position)
    lower, upper = in_order[whole - 1], in_order[np.minimum(whole, len(values) - 1)]
    breaks = np.unique(np.where(lower == upper, lower, (1 - part) * lower + part * upper))
    if n_codes is not None and len(breaks) - 1 + n_codes < min(3, n_bins):
        return np.linspace(in_order[0], in_order[-1], n_bins + 1)
    return breaks


def pretty_breaks(low: float, high: float, n_bins: int) -> np.ndarray:
    """Cover ``low < high`` with about ``n_bins`` steps of 1, 2 or 5 times a power of ten, as R."""
    wanted = (high - low) / n_bins
    base = 10.0 ** np.floor(np.log10(wanted))
    step = base
    for multiple, bias in ((2, 1.5), (5, 2.75), (10, 1.5)):  # R leans to the larger step.
        if multiple * base - wanted < bias * (wanted - step):
            step = multiple * base
    first, last = np.floor(low / step + 1e-10), np.ceil(high / step - 1e-10)
    return np.arange(first, max(last, first + 1) + 1) * step
