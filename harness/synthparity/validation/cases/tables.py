"""Cases for ``catall`` and ``ipf``, and for ``nested`` and ``satcat``."""

import numpy as np
import pandas as pd

from synthparity.spec import Spec
from synthparity.validation.case import Case


def census(n: int = 400) -> pd.DataFrame:
    """Simulate people whose town lies in a region, and of whom no child is married.

    Who works depends on sex and age together, which two-way margins cannot hold.
    """
    rng = np.random.RandomState(13)
    sex, age = rng.randint(2, size=n), rng.choice(3, n, p=[0.25, 0.45, 0.3])
    married = rng.random_sample(n) < np.array([0, 0.5, 0.75])[age] * (1 - 0.2 * sex)
    marital = np.where((age > 0) & (rng.random_sample(n) < 0.15), -1, married)
    works = rng.random_sample(n) < np.where((sex == 1) == (age == 1), 0.8, 0.2)
    region = (rng.random_sample(n) < 0.3 + 0.15 * age).astype(int)
    town = 2 * region + (rng.random_sample(n) < 0.35 + 0.3 * works)
    return pd.DataFrame(
        {
            "sex": pd.Categorical.from_codes(sex, ["female", "male"]),
            "age": pd.Categorical.from_codes(age, ["child", "adult", "senior"]),
            "marital": pd.Categorical.from_codes(marital, ["single", "married"]),
            "works": pd.Categorical.from_codes(works.astype(int), ["no", "yes"]),
            "region": pd.Categorical.from_codes(region, ["coast", "inland"]),
            "town": pd.Categorical.from_codes(town, ["port", "bay", "hill", "vale"]),
            "rent": (40 + 12 * town + 10 * works + rng.normal(0, 8, n)).round().astype("int64"),
        }
    )


def _in_large_groups() -> pd.DataFrame:
    """Keep so few columns that no bootstrap leaves a group with under two donors (B9, P4)."""
    return census()[["sex", "region", "works", "town", "rent"]]


def _block(method: str, **options: object) -> Spec:
    zeros = {"age": "child", "marital": ["married", None]}
    return Spec(
        method=(*[method] * 5, "nested.region", "nested.town"),
        options={method: {"structzero": zeros, **options}},
    )


_GROUPS = Spec(method=("sample", "satcat", "satcat", "nested.region", "nested.town"))
# More rows than the original has, so that the resampling outweighs the noise of a release.
_PROPER = {"proper": True, "k": 1200}

CASES = (
    Case(
        "catall",
        "catall with a prior and structural zeros (simulated)",
        census,
        _block("catall", priorn=60),
    ),
    Case(
        "catall-proper",
        "catall with proper (simulated)",
        census,
        _block("catall").changed(**_PROPER),
    ),
    Case(
        "ipf",
        "ipf with a three-way margin, a prior and structural zeros (simulated)",
        census,
        _block("ipf", priorn=20, othmargins=[["sex", "age", "works"]]),
    ),
    Case(
        "ipf-proper",
        "ipf with proper (simulated)",
        lambda: census(150),
        _block("ipf").changed(**_PROPER),
    ),
    Case("groups", "nested and satcat (simulated)", _in_large_groups, _GROUPS),
    Case(
        "groups-proper",
        "nested and satcat with proper (simulated)",
        _in_large_groups,
        _GROUPS.changed(**_PROPER),
    ),
)
