import numpy as np
import pandas as pd
import pytest

from synthparity.table import infer_schema

N = 600
rng = np.random.default_rng(0)
person = np.repeat(rng.choice(10**6, N // 3, replace=False), 3)

COLUMNS = {
    "row": (np.arange(N), "identifier"),
    "shuffled": (rng.permutation(N * 2)[:N] + 5000, "identifier"),
    "nine digits": (rng.integers(10**8, 10**9, N), "identifier"),
    "patient_id": (rng.permutation(person), "identifier"),
    "serial": ([f"P-{number:06d}" for number in person], "identifier"),
    "contact": ([f"p{n % 50}@example.org" for n in range(N)], "identifier"),
    "remark": ([f"seen again after {n} days" for n in range(N)], "text"),
    "age": (rng.integers(18, 90, N), "numeric"),
    "income": (rng.lognormal(10.5, 0.8, N).round(), "numeric"),
    "birth weight": (rng.normal(3400, 500, N).round(), "numeric"),
    "year": (np.sort(rng.integers(1990, 2020, N)), "numeric"),
    "country": ([f"country {n}" for n in rng.zipf(1.5, N) % 60], "category"),
    "site_id": (rng.choice(list("ABCD"), N), "category"),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_identifiers_are_told_from_measurements(name):
    cells, kind = COLUMNS[name]
    frame = pd.DataFrame({name: cells, "pulse": np.arange(N) * 7 % 40 + 50})
    assert infer_schema(frame)[name].kind == kind
