"""Cucconi's rank test that two samples share their location and scale."""

import numpy as np

from synthparity.table.binning import ordinary


def cucconi_test(original: np.ndarray, synthetic: np.ndarray) -> tuple[float, float]:
    """Give Cucconi's statistic C and its large-sample p-value, ignoring NaN.

    C is half the squared Mahalanobis distance of one sample's sums of ranks and of squared ranks
    from their permutation mean. Ties get midranks and the moments that go with them, since the
    textbook moments assume no ties and misjudge a rounded column.
    """
    from scipy.special import chdtrc

    first, second = (ordinary(np.asarray(x, float)) for x in (original, synthetic))
    if len(first) == 0 or len(second) == 0:
        return np.nan, np.nan
    total = len(first) + len(second)
    _, place, ties = np.unique(np.append(first, second), return_inverse=True, return_counts=True)
    freedom = min(len(ties) - 1, 2)
    if freedom == 0:
        return 0.0, 1.0
    ranks = (np.cumsum(ties) - ties / 2)[place] / total - 0.5
    scores = np.column_stack([ranks, ranks**2][:freedom])
    axes, _ = np.linalg.qr(scores - scores.mean(axis=0))
    variance = len(first) * len(second) / (total * (total - 1))
    distance = float(np.sum(axes[: len(first)].sum(axis=0) ** 2) / variance)
    return distance / 2, float(chdtrc(freedom, distance))
