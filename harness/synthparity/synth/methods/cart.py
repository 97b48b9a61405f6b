"""``cart``: a donor from the leaf of rpart's tree."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from pydantic import Field

from synthparity.fitting.cart import MAX_DEPTH, grow
from synthparity.fitting.tree import CHILD, Tree
from synthparity.settings import Settings
from synthparity.synth.methods.registry import Task, register_method


class CartOptions(Settings):
    """rpart's controls, with synthpop's defaults."""

    minbucket: Annotated[int, Field(ge=1, lt=2**31)] = 5
    cp: Annotated[float, Field(ge=0, le=1)] = 1e-8
    minsplit: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    maxdepth: Annotated[int, Field(ge=1, le=MAX_DEPTH)] = MAX_DEPTH


@dataclass(frozen=True, eq=False)
class TreeDonors:
    """A tree, and the target's value in each original row."""

    tree: Tree
    observed: np.ndarray = field(repr=False)
    numeric: bool

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Give each row the value of a random donor in the node that it reaches."""
        reached = self.tree.route(values)
        child = self.tree.nodes[:, CHILD]
        # As in R, numbers whose rows stop at an inner node all take one random way down from it.
        while self.numeric and len(stopped := np.flatnonzero(child[reached])):
            nodes, which = np.unique(reached[stopped], return_inverse=True)
            reached[stopped] = (child[nodes] + rng.integers(2, size=len(nodes)))[which]
        return self.observed[self.tree.donors(reached, rng)]


def fit(task: Task, rng: np.random.Generator) -> TreeDonors:
    """Grow the tree."""
    options = task.options
    tree = grow(
        task.features,
        task.target,
        task.predictors,
        task.fitting_rows(rng) if task.proper else task.rows,
        minbucket=options.minbucket,
        cp=options.cp,
        minsplit=options.minsplit,
        max_depth=options.maxdepth,
    )
    numeric = not task.features.n_levels[task.target]
    return TreeDonors(tree, task.features.values[task.target], numeric)


register_method("cart", fit, options=CartOptions)
