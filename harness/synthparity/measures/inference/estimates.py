"""One model fitted to each of several tables, with coefficients that mean the same in all."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from synthparity.errors import InputError
from synthparity.fitting.class_regression import multinomial, proportional_odds
from synthparity.fitting.design import Basis, orthonormal
from synthparity.fitting.glm import FAMILIES, LINKS, glm
from synthparity.fitting.regression import Regression, least_squares
from synthparity.measures.inference.model import Model
from synthparity.measures.inference.problem import Problem
from synthparity.measures.inference.variables import Codes
from synthparity.parallel import one_blas_thread
from synthparity.table import Table

_INVOLVED = 1e-6  # The share of an aliased column that another must make up
_ROUNDING_ERROR = 1e-26  # Squared residuals, as a share of the squared response
_CERTAIN_LOGIT = 15


@dataclass(frozen=True, eq=False, repr=False)
class TableFit:
    """The coefficients that one table can estimate.

    Attributes
    ----------
    places, support
        Each one's position among the terms, and the rows on which it rests.
    inputs
        What it was fitted to; empty if the other tables had a say in it too.
    """

    coefficients: np.ndarray
    covariance: np.ndarray
    places: np.ndarray
    support: np.ndarray
    reliable: bool
    inputs: Sequence[np.ndarray]

    def is_of(self, inputs: Sequence[np.ndarray]) -> bool:
        """Say whether fitting the same model to ``inputs`` would give this again."""
        return len(inputs) == len(self.inputs) and all(map(np.array_equal, inputs, self.inputs))


@dataclass(frozen=True, eq=False)
class Estimates:
    """The fits of all tables. A coefficient that a table cannot estimate is NaN there.

    Attributes
    ----------
    coefficients, variances
        (tables, terms).
    covariance, support
        Of the first table: the coefficients' covariance, and the rows on which each rests.
    is_intercept
        Marks the intercepts and cut-points.
    """

    terms: tuple[str, ...]
    coefficients: np.ndarray
    variances: np.ndarray
    covariance: np.ndarray = field(repr=False)
    support: np.ndarray = field(repr=False)
    is_intercept: np.ndarray
    notes: tuple[str, ...]
    fits: tuple[TableFit, ...] = field(repr=False)


def estimate(
    model: Model,
    tables: Sequence[Table],
    codes: Codes,
    called: Sequence[str],
    earlier: Sequence[TableFit] = (),
) -> Estimates:
    """Fit the complete rows of each of ``tables``, which share a schema and are ``called`` so.

    ``earlier`` has fits of this model to the last tables. Those that still hold are not repeated.
    """
    problem = Problem(model, tables, codes, called)
    with one_blas_thread:
        fits = tuple(
            fit if fit and fit.is_of(problem.inputs(at)) else _fit(problem, at, called[at])
            for at, fit in enumerate([*[None] * (len(tables) - len(earlier)), *earlier])
        )
    terms, is_intercept = problem.terms()
    coefficients, variances = np.full((2, len(tables), len(terms)), np.nan)
    notes = list(problem.notes)
    for at, fit in enumerate(fits):
        coefficients[at, fit.places] = fit.coefficients
        variances[at, fit.places] = fit.covariance.diagonal()
        if not fit.reliable:
            notes.append(
                f"In {called[at]} the fit did not settle, or some outcomes are predicted with "
                "certainty. Large coefficients and their standard errors are then unreliable."
            )
    covariance, support = np.full((len(terms), len(terms)), np.nan), np.zeros(len(terms), int)
    first = fits[0]
    covariance[np.ix_(first.places, first.places)] = first.covariance
    support[first.places] = first.support
    kept = np.flatnonzero(~np.isnan(coefficients).all(axis=0))
    if len(kept) < len(terms):
        notes.append(
            f"{len(terms) - len(kept)} coefficient(s) are left out, as no rows bear on them or "
            "earlier terms determine them."
        )
    return Estimates(
        tuple(terms[j] for j in kept),
        coefficients[:, kept],
        variances[:, kept],
        covariance[np.ix_(kept, kept)],
        support[kept],
        is_intercept[kept],
        tuple(notes),
        fits,
    )


def _fit(problem: Problem, table: int, called: str) -> TableFit:
    model, y, weights = problem.model, problem.response.cells[table], problem.weights[table]
    basis, places, rows = _design(problem, table, called)
    if model.function == "lm":
        fit = least_squares(basis, y - problem.offsets[table], weights, covariance=True)
        if fit.deviance < _ROUNDING_ERROR * weights @ y**2:
            fit = replace(fit, covariance=np.zeros((len(places), len(places))))
    elif model.function == "glm":
        fit = _glm(problem, table, called, basis)
    else:
        fit, places, rows = _of_classes(problem, table, called, basis, places, rows)
    assert fit.covariance is not None
    is_logit = model.function in ("multinom", "polr") or model.link == "logit"
    known = np.flatnonzero(places >= 0)
    return TableFit(
        fit.coefficients.ravel()[known],
        fit.covariance[np.ix_(known, known)],
        places[known],
        rows[known],
        fit.converged and not (is_logit and np.abs(fit.linear).max() > _CERTAIN_LOGIT),
        () if basis.aliased.any() else problem.inputs(table),
    )


def _design(problem: Problem, table: int, called: str) -> tuple[Basis, np.ndarray, np.ndarray]:
    """Give the basis, each column's position or -1 if it is not estimable, and its rows."""
    x, intercept = problem.matrix(table), problem.model.formula.intercept
    basis, n = orthonormal(x, intercept=intercept), x.shape[1]
    if n <= basis.rank or not basis.rank:
        raise InputError(
            f"The complete rows of {called} are too few, or too alike, for the model's "
            f"{len(basis.aliased)} terms. Use fewer terms, or those with fewer missing values."
        )
    known = _estimable(problem, basis, x)
    # A count of flags is several times as fast as one of floats, or one along an axis.
    rows = np.array([np.count_nonzero(flags) for flags in x != 0], int)
    # A level that nearly everyone has is estimated from the few who lack it.
    rows = np.where(rows < n, np.minimum(rows, n - rows), rows)
    return basis, np.where(known, np.arange(len(known)), -1), np.append([n] * intercept, rows)


