"""The paper's two studies and six synthetic data sets."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from synthparity.errors import InputError
from synthparity.measures.prediction import ModelName
from synthparity.paper import published
from synthparity.spec import Spec
from synthparity.table import ColumnSettings, Schema, Table, encode
from synthparity.validation.cases import find_case

SPLITS_PER_SEED = 3
"""A release of the training rows is tested once, so that experiment makes this many per seed."""

_TRAIN_SHARE = 0.7
_FEWEST_ROWS = 100
_RAW = Spec(protect=False)


@dataclass(frozen=True)
class Experiment:
    """One of the paper's synthetic data sets.

    Attributes
    ----------
    case
        The validation case whose recorded releases are this experiment's.
    from_training
        Each release is made from its own 70% of the rows, and tested on the real rest.
    unordered
        Ordered factors are synthesized as plain ones, in both engines, because R's ``ctree``
        stops on a mix of ordered and other predictors.
    """

    name: str
    description: str
    spec: Spec = _RAW
    case: str | None = None
    from_training: bool = False
    unordered: bool = False

    def count(self, seeds: int) -> int:
        """Give the number of releases."""
        return seeds * SPLITS_PER_SEED if self.from_training else seeds


@dataclass(frozen=True, eq=False)
class Study:
    """A table, its experiments, and the classifier that the paper fits to it.

    Attributes
    ----------
    experiments
        The first is the one whose distributions, correlations and entropy are examined.
    features
        The columns that the classifier and the correlation figure use.
    shares
        The shares of rows for training and for testing.
    """

    source: Literal["wdbc", "simulated", "dipp"]
    original: Table
    target: str
    experiments: tuple[Experiment, ...]
    features: tuple[str, ...]
    model: ModelName
    settings: Mapping[str, Any]
    shares: tuple[float, float]

    def split(self, number: int) -> tuple[Table, Table]:
        """Give the training and test rows of a numbered release, by NumPy's frozen generator."""
        n = self.original.n_rows
        training = np.random.RandomState(number).permutation(n) < round(_TRAIN_SHARE * n)
        return self.original.take(training), self.original.take(~training)

    def source_of(self, experiment: Experiment, number: int) -> Table:
        """Give the real rows from which a numbered release is made."""
        source = self.split(number)[0] if experiment.from_training else self.original
        if not experiment.unordered:
            return source
        columns = (replace(c, kind="category") if c.kind == "ordered" else c for c in source.schema)
        return Table(Schema(tuple(columns)), source.values)


def wdbc_study() -> Study:
    """Give SynW1 and SynW2, with a random forest on the 16 features of Figure 3."""
    experiments = (
        Experiment("SynW1", "cart", case="wdbc"),
        Experiment("SynW2", "cart, training rows only", from_training=True),
    )
    original, shares = find_case("wdbc").original, (_TRAIN_SHARE, 1 - _TRAIN_SHARE)
    return Study(
        "wdbc", original, "diagnosis", experiments, published.FEATURES, "forest", {}, shares
    )


def cohort_study(dipp: pd.DataFrame | None = None) -> Study:
    """Give SynD1 to SynD4, with gradient boosting, on DIPP or else on the simulated cohort."""
    simulated = find_case("cohort").original
    original = simulated if dipp is None else _as_dipp(dipp, simulated)
    experiments = (
        Experiment("SynD1", "cart", case="cohort"),
        Experiment("SynD2", "ctree", _RAW.changed(method="ctree"), unordered=True),
        Experiment("SynD3", "parametric", _RAW.changed(method="parametric")),
        Experiment("SynD4", "proper cart", _RAW.changed(proper=True)),
    )
    target, *features = original.schema.names
    settings = {"n_estimators": 50, "max_depth": 5, "min_samples_leaf": 10, "max_features": "sqrt"}
    return Study(
        "simulated" if dipp is None else "dipp",
        original,
        target,
        experiments,
        tuple(features),
        "boosting",
        settings,
        (0.75, 0.125),
    )


def _as_dipp(frame: pd.DataFrame, template: Table) -> Table:
    """Give Table A1's columns in its order, with coded answers as categories."""
    frame = frame.rename(columns=str)
    if "IA2A.0.42" not in frame:  # The spelling of Table A1; Table A2 has the other.
        frame = frame.rename(columns={"IAA.0.42": "IA2A.0.42"})
    if absent := [name for name in template.schema.names if name not in frame]:
        raise InputError(
            f"The DIPP file lacks {len(absent)} of the 30 columns of the paper's Table A1: "
            f"{', '.join(absent)}. Add or rename them."
        )
    if len(frame) < _FEWEST_ROWS:
        raise InputError(
            f"The DIPP file needs at least {_FEWEST_ROWS} rows; the paper's has 1,329."
        )
    kinds = {column.name: ColumnSettings(kind=column.kind) for column in template.schema}
    table = encode(frame[list(kinds)], kinds)
    response = table.schema.columns[0]
    if response.n_levels != 2:
        raise InputError(f"`{response.name}` must have two values, with the negative one first.")
    return table
