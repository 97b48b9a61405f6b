"""Generalised linear models by reweighted least squares, starting and stopping as R's ``glm``."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from synthparity.fitting.design import Basis
from synthparity.fitting.regression import (
    HALVINGS,
    Regression,
    covariance_of,
    solve,
    weighted_products,
)

_CONVERGED = 1e-8
_TINY = float(np.finfo(float).eps)

_OfOne = Callable[[np.ndarray], np.ndarray]
_OfTwo = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Link:
    """From a mean to the linear predictor, back, and the mean's slope given both."""

    linear: _OfOne
    mean: _OfOne
    slope: _OfTwo


def _share(mean: np.ndarray) -> np.ndarray:
    return mean.clip(_TINY, 1 - _TINY, out=mean)


LINKS = {
    "identity": Link(np.positive, np.positive, lambda eta, mu: np.ones_like(eta)),
    "log": Link(np.log, lambda eta: np.maximum(np.exp(eta), _TINY), lambda eta, mu: mu),
    "inverse": Link(np.reciprocal, np.reciprocal, lambda eta, mu: -(mu**2)),
    "sqrt": Link(np.sqrt, np.square, lambda eta, mu: 2 * eta),
    "1/mu^2": Link(lambda mu: mu**-2, lambda eta: eta**-0.5, lambda eta, mu: -(mu**3) / 2),
    "logit": Link(  # scipy's `logit` and `expit` take several times as long.
        lambda mu: np.log(mu / (1 - mu)),
        lambda eta: _share(1 / (1 + np.exp(-eta))),
        lambda eta, mu: mu * (1 - mu),
    ),
    "probit": Link(
        ndtri,
        lambda eta: _share(ndtr(eta)),
        lambda eta, mu: np.maximum(np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi), _TINY),
    ),
    "cloglog": Link(
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: _share(-np.expm1(-np.exp(eta))),
        lambda eta, mu: np.maximum(np.exp(eta - np.exp(eta)), _TINY),
    ),
}


@dataclass(frozen=True)
class Family:
    """A distribution of the response.

    Attributes
    ----------
    links
        Those that it takes, the default first.
    takes, takes_text
        Which responses it allows, as a test and in words.
    start
        The first means, from the response and the weights.
    deviance
        Each row's, from the response and its mean.
    """

    links: tuple[str, ...]
    takes: _OfOne
    takes_text: str
    start: _OfTwo
    variance: _OfOne
    deviance: _OfTwo
    estimates_dispersion: bool = True


def _log_ratio(y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """Give y log(y / mu), which is 0 where y is. scipy's ``xlogy`` takes several times as long."""
    return y * np.log(y / mu + (y == 0))


def _binomial_deviance(y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    if ((y == 0) | (y == 1)).all():  # One logarithm then does for two.
        return -2 * np.log(np.abs(1 - y - mu))
    return 2 * (_log_ratio(y, mu) + _log_ratio(1 - y, 1 - mu))


def _binomial(quasi: bool) -> Family:
    return Family(
        ("logit", "probit", "cloglog", "log"),
        lambda y: (y >= 0) & (y <= 1),
        "from 0 to 1",
        lambda y, weights: (weights * y + 0.5) / (weights + 1),
        lambda mu: mu * (1 - mu),
        _binomial_deviance,
        quasi,
    )


def _poisson(quasi: bool) -> Family:
    return Family(
        ("log", "identity", "sqrt"),
        lambda y: y >= 0,
        "0 or more",
        lambda y, weights: y + 0.1,
        np.positive,
        lambda y, mu: 2 * (_log_ratio(y, mu) - (y - mu)),
        quasi,
    )


def _of_positives(links: tuple[str, ...], power: int, deviance: _OfTwo) -> Family:
    return Family(links, lambda y: y > 0, "above 0", lambda y, _: y, lambda mu: mu**power, deviance)


FAMILIES = {
    "binomial": _binomial(quasi=False),
    "quasibinomial": _binomial(quasi=True),
    "poisson": _poisson(quasi=False),
    "quasipoisson": _poisson(quasi=True),
    "gaussian": Family(
        ("identity", "log", "inverse"),
        np.isfinite,
        "finite",
        lambda y, _: y,
        np.ones_like,
        lambda y, mu: (y - mu) ** 2,
    ),
    "Gamma": _of_positives(
        ("inverse", "log", "identity"), 2, lambda y, mu: 2 * ((y - mu) / mu - np.log(y / mu))
    ),
    "inverse.gaussian": _of_positives(
        ("1/mu^2", "inverse", "log", "identity"), 3, lambda y, mu: (y - mu) ** 2 / (y * mu**2)
    ),
}


def glm(
    basis: Basis,
    y: np.ndarray,
    weights: np.ndarray,
    offset: np.ndarray,
    family: Family,
    link: Link,
    maxit: int = 100,
) -> Regression | None:
    """Fit with positive ``weights``. Gives ``None`` where no step leads to possible means."""
    vectors, solution, converged = basis.vectors, None, False

    def deviance_at(mean: np.ndarray) -> float:
        possible = (family.variance(mean) > 0).all()
        return float(weights @ family.deviance(y, mean)) if possible else np.nan

    with np.errstate(all="ignore"):
        mean = family.start(y, weights)
        linear, deviance = link.linear(mean), deviance_at(mean)
        if not np.isfinite(linear).all():
            return None
        for _ in range(maxit):
            slope = link.slope(linear, mean)
            working = weights * slope**2 / family.variance(mean)
            if solution is None and (working == working[0]).all():
                curvature = working[0] * np.eye(basis.rank)  # The vectors are orthonormal.
            else:
                curvature = weighted_products(vectors, working)
            if not np.isfinite(curvature).all():
                return None
            aim = solve(curvature, vectors @ (working * (linear - offset + (y - mean) / slope)))
            for _ in range(HALVINGS):
                mean = link.mean(linear := aim @ vectors + offset)
                if np.isfinite(reached := deviance_at(mean)) or solution is None:
                    break
                aim = (aim + solution) / 2
            if not np.isfinite(reached):
                return None
            converged = abs(reached - deviance) < _CONVERGED * (abs(reached) + 0.1)
            solution, deviance = aim, reached
            if converged:
                break
        # Like R's, the dispersion and the covariance come from the weights of the last step.
        dispersion, freedom = 1.0, len(y) - basis.rank
        if family.estimates_dispersion:
            pearson = working @ ((y - mean) / link.slope(linear, mean)) ** 2
            dispersion = pearson / freedom if freedom > 0 else np.nan
    spread = dispersion * covariance_of(basis.to_columns, curvature)
    return Regression(basis.to_columns @ aim, linear, deviance, converged, spread)
