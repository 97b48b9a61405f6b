"""Our tree against rpart's: each split, judged on its own node's rows.

Rounding decides between equal gains in R, and one tie changes the whole subtree. So after a
tie, ours is grown afresh from each of R's two children.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from synthparity.fitting.cart import grow
from synthparity.fitting.cart_state import EXHAUSTIVE_LEVELS
from synthparity.fitting.features import Features
from synthparity.fitting.tree import CHILD, Tree
from synthparity.synth.methods.cart import TreeDonors
from synthparity.validation.model_level.agreement import Agreement, Pair

METHODS = ("cart",)
EQUAL_GAIN = 1e-9  # Relative
MANY_LEVELS_GAIN = 0.9  # The least share of R's gain where we do not try every subset (C1)


def compare(pair: Pair) -> Agreement:
    """Walk down R's tree, which ``leaf`` gives as the node number of each fitting row."""
    rows = pair.task.row_numbers
    if len(pair.r_fit["leaf"]) != len(rows):
        return Agreement(
            problems=(f"R fits on {len(pair.r_fit['leaf'])} rows, Python on {len(rows)}",)
        )
    assert isinstance(pair.fitted, TreeDonors)
    walk = _Walk(pair)
    pending = [(1, rows, pair.fitted.tree, 0)]
    while pending:
        pending += walk.visit(*pending.pop())
    return Agreement(walk.counts, tuple(walk.problems))


class _Walk:
    def __init__(self, pair: Pair) -> None:
        self.counts: Counter[str] = Counter()
        self.problems: list[str] = []
        self._task = task = pair.task
        self._y = task.features.values[task.target]
        self._classes = int(task.features.n_levels[task.target])
        self._leaf = np.zeros(task.features.n_rows, np.int64)
        self._leaf[task.row_numbers] = pair.r_fit["leaf"]
        self._depth = np.frexp(self._leaf)[1] - 1
        self._cost = task.options.cp * self._risk(task.row_numbers)

    def visit(
        self, number: int, rows: np.ndarray, tree: Tree, node: int
    ) -> Iterator[tuple[int, np.ndarray, Tree, int]]:
        """Judge R's node ``number`` against our ``node``, and give the children to visit."""
        depth, child = number.bit_length() - 1, tree.nodes[node, CHILD]
        where = f"node {number} ({len(rows)} rows)"
        if self._leaf[rows[0]] == number:
            if child and not self._has_tie(tree, node):
                self.problems.append(f"{where} is a leaf in R, but Python splits it")
            return
        second = (self._leaf[rows] >> (self._depth[rows] - depth - 1)) & 1 == 1
        halves = {2 * number: rows[~second], 2 * number + 1: rows[second]}
        folded = not child
        if folded:  # A tie further down may be why; the split itself must still agree.
            tree, node = self._grow(rows, depth, fold=False), 0
            child = tree.nodes[node, CHILD]
            if not child or not self._has_tie(tree, node):
                self.problems.append(f"{where} is split in R, but a leaf in Python")
                return
        ours = {tree.rows_of(side).tobytes(): side for side in (child, child + 1)}
        same = [ours.get(half.astype(np.int32).tobytes()) for half in halves.values()]
        if None not in same:
            self.counts["identical splits"] += 1
        else:
            self._judge_gain(
                where, rows, self._gain(rows, tree.rows_of(child)) / self._gain(rows, rows[second])
            )
        for (below, half), side in zip(halves.items(), same, strict=True):
            if side is None or folded:
                yield below, half, self._grow(half, depth + 1), 0
            else:
                yield below, half, tree, side

    def _judge_gain(self, where: str, rows: np.ndarray, ratio: float) -> None:
        if abs(ratio - 1) <= EQUAL_GAIN:
            self.counts["splits of equal gain"] += 1
        elif MANY_LEVELS_GAIN <= ratio < 1 and self._has_many_levels(rows):
            self.counts["splits of slightly lower gain on over 16 levels (C1)"] += 1
        else:
            self.problems.append(
                f"at {where}, Python's split has {ratio:.6g} times the gain of R's"
            )

    def _has_many_levels(self, rows: np.ndarray) -> bool:
        features, predictors = self._task.features, np.array(self._task.predictors)
        factors = features.values[predictors[features.is_unordered(predictors)]]
        return self._classes > 2 and any(
            len(np.unique(f[rows])) > EXHAUSTIVE_LEVELS for f in factors
        )

    def _grow(self, rows: np.ndarray, depth: int, fold: bool = True) -> Tree:
        task, options = self._task, self._task.options
        return grow(
            task.features,
            task.target,
            task.predictors,
            rows,
            minbucket=options.minbucket,
            minsplit=options.minsplit,
            cp=self._cost / (self._risk(rows) or 1),
            max_depth=options.maxdepth - depth,
            fold=fold,
        )

    def _has_tie(self, tree: Tree, node: int) -> bool:
        """Tell whether some split at or below ``node`` has another of equal gain."""
        child, rows, task = tree.nodes[node, CHILD], tree.rows_of(node), self._task
        if not child:
            return False
        # Reversing the predictors and their values turns every tie the other way.
        features, used = task.features, np.array([task.target, *task.predictors[::-1]])
        values, n_levels = features.values[np.ix_(used, rows)], features.n_levels[used]
        values[1:] = np.maximum(n_levels[1:, None] - 1, 0) - values[1:]
        mirror = Features(values, n_levels, features.ordered[used])
        other = grow(
            mirror,
            0,
            range(1, len(used)),
            minbucket=task.options.minbucket,
            minsplit=2,
            cp=0,
            max_depth=1,
            fold=False,
        )
        halves = [rows[other.rows_of(side)].tobytes() for side in range(1, len(other.nodes))]
        tied = tree.rows_of(child).tobytes() not in halves
        return tied or self._has_tie(tree, child) or self._has_tie(tree, child + 1)

    def _risk(self, rows: np.ndarray) -> float:
        y = self._y[rows]
        return float(
            len(y) - np.bincount(y.astype(int)).max() if self._classes else y.var() * len(y)
        )

    def _gain(self, rows: np.ndarray, part: np.ndarray) -> float:
        if self._classes:
            whole, some = (
                np.bincount(self._y[r].astype(int), minlength=self._classes) for r in (rows, part)
            )
            excess = some - whole * len(part) / len(rows)
        else:
            excess = (self._y[part] - self._y[rows].mean()).sum(keepdims=True)
        return float(excess @ excess) * len(rows) / (len(part) * (len(rows) - len(part)))
