"""One model fitted to each of several tables, with coefficients that mean the same in all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from synthparity.errors import InputError
from synthparity.fitting.class_regression import multinomial, proportional_odds
from synthparity.fitting.design import Basis, orthonormal
from synthparity.fitting.glm import FAMILIES, LINKS, glm
from synthparity.fitting.regression import Regression, least_squares
from synthparity.measures.arguments import one_of
from synthparity.measures.inference.formula import Formula, spelt
from synthparity.measures.inference.model_matrix import INTERCEPT, ModelMatrix
from synthparity.measures.inference.variables import Codes, Variable, evaluate
from synthparity.parallel import one_blas_thread
from synthparity.spec.syntax import Node
from synthparity.table import Table

FUNCTIONS = ("lm", "glm", "multinom", "polr")
_MOST_COEFFICIENTS = 2000
_INVOLVED = 1e-6  # The share of an aliased column that another must make up
_ROUNDING_ERROR = 1e-26  # Squared residuals, as a share of the squared response
_CERTAIN_LOGIT = 15


@dataclass(frozen=True)
class Model:
    """What to fit. ``family`` and ``link`` belong to glm; ``weights`` names a column."""

    function: str
    formula: Formula
    family: str | None = None
    link: str | None = None
    weights: str | None = None

    def __post_init__(self) -> None:
        one_of(self.function, "model", FUNCTIONS)
        if self.function == "glm":
            links = FAMILIES[one_of(self.family, "family", FAMILIES)].links
            object.__setattr__(self, "link", one_of(self.link or links[0], "link", links))
        elif self.family or self.link:
            raise InputError('`family` and `link` need `model="glm"`.')
        if self.function in ("multinom", "polr") and self.formula.offsets:
            raise InputError(f"{self.function} takes no offset. Remove it from the formula.")
        if self.function == "polr" and not self.formula.intercept:
            raise InputError("The cut-points of polr are its intercepts. Remove the - 1 or + 0.")

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it reads."""
        weights = () if self.weights is None else (self.weights,)
        return tuple(dict.fromkeys(self.formula.columns + weights))

    def __str__(self) -> str:
        family = f" ({self.family}, {self.link} link)" if self.family else ""
        return f"{self.function}{family} {self.formula.text}"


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


def estimate(
    model: Model, tables: Sequence[Table], codes: Codes, called: Sequence[str]
) -> Estimates:
    """Fit the complete rows of each of ``tables``, which share a schema and are ``called`` so."""
    problem = _Problem(model, tables, codes, called)
    with one_blas_thread:
        fits = [problem.fit(table) for table in range(len(tables))]
    terms, is_intercept = problem.terms()
    coefficients, variances = np.full((2, len(tables), len(terms)), np.nan)
    covariance, support = np.full((len(terms), len(terms)), np.nan), np.zeros(len(terms), int)
    for table, (fit, places, rows) in enumerate(fits):
        assert fit.covariance is not None
        known = np.flatnonzero(places >= 0)
        at = places[known]
        coefficients[table, at] = fit.coefficients.ravel()[known]
        variances[table, at] = fit.covariance.diagonal()[known]
        if table == 0:
            covariance[np.ix_(at, at)], support[at] = (
                fit.covariance[np.ix_(known, known)],
                rows[known],
            )
    kept = np.flatnonzero(~np.isnan(coefficients).all(axis=0))
    if len(kept) < len(terms):
        problem.notes.append(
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
        tuple(problem.notes),
    )


