"""``rf``, ``bag`` and ``ranger``: a donor from the pooled leaves of a forest."""

import math
from dataclasses import dataclass, field
from itertools import chain
from typing import Annotated

import numpy as np
from pydantic import Field

from synthparity.fitting.cart_state import Limits
from synthparity.fitting.forest import Forest
from synthparity.fitting.tree import Tree
from synthparity.settings import Settings
from synthparity.synth.methods.registry import Task, register_method

Count = Annotated[int, Field(ge=1, lt=2**31)]
TreeCount = Annotated[int, Field(ge=1, le=100_000)]

_NUMERIC_NODE_SIZE = 5
_SHARE_WITHOUT_REPLACEMENT = 0.632
_ANY_DEPTH = 2**31
# Rows x trees x variables that a release keeps, at about 30 bytes each. Other trees are grown
# while drawing and then dropped, so memory does not grow with the number of trees.
_KEPT_ROWS = 10_000_000


class BagOptions(Settings):
    """randomForest's controls, with synthpop's defaults."""

    ntree: TreeCount = 10
    nodesize: Count | None = None
    maxnodes: Count | None = None
    replace: bool = True
    sampsize: Count | None = None


class RfOptions(BagOptions):
    """The same, and the number of predictors that each node tries."""

    mtry: Count | None = None


class RangerOptions(Settings):
    """ranger's controls and defaults. A ``max_depth`` of 0 sets no limit."""

    num_trees: TreeCount = 500
    mtry: Count | None = None
    min_node_size: Count | None = None
    min_bucket: Count = 1
    max_depth: Annotated[int, Field(ge=0, lt=2**31)] = 0
    replace: bool = True
    sample_fraction: Annotated[float, Field(gt=0, le=1)] | None = None


@dataclass(frozen=True, eq=False)
class ForestDonors:
    """The trees that are ``kept``, and the ``seeds`` of the others."""

    forest: Forest
    kept: tuple[Tree, ...] = field(repr=False)
    seeds: np.ndarray = field(repr=False)

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Pool the rows that share a leaf with each row, once for each tree, and draw one."""
        k = values.shape[1]
        pooled, donors = np.zeros(k), np.zeros(k, np.int64)
        for tree in chain(self.kept, self.forest.trees(self.seeds)):
            start, size = tree.spans(tree.route(values))
            pooled += size
            # A place in the pool so far: if it is one of this tree's, its donor takes over.
            place = (rng.random(k) * pooled).astype(np.int64)
            taken = np.flatnonzero(place < size)
            donors[taken] = tree.members[start[taken] + place[taken]]
        return self.forest.features.values[self.forest.target, donors]


def fit_rf(task: Task, rng: np.random.Generator) -> ForestDonors:
    """Grow randomForest's trees. Without an ``mtry`` option, each node tries every predictor."""
    options, rows, v = task.options, task.fitting_rows(rng), len(task.predictors)
    variable = task.variables[task.target]
    # randomForest takes TRUE and FALSE for numbers.
    classify = variable.n_levels > (2 if variable.column.kind == "logical" else 0)
    mtry = v
    if isinstance(options, RfOptions):
        mtry = min(v, options.mtry or (math.isqrt(v) if classify else max(1, v // 3)))
    node_size = options.nodesize or (1 if classify else _NUMERIC_NODE_SIZE)
    limits = Limits(1, node_size + 1, _ANY_DEPTH, mtry=mtry, count_distinct=classify)
    share = 1 if options.replace else _SHARE_WITHOUT_REPLACEMENT
    size = min(len(rows), options.sampsize or math.ceil(share * len(rows)))
    forest = Forest(
        task.features, task.target, task.predictors, rows, limits, size, options.replace, classify,
        breiman=True, max_leaves=options.maxnodes,
    )  # fmt: skip
    return _planted(forest, options.ntree, rng)


def fit_ranger(task: Task, rng: np.random.Generator) -> ForestDonors:
    """Grow ranger's trees."""
    options, rows, v = task.options, task.fitting_rows(rng), len(task.predictors)
    classify = bool(task.features.n_levels[task.target])
    node_size = options.min_node_size or (1 if classify else _NUMERIC_NODE_SIZE)
    mtry = min(v, options.mtry or math.isqrt(v))
    limits = Limits(options.min_bucket, node_size + 1, options.max_depth or _ANY_DEPTH, mtry=mtry)
    share = options.sample_fraction or (1 if options.replace else _SHARE_WITHOUT_REPLACEMENT)
    size = max(1, int(share * len(rows)))
    forest = Forest(
        task.features, task.target, task.predictors, rows, limits, size, options.replace, classify,
        breiman=False,
    )  # fmt: skip
    return _planted(forest, options.num_trees, rng)


def _planted(forest: Forest, count: int, rng: np.random.Generator) -> ForestDonors:
    seeds, kept = rng.integers(2**63, size=count), _KEPT_ROWS // forest.features.values.size
    return ForestDonors(forest, tuple(forest.trees(seeds[:kept])), seeds[kept:])


register_method("rf", fit_rf, options=RfOptions, random_fit=True)
register_method("bag", fit_rf, options=BagOptions, random_fit=True)
register_method("ranger", fit_ranger, options=RangerOptions, random_fit=True)
