"""Protection on columns of every type, what it imports, and what R does without it."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synthparity import InputError, syn
from synthparity.rbridge import evaluate
from synthparity.synth.protection.copies import _keys
from table.dtype_cases import CASES, columns


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=6)
@given(data=st.data())
def test_any_column_keeps_its_type_and_every_change_is_reported(case, data):
    cells = data.draw(columns(case, min_size=12, max_size=30))
    original = pd.DataFrame({"x": cells, "group": np.arange(len(cells)) % 2})
    result = syn(original, seed=1, k=100)
    made, plan = result.tables[0]["x"], result.plan["x"]
    assert len(made) == 100
    if plan.method == "stand-in":
        assert made.is_unique
        return
    assert made.dtype.name == cells.dtype.name
    if not cells.isna().any():
        assert made.notna().all() or "made missing" in " ".join(plan.notes)
    if cells.dropna().astype(str).value_counts().min() < 3 and not (cells == 0).any():
        assert "fewer than three people" in " ".join(plan.notes)


def test_rows_are_equal_as_values_and_not_as_bits():
    first = np.array([0.0, -0.0, np.nan, -np.nan, 1.0, 2.0])
    keys = _keys([first, np.array([5.0, 5.0, 5.0, 5.0, 2.0, 1.0])])
    assert pd.factorize(keys)[0].tolist() == [0, 0, 1, 1, 2, 3]


def test_two_rows_are_refused():
    with pytest.raises(InputError, match="at least three rows"):
        syn(pd.DataFrame({"age": [31, 47], "ill": [True, False]}))


def test_unused_categories_are_dropped_and_reported():
    ward = pd.Categorical(["a", "b"] * 10, ["a", "b", "closed"])
    result = syn(pd.DataFrame({"ward": ward, "ill": [True] * 10 + [False] * 10}), seed=1)
    assert list(result.tables[0]["ward"].cat.categories) == ["a", "b"]
    assert "ward: categories that nobody holds are left out" in result.plan.changes()


def test_protection_imports_nothing_heavy():
    script = (
        "import sys, numpy as np, pandas as pd, synthparity\n"
        "table = pd.DataFrame(np.random.default_rng(0).normal(size=(99, 3))).assign(id=range(99))\n"
        "synthparity.syn(table, protect=False)\n"
        "before = set(sys.modules)\n"
        "synthparity.syn(table)\n"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert set(run.stdout.split()) <= {"numpy", "synthparity"}


@pytest.mark.live
@pytest.mark.parametrize(
    "finding",
    [
        pytest.param("all(run(cbind(id, d))$id %in% id)", id="A5"),
        pytest.param("identical(rownames(run(`rownames<-`(d, id))), id)", id="A6"),
        pytest.param("nlevels(run(cbind(id = factor(id), d), k = 10)$id) == 50", id="A7"),
    ],
)
def test_r_still_releases_identifiers(finding):
    setup = """
        set.seed(1)
        id <- sprintf("P%05d", 1:50)
        d <- data.frame(a = rnorm(50), b = rnorm(50))
        run <- function(data, ...) synthpop::syn(data, seed = 1, print.flag = FALSE, ...)$syn
    """
    assert evaluate(setup + finding)
