"""Mistakes that ports of synthpop's ctree and forests make."""

from dataclasses import replace

import numpy as np

from synthparity.table import Table
from synthparity.validation.fault import Fault, damaged, misconfigured


def _independent_event(original: Table, release: Table, rng: np.random.Generator) -> Table:
    faulty = replace(release, values=release.values.copy())
    faulty["relapsed"][:] = rng.choice(original["relapsed"], release.n_rows)
    return faulty


FAULTS = (
    Fault(
        "ctree-as-cart", "rpart's tree in place of party's", "ctree", misconfigured(method="cart")
    ),
    Fault(
        "ctree-stump",
        "party's tree stopped after one split",
        "ctree",
        misconfigured(ctree_maxdepth=1),
    ),
    Fault(
        "independent-event",
        "the event drawn apart from its time",
        "survctree",
        damaged(_independent_event),
    ),
    Fault(
        "bag-as-rf", "bagging that tries only some predictors", "bag", misconfigured(method="rf")
    ),
    Fault("rf-as-bag", "a forest that tries every predictor", "rf", misconfigured(method="bag")),
    Fault(
        "fixed-survival",
        "`proper` has no effect on survctree",
        "survctree-proper",
        misconfigured(proper=False),
    ),
    Fault(
        "fixed-forest",
        "`proper` has no effect on ranger",
        "ranger-proper",
        misconfigured(proper=False),
    ),
    Fault(
        "ranger-node-size",
        "a forest whose nodes of 40 rows do not split",
        "ranger",
        misconfigured(ranger_min_node_size=40),
    ),
)
