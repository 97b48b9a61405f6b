"""Models that tell one table's rows from another's, each giving in-sample propensity scores.

The last variable of their ``features`` is the label, and all others are predictors.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from synthparity.errors import InputError
from synthparity.fitting import cart, ctree
from synthparity.fitting.design import Basis, orthonormal
from synthparity.fitting.features import Features
from synthparity.fitting.tree import CHILD, END, START, Tree
from synthparity.jit import lean_kernel
from synthparity.parallel import one_blas_thread


@dataclass(frozen=True, eq=False)
class Fit:
    """Groups of rows that share a score, with how many of them have each label."""

    zeros: np.ndarray
    ones: np.ndarray
    score: np.ndarray
    converged: bool = True


def rpart_fit(features: Features, label: np.ndarray, minbucket: int, cp: float) -> Fit:
    """Score each leaf of rpart's classification tree by its share of ones."""
    last = len(features.values) - 1
    tree = cart.grow(
        features, last, np.arange(last), minbucket=minbucket, cp=cp, fold=False, response=label
    )
    zeros, ones = _node_counts(tree, label)
    risk, child = np.minimum(zeros, ones), tree.nodes[:, CHILD].copy()
    is_leaf = np.zeros(len(child), bool)
    _prune(child, risk, cp * risk[0], np.zeros((len(child), 3)), is_leaf)
    return _leaves(zeros[is_leaf], ones[is_leaf])


def ctree_fit(features: Features, label: np.ndarray, minbucket: int, mincriterion: float) -> Fit:
    """Score each leaf of party's tree by its share of ones."""
    last = len(features.values) - 1
    tree = ctree.grow(
        features, last, np.arange(last), minbucket=minbucket, mincriterion=mincriterion,
        response=label,
    )  # fmt: skip
    return _leaves(*_node_counts(tree, label)[:, tree.nodes[:, CHILD] == 0])


def _node_counts(tree: Tree, label: np.ndarray) -> np.ndarray:
    """Count the zeros and the ones in each node."""
    start, end = tree.nodes[:, START], tree.nodes[:, END]
    running = np.append(0.0, label[tree.members].cumsum())
    ones = running[end] - running[start]
    return np.array([end - start - ones, ones])


def _leaves(zeros: np.ndarray, ones: np.ndarray) -> Fit:
    return Fit(zeros, ones, ones / (zeros + ones))


@lean_kernel
def _prune(
    child: np.ndarray, risk: np.ndarray, cost: float, work: np.ndarray, is_leaf: np.ndarray
) -> None:
    """Flag the leaves that rpart keeps. Children follow their parents; ``work`` starts as zeros.

    A node's worth is its fall in risk per split. It counts a child's splits only if the child is
    worth at least as much, and looks no deeper. So rpart prunes more than the best pruning would,
    which changes pMSE by a fifth on large tables.
    """
    fall, splits, worth = work[:, 0], work[:, 1], work[:, 2]
    for node in range(len(child) - 1, -1, -1):
        first = child[node]
        if first:
            weaker = np.int64(worth[first] >= worth[first + 1])
            saved = risk[node] - risk[first] - risk[first + 1] + fall[first] + fall[first + 1]
            count = 1 + splits[first] + splits[first + 1]
            for turn in range(2):
                below = first + (turn ^ weaker)
                if saved / count <= worth[below]:
                    break
                saved, count = saved - fall[below], count - splits[below]
            if saved / count > cost:
                fall[node], splits[node], worth[node] = saved, count, saved / count
    is_leaf[0] = True
    for node in range(len(child)):
        if is_leaf[node] and splits[node]:
            is_leaf[node] = False
            is_leaf[child[node]] = is_leaf[child[node] + 1] = True


def logit_basis(features: Features, maxorder: int, max_params: int) -> Basis:
    """Give a basis of the design with interactions up to ``maxorder``."""
    variables = range(len(features.values) - 1)
    present = {v: np.unique(features.values[v]) for v in variables if features.n_levels[v]}
    widths = [len(present[v]) - 1 if v in present else 1 for v in variables]
    per_order = np.ones(1)
    for width in widths:
        per_order = np.convolve(per_order, [1, width])[: maxorder + 2]
    if (size := per_order.sum()) > max_params:
        raise InputError(
            f"The logit model would have {size:,.0f} parameters, more than `max_params`. Use "
            "method='cart' or maxorder=0, name fewer `vars`, or raise `max_params`."
        )
    blocks = [
        features.values[v] == present[v][1:, None] if v in present else _scaled(features.values[v])
        for v in variables
    ]
    columns = [np.empty((0, features.n_rows))]
    for order in range(1, min(maxorder + 1, len(blocks)) + 1):
        for first, *others in combinations(blocks, order):
            for block in others:
                first = (first[:, None] * block).reshape(-1, features.n_rows)
            columns.append(first)
    with one_blas_thread:
        return orthonormal(np.concatenate(columns))


def logit_fit(basis: Basis, label: np.ndarray, maxit: int) -> Fit:
    """Score rows by an unpenalised logistic regression."""
    from scipy.special import expit

    from synthparity.fitting.regression import logit

    with one_blas_thread:
        found = logit(basis, label, maxit=maxit)
    # Rounding error must not rank rows that the model cannot tell apart.
    order = np.argsort(found.linear)
    starts = np.flatnonzero(np.diff(found.linear[order], prepend=-np.inf) > 1e-11)
    ones = np.add.reduceat(label[order], starts)
    zeros = np.diff(starts, append=len(label)) - ones
    return Fit(zeros, ones, expit(found.linear[order[starts]]), found.converged)


def _scaled(values: np.ndarray) -> np.ndarray:
    """Centre a number, and bring it within -1 and 1, so that its products lose no digits."""
    centred = values - np.median(values)
    return centred[None] / np.abs(centred).max()
