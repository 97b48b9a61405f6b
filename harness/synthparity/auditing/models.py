"""Would an analyst reach the same conclusions? Predictions and regressions for the target."""

import math
from functools import partial

import numpy as np

from synthparity.auditing.attacks import NO_OUTSIDERS, Estimates, averaged
from synthparity.auditing.evidence import Evidence, Trial, at_most
from synthparity.auditing.judging import Gap, Question
from synthparity.auditing.utility import real_correlations
from synthparity.measures.membership import auc
from synthparity.measures.prediction import MODELS, Predictions, Rows, Task
from synthparity.table import Table
from synthparity.table.binning import blank_codes
from synthparity.verdict import Check

_MOST_ROWS = 5000
_FEWEST_ROWS = 20
_MOST_TERMS = 10
_CLEAR = 3
_SHARPEST = 20
"""Effects, in standard errors."""
_COLLINEAR = 0.7
_WIDTH = 2 * 1.959964
_SETTINGS = {
    "forest": {"n_estimators": 20, "min_samples_leaf": 3, "max_features": 0.3},
    "boosting": {"n_estimators": 15, "learning_rate": 0.3, "max_features": 0.7},
}
"""Each split sees many columns. With few, the score would swing on the luck of the model's draw."""
_MOST_BOOSTED_CLASSES = 10
_NAMES = {"forest": "a random forest", "boosting": "gradient boosting"}

ACCURACY = Question(
    "accuracy",
    "utility",
    "Loss on unseen real rows when a model is trained on the release",
    "Synthesize the target from all other columns or first of all, or use smaller leaves.",
)
OVERLAP = Question(
    "interval_overlap",
    "utility",
    "Mean share of a regression's confidence intervals that does not overlap",
    "Synthesize the target after its predictors, or use smaller leaves.",
)


def accuracy(evidence: Evidence, target: str) -> Check:
    """Train on each release and on as many real rows, and test both on the outsiders."""
    if not evidence.trials:
        return ACCURACY.not_computed(NO_OUTSIDERS)
    results = [_losses(evidence, trial, target) for trial in evidence.trials]
    if not all(results):
        why = f"a table has fewer than {_FEWEST_ROWS} rows with `{target}`, or it does not vary."
        return ACCURACY.not_computed(why)
    shared = set.intersection(*map(set, results))
    found = averaged([{k: v for k, v in result.items() if k in shared} for result in results])
    gaps, scores = [], []
    for name in (name for name in found if name.endswith("/loss")):
        number, model, measure, _ = name.split("/")
        (loss, error), (real, _) = found[name], found[name.removesuffix("loss") + "real"]
        words = (
            f"Trained on the release, {_NAMES[model]} predicts `{target}` with {measure} "
            f"{real - loss:.2f}, against {real:.2f} when trained on real rows."
        )
        # Accuracy is blind to a rare class, and AUC is not. It varies more, so it counts half.
        weight = 0.5 if measure == "AUC" else 1.0
        gaps.append(Gap(weight * loss, weight * error, words))
        score = {"real": real, "synthetic": real - loss}
        scores.append({"release": int(number), "model": model, "measure": measure, **score})
    policy = evidence.policy
    margin = policy.r2_loss if scores[0]["measure"] == "R²" else policy.accuracy_loss
    return ACCURACY.judge(gaps, margin, scores=scores)


def _losses(evidence: Evidence, trial: Trial, target: str) -> Estimates:
    task = Task(Table(trial.members.schema, evidence.original.values), target, evidence.cont_na)
    rng = evidence.rng()

    def some(rows: Rows, most: int) -> Rows:
        return rows.take(at_most(len(rows.y), most, rng))

    test, members = some(task.rows(trial.outsiders), _MOST_ROWS), task.rows(trial.members)
    releases = [task.rows(release) for release in trial.releases]
    size = min(_MOST_ROWS, max(len(rows.y) for rows in releases))
    if min(len(rows.y) for rows in (test, members, *releases)) < _FEWEST_ROWS or not np.ptp(test.y):
        return {}
    found = {}
    n_classes = 0 if task.classes is None else len(task.classes)
    many = n_classes > _MOST_BOOSTED_CLASSES
    for model in MODELS[:1] if many else MODELS:  # Boosting grows its trees for each class.
        predict = partial(
            task.predict, model, test=test, seed=evidence.seed, settings=_SETTINGS[model]
        )
        train = some(members, size)
        real = evidence.remembered(
            partial(predict, train), (model, target, n_classes), train.x, train.y, test.x, test.y
        )
        for number, rows in enumerate(releases, 1):
            made = predict(some(rows, size))
            for measure, (score, loss, error) in _compared(real, made).items():
                found[f"{number}/{model}/{measure}/real"] = score, 0.0
                found[f"{number}/{model}/{measure}/loss"] = loss, error
    return found


