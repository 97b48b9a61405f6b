"""The multinomial and the proportional-odds logit, by Newton's method.

The response holds classes 0, 1, ..., at least two, each of which occurs.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit, log_expit

from synthparity.fitting.design import Basis
from synthparity.fitting.regression import (
    HALVINGS,
    Regression,
    covariance_of,
    solve,
    weighted_products,
)

_CONVERGED = 1e-10  # The fall in deviance that a further step promises, as a share of it
_DIRECT_WORK = 3e7  # Rows times squared parameters, up to which the whole curvature is cheap
_DAMPING = 1e-12


def multinomial(
    basis: Basis,
    y: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    maxit: int = 100,
    covariance: bool = False,
) -> Regression:
    """Fit as ``nnet::multinom``. Coefficients are (classes - 1, columns), against class 0."""
    model = _Multinomial(basis.vectors, y.astype(np.intp), _weights(weights, y))
    solution, deviance, converged = _minimize(model, model.start(), maxit)
    spread = None
    if covariance:
        to_columns = np.kron(np.eye(len(solution)), basis.to_columns)
        spread = covariance_of(to_columns, model.curvature())
    coefficients = solution @ basis.to_columns.T
    return Regression(coefficients, solution @ basis.vectors, deviance, converged, spread)


def multinomial_probabilities(linear: np.ndarray) -> np.ndarray:
    """Turn linear predictors (classes - 1, rows) into probabilities (classes, rows)."""
    shares = np.vstack([np.zeros(linear.shape[1]), linear])
    shares -= shares.max(axis=0)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=0)
    return shares


def proportional_odds(
    basis: Basis,
    y: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    maxit: int = 100,
    covariance: bool = False,
) -> Regression:
    """Fit as ``MASS::polr``: logit P(y <= c) = cut c - slopes · x.

    The basis must have an intercept, whose place the cuts take. Coefficients are the slopes and
    then the cuts. ``linear`` is slopes · x about its mean.
    """
    model = _ProportionalOdds(basis.vectors[1:], y.astype(np.intp), _weights(weights, y))
    solution, deviance, converged = _minimize(model, model.start(), maxit)
    rank, slopes = basis.rank - 1, basis.to_columns[1:, 1:]
    to_columns = block_diag(slopes, np.eye(len(solution) - rank))
    to_columns[len(slopes) :, :rank] = -basis.to_columns[0, 1:]
    spread = covariance_of(to_columns, model.derivatives()[1]) if covariance else None
    linear = solution[:rank] @ basis.vectors[1:]
    return Regression(to_columns @ solution, linear, deviance, converged, spread)


def ordered_probabilities(linear: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Turn slopes · x (rows,) into probabilities (classes, rows)."""
    return np.diff(expit(cuts[:, None] - linear), axis=0, prepend=0, append=1)


class _Likelihood(Protocol):
    def move_to(self, parameters: np.ndarray) -> float:
        """Give the deviance at a point, which becomes the current one."""

    def newton(self) -> tuple[np.ndarray, np.ndarray]:
        """Give the log-likelihood's gradient at the current point, and Newton's step."""


def _weights(weights: np.ndarray | None, y: np.ndarray) -> np.ndarray:
    return np.ones(len(y)) if weights is None else weights


def _minimize(model: _Likelihood, at: np.ndarray, maxit: int) -> tuple[np.ndarray, float, bool]:
    deviance = model.move_to(at)
    for _ in range(maxit):
        gradient, step = model.newton()
        slack = _CONVERGED * (deviance + 0.1)
        converged = bool(np.vdot(gradient, step) < slack)
        for _ in range(HALVINGS):
            if (reached := model.move_to(at + step)) <= deviance + slack:
                break
            step /= 2
        else:
            return at, model.move_to(at), False
        at, deviance = at + step, reached
        if converged:
            return at, deviance, True
    return at, deviance, False