class _Problem:
    """The responses, weights, offsets and model matrix of every table."""

    def __init__(
        self, model: Model, tables: Sequence[Table], codes: Codes, called: Sequence[str]
    ) -> None:
        self._model, self._called, formula = model, called, model.formula
        self.notes: list[str] = []
        self._response, weights = _response(
            model, tables, lambda node: evaluate(node, tables, codes)
        )
        if model.weights is not None:
            weights.append(_numeric(evaluate(Node("name", model.weights), tables, codes), 0))
        offsets = [_numeric(evaluate(node, tables, codes)) for node in formula.offsets]
        variables = {node: evaluate(node, tables, codes) for node in formula.variables}
        rows: list[np.ndarray | None] = []
        self._weights, self._offsets = [], []
        for at, table in enumerate(tables):
            weight = np.prod([np.ones(table.n_rows), *(v.cells[at] for v in weights)], axis=0)
            offset = sum((v.cells[at] for v in offsets), np.zeros(table.n_rows))
            complete = (weight > 0) & ~np.isnan(offset)
            for variable in (self._response, *variables.values()):
                complete &= ~np.isnan(variable.cells[at])
            rows.append(None if complete.all() else np.flatnonzero(complete))
            self._weights.append(weight[complete])
            self._offsets.append(offset[complete])
            if not complete.any():
                raise InputError(
                    f"No row of {called[at]} has all the model's variables. Leave out those with "
                    "many missing values."
                )
        if lost := sum(table.n_rows for table in tables) - sum(map(len, self._weights)):
            self.notes.append(
                f"{lost:,} of {sum(table.n_rows for table in tables):,} rows in all tables are "
                "left out, for a missing value, a missing code or a weight of 0."
            )
        variables = {node: variable.on(rows) for node, variable in variables.items()}
        self._matrix = ModelMatrix(formula, variables, formula.intercept)
        self.notes += self._matrix.notes
        self._response = self._response.on(rows)
        self._classes = self._find_classes()
        self._redundant: np.ndarray | None = None

    def _find_classes(self) -> np.ndarray:
        response, function = self._response, self._model.function
        if response.labels is None:
            return np.empty(0, np.intp)
        classes = response.baseline_first() if function == "multinom" else response.used_levels()[0]
        if function == "glm":
            first = classes[0] if response.reference is None else response.reference
            self._response = Variable(response.name, [(c != first) * 1.0 for c in response.cells])
            if len(classes) > 2:
                self.notes.append(
                    f"The first category of `{response.name}` is set against the rest."
                )
        elif (size := len(self.terms(classes)[0])) > _MOST_COEFFICIENTS:
            raise InputError(
                f"The model would have {size:,} coefficients. Use fewer terms, or group the "
                f"values of `{response.name}`."
            )
        return classes

    def terms(self, classes: np.ndarray | None = None) -> tuple[list[str], np.ndarray]:
        """Name the coefficients as R does, and mark the intercepts."""
        names, intercept = self._matrix.names, self._model.formula.intercept
        labels = self._response.labels or ()
        shown = [labels[c] for c in (self._classes if classes is None else classes) if labels]
        if self._model.function == "polr":
            terms = names + [f"{lower}|{upper}" for lower, upper in pairwise(shown)]
            return terms, np.arange(len(terms)) >= len(names)
        terms, marks = [INTERCEPT] * intercept + names, [True] * intercept + [False] * len(names)
        if self._model.function == "multinom":
            terms = [f"{label}:{term}" for label in shown[1:] for term in terms]
            marks *= len(shown) - 1
        return terms, np.array(marks)

    def fit(self, table: int) -> tuple[Regression, np.ndarray, np.ndarray]:
        """Give the fit, each coefficient's place in ``terms`` or -1, and its number of rows."""
        model, weights, called = self._model, self._weights[table], self._called[table]
        x, y = self._matrix.of(table, len(weights)), self._response.cells[table]
        basis = orthonormal(x, intercept=model.formula.intercept)
        if len(y) <= basis.rank or not basis.rank:
            raise InputError(
                f"The complete rows of {called} are too few, or too alike, for the model's "
                f"{len(basis.aliased)} terms. Use fewer terms, or those with fewer missing values."
            )
        known = self._estimable(basis, x)
        places = np.where(known, np.arange(len(known)), -1)
        rows = np.count_nonzero(x, axis=1) if table == 0 else np.zeros(len(x), int)
        # A level that nearly everyone has is estimated from the few who lack it.
        rows = np.where(rows < len(y), np.minimum(rows, len(y) - rows), rows)
        rows = np.append([len(y)] * model.formula.intercept, rows)
        if model.function == "lm":
            fit = least_squares(basis, y - self._offsets[table], weights, covariance=True)
            if fit.deviance < _ROUNDING_ERROR * weights @ y**2:
                fit = replace(fit, covariance=np.zeros((len(known), len(known))))
        elif model.function == "glm":
            fit = self._glm(basis, y, table)
        else:
            fit, places, rows = self._of_classes(basis, y, table, places, rows)
        is_logit = model.function in ("multinom", "polr") or model.link == "logit"
        if not fit.converged or (is_logit and np.abs(fit.linear).max() > _CERTAIN_LOGIT):
            self.notes.append(
                f"In {called} the fit did not settle, or some outcomes are predicted with "
                "certainty. Large coefficients and their standard errors are then unreliable."
            )
        return fit, places, rows

    def _estimable(self, basis: Basis, x: np.ndarray) -> np.ndarray:
        """Mark the coefficients that mean here what they mean in the other tables (I3).

        A column that earlier ones determine in every table is dropped, as in R. Where that is so in
        this table alone, the columns that make it up absorb its effect, and go with it.
        """
        if not basis.aliased.any():
            return ~basis.aliased
        intercept = self._model.formula.intercept
        if self._redundant is None:
            pooled = np.hstack([self._matrix.of(t, len(w)) for t, w in enumerate(self._weights)])
            self._redundant = orthonormal(pooled, intercept=intercept).aliased
        x = np.vstack([np.ones(x.shape[1]), x]) if intercept else x
        lost, sizes = basis.aliased & ~self._redundant, np.abs(x).max(axis=1)
        parts = np.abs(basis.to_columns @ (basis.vectors @ x[lost].T)) * sizes[:, None]
        return ~basis.aliased & ~(parts > _INVOLVED * sizes[lost]).any(axis=1)

    def _glm(self, basis: Basis, y: np.ndarray, table: int) -> Regression:
        model, name = self._model, self._response.name
        family, link = FAMILIES[str(model.family)], LINKS[str(model.link)]
        if not family.takes(y).all():
            raise InputError(
                f"The {model.family} family needs `{name}` to be {family.takes_text}, which it is "
                f"not in {self._called[table]}. Choose another `family`, or list codes in "
                "`cont_na`."
            )
        fit = glm(basis, y, self._weights[table], self._offsets[table], family, link)
        if fit is None:
            raise InputError(
                f"The {model.link} link gives impossible means for `{name}` in "
                f"{self._called[table]}. Choose another `link`."
            )
        return fit

    def _of_classes(
        self, basis: Basis, y: np.ndarray, table: int, places: np.ndarray, rows: np.ndarray
    ) -> tuple[Regression, np.ndarray, np.ndarray]:
        rank = np.zeros(len(self._response.labels or ()), np.intp)
        rank[self._classes] = np.arange(len(self._classes))
        counts = np.bincount(ranks := rank[y.astype(np.intp)])
        present, y = np.flatnonzero(counts), (np.cumsum(counts > 0) - 1)[ranks]
        counts = counts[present]
        if len(present) < 2 or (self._model.function == "multinom" and present[0]):
            raise InputError(
                f"`{self._response.name}` has too few of its categories in {self._called[table]}. "
                "Group the categories."
            )
        if self._model.function == "multinom":
            fit = multinomial(basis, y, self._weights[table], covariance=True)
            places = np.where(places < 0, -1, (present[1:, None] - 1) * len(places) + places)
            held = np.minimum(counts[1:], counts[0])
            return fit, places.ravel(), np.minimum(held[:, None], rows).ravel()
        fit = proportional_odds(basis, y, self._weights[table], covariance=True)
        cuts = np.where(places[0] < 0, -1, len(places) - 1 + present[:-1])
        places = np.append(np.maximum(places[1:] - 1, -1), cuts)
        return fit, places, np.append(rows[1:], np.minimum(counts[:-1], counts[1:]))


