"""rpart's classification and regression tree."""

from collections.abc import Sequence

import numpy as np

from synthparity.fitting.cart_kernels import grow_tree
from synthparity.fitting.cart_state import MAX_SURROGATES, Limits, Problem, pose, scratch_for
from synthparity.fitting.features import Features
from synthparity.fitting.sorted_sample import sorted_sample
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
    response
        Values to use in place of the target's own, such as shuffled ones.

    Notes
    -----
    Unlike rpart, a factor with more than 16 levels in a node is not searched exhaustively when
    the target has three classes or more.
    """
    problem = pose(features, target, predictors, response)
    limits = Limits(minbucket, minsplit or 3 * minbucket, max_depth, float(cp))
    tree, risk = solve(features, problem, limits, rows)
    if fold:
        _fold(tree.nodes, risk, cp * risk[0])
    return tree


def solve(
    features: Features, problem: Problem, limits: Limits, rows: np.ndarray | None, seed: int = 0
) -> tuple[Tree, np.ndarray]:
    """Grow one tree on ``rows`` without folding it, and give each node's risk as well."""
    keys = sorted_sample(features, problem.predictors[problem.n_levels == 0], rows)
    members = keys[-1]
    # Room for the largest possible tree. Pages that stay untouched cost nothing.
    most_splits, per_split = (
        len(members) // limits.minbucket,
        1 + MAX_SURROGATES * (not limits.mtry),
    )
    nodes, costs = np.zeros((2 * most_splits + 1, 6), np.int32), np.empty((2 * most_splits + 1, 2))
    thresholds = np.empty(most_splits * per_split)
    rules, used = np.empty((len(thresholds), 2), np.int32), np.zeros(2, np.int64)
    widest = sorted(problem.n_levels.tolist())[-per_split:]
    sides = np.empty(most_splits * (sum(widest) + 2), np.uint8)
    n_nodes = grow_tree(
        problem, limits._replace(minsplit=max(limits.minsplit, 2 * limits.minbucket)),
        scratch_for(problem, len(members), seed), keys[:-1], members,
        nodes, costs, rules, thresholds, sides, used,
    )  # fmt: skip
    tree = Tree(
        nodes[:n_nodes].copy(),
        members.astype(np.int32),
        rules[: used[0]].copy(),
        thresholds[: used[0]].copy(),
        sides[: used[1]].copy(),
    )
    return tree, costs[:n_nodes, 0].copy()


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