def _compared(real: Predictions, made: Predictions) -> dict[str, tuple[float, float, float]]:
    """Give by measure the real model's score, the other's loss, and its paired standard error."""
    truth = real.truth
    if real.probabilities is None or made.probabilities is None:
        excess = ((made.predicted - truth) ** 2 - (real.predicted - truth) ** 2) / truth.var()
        return {"R²": (real.score, *_mean(excess))}
    lost = (real.predicted == truth) * 1.0 - (made.predicted == truth)
    found = {"accuracy": (real.score, *_mean(lost))}
    common = np.bincount(truth).argmax()
    if (truth != common).sum() >= _FEWEST_ROWS:
        chances = real.probabilities[:, common], made.probabilities[:, common]
        (first, error), (second, _) = (auc(p[truth == common], p[truth != common]) for p in chances)
        found["AUC"] = first, first - second, error
    return found


def _mean(values: np.ndarray) -> tuple[float, float]:
    return float(values.mean()), float(values.std(ddof=1) / math.sqrt(len(values)))


def interval_overlap(evidence: Evidence, release: Table, target: str) -> Check:
    """Regress the target on its strongest predictors in both tables, and compare the intervals.

    As in R's ``compare.fit``, both intervals have the original's width. They are no narrower than
    5,000 rows would give, or than a tenth of the effect either way. Otherwise a large table or a
    near-certain effect would fail on differences too small to matter.
    """
    terms, correlation, _ = evidence.kept(real_correlations)
    own = [at for at, term in enumerate(terms.terms) if term.column == target and not term.is_gap]
    others = [at for at, t in enumerate(terms.terms) if t.column != target]
    if not own or not others:
        return OVERLAP.not_computed(f"`{target}` or the other columns hardly vary.")
    chosen: list[int] = []
    for at in sorted(others, key=lambda at: -abs(correlation[own[0], at])):
        repeated = any(terms.terms[at].column == terms.terms[was].column for was in chosen)
        if not repeated and np.abs(correlation[at, chosen]).max(initial=0) < _COLLINEAR:
            chosen.append(at)
    real, made = (
        terms(table)[[own[0], *chosen[:_MOST_TERMS]]][
            :, ~np.isnan(blank_codes(table[target], evidence.codes[target]))
        ]
        for table in (evidence.original, release)
    )
    real, made = (rows[np.append(True, np.ptp(real[1:], axis=1) > 0)] for rows in (real, made))
    n, k = real.shape[1], made.shape[1]
    if min(n, k) < _FEWEST_ROWS + len(real) or len(real) < 2:
        return OVERLAP.not_computed(f"too few rows have `{target}` for a regression.")
    (first, errors), (second, _) = _regression(real), _regression(made)
    strength = np.abs(first) / (errors := errors + 1e-9)
    # Any table agrees with the original about a predictor that has no effect.
    clear = strength >= min(_CLEAR, strength.max())
    widths = _WIDTH * np.maximum(strength[clear] / _SHARPEST, math.sqrt(max(n / _MOST_ROWS, 1)))
    apart = (np.abs(second - first) / errors)[clear] / widths
    lost, noise = np.minimum(apart, 1), math.sqrt(1 + n / k)
    usual = np.minimum(np.abs(evidence.rng().normal(0, noise, (10_000, 1))) / widths, 1)
    loss, yardstick = float(lost.mean()), float(usual.mean())
    words = (
        f"In a regression of `{target}`, the release's 95% intervals for the {len(lost)} clearest "
        f"effects overlap the original's by {1 - loss:.0%} on average; a real sample's would by "
        f"{1 - yardstick:.0%}."
    )
    doubtful = apart < 1 + _CLEAR * noise / widths
    error = float(np.linalg.norm(usual.std(axis=0)[doubtful]) / len(lost))
    gap = Gap(loss, error, words, ceiling=loss)
    limit = yardstick + evidence.policy.overlap_loss
    return OVERLAP.judge([gap], limit, fixed=True, yardstick=yardstick)


def _regression(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the slopes of the first row on the others, and their robust standard errors."""
    centred = rows - rows.mean(axis=1, keepdims=True, dtype=float)
    y, x = centred[0], centred[1:]
    weights = np.linalg.pinv(x @ x.T, hermitian=True) @ x
    slopes = weights @ y
    return slopes, np.linalg.norm(weights * (y - slopes @ x), axis=1)