def _response(
    model: Model, tables: Sequence[Table], read: Callable[[Node], Variable]
) -> tuple[Variable, list[Variable]]:
    """Give the response and, for ``cbind(successes, failures)``, the trials that weigh it."""
    node, is_binomial = model.formula.response, model.family in ("binomial", "quasibinomial")
    if is_binomial and (node.form, node.value, len(node.args)) == ("call", "cbind", 2):
        successes, failures = (_numeric(read(arg), 0).cells for arg in node.args)
        trials = [yes + no for yes, no in zip(successes, failures, strict=True)]
        shares = [yes / np.where(n > 0, n, 1) for yes, n in zip(successes, trials, strict=True)]
        return Variable(spelt(node), shares), [Variable(spelt(node), trials)]
    response = read(node)
    if model.function == "polr" and node.form == "name":
        column = tables[0].schema[node.value]
        if column.kind == "category" and not isinstance(column.dtype, pd.CategoricalDtype):
            raise InputError(
                f"`{column.name}` is text, whose order is unknown. Make it an ordered Categorical."
            )
    if model.function in ("multinom", "polr"):
        return response.as_factor(), []
    if response.labels == ("FALSE", "TRUE"):
        return Variable(response.name, response.cells), []
    return (response if is_binomial else _numeric(response)), []


def _numeric(variable: Variable, least: float = -np.inf) -> Variable:
    if variable.labels is not None:
        raise InputError(
            f"`{variable.name}` has categories, but a number is needed. For a response with "
            "categories, use the binomial family, multinom or polr."
        )
    if any((cells < least).any() for cells in variable.cells):
        raise InputError(
            f"`{variable.name}` has negative values, which a weight or a count cannot. If they are "
            "codes, list them in `cont_na`."
        )
    return variable