def _estimable(problem: Problem, basis: Basis, x: np.ndarray) -> np.ndarray:
    """Mark the coefficients that mean here what they mean in the other tables (I3).

    A column that earlier ones determine in every table is dropped, as in R. Where that is so in
    this table alone, the columns that make it up absorb its effect, and go with it.
    """
    if not basis.aliased.any():
        return ~basis.aliased
    x = np.vstack([np.ones(x.shape[1]), x]) if problem.model.formula.intercept else x
    lost, sizes = basis.aliased & ~problem.redundant, np.abs(x).max(axis=1)
    parts = np.abs(basis.to_columns @ (basis.vectors @ x[lost].T)) * sizes[:, None]
    return ~basis.aliased & ~(parts > _INVOLVED * sizes[lost]).any(axis=1)


def _glm(problem: Problem, table: int, called: str, basis: Basis) -> Regression:
    model, name, y = problem.model, problem.response.name, problem.response.cells[table]
    family, link = FAMILIES[str(model.family)], LINKS[str(model.link)]
    if not family.takes(y).all():
        raise InputError(
            f"The {model.family} family needs `{name}` to be {family.takes_text}, which it is "
            f"not in {called}. Choose another `family`, or list codes in `cont_na`."
        )
    fit = glm(basis, y, problem.weights[table], problem.offsets[table], family, link)
    if fit is None:
        raise InputError(
            f"The {model.link} link gives impossible means for `{name}` in {called}. "
            "Choose another `link`."
        )
    return fit


def _of_classes(
    problem: Problem, table: int, called: str, basis: Basis, places: np.ndarray, rows: np.ndarray
) -> tuple[Regression, np.ndarray, np.ndarray]:
    response, weights = problem.response, problem.weights[table]
    is_multinom = problem.model.function == "multinom"
    rank = np.zeros(len(response.labels or ()), np.intp)
    rank[problem.classes] = np.arange(len(problem.classes))
    counts = np.bincount(ranks := rank[response.cells[table].astype(np.intp)])
    present, y = np.flatnonzero(counts), (np.cumsum(counts > 0) - 1)[ranks]
    counts = counts[present]
    if len(present) < 2 or (is_multinom and present[0]):
        raise InputError(
            f"`{response.name}` has too few of its categories in {called}. Group the categories."
        )
    if is_multinom:
        fit = multinomial(basis, y, weights, covariance=True)
        places = np.where(places < 0, -1, (present[1:, None] - 1) * len(places) + places)
        held = np.minimum(counts[1:], counts[0])
        return fit, places.ravel(), np.minimum(held[:, None], rows).ravel()
    fit = proportional_odds(basis, y, weights, covariance=True)
    cuts = np.where(places[0] < 0, -1, len(places) - 1 + present[:-1])
    places = np.append(np.maximum(places[1:] - 1, -1), cuts)
    return fit, places, np.append(rows[1:], np.minimum(counts[:-1], counts[1:]))
