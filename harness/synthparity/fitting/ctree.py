"""party's conditional inference tree (Hothorn, Hornik and Zeileis, 2006)."""

from collections.abc import Sequence

import numpy as np

from synthparity.fitting.ctree_kernels import grow_tree
from synthparity.fitting.features import Features, unit_of
from synthparity.fitting.sorted_sample import sorted_sample
from synthparity.fitting.tree import Tree


def grow(
    features: Features,
    target: int,
    predictors: Sequence[int] | np.ndarray,
    rows: np.ndarray | None = None,
    *,
    minbucket: int = 5,
    mincriterion: float = 0.9,
    minsplit: int = 20,
    max_depth: int | None = None,
    adjust: bool = True,
    response: np.ndarray | None = None,
) -> Tree:
    """Grow the tree that ``party::ctree`` grows with quadratic statistics.

    Parameters
    ----------
    target, predictors
        Variables of ``features``. An ordered factor counts as its level numbers.
    rows
        The fitting rows, with repeats for a bootstrap; all by default.
    minbucket, minsplit
        The fewest rows in a leaf, and in a node that may split.
    mincriterion, adjust
        A node splits if some predictor's 1 - p exceeds ``mincriterion``; with ``adjust``, after
        raising it to the number of predictors.
    response
        Values to use in place of the target's own, such as shuffled ones or log-rank scores.
    """
    chosen = np.asarray(predictors, np.int64)
    unordered = features.is_unordered(chosen)
    n_levels = np.where(unordered, features.n_levels[chosen], 0)
    keys = sorted_sample(features, chosen[~unordered], rows)
    y = features.values[target] if response is None else np.asarray(response, np.float64)
    classes = bool(features.is_unordered(np.array(target)))
    width = int(y.max()) + 1 if classes else 1
    widest, n = int(n_levels.max(initial=2)), keys.shape[1]

    most_splits = n // max(minbucket, 2) + 1
    nodes, rules = (
        np.zeros((2 * most_splits + 1, 6), np.int32),
        np.empty((most_splits, 2), np.int32),
    )
    thresholds, sides = np.empty(most_splits), np.empty(most_splits * widest, np.uint8)
    n_nodes = grow_tree(
        features.values, features.units[chosen],
        np.column_stack([chosen, n_levels, (~unordered).cumsum() - 1]), keys,
        y * (1 if classes else unit_of(y)), classes, minbucket, max(minsplit, 2),
        (n if max_depth is None else max_depth) if len(chosen) else 0,
        float(mincriterion), float(len(chosen) if adjust else 1), nodes, rules, thresholds, sides,
        np.empty((len(chosen), 3)), np.empty((4, width)), np.empty((widest, width + 1)),
        np.zeros(width, np.int64), np.empty(widest, np.int64), np.empty(widest),
        np.empty(features.n_rows, np.uint32), np.empty(n, np.uint32), np.empty(n),
        np.empty(n + 1, np.uint64),
    )  # fmt: skip
    rules = rules[: n_nodes // 2].copy()
    return Tree(
        nodes[:n_nodes].copy(),
        keys[-1].astype(np.int32),
        rules,
        np.nextafter(thresholds[: len(rules)], np.inf),
        sides[: rules[:, 1].max(initial=0) + widest].copy(),
    )


def log_rank_scores(time: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Give the Nelson-Aalen cumulative hazard at each row's time, less its 0/1 ``event``."""
    _, position, leaving = np.unique(time, return_inverse=True, return_counts=True)
    at_risk = leaving[::-1].cumsum()[::-1]
    return (np.bincount(position, event) / at_risk).cumsum()[position] - event