class _Multinomial:
    def __init__(self, vectors: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
        self._vectors, self._weights = vectors, weights
        self._own = y * len(y) + np.arange(len(y))
        self._totals = np.bincount(y, weights)
        self._observed = np.zeros((len(self._totals), len(y)))
        self._observed.put(self._own, weights)

    def start(self) -> np.ndarray:
        return np.outer(np.log(self._totals[1:] / self._totals[0]), self._vectors.sum(axis=1))

    def move_to(self, parameters: np.ndarray) -> float:
        self._shares = multinomial_probabilities(parameters @ self._vectors)
        return -2 * float(self._weights @ np.log(self._shares.take(self._own) + 1e-300))

    def newton(self) -> tuple[np.ndarray, np.ndarray]:
        expected = self._shares * self._weights
        gradient = (self._observed - expected) @ self._vectors.T
        if len(gradient) == 2 or gradient[1:].size ** 2 * len(self._weights) <= _DIRECT_WORK:
            step = solve(self.curvature(), gradient[1:].ravel())
            return gradient[1:], step.reshape(gradient[1:].shape)
        # With no class held at zero, each class's own curvature is a good guide to the whole.
        step = self._conjugate_gradients(gradient, expected)
        return gradient[1:], step[1:] - step[0]

    def curvature(self) -> np.ndarray:
        vectors, shares, size = self._vectors, self._shares[1:], len(self._vectors)
        joint = ((shares * np.sqrt(self._weights))[:, None] * vectors).reshape(-1, shares.shape[1])
        curvature = -(joint @ joint.T)
        for start, share in zip(range(0, len(joint), size), shares, strict=True):
            own = slice(start, start + size)
            curvature[own, own] = weighted_products(vectors, self._weights * share * (1 - share))
        return curvature

    def _conjugate_gradients(self, gradient: np.ndarray, expected: np.ndarray) -> np.ndarray:
        from scipy.sparse.linalg import LinearOperator, cg

        vectors, shares = self._vectors, self._shares
        own = np.array([weighted_products(vectors, row) for row in expected * (1 - shares)])
        inverses = np.linalg.inv(own + _DAMPING * np.eye(len(vectors)))

        def curve(direction: np.ndarray) -> np.ndarray:
            change = direction @ vectors
            change -= np.einsum("cr,cr->r", shares, change)
            change *= expected
            return change @ vectors.T + _DAMPING * direction

        def operator(apply: Callable[[np.ndarray], np.ndarray]) -> LinearOperator:
            shape = (gradient.size, gradient.size)
            return LinearOperator(shape, lambda v: apply(v.reshape(gradient.shape)), dtype=float)

        guide = operator(lambda direction: inverses @ direction[:, :, None])
        step, _ = cg(operator(curve), gradient.ravel(), rtol=0.02, maxiter=200, M=guide)
        return step.reshape(gradient.shape)


class _ProportionalOdds:
    def __init__(self, vectors: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
        self._vectors, self._y, self._weights = vectors, y, weights
        self._totals = np.bincount(y, weights)
        cuts = np.arange(len(self._totals) - 1)[:, None]
        self._is_upper, self._is_lower = y == cuts, y == cuts + 1

    def start(self) -> np.ndarray:
        below = self._totals.cumsum()
        return np.append(
            np.zeros(len(self._vectors)), np.log(below[:-1] / (below[-1] - below[:-1]))
        )

    def move_to(self, parameters: np.ndarray) -> float:
        slopes, cuts = np.split(parameters, [len(self._vectors)])
        edges, linear = np.concatenate([[-np.inf], cuts, [np.inf]]), slopes @ self._vectors
        self._widths = np.diff(edges)
        if not (self._widths > 0).all():
            return np.inf
        self._upper, self._lower = edges[self._y + 1] - linear, edges[self._y] - linear
        # F(u) - F(l) = F(u) F(-l) (1 - exp(l - u)), which loses no digits in the tails.
        rows = self._weights @ (log_expit(self._upper) + log_expit(-self._lower))
        return -2 * float(rows + self._totals @ np.log(-np.expm1(-self._widths)))

    def newton(self) -> tuple[np.ndarray, np.ndarray]:
        gradient, curvature = self.derivatives()
        return gradient, solve(curvature, gradient)

    def derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        vectors, weights = self._vectors, self._weights
        above, below = expit(-self._upper), expit(self._lower)
        upper, lower = weights * above * (1 - above), weights * below * (1 - below)
        odds = np.exp(-self._widths) / -np.expm1(-self._widths)
        push, stiffness = self._totals * odds, self._totals * odds * (1 + odds)
        for_cuts = self._is_upper @ (weights * above) - self._is_lower @ (weights * below)
        gradient = np.append(vectors @ (weights * (below - above)), for_cuts - np.diff(push))
        by_cut = self._is_upper * upper + self._is_lower * lower
        cuts = np.diag(by_cut.sum(axis=1) + stiffness[:-1] + stiffness[1:])
        cuts -= np.diag(stiffness[1:-1], 1) + np.diag(stiffness[1:-1], -1)
        mixed = -by_cut @ vectors.T
        return gradient, np.block(
            [[weighted_products(vectors, upper + lower), mixed.T], [mixed, cuts]]
        )
