"""``logreg``, ``polyreg`` and ``polr``: logits, with a few added rows that keep them finite."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import expit

from synthparity.errors import InputError
from synthparity.fitting.class_regression import (
    multinomial,
    multinomial_probabilities,
    ordered_probabilities,
    proportional_odds,
)
from synthparity.fitting.design import Basis, Centred, Design, centred
from synthparity.fitting.regression import logit, weighted_products
from synthparity.settings import Settings
from synthparity.synth.methods.registry import Task, register_method
from synthparity.synth.methods.regressors import Linear, regressors
from synthparity.synth.variables import Variable
from synthparity.table.ordering import numbered

_PLAUSIBLE_RISE = 10
_SHORTENING = 0.8


class PolyregOptions(Settings):
    """The most Newton steps, and the most coefficients that a model may have."""

    maxit: Annotated[int, Field(ge=1)] = 1000
    MaxNWts: Annotated[int, Field(ge=1)] = 10_000


@dataclass(frozen=True, eq=False)
class Classes:
    """``link`` turns the linear predictors into the probabilities (classes, rows) of ``levels``."""

    levels: np.ndarray
    linear: Linear
    link: Callable[[np.ndarray], np.ndarray] = field(default=multinomial_probabilities, repr=False)

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw each row's level from its probabilities."""
        chance, below, passed = rng.random(values.shape[1]), 0.0, np.zeros(values.shape[1], np.intp)
        for share in self.link(self.linear(values))[:-1]:
            below = below + share
            passed += chance >= below
        return self.levels.take(passed)


@dataclass(frozen=True, eq=False)
class Counts:
    """Successes among the trials that the variable ``denominator``, at ``position``, holds."""

    linear: Linear
    denominator: Variable
    position: int

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw each row's count from its binomial distribution."""
        trials = _numbers(self.denominator, values[self.position])
        return rng.binomial(np.rint(trials).astype(np.int64), expit(self.linear(values)))


def _numbers(variable: Variable, values: np.ndarray) -> np.ndarray:
    """Give a count's numbers, also where it is modelled as a factor. Below 0 or missing is 0."""
    return np.fmax(variable.meant(values), 0)


def _augmented(x: Centred, copies: int) -> tuple[Basis, np.ndarray]:
    """Add rows half a deviation either side of the mean along each column, ``copies`` times.

    Together they weigh one more than the number of columns (White, Daniel and Royston, 2010).
    Gives the basis of all rows, and the weights of the added ones.
    """
    if not len(x):
        return x.into_basis(), np.empty(0)
    half = np.diag(np.sqrt(x.products.diagonal()[1:] / (x.scaled.shape[1] - 1)) / 2)
    added = np.tile(np.clip(np.vstack([half, -half]), *x.limits).T, copies)
    return x.extended(added).into_basis(), np.full(added.shape[1], (len(x) + 1) / added.shape[1])


def _fit_shares(
    task: Task,
    rows: np.ndarray,
    shares: np.ndarray,
    trials: np.ndarray,
    added_share: float,
    rng: np.random.Generator,
) -> Linear:
    design, x = regressors(task, rows, shares[None])
    basis, added = _augmented(x, 1)
    del x
    weights = np.append(trials, added)
    shares = np.append(shares, np.full(len(added), added_share))
    fit = logit(basis, shares, weights)
    if not task.proper:
        return Linear(design, fit.coefficients)
    error = _drawn_error(basis.vectors, fit.linear, shares, weights, rng)
    return Linear(design, fit.coefficients + basis.to_columns @ error)


def _drawn_error(
    vectors: np.ndarray,
    linear: np.ndarray,
    shares: np.ndarray,
    weights: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Draw the error of a logit's coefficients from its normal approximation.

    Where classes are separated that is far too wide, and a draw can contradict the data. One that
    raises the deviance by much more than the approximation says is shortened (P6).
    """
    information = weighted_products(vectors, weights * expit(linear) * expit(-linear))
    precision, axes = np.linalg.eigh(information)
    standard = rng.standard_normal(len(precision)) @ axes  # So that their signs cannot matter
    error = axes @ (standard / np.sqrt(np.maximum(precision, 1e-14 * precision[-1])))
    change, softened = error @ vectors, np.logaddexp(0, linear)
    allowed = 2 * standard @ standard + _PLAUSIBLE_RISE
    while 2 * weights @ (np.logaddexp(0, linear + change) - softened - shares * change) > allowed:
        error, change = error * _SHORTENING, change * _SHORTENING
    return error


def _only(level: np.ndarray) -> Classes:
    nothing = np.empty(0, np.intp)
    return Classes(level, Linear(Design(nothing, nothing), np.empty((0, 1))))


def fit_binary(task: Task, y: np.ndarray, rng: np.random.Generator) -> Classes:
    """Fit a logit to ``y``, which has a value for each fitting row and at most two distinct."""
    levels, second = numbered(y)
    if len(levels) == 1:
        return _only(levels)
    linear = _fit_shares(task, task.row_numbers, second, np.ones(len(y)), 0.5, rng)
    return Classes(levels, Linear(linear.design, linear.coefficients[None]))


def fit_logreg(task: Task, rng: np.random.Generator) -> Classes | Counts:
    """Fit two classes, or a count out of its denominator."""
    values, rows = task.features.values, task.row_numbers
    if task.denominator is None:
        return fit_binary(task, values[task.target, rows], rng)
    denominator = task.variables[task.denominator]
    trials = _numbers(denominator, values[task.denominator])
    counts = _numbers(task.variables[task.target], values[task.target])
    rows = rows[trials[rows] > 0]
    if not len(rows):
        raise InputError(f"The denominator `{denominator.name}` is never above 0. Remove `denom`.")
    shares = counts[rows] / trials[rows]
    linear = _fit_shares(task, rows, shares, trials[rows], shares.mean(), rng)
    return Counts(linear, denominator, task.denominator)


def _fit_classes(task: Task, rng: np.random.Generator, ordered: bool) -> Classes:
    y = task.features.values[task.target, task.row_numbers]
    design, x = regressors(task, task.row_numbers, y == np.unique(y)[:, None])
    if task.proper:
        again = rng.integers(len(y), size=len(y))
        x, y = centred(task.features.values.take(task.row_numbers[again], axis=1), design), y[again]
    levels, classes = numbered(y)
    if len(levels) == 1:
        return _only(levels)
    size = len(x) + len(levels) if ordered else (len(x) + 2) * len(levels)
    if size > task.options.MaxNWts:
        raise InputError(
            f"The model for `{task.variables[task.target].name}` would have {size:,} coefficients. "
            "Group its categories, give it fewer predictors, use cart, or raise "
            f"`{'polr' if ordered else 'polyreg'}_MaxNWts`."
        )
    basis, added = _augmented(x, len(levels))
    del x
    classes = np.append(classes, np.arange(len(levels)).repeat(2 * len(design)))
    fitter = proportional_odds if ordered else multinomial
    fit = fitter(basis, classes, np.append(np.ones(len(y)), added), maxit=task.options.maxit)
    if not ordered:
        return Classes(levels, Linear(design, fit.coefficients))
    slopes, cuts = np.split(fit.coefficients, [len(design)])
    linear = Linear(design, np.append(0, slopes))
    return Classes(levels, linear, lambda predicted: ordered_probabilities(predicted, cuts))


register_method("logreg", fit_logreg)
register_method("polyreg", lambda task, rng: _fit_classes(task, rng, False), options=PolyregOptions)
register_method("polr", lambda task, rng: _fit_classes(task, rng, True), options=PolyregOptions)
