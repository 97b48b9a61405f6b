"""Statistics of pairs of columns."""

from itertools import combinations

import numpy as np

from synthparity.jit import kernel
from synthparity.measures.statistic import Statistic, measured_columns
from synthparity.table.binning import Bins, ContNa, blank_codes, level_groups, missing_codes
from synthparity.table.encoded import Table


class Correlations:
    """The association of every pair of columns, prepared once from the original.

    Two numbers give ``pearson`` on the rows where both are ordinary, a number and a factor give
    ``correlation_ratio``, and two factors give ``cramers_v``, with missing as a level.

    Where a column of numbers has gaps, the kind of gap (none, each code, missing) is one more
    factor. With that column named first, it gives ``missing_ratio`` with each other number,
    ``missing_cramers_v`` with each factor and ``missing_together`` with each other's gaps.
    """

    def __init__(self, original: Table, cont_na: ContNa | None = None) -> None:
        self._codes = missing_codes(original.schema, cont_na)
        columns = [c for c in measured_columns(original.schema) if c.kind != "constant"]
        self._numbers = numbers = [column.name for column in columns if not column.is_factor]
        self._factors = [column.name for column in columns if column.is_factor]
        gaps = np.isnan(self._ordinary(original)).any(axis=1)
        self._gappy = [name for name, has_gaps in zip(numbers, gaps, strict=True) if has_gaps]
        grouped, n_gappy = self._gappy + self._factors, len(self._gappy)

        both_numbers = list(combinations(range(len(numbers)), 2))
        mixed = [
            (i, j)
            for i, group in enumerate(grouped)
            for j, number in enumerate(numbers)
            if group != number
        ]
        both_groups = list(combinations(range(len(grouped)), 2))
        named = [("pearson", (numbers[i], numbers[j])) for i, j in both_numbers]
        for i, j in mixed:
            if i < n_gappy:
                named.append(("missing_ratio", (grouped[i], numbers[j])))
            else:
                named.append(("correlation_ratio", (numbers[j], grouped[i])))
        for i, j in both_groups:
            name = ("cramers_v", "missing_cramers_v", "missing_together")
            named.append((name[(i < n_gappy) + (j < n_gappy)], (grouped[i], grouped[j])))
        self.statistics = tuple(Statistic("correlations", *entry) for entry in named)
        self._pairs = [
            np.array(pairs, np.int64).reshape(-1, 2) for pairs in (both_numbers, mixed, both_groups)
        ]

    def __call__(self, table: Table) -> np.ndarray:
        """Give the table's value of each of ``statistics``; NaN where it is undefined."""
        numbers = self._ordinary(table)
        groups = np.empty((len(self._gappy) + len(self._factors), table.n_rows), np.int64)
        for row, name in zip(groups, self._gappy + self._factors, strict=True):
            if (column := table.schema[name]).is_factor:
                row[:] = level_groups(table[name], column.n_levels)
            else:
                row[:] = Bins(codes=self._codes[name])(table[name])
        sizes = groups.max(axis=1, initial=0) + 1
        both_numbers, mixed, both_groups = self._pairs
        parts = [_pearson(numbers, both_numbers)]
        if len(groups):
            parts += [_ratios(groups, sizes, numbers, mixed), _cramer(groups, sizes, both_groups)]
        return np.concatenate(parts)

    def _ordinary(self, table: Table) -> np.ndarray:
        numbers = np.empty((len(self._numbers), table.n_rows))
        for row, name in zip(numbers, self._numbers, strict=True):
            row[:] = blank_codes(table[name], self._codes[name])
        return numbers


def _pearson(numbers: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Correlate complete columns by one matrix product, and the others pair by pair."""
    if numbers.shape[1] == 0:
        return np.full(len(pairs), np.nan)
    centred = numbers - numbers[:, :1]  # Makes a constant column exactly zero.
    centred -= centred.mean(axis=1, keepdims=True)
    products = centred @ centred.T
    norms = np.sqrt(products.diagonal())
    first, second = pairs.T
    with np.errstate(invalid="ignore", divide="ignore"):
        found = products[first, second] / norms[first] / norms[second]
    if (with_gaps := np.isnan(norms[first] + norms[second])).any():
        found[with_gaps] = _pearson_where_seen(numbers, pairs[with_gaps])
    return np.clip(found, -1, 1)


@kernel
def _pearson_where_seen(numbers: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Correlate the pairs (p, 2) of ``numbers`` (columns, rows) where neither is NaN."""
    out = np.empty(len(pairs))
    for pair in range(len(pairs)):
        first, second = numbers[pairs[pair, 0]], numbers[pairs[pair, 1]]
        n = x0 = y0 = sx = sy = sxx = syy = sxy = 0.0
        for row in range(len(first)):
            x, y = first[row], second[row]
            if x == x and y == y:
                if n == 0:  # Summing around the first point avoids cancellation.
                    x0, y0 = x, y
                x, y = x - x0, y - y0
                n, sx, sy = n + 1, sx + x, sy + y
                sxx, syy, sxy = sxx + x * x, syy + y * y, sxy + x * y
        out[pair] = (sxy - sx * sy / n) / (sxx - sx * sx / n) ** 0.5 / (syy - sy * sy / n) ** 0.5
    return out


@kernel
def _ratios(
    groups: np.ndarray, sizes: np.ndarray, numbers: np.ndarray, pairs: np.ndarray
) -> np.ndarray:
    """Give the correlation ratio of each pair (row of ``groups``, row of ``numbers``)."""
    out = np.empty(len(pairs))
    for pair in range(len(pairs)):
        group, values = groups[pairs[pair, 0]], numbers[pairs[pair, 1]]
        counts, sums = np.zeros(sizes[pairs[pair, 0]]), np.zeros(sizes[pairs[pair, 0]])
        n = origin = total = squares = 0.0
        for row in range(len(values)):
            value = values[row]
            if value == value:
                if n == 0:
                    origin = value
                value -= origin
                n, total, squares = n + 1, total + value, squares + value * value
                counts[group[row]] += 1
                sums[group[row]] += value
        between, present = 0.0, 0
        for level in range(len(counts)):
            if counts[level] > 0:
                between += counts[level] * (sums[level] / counts[level] - total / n) ** 2
                present += 1
        out[pair] = (between / (squares - total * total / n)) ** 0.5 if present > 1 else np.nan
    return out


@kernel
def _cramer(groups: np.ndarray, sizes: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Give Cramér's V of each pair of rows of ``groups``, over the levels that occur."""
    out = np.empty(len(pairs))
    for pair in range(len(pairs)):
        first, second = groups[pairs[pair, 0]], groups[pairs[pair, 1]]
        height, width = sizes[pairs[pair, 0]], sizes[pairs[pair, 1]]
        cells, rows, columns = np.zeros(height * width), np.zeros(height), np.zeros(width)
        n_rows = n_columns = 0
        for row in range(len(first)):
            i, j = first[row], second[row]
            n_rows += rows[i] == 0
            n_columns += columns[j] == 0
            cells[i * width + j] += 1
            rows[i] += 1
            columns[j] += 1
        total = 0.0
        for i in range(height):
            for j in range(width):
                if cells[i * width + j] > 0:
                    total += cells[i * width + j] ** 2 / (rows[i] * columns[j])
        freedom = min(n_rows, n_columns) - 1
        out[pair] = (max(total - 1, 0.0) / freedom) ** 0.5 if freedom > 0 else np.nan
    return out
