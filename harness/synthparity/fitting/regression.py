"""Weighted least squares and the logit, on a :class:`~synthparity.fitting.design.Basis`."""

from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import lapack, pinvh

from synthparity.fitting.design import Basis

HALVINGS = 40
_CONVERGED = 1e-8
_LARGEST_LOGIT = 30


@dataclass(frozen=True, eq=False)
class Regression:
    """A fitted regression.

    Attributes
    ----------
    coefficients
        In the units of the design's columns; 0 for an aliased one.
    linear
        The linear predictor of each fitting row.
    deviance
        As R defines it; for least squares, the weighted sum of squared residuals.
    covariance
        Of the flattened coefficients, if asked for.
    """

    coefficients: np.ndarray
    linear: np.ndarray = field(repr=False)
    deviance: float
    converged: bool = True
    covariance: np.ndarray | None = field(default=None, repr=False)


def least_squares(
    basis: Basis, y: np.ndarray, weights: np.ndarray | None = None, *, covariance: bool = False
) -> Regression:
    """Fit as R's ``lm``. The covariance includes the residual variance."""
    weights = np.ones(len(y)) if weights is None else weights
    curvature = weighted_products(basis.vectors, weights)
    solution = solve(curvature, basis.vectors @ (weights * y))
    linear = solution @ basis.vectors
    deviance = float(weights @ (y - linear) ** 2)
    spread = None
    if covariance:
        freedom = np.count_nonzero(weights) - basis.rank
        variance = deviance / freedom if freedom > 0 else np.nan
        spread = variance * covariance_of(basis.to_columns, curvature)
    return Regression(basis.to_columns @ solution, linear, deviance, True, spread)


def logit(
    basis: Basis,
    y: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    maxit: int = 100,
    covariance: bool = False,
) -> Regression:
    """Fit shares ``y`` between 0 and 1, starting and stopping as R's ``glm`` does.

    Following its steps keeps the fit equal to R's even where the classes can be separated, and
    the coefficients therefore have no limit. Unlike R, it halves a step that overshoots.
    """
    weights = np.ones(len(y)) if weights is None else weights
    vectors, ones, zeros = basis.vectors, weights * y, weights * (1 - y)
    mixed = (y > 0) & (y < 1)
    saturated = ones[mixed] @ np.log(y[mixed]) + zeros[mixed] @ np.log1p(-y[mixed])

    def deviance_at(linear: np.ndarray) -> float:
        shared = weights @ np.log1p(np.exp(-np.abs(linear)))
        wrong = zeros @ np.maximum(linear, 0) - ones @ np.minimum(linear, 0)
        return 2 * float(saturated + shared + wrong)

    linear = np.log((ones + 0.5) / (zeros + 0.5))
    solution, deviance, converged = np.zeros(basis.rank), deviance_at(linear), False
    for iteration in range(maxit):
        odds = np.exp(np.clip(linear, -_LARGEST_LOGIT, _LARGEST_LOGIT))
        no = 1 / (1 + odds)
        yes = odds * no
        working, residual = weights * yes * no, ones * no - zeros * yes
        if not iteration:  # The start lies outside the model.
            residual += working * linear
        curvature = weighted_products(vectors, working)
        step = solve(curvature, vectors @ residual)
        for _ in range(HALVINGS):
            reached = deviance_at(linear := (solution + step) @ vectors)
            if not iteration or reached - deviance <= _CONVERGED * (deviance + 0.1):
                break
            step /= 2
        converged = abs(reached - deviance) < _CONVERGED * (reached + 0.1)
        solution, deviance = solution + step, reached
        if converged:
            break
    # Like R's, the covariance comes from the weights of the last step.
    spread = covariance_of(basis.to_columns, curvature) if covariance else None
    return Regression(basis.to_columns @ solution, linear, deviance, converged, spread)


def weighted_products(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give X W Xᵀ for weights that are not negative."""
    weighted = vectors * np.sqrt(weights)
    return weighted @ weighted.T


def solve(curvature: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve a symmetric system, ignoring directions in which it is flat."""
    _, solution, singular = lapack.dposv(curvature, right)
    return pinvh(curvature) @ right if singular else solution


def covariance_of(to_columns: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """Give the inverse of a basis's information matrix, in the units of the design's columns."""
    return to_columns @ solve(curvature, to_columns.T)
