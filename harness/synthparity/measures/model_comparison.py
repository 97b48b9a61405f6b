"""The same model, trained and tested on repeated random splits of each table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from synthparity.measures.performance import Performance, performance, t_test
from synthparity.measures.prediction import ModelName, Predictions, Rows, Task
from synthparity.measures.result import Block, Result
from synthparity.measures.tables import Tables
from synthparity.parallel import in_threads
from synthparity.table.encoded import Table
from synthparity.table.rarity import level_holders, people_of
from synthparity.verdict import FEWEST_PEOPLE


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(Result):
    """How a model does on the original and on each synthesis.

    Attributes
    ----------
    classes
        The target's labels, in the order of the confusion matrices; none for a numeric target.
        A label that fewer than three people hold is withheld.
    own
        Trained and tested within a table: the original first, then each synthesis.
    on_holdout
        The same models tested on the real holdout, if there is one.
    p_values
        Per synthesis, Welch's t-test of its ``own`` scores against the original's.
    """

    measure = "compare_models"
    target: str
    model: str
    classes: tuple[str, ...]
    own: tuple[Performance, ...]
    on_holdout: tuple[Performance, ...]
    p_values: np.ndarray

    def to_frame(self) -> pd.DataFrame:
        """Give the mean scores, with a row per table trained on and tested on."""
        tables = ["original", *(f"synthesis {i}" for i in range(1, len(self.own)))]
        rows = {
            (table, table): {**found.means(), "p": p}
            for table, found, p in zip(tables, self.own, (np.nan, *self.p_values), strict=True)
        }
        for table, found in zip(tables, self.on_holdout, strict=False):
            rows[table, "holdout"] = found.means()
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["trained on", "tested on"])

    def _blocks(self) -> Iterator[Block]:
        repeats = len(self.own[0].score)
        yield f"Predicting {self.target} ({self.model}), mean of {repeats} random splits"
        yield self.to_frame()


def compare_models(
    tables: Tables,
    target: str,
    holdout: Table | None = None,
    *,
    model: ModelName = "forest",
    repeats: int = 10,
    train_share: float = 0.7,
    settings: Mapping[str, Any] | None = None,
    max_rows: int | None = None,
    seed: int = 0,
) -> ModelComparison:
    """Fit and test ``model`` on ``repeats`` splits of each table, and compare the scores.

    ``settings`` go to scikit-learn, whose defaults apply without them; ``prediction.SMALL`` has
    cheap ones. Each repeat uses at most ``max_rows`` random rows of a table.
    """
    task = Task(tables.original, target, tables.cont_na)
    n_classes = None if task.classes is None else len(task.classes)
    everything = [task.rows(table) for table in (tables.original, *tables.synthetic)]
    unseen = None if holdout is None else task.rows(holdout)

    def one_split(job: tuple[int, int]) -> list[Predictions]:
        rng, rows = np.random.default_rng([seed, *job]), everything[job[0]]
        train, test = rows.take(rng.permutation(len(rows.y))[:max_rows]).split(train_share, rng)
        tests = [test] if unseen is None else [test, unseen]
        return _predict_each(task, model, train, tests, int(rng.integers(2**32)), settings or {})

    own, on_holdout = [], []
    for table in range(len(everything)):
        found = in_threads(one_split, [(table, repeat) for repeat in range(repeats)])
        first, *others = (performance(part, n_classes) for part in zip(*found, strict=True))
        own.append(first)
        on_holdout += others
    p_values = np.array([t_test(own[0].score, other.score) for other in own[1:]])
    classes = class_labels(tables.original, task)
    return ModelComparison(task.target, model, classes, tuple(own), tuple(on_holdout), p_values)


def class_labels(original: Table, task: Task) -> tuple[str, ...]:
    """Name the target's classes, but for those that too few people hold."""
    if task.classes is None:
        return ()
    column, cells = original.schema[task.target], original[task.target]
    positions = np.where(np.isin(cells, task.classes), np.searchsorted(task.classes, cells), np.nan)
    labels = column.cells(task.classes)
    counts = level_holders(column, positions, people_of(original))
    return tuple(
        str(label) if count >= FEWEST_PEOPLE else f"(rare class {position})"
        for position, (label, count) in enumerate(zip(labels, counts, strict=True), 1)
    )


def _predict_each(
    task: Task,
    model: ModelName,
    train: Rows,
    tests: list[Rows],
    seed: int,
    settings: Mapping[str, Any],
) -> list[Predictions]:
    """Fit once, and predict several sets of rows."""
    joined = Rows(np.concatenate([t.x for t in tests]), np.concatenate([t.y for t in tests]))
    found = task.predict(model, train, joined, seed, settings)
    parts = np.split(np.arange(len(joined.y)), np.cumsum([len(test.y) for test in tests[:-1]]))
    return [
        Predictions(
            found.truth[part],
            found.predicted[part],
            None if found.probabilities is None else found.probabilities[part],
        )
        for part in parts
    ]
