"""The arrays that the CART kernels read and work in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from synthparity.fitting.features import Features, unit_of

Array = np.ndarray

EXHAUSTIVE_LEVELS = 16
MAX_SURROGATES = 5


class Problem(NamedTuple):
    """What trees are grown from. The kernels never change it.

    Predictor ``j`` is ``x[predictors[j]]``. If it is an unordered factor (``n_levels[j] > 0``), its
    levels are numbered from ``slot[j]`` in ``codes[:, column[j]]``; otherwise ``slot[j]`` is its
    row of keys. ``n_classes`` is 0 for a number; with two classes, ``y`` is 1 for the first.
    """

    x: Array
    ordered: Array
    predictors: Array
    n_levels: Array
    slot: Array
    column: Array
    codes: Array
    y: Array
    n_classes: int


class Limits(NamedTuple):
    """When a node may split, and how.

    With ``mtry`` the tree is one of a forest, and each node tries that many predictors at random.
    With ``count_distinct``, repeats of a row count once towards ``minsplit``.
    """

    minbucket: int
    minsplit: int
    max_depth: int
    cp: float = 0.0
    mtry: int = 0
    count_distinct: bool = False


class Scratch(NamedTuple):
    """Work space, by row of the node, class, level and predictor."""

    side: Array
    place: Array
    label: Array
    centred: Array
    amount: Array
    weight: Array  # Per cut: n / (left * right), or NaN if the left is too small
    spare: Array
    counts: Array  # Rows: zeros, each class's total in the node, left counts
    sums: Array  # Rows: left sums, a direction
    cells: Array  # Per level: its count, then one sum for each class in the node
    present: Array
    score: Array
    sides: Array  # Rows: the best partition so far, a trial
    subsets: Array
    tried: Array
    agreement: Array
    state: Array


def pose(
    features: Features,
    target: int,
    predictors: Sequence[int] | Array,
    response: Array | None = None,
    *,
    subsets: bool = True,
    classify: bool = True,
) -> Problem:
    """Lay out a target, or ``response`` in its place, and its predictors.

    Without ``subsets`` every factor is cut in the order of its levels, and without ``classify``
    the target counts as a number.
    """
    chosen = np.array(predictors, np.int64)
    unordered = features.is_unordered(chosen) & subsets
    n_levels = features.n_levels[chosen] * unordered
    slot = np.where(unordered, n_levels.cumsum() - n_levels, (~unordered).cumsum() - 1)
    factors = unordered.nonzero()[0]
    codes = np.empty((features.n_rows, len(factors)), np.uint32)
    for at, j in enumerate(factors):
        np.add(features.values[chosen[j]], slot[j], out=codes[:, at], casting="unsafe")

    y = features.values[target] if response is None else np.asarray(response, np.float64)
    n_classes = max(2, int(y.max()) + 1) if classify and features.n_levels[target] else 0
    if n_classes == 2:
        y = 1 - y  # rpart ranks a factor's levels by their share of the first of two classes.
    elif not n_classes:
        y = y * (features.units[target] if response is None else unit_of(y))
    column = unordered.cumsum() - 1
    return Problem(
        features.values, features.ordered, chosen, n_levels, slot, column, codes, y, n_classes
    )


def scratch_for(problem: Problem, n_members: int, seed: int) -> Scratch:
    """Allocate the work space of one tree."""
    n_levels = problem.n_levels.tolist()
    widest = max([1, *n_levels])
    width = problem.n_classes if problem.n_classes > 2 else 1
    return Scratch(
        side=np.empty(n_members, np.uint8),
        place=np.empty(max(n_members, len(problem.y)), np.uint32),
        label=np.empty(n_members, np.uint32),
        centred=np.empty(n_members),
        amount=np.empty(n_members),
        weight=np.empty(n_members),
        spare=np.empty(n_members + 1, np.uint64),
        counts=np.zeros((3, width), np.int64),
        sums=np.empty((2, width)),
        cells=np.empty((sum(n_levels), width + 1)),
        present=np.empty(widest, np.int64),
        score=np.empty(widest),
        sides=np.empty((2, widest), np.uint8),
        subsets=np.empty((3, 1 << (min(widest, EXHAUSTIVE_LEVELS) - 1))),
        tried=np.arange(len(problem.predictors)),
        agreement=np.empty(len(problem.predictors), np.int64),
        state=np.array([seed], np.uint64),
    )
