"""What a model is fitted to: the complete rows of several tables, coded alike."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from synthparity.errors import InputError
from synthparity.fitting.design import orthonormal
from synthparity.measures.inference.formula import spelt
from synthparity.measures.inference.model import Model
from synthparity.measures.inference.model_matrix import INTERCEPT, ModelMatrix
from synthparity.measures.inference.variables import Codes, Variable, evaluate
from synthparity.spec.syntax import Node
from synthparity.table import Table

_MOST_COEFFICIENTS = 2000


class Problem:
    """The responses, weights, offsets and model matrix of every table."""

    def __init__(
        self, model: Model, tables: Sequence[Table], codes: Codes, called: Sequence[str]
    ) -> None:
        self.model, formula = model, model.formula
        self.notes: list[str] = []
        self.response, weights = _response(model, tables, codes)
        if model.weights is not None:
            weights.append(_numeric(evaluate(Node("name", model.weights), tables, codes), 0))
        offsets = [_numeric(evaluate(node, tables, codes)) for node in formula.offsets]
        variables = {node: evaluate(node, tables, codes) for node in formula.variables}
        rows: list[np.ndarray | None] = []
        self.weights, self.offsets = [], []
        for at, table in enumerate(tables):
            weight = math.prod((v.cells[at] for v in weights), start=np.ones(table.n_rows))
            offset = sum((v.cells[at] for v in offsets), np.zeros(table.n_rows))
            complete = (weight > 0) & ~np.isnan(offset)
            for variable in (self.response, *variables.values()):
                complete &= ~np.isnan(variable.cells[at])
            rows.append(None if complete.all() else np.flatnonzero(complete))
            self.weights.append(weight if rows[at] is None else weight[complete])
            self.offsets.append(offset if rows[at] is None else offset[complete])
            if not complete.any():
                raise InputError(
                    f"No row of {called[at]} has all the model's variables. Leave out those with "
                    "many missing values."
                )
        if lost := sum(table.n_rows for table in tables) - sum(map(len, self.weights)):
            self.notes.append(
                f"{lost:,} of {sum(table.n_rows for table in tables):,} rows in all tables are "
                "left out, for a missing value, a missing code or a weight of 0."
            )
        variables = {node: variable.on(rows) for node, variable in variables.items()}
        self._matrix = ModelMatrix(formula, variables, formula.intercept)
        self.notes += self._matrix.notes
        self.response = self.response.on(rows)
        self.classes = self._find_classes()

    def _find_classes(self) -> np.ndarray:
        response, function = self.response, self.model.function
        if response.labels is None:
            return np.empty(0, np.intp)
        classes = response.baseline_first() if function == "multinom" else response.used_levels()[0]
        if function == "glm":
            first = classes[0] if response.reference is None else response.reference
            self.response = Variable(response.name, [(c != first) * 1.0 for c in response.cells])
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
        names, intercept = self._matrix.names, self.model.formula.intercept
        labels = self.response.labels or ()
        shown = [labels[c] for c in (self.classes if classes is None else classes) if labels]
        if self.model.function == "polr":
            terms = names + [f"{lower}|{upper}" for lower, upper in pairwise(shown)]
            return terms, np.arange(len(terms)) >= len(names)
        terms, marks = [INTERCEPT] * intercept + names, [True] * intercept + [False] * len(names)
        if self.model.function == "multinom":
            terms = [f"{label}:{term}" for label in shown[1:] for term in terms]
            marks *= len(shown) - 1
        return terms, np.array(marks)

    def matrix(self, table: int) -> np.ndarray:
        """Give one table's model matrix, without the intercept."""
        return self._matrix.of(table, len(self.weights[table]))

    @cached_property
    def redundant(self) -> np.ndarray:
        """Marks the intercept and columns that earlier ones determine in all tables together."""
        pooled = np.hstack([self.matrix(table) for table in range(len(self.weights))])
        return orthonormal(pooled, intercept=self.model.formula.intercept).aliased

    def inputs(self, table: int) -> list[np.ndarray]:
        """Give the arrays that, with the model, decide one table's fit."""
        own = (self.response.cells[table], self.weights[table], self.offsets[table])
        return [self.classes, *own, *self._matrix.sources(table)]


def _response(
    model: Model, tables: Sequence[Table], codes: Codes
) -> tuple[Variable, list[Variable]]:
    """Give the response and, for ``cbind(successes, failures)``, the trials that weigh it."""
    node, is_binomial = model.formula.response, model.family in ("binomial", "quasibinomial")
    if is_binomial and (node.form, node.value, len(node.args)) == ("call", "cbind", 2):
        successes, failures = (_numeric(evaluate(arg, tables, codes), 0).cells for arg in node.args)
        trials = [yes + no for yes, no in zip(successes, failures, strict=True)]
        shares = [yes / np.where(n > 0, n, 1) for yes, n in zip(successes, trials, strict=True)]
        return Variable(spelt(node), shares), [Variable(spelt(node), trials)]
    response = evaluate(node, tables, codes)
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
