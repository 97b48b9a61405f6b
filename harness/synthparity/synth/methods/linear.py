"""``norm`` and its relatives, and ``pmm``: a linear regression with normal errors."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import ndtr, ndtri

from synthparity.errors import InputError
from synthparity.fitting.design import Centred, Design
from synthparity.settings import Settings
from synthparity.synth.methods.logistic import Classes, fit_binary
from synthparity.synth.methods.registry import Task, register_method
from synthparity.synth.methods.regressors import Linear, regressors
from synthparity.table import Column
from synthparity.table.ordering import in_rising_order, numbered

R_RIDGE = 1e-5
_HARMLESS_BIAS = 9  # How far the default ridge may move a fit, in squared standard errors
_TIE = 2.0**-36  # Fitted means that differ by this share of their range count as equal.

Transform = Callable[[np.ndarray], np.ndarray]


class NormOptions(Settings):
    """``ridge`` is by default R's 1e-5, or 0 in a model which that would bias (P1)."""

    ridge: Annotated[float, Field(ge=0, le=1e6)] | None = None


class PmmOptions(NormOptions):
    """A value comes from one of the ``donors`` original rows with the nearest fitted mean."""

    donors: Annotated[int, Field(ge=1)] = 3


@dataclass(frozen=True, eq=False)
class Normal:
    """A regression. With ``proper``, ``mean`` and ``sigma`` are drawn about the ``estimate``."""

    estimate: Linear
    mean: Linear
    sigma: float
    ridge: float


