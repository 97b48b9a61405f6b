"""Predicting one column from the others with a random forest or gradient boosting."""

import threading
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from synthparity.errors import InputError
from synthparity.measures.statistic import centre_and_scale, measured_columns
from synthparity.table.binning import (
    Bins,
    ContNa,
    blank_codes,
    level_groups,
    missing_codes,
    ordinary,
)
from synthparity.table.encoded import Table

ModelName = Literal["forest", "boosting"]
MODELS: tuple[ModelName, ...] = ("forest", "boosting")

SMALL: Mapping[ModelName, Mapping[str, Any]] = {
    "forest": {"n_estimators": 10, "min_samples_leaf": 3, "max_features": "sqrt"},
    "boosting": {"n_estimators": 12, "learning_rate": 0.4, "max_features": "sqrt"},
}
"""Settings cheap enough to score hundreds of releases."""

# scikit-learn's forests empty the process's warning filters for each tree. Two at once can leave
# them empty, after which every tree prints a warning.
_ONE_FOREST = threading.Lock()
_MAX_INDICATORS = 20
_FAR = 1e6  # In SDs. Gaps lie beyond it, so that one cut parts them from ordinary values.


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of a table that have a target: predictors ``x`` (rows, variables), and ``y``."""

    x: np.ndarray = field(repr=False)
    y: np.ndarray = field(repr=False)

    def take(self, rows: np.ndarray) -> "Rows":
        """Keep the rows given by position or by a mask."""
        return Rows(self.x[rows], self.y[rows])

    def split(self, train_share: float, rng: np.random.Generator) -> tuple["Rows", "Rows"]:
        """Part the rows at random into training and test rows."""
        order, size = rng.permutation(len(self.y)), round(train_share * len(self.y))
        return self.take(order[:size]), self.take(order[size:])


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a model says of test rows.

    Attributes
    ----------
    truth, predicted
        Positions in ``Task.classes``, or numbers.
    probabilities
        Of shape (rows, classes); ``None`` for a numeric target.
    """

    truth: np.ndarray = field(repr=False)
    predicted: np.ndarray = field(repr=False)
    probabilities: np.ndarray | None = field(default=None, repr=False)

    @property
    def score(self) -> float:
        """Accuracy for classes and R² for numbers; NaN without training or test rows."""
        if len(self.truth) == 0 or np.isnan(self.predicted).any():
            return np.nan
        if self.probabilities is not None:
            return float(np.mean(self.truth == self.predicted))
        if np.ptp(self.truth) == 0:
            return np.nan
        return float(1 - np.mean((self.truth - self.predicted) ** 2) / self.truth.var())


class Task:
    """How to predict ``target``, fixed from the original so that every table is treated alike.

    Attributes
    ----------
    classes
        The encoded values of a factor, or of a number with just two values; else ``None``.
    """

    def __init__(self, original: Table, target: str, cont_na: ContNa | None = None) -> None:
        schema = original.schema
        column = schema.columns[schema.index(target, "target")]
        self.target = column.name
        self._codes = missing_codes(schema, cont_na)
        self._predictors = [c for c in measured_columns(schema) if c.name != self.target]
        seen = ordinary(original[self.target], self._codes[self.target])
        distinct = np.unique(seen)
        if column.is_personal or len(distinct) < 2:
            raise InputError(
                f"The target `{self.target}` is an identifier, free text or constant, so it "
                "cannot be predicted. Choose another column."
            )
        if not self._predictors:
            raise InputError(f"No other column can predict `{self.target}`. Leave the target out.")
        self.classes: np.ndarray | None = None
        if column.is_factor:
            self.classes = np.arange(float(column.n_levels))
        elif len(distinct) == 2:
            self.classes = distinct
        self._target_scale = centre_and_scale(seen)
        self._scales: dict[str, tuple[float, float]] = {}
        self._indicated: dict[str, np.ndarray] = {}
        for predictor in self._predictors:
            name = predictor.name
            if not predictor.is_factor:
                self._scales[name] = centre_and_scale(ordinary(original[name], self._codes[name]))
            elif predictor.kind != "ordered" and predictor.n_levels > 2:
                counts = np.bincount(level_groups(original[name], predictor.n_levels))
                commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
                self._indicated[name] = commonest[:_MAX_INDICATORS, None]

    def rows(self, table: Table) -> Rows:
        """Prepare a table for fitting or testing, leaving out rows without a target."""
        variables: list[np.ndarray] = []
        for column in self._predictors:
            values = table[column.name]
            if column.is_factor:
                groups = level_groups(values, column.n_levels)
                indicated = self._indicated.get(column.name)
                variables.extend([groups] if indicated is None else groups == indicated)
            else:
                centre, scale = self._scales[column.name]
                gaps = Bins(codes=self._codes[column.name])(values)
                scaled = np.clip((values - centre) / scale, -_FAR, _FAR)
                variables.append(np.where(gaps > 0, -_FAR * (1 + gaps), scaled))
        y = blank_codes(table[self.target], self._codes[self.target])
        known = ~np.isnan(y)
        if self.classes is not None:  # The nearest class, as a generator may blur a 0/1 number.
            y = np.searchsorted((self.classes[:-1] + self.classes[1:]) / 2, y)
        return Rows(np.array(variables, np.float32).T, y).take(known)

    def predict(
        self,
        model: ModelName,
        train: Rows,
        test: Rows,
        seed: int,
        settings: Mapping[str, Any] | None = None,
    ) -> Predictions:
        """Fit a model on ``train`` and predict ``test``.

        ``settings`` go to scikit-learn. The default is ``SMALL``; ``{}`` gives its own defaults.
        """
        import joblib
        import sklearn

        n_test = len(test.y)
        if len(train.y) == 0 or n_test == 0:
            return Predictions(test.y, np.full(n_test, np.nan))
        chosen = {**(SMALL[model] if settings is None else settings), "random_state": seed % 2**32}
        learner = _learner(model, self.classes is not None)(**chosen)
        turn = _ONE_FOREST if model == "forest" else nullcontext()
        with (
            turn,
            sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
            # Otherwise each tree would go to the caller's cluster, and wait behind this job.
            joblib.parallel_config(backend="sequential"),
        ):
            if self.classes is None:
                centre, scale = self._target_scale
                learner.fit(train.x, (train.y - centre) / scale)
                return Predictions(test.y, centre + scale * learner.predict(test.x))
            probabilities = np.zeros((n_test, len(self.classes)))
            if len(present := np.unique(train.y)) == 1:
                probabilities[:, present] = 1
            else:
                probabilities[:, present] = learner.fit(train.x, train.y).predict_proba(test.x)
        return Predictions(test.y, probabilities.argmax(axis=1), probabilities)


def _learner(model: ModelName, classifies: bool) -> Any:
    from sklearn import ensemble

    return {
        "forest": (ensemble.RandomForestRegressor, ensemble.RandomForestClassifier),
        "boosting": (ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier),
    }[model][classifies]
