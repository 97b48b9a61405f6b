"""``ctree`` and ``survctree``: a donor from the leaf of party's conditional inference tree."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from synthparity.fitting.ctree import grow, log_rank_scores
from synthparity.fitting.tree import Tree
from synthparity.settings import Settings
from synthparity.synth.methods.registry import Task, register_method

Criterion = Annotated[float, Field(ge=0, le=1)]


class CtreeOptions(Settings):
    """party's controls, with synthpop's defaults. A ``maxdepth`` of 0 sets no limit."""

    minbucket: Annotated[int, Field(ge=1, lt=2**31)] = 5
    mincriterion: Criterion = 0.9
    minsplit: Annotated[int, Field(ge=1, lt=2**31)] = 20
    maxdepth: Annotated[int, Field(ge=0, lt=2**31)] = 0
    testtype: Literal["Bonferroni", "Univariate"] = "Bonferroni"


class SurvctreeOptions(CtreeOptions):
    """The same, but synthpop leaves ``mincriterion`` at party's default."""

    mincriterion: Criterion = 0.95


@dataclass(frozen=True, eq=False)
class LeafDonors:
    """A tree, the ``response`` that it was grown on, and the targets (targets, original rows)."""

    tree: Tree
    response: np.ndarray = field(repr=False)
    observed: np.ndarray = field(repr=False)

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Give each row all the targets of one random donor in its leaf."""
        return self.observed[:, self.tree.donors(self.tree.route(values), rng)]


def grow_for(task: Task, response: np.ndarray, rows: np.ndarray | None, depth: int = 0) -> Tree:
    """Grow the tree, or the subtree of a node at ``depth``, with the task's options."""
    options = task.options
    return grow(
        task.features,
        task.target,
        task.predictors,
        rows,
        minbucket=options.minbucket,
        mincriterion=options.mincriterion,
        minsplit=options.minsplit,
        max_depth=options.maxdepth - depth if options.maxdepth else None,
        adjust=options.testtype == "Bonferroni",
        response=response,
    )


def fit_ctree(task: Task, rng: np.random.Generator) -> LeafDonors:
    """Grow the tree on the target itself."""
    observed = task.features.values[task.target]
    rows = task.fitting_rows(rng) if task.proper else task.rows
    return LeafDonors(grow_for(task, observed, rows), observed, observed[None])


def fit_survctree(task: Task, rng: np.random.Generator) -> LeafDonors:
    """Grow the tree on the log-rank scores of a time and, if there is one, its event."""
    observed, rows = task.features.values[list(task.targets)], task.fitting_rows(rng)
    event = observed[1, rows] if len(observed) > 1 else np.ones(len(rows))
    scores = np.zeros(task.features.n_rows)
    scores[rows] = log_rank_scores(observed[0, rows], event)
    return LeafDonors(grow_for(task, scores, rows), scores, observed)


register_method("ctree", fit_ctree, options=CtreeOptions)
register_method("survctree", fit_survctree, options=SurvctreeOptions)