def regress(task: Task, rows: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Normal:
    """Fit ``y``, which belongs to ``rows``. The ridge is a share of the diagonal of XᵀX."""
    unit = np.abs(y).max() or 1.0
    y = y / unit
    design, x = _leaving_freedom(*regressors(task, rows, y[None]), y)
    whitening, to_columns, _ = x.whitening()
    effects = whitening @ (x.scaled @ y)
    least = np.sum((y - effects @ whitening @ x.scaled) ** 2)
    freedom = max(len(y) - len(effects) - 1, 1)  # One fewer than usual, as in R.

    about_centre = np.append(1, x.reach) * np.sqrt(x.products.diagonal())
    lengths = np.hypot(about_centre, np.append(0, x.centre) * len(y) ** 0.5)
    _, stretch, axes = np.linalg.svd(lengths[:, None] * to_columns, full_matrices=False)
    effects, to_columns = axes @ effects, to_columns @ axes.T * unit
    for ridge in (R_RIDGE, 0.0) if task.options.ridge is None else (task.options.ridge,):
        retained = 1 / (1 + ridge * stretch**2)
        bias = np.sum((effects * (1 - retained)) ** 2)
        if bias <= _HARMLESS_BIAS * least / freedom:
            break

    estimate = Linear(design, to_columns @ (effects * retained))
    if not task.proper:
        return Normal(estimate, estimate, unit * np.sqrt((least + bias) / freedom), ridge)
    sigma = np.sqrt((least + bias) / rng.chisquare(freedom + 1))
    # Drawn before the turn, so that a seed's result does not hang on the signs that LAPACK picks.
    standard = axes @ rng.standard_normal(len(effects))
    drawn = effects * retained + sigma * np.sqrt(retained) * standard
    return Normal(estimate, Linear(design, to_columns @ drawn), unit * sigma, ridge)


def _leaving_freedom(design: Design, x: Centred, y: np.ndarray) -> tuple[Design, Centred]:
    """Where too few rows are left to estimate the noise, keep the most relevant columns."""
    if len(x) + 2 < len(y):
        return design, x
    relevance = np.abs(x.scaled @ y) / np.sqrt(x.products.diagonal())
    kept = np.sort(np.argsort(-relevance[1:], kind="stable")[: (len(y) - 1) // 3])
    return design.take(kept), x.take(kept)


@dataclass(frozen=True, eq=False)
class Transformed:
    """Normal on some scale, from which ``undo`` leads back.

    Where ``is_ordinary`` is given, it draws which rows do not take the value ``spike`` instead.
    """

    normal: Normal
    undo: Transform = field(repr=False)
    is_ordinary: Classes | None = None
    spike: float = field(default=0.0, repr=False)

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Add noise to each row's mean."""
        noise = self.normal.sigma * rng.standard_normal(values.shape[1])
        with np.errstate(over="ignore"):
            drawn = self.undo(self.normal.mean(values) + noise)
        if self.is_ordinary is None:
            return drawn
        return np.where(self.is_ordinary.draw(values, rng), drawn, self.spike)


def _observed(task: Task, method: str = "", signed: bool = True) -> tuple[np.ndarray, Column]:
    y, variable = task.features.values[task.target, task.row_numbers], task.variables[task.target]
    if not signed and y.min() < 0:
        raise InputError(
            f"`{variable.name}` has negative values, which {method} cannot take. Use cubertnorm "
            "or normrank, or list them in `cont_na` if they are codes."
        )
    return y, variable.column


def fit_lognorm(task: Task, rng: np.random.Generator) -> Transformed:
    """Fit the logarithm of positive values. Whether a value is 0 has a logit of its own (B3)."""
    y, column = _observed(task, "lognorm", signed=False)
    positive = y > 0
    if not positive.any():
        return Transformed(regress(task, task.row_numbers, y, rng), np.zeros_like)
    normal = regress(task, task.row_numbers[positive], np.log(y[positive]), rng)
    smallest = 0 if column.decimals is None else 10.0**-column.decimals
    is_positive = None if positive.all() else fit_binary(task, positive, rng)
    return Transformed(normal, lambda z: column.round(np.maximum(np.exp(z), smallest)), is_positive)


def fit_normrank(task: Task, rng: np.random.Generator) -> Transformed:
    """Fit the normal scores of the ranks; a draw gives the original value of the nearest rank.

    A value that most rows share has a logit of its own, or it would swallow the others (P5).
    """
    (y, _), rows = _observed(task), task.row_numbers
    distinct, which = numbered(y)
    counts = np.bincount(which)
    is_ordinary, spike = None, distinct[counts.argmax()]
    if len(y) / 2 < counts.max() < len(y):
        is_ordinary, rows = fit_binary(task, y != spike, rng), rows[y != spike]
        which = which[y != spike]
        counts[counts.argmax()] = 0
    scores = ndtri((counts.cumsum() - (counts - 1) / 2) / (len(rows) + 1))
    in_order = distinct.repeat(counts)

    def undo(drawn: np.ndarray) -> np.ndarray:
        ranks = np.rint(ndtr(drawn) * (len(rows) + 1)).astype(np.intp)
        return in_order.take(ranks - 1, mode="clip")

    return Transformed(regress(task, rows, scores[which], rng), undo, is_ordinary, spike)


class Matching:
    """Original values in the order of their fitted means."""

    def __init__(self, normal: Normal, means: np.ndarray, y: np.ndarray, donors: int) -> None:
        self.normal, self._donors = normal, min(donors, len(y))
        order, ordered = in_rising_order(means)
        # Whole steps, so that rounding error does not rank rows with the same predictors.
        self._origin, self._step = means.min(), np.ptp(means) * _TIE or 1.0
        self._means, self._observed = self._in_steps(ordered), y[order]

    def _in_steps(self, means: np.ndarray) -> np.ndarray:
        return np.rint((means - self._origin) / self._step)

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Pick a place among the nearest donors, and then any row at that place's distance."""
        wanted = self._in_steps(self.normal.mean(values))
        means = np.concatenate([[-np.inf], self._means, [np.inf]])
        places = rng.integers(self._donors, size=len(wanted))
        above = np.searchsorted(means, wanted)
        below = above - 1
        for place in range(self._donors - 1):
            downwards = wanted - means[below] <= means[above] - wanted
            below -= (place < places) & downwards
            above += (place < places) & ~downwards
        distance = np.minimum(wanted - means[below], means[above] - wanted)
        (first_below, end_below), (first_above, end_above) = (
            (self._means.searchsorted(at), self._means.searchsorted(at, "right"))
            for at in (wanted - distance, wanted + distance)
        )
        n_below, n_above = end_below - first_below, end_above - first_above
        pick = rng.integers(n_below + n_above)
        return self._observed[np.where(pick < n_below, first_below, first_above - n_below) + pick]


def fit_pmm(task: Task, rng: np.random.Generator) -> Matching:
    """Fit as ``norm``. The original rows' means use the estimate even with ``proper``."""
    y, _ = _observed(task)
    normal = regress(task, task.row_numbers, y, rng)
    means = normal.estimate(task.features.values)[task.row_numbers]
    return Matching(normal, means, y, task.options.donors)


def _register_power(method: str, forward: Transform, power: int) -> None:
    def fit(task: Task, rng: np.random.Generator) -> Transformed:
        y, column = _observed(task, method, signed=power % 2 == 1)
        normal = regress(task, task.row_numbers, forward(y), rng)
        return Transformed(normal, lambda drawn: column.round(drawn**power))

    register_method(method, fit, options=NormOptions)


_register_power("norm", np.positive, 1)
_register_power("sqrtnorm", np.sqrt, 2)
_register_power("cubertnorm", np.cbrt, 3)
register_method("lognorm", fit_lognorm, options=NormOptions)
register_method("normrank", fit_normrank, options=NormOptions)
register_method("pmm", fit_pmm, options=PmmOptions)
