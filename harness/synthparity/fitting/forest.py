"""The trees of a random forest, as the R packages randomForest and ranger grow them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from synthparity.fitting.cart import solve
from synthparity.fitting.cart_state import Limits, Problem, pose
from synthparity.fitting.features import Features
from synthparity.fitting.tree import CHILD, Tree
from synthparity.parallel import in_threads, worker_count

_TREES_PER_WORKER = 4
_TRIES_FOR_TWO_CLASSES = 30
# In randomForest, rounding error decides whether a node of equal numbers splits, and leaf sizes
# weigh the donors. Its leaves come out about as large as when half of the trees split such nodes.
_JITTERED_TREES = 0.5
_JITTER = 1e-4  # As a share of the smallest step between values of the target


@dataclass(frozen=True, eq=False)
class Forest:
    """How to grow trees. Each depends on its seed alone, so it can be grown again, not stored.

    Attributes
    ----------
    rows, sample_size, replace
        Each tree is grown on a sample of ``rows``, and then holds them all.
    classify
        Whether the target counts as classes rather than as a number.
    breiman
        Follow randomForest rather than ranger: split factors into subsets, split some nodes
        whose numbers are all equal, and redraw a sample that has one class.
    """

    features: Features
    target: int
    predictors: tuple[int, ...]
    rows: np.ndarray = field(repr=False)
    limits: Limits
    sample_size: int
    replace: bool
    classify: bool
    breiman: bool
    max_leaves: int | None = None

    def trees(self, seeds: np.ndarray) -> Iterator[Tree]:
        """Grow a tree for each seed, a few at a time."""
        if not len(seeds):
            return
        problem = pose(
            self.features,
            self.target,
            self.predictors,
            subsets=self.breiman,
            classify=self.classify,
        )
        jitter = 0.0
        if self.breiman and not self.classify:
            # randomForest centres the target, so an absent level counts as the overall mean.
            y = problem.y[self.rows]
            problem = problem._replace(y=problem.y - y.mean())
            jitter = _JITTER * np.diff(np.unique(y)).min(initial=1)
        size = _TREES_PER_WORKER * worker_count()
        for first in range(0, len(seeds), size):
            batch = seeds[first : first + size].tolist()
            yield from in_threads(lambda seed: self._tree(problem, jitter, seed), batch)

    def _tree(self, problem: Problem, jitter: float, seed: int) -> Tree:
        rng = np.random.default_rng(seed)
        for _ in range(_TRIES_FOR_TWO_CLASSES):
            sample = rng.choice(self.rows, self.sample_size, self.replace)
            if not (self.breiman and self.classify) or np.ptp(problem.y[sample]):
                break
        if jitter and rng.random() < _JITTERED_TREES:
            problem = problem._replace(y=problem.y + jitter * rng.random(len(problem.y)))
        tree, _ = solve(self.features, problem, self.limits, sample, seed)
        if self.max_leaves:
            _keep_first_splits(tree.nodes, self.max_leaves - 1)
        return tree.refilled(self.features.values, self.rows)


def _keep_first_splits(nodes: np.ndarray, count: int) -> None:
    """Cut a tree back to the splits that growing it level by level would make first."""
    waiting = deque([0])
    while waiting and count:
        if child := nodes[waiting.popleft(), CHILD]:
            waiting += (child, child + 1)
            count -= 1
    nodes[list(waiting), CHILD] = 0
