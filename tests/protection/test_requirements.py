"""Rules, passive columns and constraints hold in a protected release, and give nothing away."""

import numpy as np
import pandas as pd
import pytest

from synthparity import InputError, syn

N = 400
ENGINES = ["python", pytest.param("r", marks=pytest.mark.live)]


@pytest.fixture
def clinic():
    rng = np.random.default_rng(0)
    age = rng.uniform(5, 90, N).round(1)
    height, weight = rng.normal(1.7, 0.1, N).round(3), rng.normal(75, 12, N).round(2)
    admitted = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 3000, N), "D")
    town = ["Unst", "Yell", *rng.choice(["Leeds", "York"], N - 2)]
    return pd.DataFrame(
        {
            "patient_id": np.arange(N),
            "town": pd.Categorical(town),
            "ferry": np.where(np.isin(town, "Unst"), "yes", rng.choice(["yes", "no"], N)),
            "age": age,
            "married": np.where(age < 18, "no", rng.choice(["yes", "no"], N)),
            "pay": np.where(age < 18, 0, rng.lognormal(7, 1, N).round(2)),
            "height": height,
            "weight": weight,
            "bmi": (weight / height**2).round(1),
            "admitted": admitted,
            "left": admitted + pd.to_timedelta(rng.integers(0, 200, N), "D"),
        }
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_every_requirement_holds_afterwards(clinic, engine):
    result = syn(
        clinic,
        engine=engine,
        seed=1,
        k=5 * N,
        rules={"married": "age < 18", "pay": "age < 18"},
        rvalues={"married": "no", "pay": 0},
        method={"bmi": "~I(round(weight / height^2, 1))"},
        constraints="left >= admitted",
    )
    made = result.tables[0]
    children = made[made["age"] < 18]
    assert len(made) == 5 * N
    assert len(children) > 100
    assert (children["married"] == "no").all()
    assert (children["pay"] == 0).all()
    assert (made["bmi"] - made["weight"] / made["height"] ** 2).abs().max() <= 0.0501
    assert (made["left"] >= made["admitted"]).all()
    assert made["weight"].isin(clinic["weight"]).mean() < 0.2
    assert "break" not in result.plan.changes()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_rule_may_test_for_a_rare_label_without_releasing_it(clinic, engine):
    rule = {"rules": {"ferry": "town == 'Unst'"}, "rvalues": {"ferry": "yes"}}
    town = syn(clinic, engine=engine, seed=1, **rule).tables[0]["town"]
    assert list(town.cat.categories) == ["Leeds", "York"]
    assert town.notna().all()


def test_a_rare_label_that_a_rule_assigns_is_released_and_reported(clinic):
    clinic.loc[clinic["age"] < 5.3, "married"] = "infant"
    assert 0 < (clinic["married"] == "infant").sum() < 3
    result = syn(clinic, seed=1, rules={"married": "age < 8"}, rvalues={"married": "infant"})
    made = result.tables[0]
    assert ((made["married"] == "infant") == (made["age"] < 8)).all()
    assert "married: a rule or formula assigns a rare label" in result.plan.changes()


def test_a_prior_does_not_bring_back_a_rare_label(clinic):
    options = {"catall": {"priorn": 200, "structzero": {"town": "Unst", "ferry": "no"}}}
    made = syn(clinic[["town", "ferry"]], method="catall", options=options, seed=1).tables[0]
    assert set(made["town"]) == set(made["town"].cat.categories) == {"Leeds", "York"}


def test_a_count_stays_within_its_denominator():
    rng = np.random.default_rng(0)
    trials = rng.integers(1, 2000, N)
    original = pd.DataFrame({"x": rng.normal(size=N), "trials": trials})
    original["hits"] = rng.binomial(trials, 0.99)
    made = syn(original, denom={"hits": "trials"}, seed=1).tables[0]
    assert (made["hits"] <= made["trials"]).all()


def test_a_spike_of_a_few_people_stays(clinic):
    clinic["pay"] = [0] * 5 + list(np.random.default_rng(0).random(N - 5).round(3) + 0.001)
    made = syn(clinic[["age", "pay"]], semicont={"pay": 0}, k=10 * N, seed=1).tables[0]
    assert (made["pay"] == 0).mean() == pytest.approx(5 / N, rel=0.5)


def test_a_column_that_is_dropped_need_not_be_named_in_keep(clinic):
    result = syn(clinic, visit_sequence=["age", "pay"], drop_not_used=True, seed=1)
    assert list(result.tables[0]) == ["age", "pay"]


def test_a_rule_cannot_use_an_identifier(clinic):
    with pytest.raises(InputError, match="`patient_id`, which is not modelled"):
        syn(clinic, rules={"pay": "patient_id < 5"}, rvalues={"pay": 0})
