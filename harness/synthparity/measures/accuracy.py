"""How well models trained on a table predict its own rows, and real rows that it never saw."""

import numpy as np

from synthparity.measures.prediction import MODELS, Task
from synthparity.measures.statistic import Statistic
from synthparity.table.binning import ContNa
from synthparity.table.encoded import Table

TRAIN_SHARE = 0.7


class Accuracy:
    """Scores of a small random forest and a small gradient boosting model.

    ``train`` and ``test`` are real rows, and releases are made from ``train`` alone.
    ``forest_own`` and ``boosting_own`` are trained on 70% of a table and tested on the rest;
    ``forest_real`` and ``boosting_real`` are trained on all of it and tested on ``test``.

    Attributes
    ----------
    metric
        What the scores are: ``"accuracy"`` for classes and ``"r2"`` for a numeric target.
    """

    def __init__(
        self, train: Table, test: Table, target: str, cont_na: ContNa | None = None
    ) -> None:
        self._task = Task(train, target, cont_na)
        self._test = self._task.rows(test)
        self.metric = "r2" if self._task.classes is None else "accuracy"
        self.statistics = tuple(
            Statistic("accuracy", f"{model}_{tested_on}", (self._task.target,))
            for model in MODELS
            for tested_on in ("own", "real")
        )

    def __call__(self, table: Table, seed: int) -> np.ndarray:
        """Give the table's value of each of ``statistics``; NaN where it is undefined."""
        rng = np.random.default_rng(seed)
        rows = self._task.rows(table)
        trials = (rows.split(TRAIN_SHARE, rng), (rows, self._test))
        return np.array(
            [
                self._task.predict(model, train, test, int(rng.integers(2**32))).score
                for model in MODELS
                for train, test in trials
            ]
        )
