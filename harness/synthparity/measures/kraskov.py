"""The second nearest-neighbour estimator of mutual information of Kraskov et al. (2004)."""

from collections.abc import Sequence

import numpy as np

from synthparity.errors import InputError
from synthparity.jit import kernel
from synthparity.measures.statistic import centre_and_scale
from synthparity.parallel import in_threads
from synthparity.table.binning import Bins, ContNa, level_groups, missing_codes
from synthparity.table.encoded import Table

_TIE_BREAK = 1e-10
_ROWS_PER_JOB = 1024
# Data simulated from the same seed would otherwise be correlated with the tie-breaking noise.
_OWN_STREAM = 2004


def kraskov_mi(
    table: Table,
    x: Sequence[str],
    y: Sequence[str],
    cont_na: ContNa | None = None,
    *,
    k: int = 3,
    seed: int = 0,
) -> float:
    """Estimate the mutual information, in nats, between two sets of columns of any kinds.

    Two rows are as far apart as in their most different column: in SDs for a number, and 1 for
    different levels or kinds of gap. Equal distances are ordered at random, by ``seed``, which
    keeps the estimator right for factors and rounded numbers. Repeated rows, as in a bootstrap,
    raise the estimate, and it can fall slightly below zero.
    """
    from scipy.special import digamma

    n = table.n_rows
    if not 1 <= k < n:
        raise InputError(f"Mutual information with {k} neighbours needs k >= 1 and more rows.")
    codes = missing_codes(table.schema, cont_na)
    noise = _TIE_BREAK * np.random.default_rng([seed, _OWN_STREAM]).random((2, n))
    spaces = (*_space(table, x, codes), noise[0], *_space(table, y, codes), noise[1])
    jobs = np.array_split(np.arange(n), -(-n // _ROWS_PER_JOB))
    counts = np.concatenate(in_threads(lambda rows: _neighbour_counts(rows, k, *spaces), jobs))
    return float(digamma(k) - 1 / k - digamma(counts).sum() / n + digamma(n))


def _space(
    table: Table, names: Sequence[str], codes: dict[str, tuple[float, ...]]
) -> tuple[np.ndarray, np.ndarray]:
    """Give coordinates (axes, rows), and the largest distance that each axis may add."""
    axes, caps = [], []
    for column in table.select(names).schema:
        values = table[column.name]
        if column.is_factor:
            groups = level_groups(values, column.n_levels)
        else:
            groups = Bins(codes=codes[column.name])(values)
            centre, scale = centre_and_scale(values[groups == 0])
            axes.append(np.where(groups == 0, (values - centre) / scale, 0.0))
            caps.append(np.inf)
        if groups.any():
            axes.append(groups)
            caps.append(1.0)
    return np.array(axes, float).reshape(-1, table.n_rows), np.array(caps, float)


@kernel
def _distances(
    row: int, axes: np.ndarray, caps: np.ndarray, noise: np.ndarray, out: np.ndarray
) -> None:
    """Fill ``out`` with each row's distance from ``row``; infinite for the row itself."""
    for other in range(len(out)):
        out[other] = 0.0
    for axis in range(len(axes)):
        values, here, cap = axes[axis], axes[axis, row], caps[axis]
        for other in range(len(out)):
            out[other] = max(out[other], min(abs(values[other] - here), cap))
    here = noise[row]
    for other in range(len(out)):
        out[other] += abs(noise[other] - here)
    out[row] = np.inf


@kernel
def _neighbour_counts(
    rows: np.ndarray,
    k: int,
    x: np.ndarray,
    x_caps: np.ndarray,
    x_noise: np.ndarray,
    y: np.ndarray,
    y_caps: np.ndarray,
    y_noise: np.ndarray,
) -> np.ndarray:
    """Count, per row and space, the rows within the box around its k nearest joint neighbours."""
    n = len(x_noise)
    counts = np.empty((len(rows), 2))
    dx, dy, best, nearest = np.empty(n), np.empty(n), np.empty(k), np.empty(k, np.int64)
    for i in range(len(rows)):
        _distances(rows[i], x, x_caps, x_noise, dx)
        _distances(rows[i], y, y_caps, y_noise, dy)
        for place in range(k):
            best[place] = np.inf
        for other in range(n):
            distance = max(dx[other], dy[other])
            if distance < best[k - 1]:
                place = k - 1
                while place > 0 and best[place - 1] > distance:
                    best[place], nearest[place] = best[place - 1], nearest[place - 1]
                    place -= 1
                best[place], nearest[place] = distance, other
        x_reach = y_reach = 0.0
        for near in nearest:
            x_reach, y_reach = max(x_reach, dx[near]), max(y_reach, dy[near])
        in_x = in_y = 0
        for other in range(n):
            in_x += dx[other] <= x_reach
            in_y += dy[other] <= y_reach
        counts[i, 0], counts[i, 1] = in_x, in_y
    return counts
