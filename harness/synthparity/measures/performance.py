"""How well a model predicts: confusion matrix, F1 and ROC, or R² and error for numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synthparity.measures.prediction import Predictions

FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)
"""Where an ROC curve is read. A fixed grid shows no single person's step."""


@dataclass(frozen=True, eq=False)
class Performance:
    """One way of training and testing, with a row per repeat in every array.

    Attributes
    ----------
    score
        Accuracy, or R² for a numeric target.
    rmse
        The root mean squared error; ``None`` for classes. The rest is ``None`` for numbers.
    confusion
        Counts, of shape (repeats, true classes, predicted classes).
    f1
        Of shape (repeats, classes); NaN for a class that is neither present nor predicted.
    auc, roc
        The area under the ROC curve, and the curve's height at ``FALSE_POSITIVE_RATES``. Of two
        classes the second is the positive one. With more, each is set against the rest and the
        results are averaged.
    balanced_accuracy
        The mean recall. For two classes it is the area under the ROC curve of the predicted labels.
    """

    score: np.ndarray
    rmse: np.ndarray | None = None
    confusion: np.ndarray | None = None
    f1: np.ndarray | None = None
    auc: np.ndarray | None = None
    roc: np.ndarray | None = None
    balanced_accuracy: np.ndarray | None = None

    def __post_init__(self) -> None:
        for values in vars(self).values():
            if values is not None:
                values.flags.writeable = False

    def means(self) -> dict[str, float]:
        """Give the main figures, averaged over the repeats in which they are defined."""
        if self.rmse is not None:
            figures = {"r2": self.score, "rmse": self.rmse}
        else:
            figures = {"accuracy": self.score, "f1": self.f1, "auc": self.auc}  # type: ignore[dict-item]
        return {name: float(mean_of_known(values.ravel())) for name, values in figures.items()}


def performance(repeats: Sequence[Predictions], n_classes: int | None) -> Performance:
    """Score each repeat's predictions. ``n_classes`` is ``None`` for a numeric target."""
    score = np.array([repeat.score for repeat in repeats])
    if n_classes is None:
        errors = [mean_of_known((repeat.truth - repeat.predicted) ** 2) for repeat in repeats]
        return Performance(score, rmse=np.sqrt(errors))
    confusion = np.array([_confusion(repeat, n_classes) for repeat in repeats])
    f1, balanced = scores_of_confusion(confusion)
    curves = np.array([_area_and_curve(repeat, n_classes) for repeat in repeats])
    return Performance(score, None, confusion, f1, curves[:, 0], curves[:, 1:], balanced)


def scores_of_confusion(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each class's F1 and the balanced accuracy, for a stack of confusion matrices."""
    right, actual = np.diagonal(confusion, axis1=1, axis2=2), confusion.sum(axis=2)
    with np.errstate(invalid="ignore"):
        return 2 * right / (actual + confusion.sum(axis=1)), mean_of_known((right / actual).T)


def mean_of_known(values: np.ndarray) -> np.ndarray:
    """Average over the first axis, passing over NaN; NaN where nothing is known."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.sum(~np.isnan(values), axis=0)


def t_test(first: np.ndarray, second: np.ndarray) -> float:
    """Give the two-sided p-value of Welch's test, as R's ``t.test``, ignoring NaN.

    Where neither sample varies it is 1 for equal scores and 0 otherwise.
    """
    from scipy.special import stdtr

    samples = [values[~np.isnan(values)] for values in (first, second)]
    sizes = np.array([len(values) for values in samples])
    if sizes.min() < 2:
        return np.nan
    if not any(np.ptp(values) for values in samples):
        return float(samples[0][0] == samples[1][0])
    variances = np.array([values.var(ddof=1) for values in samples]) / sizes
    t = abs(samples[0].mean() - samples[1].mean()) / np.sqrt(variances.sum())
    return float(2 * stdtr(variances.sum() ** 2 / np.sum(variances**2 / (sizes - 1)), -t))


def _confusion(repeat: Predictions, n_classes: int) -> np.ndarray:
    counts = np.zeros((n_classes, n_classes), int)
    if repeat.probabilities is not None:
        np.add.at(counts, (repeat.truth, repeat.predicted), 1)
    return counts


def _area_and_curve(repeat: Predictions, n_classes: int) -> np.ndarray:
    from sklearn.metrics import roc_curve

    found = [np.full(1 + len(FALSE_POSITIVE_RATES), np.nan)]
    for positive in [1] if n_classes == 2 else range(n_classes):
        is_positive = repeat.truth == positive
        if repeat.probabilities is not None and 0 < is_positive.mean() < 1:
            false, true, _ = roc_curve(is_positive, repeat.probabilities[:, positive])
            curve = np.interp(FALSE_POSITIVE_RATES, false, true)
            found.append(np.append(np.trapezoid(true, false), curve))
    return mean_of_known(np.array(found))
