"""rpart's classification and regression tree."""

from collections.abc import Sequence

import numpy as np

from synthparity.fitting.cart_kernels import (
    EXHAUSTIVE_LEVELS,
    MAX_SURROGATES,
    Problem,
    Scratch,
    grow_tree,
)
from synthparity.fitting.features import Features
from synthparity.fitting.tree import CHILD, Tree
from synthparity.jit import lean_kernel

MAX_DEPTH = 30


def grow(
    features: Features,
    target: int,
    predictors: Sequence[int] | np.ndarray,
    rows: np.ndarray | None = None,
    *,
    minbucket: int = 5,
    cp: float = 1e-8,
    minsplit: int | None = None,
    max_depth: int = MAX_DEPTH,
    fold: bool = True,
    mtry: int = 0,
    seed: int = 0,
    response: np.ndarray | None = None,
) -> Tree:
    """Grow the tree that rpart grows, without its cross-validation, which changes nothing.

    Parameters
    ----------
    target, predictors
        Variables of ``features``. Equal gains go to the earlier of ``predictors``.
    rows
        The fitting rows, with repeats for a bootstrap; all by default.
    minbucket, minsplit
        The fewest rows in a leaf, and in a node that may split (``3 * minbucket`` by default).
    cp, fold
        A subtree is folded into a leaf unless each of its splits lowers the risk by ``cp`` times
        the root's. Risk is the sum of squares or the misclassified count.
    mtry, seed
        For a forest: each node tries only this many predictors, chosen at random.
    response
        Values to use in place of the target's own, such as shuffled ones.

    Notes
    -----
    Unlike rpart, a factor with more than 16 levels in a node is not searched exhaustively when
    the target has three classes or more.
    """
    chosen = np.asarray(predictors, np.int64)
    unordered = features.is_unordered(chosen)
    n_levels = np.where(unordered, features.n_levels[chosen], 0)
    slot = np.where(unordered, n_levels.cumsum() - n_levels, (~unordered).cumsum() - 1)
    repeats = None if rows is None else np.bincount(rows, minlength=features.n_rows)
    members = np.arange(features.n_rows, dtype=np.uint64)
    members = members if repeats is None else members.repeat(repeats)

    keys = np.empty((len(chosen) - unordered.sum(), len(members)), np.uint64)
    for own, variable in zip(keys, chosen[~unordered].tolist(), strict=True):
        ranked = features.sorted_rows(variable)
        own[:] = ranked if repeats is None else ranked.repeat(repeats[ranked.astype(np.uint32)])
    codes = np.empty((features.n_rows, unordered.sum()), np.uint32)
    for own, variable, first in zip(codes.T, chosen[unordered], slot[unordered], strict=True):
        np.add(features.values[variable], first, out=own, casting="unsafe")

    y = features.values[target] if response is None else np.asarray(response, np.float64)
    n_classes = max(2, int(y[members].max()) + 1) if features.n_levels[target] else 0
    if n_classes == 2:
        y = 1 - y  # rpart ranks a factor's levels by their share of the first class.
    elif not n_classes:  # A power of two rounds nothing, and keeps squares within range.
        y = np.ldexp(y, -np.frexp(np.abs(y).max())[1])

    problem = Problem(
        features.values, chosen, n_levels, slot, keys, codes, y.copy(), n_classes, minbucket,
        min(mtry, len(chosen)),
    )  # fmt: skip
    # Room for the largest possible tree. Pages that stay untouched cost nothing.
    most_splits = len(members) // minbucket
    nodes, costs = np.zeros((2 * most_splits + 1, 6), np.int32), np.empty((2 * most_splits + 1, 2))
    thresholds = np.empty(most_splits * (MAX_SURROGATES + 1))
    rules, used = np.empty((len(thresholds), 2), np.int32), np.zeros(2, np.int64)
    sides = np.empty(most_splits * (np.sort(n_levels)[-MAX_SURROGATES - 1 :].sum() + 2), np.uint8)
    n_nodes = grow_tree(
        problem, _scratch(problem, len(members), seed), members,
        max(minsplit or 3 * minbucket, 2 * minbucket), max_depth, float(cp),
        nodes, costs, rules, thresholds, sides, used,
    )  # fmt: skip
    nodes, rules = nodes[:n_nodes].copy(), rules[: used[0]].copy()
    thresholds, sides = thresholds[: used[0]].copy(), sides[: used[1]].copy()
    if fold:
        _fold(nodes, costs[:n_nodes, 0].copy(), cp * costs[0, 0])
    # On level numbers, a level that lies just at the midpoint goes with the lower ones.
    on_levels = features.ordered[rules[:, 0]]
    thresholds[on_levels] = np.floor(thresholds[on_levels]) + 0.5
    return Tree(nodes, members.astype(np.int32), rules, thresholds, sides)


def _scratch(problem: Problem, n_members: int, seed: int) -> Scratch:
    n_rows, n_predictors = len(problem.y), len(problem.predictors)
    widest = int(problem.n_levels.max(initial=1))
    width = problem.n_classes if problem.n_classes > 2 else 1
    return Scratch(
        side=np.empty(n_rows, np.uint8),
        label=np.empty(n_rows, np.uint32),
        centred=np.empty(n_rows),
        amount=np.empty(n_members),
        weight=np.empty(n_members),
        spare=np.empty(n_members + 1, np.uint64),
        counts=np.zeros((3, width), np.int64),
        sums=np.empty((2, width)),
        cells=np.empty((problem.n_levels.sum(), width + 1)),
        present=np.empty(widest, np.int64),
        score=np.empty(widest),
        sides=np.empty((2, widest), np.uint8),
        subsets=np.empty((3, 1 << (min(widest, EXHAUSTIVE_LEVELS) - 1))),
        tried=np.arange(n_predictors),
        agreement=np.empty(n_predictors, np.int64),
        state=np.array([seed], np.uint64),
    )


@lean_kernel
def _fold(nodes: np.ndarray, risk: np.ndarray, cost: float) -> None:
    """Make a leaf of each subtree that saves at most ``cost`` a split. Children follow parents."""
    for node in range(len(nodes) - 1, -1, -1):
        child = nodes[node, CHILD]
        if child:
            with_split = risk[child] + risk[child + 1] + cost
            if with_split < risk[node] * (1 - 1e-12):
                risk[node] = with_split
            else:
                nodes[node, CHILD] = 0
