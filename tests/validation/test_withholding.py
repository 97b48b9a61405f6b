"""A result shows nothing from which one or two people's cells follow."""

import numpy as np
import pandas as pd
import pytest

from synthparity.synth.engine import fit_python
from synthparity.validation.case import Case
from synthparity.validation.run import Trial

N = 120


def shown(table):
    """Give the original's value of each statistic, as a result would hold it."""
    trial = Trial(Case("own", "", lambda: table), reference=None)
    trial.r_scores, scores = (trial.draw_scores(fit_python, 12, seed) for seed in (0, 1))
    families = trial.release_outcome(scores).details["statistics"].values()
    return {
        (row["statistic"], *row["columns"], row["level"]): row["original"]
        for rows in families
        for row in rows
    }


def visits(**more):
    rng = np.random.default_rng(0)
    pulse, ward = rng.normal(70, 9, N).round(), rng.choice(["east", "west"], N)
    return pd.DataFrame({"pulse": pulse, "ward": ward}).assign(**more)


@pytest.mark.parametrize(("rows_each", "label"), [(1, "isolation"), (6, "a rare category")])
def test_a_label_counts_people_and_not_rows(rows_each, label):
    table = visits(patient_id=[f"P-{row // rows_each:06}" for row in range(N)])
    table.loc[:5, "ward"] = "isolation"
    shares = {key[2]: value for key, value in shown(table).items() if key[:2] == ("share", "ward")}
    assert set(shares) == {"east", "west", label}
    assert shares[label] == (0.05 if rows_each == 1 else None)


@pytest.mark.parametrize(("people", "hidden"), [(2, True), (3, False)])
@pytest.mark.parametrize(
    ("usual", "unusual", "statistic"),
    [
        (0.0, 987.0, ("mean", "x")),
        ("no", "yes", ("correlation_ratio", "pulse", "x")),
        (np.arange(N) % 7, np.nan, ("missing_ratio", "x", "pulse")),
    ],
)
def test_a_statistic_that_rests_on_few_people_is_withheld(
    usual, unusual, statistic, people, hidden
):
    found = shown(visits(x=np.where(np.arange(N) < people, unusual, usual)))
    assert (found[*statistic, None] is None) == hidden
    assert found["mean", "pulse", None] is not None
