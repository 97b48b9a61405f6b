"""Cases for the linear and logistic methods, and for ``parametric``."""

from typing import Any, Self

import numpy as np
import pandas as pd

from synthparity.spec import Spec
from synthparity.validation import datasets
from synthparity.validation.case import Case


def laboratory(n: int = 200) -> pd.DataFrame:
    """Simulate skewed measurements without zeros, in many digits where R fails to round (B4)."""
    rng = np.random.RandomState(11)
    site, age = rng.randint(3, size=n), rng.randint(20, 80, n)
    pulse = 60 + age / 5 + 6 * (site == 1) + rng.normal(0, 5, n)
    stay = np.exp(0.5 + pulse / 50 + rng.normal(0, 0.3, n)).round()
    enzyme = np.exp(2 + age / 80 + 0.3 * (site == 2) + rng.normal(0, 0.25, n))
    return pd.DataFrame(
        {
            "site": pd.Categorical.from_codes(site, ["north", "east", "west"]),
            "age": age.astype("int64"),
            "pulse": pulse.round().astype("int64"),
            "stay": stay.astype("int64"),
            "enzyme": enzyme.round(10),
            "area": ((2 + stay / 4 + rng.normal(0, 0.6, n)) ** 2).round(10),
            "balance": (((pulse - 68) / 6 + rng.normal(0, 0.7, n)) ** 3).round(10),
        }
    )


def doses(n: int = 300) -> pd.DataFrame:
    """Simulate how many of their prescribed doses people took, and three kinds of answer."""
    rng = np.random.RandomState(12)
    age, arm = rng.randint(20, 80, n), rng.randint(3, size=n)
    prescribed = rng.randint(2, 25, n)
    taken = rng.binomial(prescribed, 1 / (1 + np.exp(1.5 - age / 30 - 0.8 * (arm == 1))))
    relief = np.digitize(taken / 4 + arm / 2 + rng.logistic(size=n), [1, 2.5, 4])
    scores = np.outer(relief - 1.5, [-0.8, 0, 0.8]) + np.outer(arm == 2, [0, 1, 0])
    return pd.DataFrame(
        {
            "age": age.astype("int64"),
            "arm": pd.Categorical.from_codes(arm, ["placebo", "low", "high"]),
            "prescribed": prescribed.astype("int64"),
            "taken": taken.astype("int64"),
            "relief": pd.Categorical.from_codes(relief, ["none", "some", "much", "full"], True),
            "next": pd.Categorical.from_codes(
                np.argmax(scores + rng.gumbel(size=(n, 3)), axis=1), ["stop", "switch", "go on"]
            ),
            "separated": pd.Categorical(np.where(age > 55, "older", "younger")),
        }
    )


class _AlwaysProper(Spec):
    """R's pmm stops without ``proper`` (C5), so even the run that gives the plan must keep it."""

    def changed(self, **changes: Any) -> Self:
        return super().changed(**{**changes, "proper": True})


def _whole_numbers() -> pd.DataFrame:
    return laboratory()[["age", "pulse", "stay"]].assign(enzyme=laboratory()["enzyme"].round())


_LINEAR = Spec(
    method=("sample", "norm", "norm", "normrank", "lognorm", "sqrtnorm", "cubertnorm"), k=100
)
_LOGISTIC = Spec(
    method=("sample", "polyreg", "sample", "logreg", "polr", "polyreg", "logreg"),
    denom={"taken": "prescribed"},
)
_PARAMETRIC = Spec(method="parametric", cont_na={"cost": -8})
_NORMS = "norm, normrank, lognorm, sqrtnorm and cubertnorm"
_LOGITS = "logreg, also with denom and on separated classes, polyreg and polr"
_AVOIDED = "simulated, without zeros and in digits on which R's rounding does no harm: B3, B4, B5"

CASES = (
    Case("norm", f"{_NORMS} ({_AVOIDED})", laboratory, _LINEAR),
    Case(
        "norm-proper",
        f"{_NORMS} with proper and a ridge ({_AVOIDED})",
        # Few real rows, so that the coefficients' uncertainty outweighs the noise of a release.
        lambda: laboratory(40),
        _LINEAR.changed(proper=True, options={"sqrtnorm": {"ridge": 0.02}}),
    ),
    Case(
        "pmm-proper",
        "pmm with proper and 5 donors (simulated; R stops without proper or on a factor: C5)",
        _whole_numbers,
        _AlwaysProper(method="pmm", proper=True, options={"pmm": {"donors": 5}}),
    ),
    Case("logistic", f"{_LOGITS} (simulated)", doses, _LOGISTIC),
    Case(
        "logistic-proper",
        f"{_LOGITS}, with proper (simulated)",
        doses,
        _LOGISTIC.changed(proper=True),
    ),
    Case(
        "other-defaults",
        "parametric with other default methods (simulated)",
        doses,
        Spec(method="parametric", default_method=("norm", "polyreg", "polr", "polyreg")),
    ),
    Case(
        "parametric",
        "parametric with gaps and a missing code (simulated)",
        datasets.clinic,
        _PARAMETRIC,
    ),
    Case(
        "parametric-proper",
        "parametric with proper (simulated)",
        datasets.clinic,
        _PARAMETRIC.changed(proper=True),
    ),
)
