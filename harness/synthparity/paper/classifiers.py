"""Tables 2 and 3: how the paper's classifier does on each synthetic data set."""

from collections.abc import Mapping, Sequence

import numpy as np

from synthparity.measures.model_comparison import ModelComparison, compare_models
from synthparity.measures.performance import Performance, performance, scores_of_confusion
from synthparity.measures.prediction import Predictions, Task
from synthparity.measures.tables import Tables
from synthparity.paper import published
from synthparity.paper.experiments import Study
from synthparity.paper.spread import Details, spread
from synthparity.parallel import fan_out
from synthparity.table import Table

REAL = "real"
"""In place of an engine, for the model that is trained on real rows."""


def on_own_rows(
    study: Study, releases: Sequence[Table], repeats: int, seed: int
) -> ModelComparison:
    """Fit and test on repeated splits of the original and of each release."""
    names, used = [study.target, *study.features], sum(study.shares)
    return compare_models(
        Tables(study.original.select(names), [release.select(names) for release in releases]),
        study.target,
        model=study.model,
        repeats=repeats,
        train_share=study.shares[0] / used,
        settings=study.settings,
        max_rows=round(used * study.original.n_rows),
        seed=seed,
    )


def on_real_rows(study: Study, releases: Sequence[Table], seed: int) -> Performance:
    """Fit on each release of training rows, and test on the real rows that it never saw."""
    task = Task(study.original.select([study.target, *study.features]), study.target)

    def predict(number: int) -> Predictions:
        train, test = task.rows(releases[number]), task.rows(study.split(number)[1])
        return task.predict(study.model, train, test, seed + number, study.settings)

    return performance(fan_out(predict, range(len(releases)), "Testing on real rows"), 2)


def table_2_row(source: str, name: str, fits: Mapping[str, Sequence[Performance]]) -> Details:
    """Give one data set's scores by engine, beside any that the paper printed."""
    printed = printed_scores(source, name)
    engines = {}
    for engine, parts in fits.items():

        def joined(figure: str, parts: Sequence[Performance] = parts) -> np.ndarray:
            return np.concatenate([getattr(part, figure) for part in parts])

        scores = {
            "accuracy": joined("score"),
            "f1_negative": joined("f1")[:, 0],
            "f1_positive": joined("f1")[:, 1],
            "balanced_accuracy": joined("balanced_accuracy"),
            "auc": joined("auc"),
        }
        engines[engine] = {
            "fits": len(scores["accuracy"]),
            "confusion": joined("confusion").mean(axis=0),
            "scores": {key: spread(values, printed.get(key)) for key, values in scores.items()},
        }
    return {"published": printed or None, "engines": engines}


def printed_scores(source: str, name: str) -> Details:
    """Give a row of the paper's Table 2; nothing for the simulated cohort.

    WDBC's scores are worked out from the printed confusion matrix, because two decimals are too
    few to place them. They round to the printed ones.
    """
    if source not in published.TABLE_2:
        return {}
    confusion, negative, positive, roc = published.TABLE_2[source][name]
    counts = np.array(confusion)
    scores = {"f1_negative": negative, "f1_positive": positive, "auc": roc}
    if source == "wdbc":
        ((negative, positive),), (balanced,) = scores_of_confusion(counts[None])
        scores = {"f1_negative": negative, "f1_positive": positive, "balanced_accuracy": balanced}
    return {"confusion": confusion, "accuracy": counts.trace() / counts.sum(), **scores}
