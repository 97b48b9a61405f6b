"""Cases for rules, formulas, constraints, smoothing, groups, strata and real columns."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from synthparity.spec import Spec
from synthparity.validation.case import Case


def households(n: int = 300) -> pd.DataFrame:
    """Simulate a survey with skipped questions, a spike at 0 hours, and -8 for "refused"."""
    rng = np.random.RandomState(21)
    male, age = rng.randint(2, size=n), rng.randint(12, 76, n)
    region = rng.choice(3, n, p=[0.45, 0.3, 0.25])
    marital = np.digitize(age / 15 + rng.normal(0, 1, n), [2, 4.5]) * (age >= 18)
    job = np.where(age < 18, -1, np.digitize(male + region / 2 + rng.normal(0, 1, n), [0.3, 1.6]))
    works = (age >= 18) & (rng.logistic(size=n) < 2 - (age / 50) ** 2 - (region == 2))
    # The slope changes sign with the region, which a model without strata misses.
    hours = works * (36 + np.where(region == 1, -1, 1) * (age - 45) / 4 + rng.normal(0, 4, n))
    pay = np.exp(6.5 + hours / 40 + job / 5 + rng.normal(0, 0.3, n)).round(-2)
    height = (164 + 12 * male + rng.normal(0, 6, n)).round()
    weight = (0.8 * height - 72 + age / 5 + rng.normal(0, 8, n)).round()
    joined = 2024 - rng.randint(1, 30, n) * age // 60
    table = {
        "sex": pd.Categorical.from_codes(male, ["female", "male"]),
        "region": pd.Categorical.from_codes(region, ["coast", "hills", "plain"]),
        "age": age.astype("int64"),
        "marital": pd.Categorical.from_codes(marital, ["single", "married", "widowed"]),
        "job": pd.Categorical.from_codes(job, ["care", "office", "trade"]),
        "hours": hours.round().astype("int64"),
        "pay": np.where(rng.random_sample(n) < 0.1, -8, pay).astype("int64"),
        "children": np.array([0, 2, 1, 3])[np.minimum(marital + rng.poisson(0.5, n), 3)],
        "height": height.astype("int64"),
        "weight": weight.astype("int64"),
        "bmi": (weight / (height / 100) ** 2).round(1),
        "build": pd.Categorical(np.where(weight > height - 95, "heavy", "light")),
        "joined": joined.astype("int64"),
        "left": (joined + rng.poisson(1.5, n)).astype("int64"),
        "months": (12 * age).astype("int64"),
        "wave": np.full(n, 3),
    }
    return pd.DataFrame(table)


def _of(names: str) -> Callable[[], pd.DataFrame]:
    return lambda: households()[names.split()]


_REFUSED = {"pay": -8}

CASES = (
    Case(
        "rules",
        "rules that give a label, a missing value and a number (simulated)",
        _of("sex age marital job hours"),
        Spec(
            rules={
                "marital": ["age < 18", 'age > 70 & sex == "male"'],
                "job": "age < 18",
                "hours": ["is.na(job)", 'job %in% c("care", "office") & age + 10 >= 75'],
            },
            rvalues={"marital": ["single", "married"], "job": [None], "hours": [0, 5]},
        ),
    ),
    Case(
        "passive",
        "a passive number and a passive category, which predict a later column (simulated)",
        _of("sex height weight bmi build age"),
        Spec(
            method={
                "bmi": "~I(weight / (height / 100)^2)",
                "build": '~ifelse(weight > height - 95, "heavy", "light")',
            }
        ),
    ),
    Case(
        "constraints",
        "a constraint, met in both engines by drawing rows again (simulated)",
        _of("age joined left"),
        Spec(method={"left": "sample"}, constraints="left >= joined"),
    ),
    Case(
        "semicont",
        "a spike at 0 beside a normal model (simulated)",
        _of("region age hours pay"),
        Spec(method={"hours": "norm"}, semicont={"hours": 0}, cont_na=_REFUSED),
    ),
    Case(
        "smoothing",
        "the smoothers density, rmean and spline (simulated)",
        _of("age height weight pay"),
        Spec(
            smoothing={"age": "density", "height": "rmean", "weight": "spline", "pay": "density"},
            cont_na=_REFUSED,
        ),
    ),
    Case(
        "numtocat",
        "numbers drawn as groups, with a missing code (simulated)",
        _of("sex age hours pay marital"),
        Spec(numtocat=["age", "pay"], catgroups=[4, 3], cont_na=_REFUSED),
    ),
    Case(
        "minnumlevels",
        "a number with four values modelled as categories (simulated)",
        _of("age marital children weight"),
        Spec(method={"children": "norm"}, minnumlevels=4),
    ),
    Case(
        "default-method",
        "parametric for some columns, with other default methods (simulated)",
        _of("age sex marital height weight"),
        Spec(
            method={"marital": "parametric", "weight": "parametric"},
            default_method=("norm", "logreg", "cart", "polr"),
        ),
    ),
    Case(
        "strata",
        "models of their own for each sex in each region (simulated)",
        _of("age region hours sex height"),
        Spec(
            method={"hours": "norm", "height": "sample"},
            strata=["region", "sex"],
            minstratumsize=20,
        ),
    ),
    Case(
        "collinear",
        "a constant column and a collinear one (simulated)",
        _of("wave age marital months weight"),
    ),
    Case(
        "real-columns",
        "the empty method: real columns that predict (simulated)",
        _of("sex age marital height weight"),
        Spec(method={"sex": "", "age": ""}),
    ),
    Case(
        "dropped",
        "an unused column and a real predictor, both left out (simulated)",
        _of("sex age marital height weight"),
        Spec(
            visit_sequence=["marital", "height", "weight"],
            predictor_matrix={"height": ["sex"]},
            drop_not_used=True,
            drop_pred_only=True,
        ),
    ),
)
