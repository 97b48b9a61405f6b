"""Cases for party's trees and for the forests."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from synthparity.spec import Spec
from synthparity.validation import datasets
from synthparity.validation.case import Case


def unordered_clinic() -> pd.DataFrame:
    """Give the clinic with its ordered column last, since R stops on a mix of predictors."""
    table = datasets.clinic()
    return table[[*table.columns.drop("severity"), "severity"]]


def small_clinic() -> pd.DataFrame:
    """Give a part of it, for R's forests are slow."""
    return unordered_clinic().head(250).drop(columns=["bmi", "outcome"])


def follow_up(n: int = 300) -> pd.DataFrame:
    """Simulate the months to a relapse, censored where people left the study first."""
    rng = np.random.RandomState(21)
    age, arm, marker = rng.randint(30, 85, n), rng.randint(4, size=n), rng.normal(size=n)
    hazard = np.exp(age / 25 + 0.6 * marker - 1.2 * (arm % 2) - 5)
    relapse, leaving = rng.exponential(1 / hazard), rng.uniform(6, 90, n)
    return pd.DataFrame(
        {
            "age": age.astype("int64"),
            "arm": pd.Categorical.from_codes(arm, ["placebo", "low", "usual", "high"]),
            "marker": marker.round(1),
            "months": np.ceil(np.minimum(relapse, leaving)).astype("int64"),
            "relapsed": (relapse < leaving).astype("int64"),
        }
    )


def _clinic(
    name: str,
    description: str,
    method: str,
    table: Callable[[], pd.DataFrame] = unordered_clinic,
    **settings: object,
) -> Case:
    spec = Spec(method=method, cont_na={"cost": -8}).changed(**settings)
    return Case(name, f"{description} (simulated)", table, spec)


_RELAPSE = Spec(method={"months": "survctree"}, event={"months": "relapsed"})

CASES = (
    _clinic("ctree", "ctree with gaps and a missing code", "ctree"),
    _clinic(
        "ctree-options",
        "ctree with its stopping rules changed",
        "ctree",
        ctree_minbucket=9,
        ctree_mincriterion=0.6,
        ctree_minsplit=30,
        ctree_maxdepth=4,
        ctree_testtype="Univariate",
    ),
    _clinic("rf", "rf with gaps and a missing code", "rf"),
    _clinic("bag", "bag with gaps and a missing code", "bag"),
    _clinic("ranger", "ranger with 10 trees", "ranger", ranger_num_trees=10),
    _clinic(
        "rf-options",
        "rf with its sampling and tree sizes changed, and smoothing",
        "rf",
        small_clinic,
        rf_ntree=4,
        rf_mtry=1,
        rf_nodesize=12,
        rf_maxnodes=20,
        rf_replace=False,
        smoothing={"cost": "density"},
    ),
    _clinic(
        "ranger-proper",
        "ranger with proper, and its sampling and tree sizes changed",
        "ranger",
        small_clinic,
        proper=True,
        ranger_num_trees=5,
        ranger_min_node_size=15,
        ranger_max_depth=6,
        ranger_sample_fraction=0.7,
    ),
    Case("survctree", "survctree on censored times (simulated)", follow_up, _RELAPSE),
    Case(
        "survctree-proper",
        "survctree with proper, minbucket and a logical event (simulated)",
        lambda: follow_up().astype({"relapsed": bool}),
        _RELAPSE.changed(proper=True, survctree_minbucket=12),
    ),
)
