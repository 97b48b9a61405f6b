"""synthpop's three smoothers, which move drawn values off the real ones. None of them rounds."""

from functools import lru_cache
from typing import Any

import numpy as np

from synthparity.table.ordering import in_rising_order

_BANDWIDTH_BINS = 1000
_DOMINANT_SHARE = 0.7
_TOP_CODE_RATIO = 11


def smooth(
    smoother: str, drawn: np.ndarray, observed: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Smooth ``drawn`` with ``"spline"``, ``"rmean"`` or ``"density"``, keeping the row order."""
    if smoother == "density":
        return _jittered(drawn, observed, rng)
    (order, ordered), smoothed = in_rising_order(drawn), np.empty(len(drawn))
    smoothed[order] = {"spline": spline_of_sorted, "rmean": _running_mean}[smoother](ordered)
    return smoothed


def spline_of_sorted(values: np.ndarray) -> np.ndarray:
    """Fit R's ``smooth.spline`` of value on position, and give the fitted values.

    The penalty minimizes generalized cross-validation. Fewer than four values, which R refuses,
    get a straight line.
    """
    from scipy.optimize import minimize_scalar

    n = len(values)
    if n < 3 or not (spread := np.ptp(values)):
        return values.astype(np.float64)
    centre = values.mean()
    y = (values - centre) / spread
    if n == 3:
        return centre + spread * (y[2] - y[0]) / 2 * np.arange(-1, 2)
    design, directions, fidelity = _spline_basis(n)
    loadings = directions.T @ (design.T @ y)

    def fit(spar: float) -> tuple[np.ndarray, float]:
        weights = 1 / (fidelity + 256 ** (3 * spar - 1) * (1 - fidelity))
        return design @ (directions @ (weights * loadings)), float(fidelity @ weights)

    def score(spar: float) -> float:
        fitted, freedom = fit(spar)
        return float(np.mean((y - fitted) ** 2)) / max(1 - freedom / n, 1e-15) ** 2

    best = minimize_scalar(score, bounds=(-1.5, 1.5), method="bounded", options={"xatol": 1e-4})
    return centre + spread * fit(best.x)[0]


def sheather_jones(values: np.ndarray) -> float:
    """Give the solve-the-equation bandwidth of Sheather and Jones (1991), binned as R's ``bw.SJ``.

    Where R gives up because the quartiles coincide, the standard deviation sets the scale.
    """
    from scipy.optimize import brentq

    n = len(values)
    if n < 2 or not (spread := float(np.ptp(values))):
        return 0.0
    x, width = values / spread, 1.01 / _BANDWIDTH_BINS
    bins = np.trunc(x / width)
    counts = np.bincount((bins - bins.min()).astype(np.intp)).astype(np.float64)
    pairs = np.correlate(counts, counts, "full")[len(counts) - 1 :]
    pairs[1:] *= 2
    distances = np.arange(len(pairs)) * width

    def roughness(order: int, h: float) -> float:
        """Estimate the integral of the squared ``order``-th derivative of the density."""
        z = distances / h
        kernel = np.polynomial.hermite_e.hermeval(z, [0] * 2 * order + [1]) * np.exp(-(z**2) / 2)
        return abs(pairs @ kernel) / (n * (n - 1) * h ** (2 * order + 1) * np.sqrt(2 * np.pi))

    deviation, quartiles = x.std(ddof=1), np.ptp(np.quantile(x, [0.25, 0.75])) / 1.349
    scale = min(deviation, quartiles or deviation)
    ratio = roughness(2, 1.24 * scale * n ** (-1 / 7)) / roughness(3, 1.23 * scale * n ** (-1 / 9))

    def excess(h: float) -> float:
        pilot = 1.357 * ratio ** (1 / 7) * h ** (5 / 7)
        return float((2 * np.sqrt(np.pi) * n * roughness(2, pilot)) ** -0.2 - h)

    widest = 1.144 * scale * n**-0.2
    for attempt in range(100):
        low, high = 0.1 * widest / 1.2 ** (attempt // 2), widest * 1.2 ** ((attempt + 1) // 2)
        if excess(low) * excess(high) <= 0:
            return spread * float(brentq(excess, low, high, xtol=1e-4 * low))
    return spread * float(widest)


def _running_mean(values: np.ndarray) -> np.ndarray:
    window = np.ones(5)
    return np.convolve(values, window)[2:-2] / np.convolve(np.ones(len(values)), window)[2:-2]


def _jittered(drawn: np.ndarray, observed: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    distinct, counts = np.unique(drawn, return_counts=True)
    moved = np.ones(len(drawn), bool)
    if counts.max() > _DOMINANT_SHARE * len(drawn):
        moved &= drawn != distinct[counts.argmax()]
    top_coded = len(counts) > 1 and counts[-1] > _TOP_CODE_RATIO * counts[-2]
    if top_coded:
        moved &= drawn != observed.max()
    bandwidth = sheather_jones(drawn[moved])
    ceiling = observed.max() + (0 if top_coded else bandwidth)
    smoothed = drawn.copy()
    smoothed[moved] = np.clip(rng.normal(drawn[moved], bandwidth), observed.min(), ceiling)
    return smoothed


def _knot_count(n: int) -> int:
    if n < 50:
        return n
    if n >= 3200:
        return int(200 + (n - 3200) ** 0.2)
    return int(2 ** np.interp(n, [50, 200, 800, 3200], np.log2([50, 100, 140, 200])))


@lru_cache(maxsize=4)
def _spline_basis(n: int) -> tuple[Any, np.ndarray, np.ndarray]:
    """Give the B-splines at n even steps, and directions that part fit from roughness.

    Each direction's ``fidelity`` is the share of the fit in the sum of the two, so that any
    penalty only reweights the directions.
    """
    from scipy.interpolate import BSpline
    from scipy.linalg import eigh

    x = np.linspace(0, 1, n)
    inner = x[np.linspace(1, n, _knot_count(n)).astype(np.intp) - 1]
    knots = np.pad(inner, 3, "edge")
    design = BSpline.design_matrix(x, knots, 3)
    gram = (design.T @ design).toarray()
    curvature = BSpline(knots, np.eye(len(gram)), 3)(inner, nu=2)
    start, rise, step = curvature[:-1], np.diff(curvature, axis=0), np.diff(inner)[:, None]
    cross = (start * step).T @ rise / 2
    # R integrates the product of two straight lines with 0.333 for a third.
    penalty = (start * step).T @ start + cross + cross.T + 0.333 * (rise * step).T @ rise
    penalty *= gram.diagonal()[2:-3].sum() / penalty.diagonal()[2:-3].sum()
    fidelity, directions = eigh(gram, gram + penalty)
    seen = slice(max(len(gram) - n, 0), None)  # With a knot at each value, two never show.
    return design, directions[:, seen], np.minimum(fidelity[seen], 1)
