"""Rules, formulas, constraints, smoothing, groups, strata, events and dropped columns."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synthparity import InputError, syn
from synthparity.fitting.smoothing import sheather_jones, smooth, spline_of_sorted
from synthparity.rbridge import evaluate
from synthparity.validation.cases.controls import households
from synthparity.validation.datasets import clinic

either_engine = pytest.mark.parametrize(
    "engine", ["python", pytest.param("r", marks=pytest.mark.live)]
)


def run(names, **arguments):
    table = households()[names.split()] if isinstance(names, str) else names
    result = syn(table, **{"seed": 1, "protect": False, **arguments})
    return result.tables[0], result.plan


@either_engine
def test_the_last_rule_wins_and_ruled_rows_give_no_donors(engine):
    table = households()[["age", "height"]]
    table.loc[table["age"] < 30, "height"] = 1
    rules = {"rules": {"height": ["age < 30", "age < 20"]}, "rvalues": {"height": [2, 3]}}
    release, _ = run(table, method="sample", engine=engine, **rules)
    assert np.array_equal(release["height"] == 3, release["age"] < 20)
    assert np.array_equal(release["height"] == 2, release["age"].between(20, 29))
    assert release["height"][release["age"] >= 30].min() > 100


def test_the_plan_says_where_the_original_breaks_a_rule_or_formula():
    def notes(limit, formula):
        rules = {"rules": {"job": f"age < {limit}"}, "rvalues": {"job": [None]}}
        return str(run("age job months", method={"months": formula}, **rules)[1])

    assert "original" not in notes(18, "~I(age * 12)")
    assert notes(30, "~I(age * 11)").count("the original") == 2


@either_engine
@pytest.mark.parametrize("value", [None, False])
def test_a_rule_sets_a_logical_column(engine, value):
    table = clinic()[["age", "smoker", "ward"]].astype({"smoker": "boolean"})
    table.loc[table["age"] < 25, "smoker"] = value
    table.loc[::9, "smoker"] = None
    release, _ = run(
        table, engine=engine, rules={"smoker": "age < 25"}, rvalues={"smoker": [value]}
    )
    young = release["smoker"][release["age"] < 25]
    assert len(young) > 10
    assert young.isna().all() if value is None else (~young).fillna(False).all()


@either_engine
def test_a_passive_column_follows_its_formula_and_predicts(engine):
    table = households()[["height", "weight", "bmi", "build"]]
    table["risk"] = (table["bmi"] // 3) ** 2
    methods = {
        "bmi": "~I(weight / (height / 100)^2)",
        "build": '~ifelse(bmi > 25, "heavy", "light")',
    }
    release, plan = run(table, method=methods, predictor_matrix={"risk": "bmi"}, engine=engine)
    assert np.allclose(release["bmi"], release["weight"] / release["height"] ** 2 * 1e4, 0, 0.0501)
    assert np.array_equal(release["build"] == "heavy", release["bmi"] > 25)
    assert release["risk"].corr(release["bmi"]) > 0.9
    assert plan["bmi"].predictors == ("height", "weight")


@given(st.integers(0, 2**32), st.integers(1, 400), st.booleans(), st.booleans())
def test_every_row_meets_the_constraints(seed, k, keep, protect):
    size = {"keep": "age"} if keep else {"k": k}
    constraints = ["left >= joined", "left - joined < age / 2"]
    release, _ = run(
        "age joined left",
        method="sample",
        constraints=constraints,
        seed=seed,
        protect=protect,
        **size,
    )
    assert len(release) == (300 if keep else k)
    assert (release["left"] - release["joined"]).between(0, release["age"] / 2, "left").all()
    assert not keep or release["age"].equals(households()["age"])


def test_a_constraint_does_not_thin_out_the_rows_to_which_it_applies():
    table = households()[["joined", "left"]]
    table["left"] = table["left"].mask(table.index % 2 == 0)
    release, _ = run(table, method="sample", constraints="left >= joined", k=5000)
    assert release["left"].isna().mean() == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("keep", [(), "age"])
def test_an_unsatisfiable_constraint_is_named(keep):
    with pytest.raises(InputError, match="the constraint age > left together with the others"):
        run("age joined left", constraints=["left >= joined", "age > left"], keep=keep)


def test_semicont_keeps_the_spike():
    release, _ = run("age hours", method="norm", semicont={"hours": 0}, k=5000)
    real = (households()["hours"] == 0).mean()
    assert (release["hours"] == 0).mean() == pytest.approx(real, abs=0.03)
    assert release["hours"][release["hours"] != 0].min() > 5


@pytest.mark.parametrize("smoother", ["spline", "density", "rmean"])
@pytest.mark.parametrize("method", ["sample", "cart", "normrank"])
def test_smoothing_gives_new_numbers_and_spares_the_codes(method, smoother):
    release, plan = run("age pay", method=method, smoothing={"pay": smoother}, cont_na={"pay": -8})
    real, new = (t["pay"][t["pay"] != -8] for t in (households(), release))
    assert (~new.isin(real)).mean() > 0.2
    assert new.min() > 0
    assert new.mean() == pytest.approx(real.mean(), rel=0.1)
    assert 0.05 < (release["pay"] == -8).mean() < 0.2
    assert f"smoothed by {smoother}" in plan["pay"].notes


def test_the_plan_says_when_a_smoother_does_not_apply():
    assert "norm takes no smoother" in str(run("age pay", method="norm", smoothing="spline")[1])


@given(
    st.lists(st.integers(-1000, 1000), min_size=1, max_size=70),
    st.sampled_from(["spline", "density", "rmean"]),
)
def test_a_smoother_stays_near_any_values(numbers, smoother):
    values = np.array(numbers, float)
    smoothed = smooth(smoother, values, values, np.random.default_rng(0))
    reach = 2 * np.ptp(values) + 1e-9
    assert ((smoothed >= values.min() - reach) & (smoothed <= values.max() + reach)).all()


@pytest.mark.live
@pytest.mark.parametrize("n", [30, 300, 4000])
def test_the_smoothers_fit_what_rs_do(n):
    values = np.sort(np.random.default_rng(n).gamma(2, 10, n).round(1))
    theirs = evaluate(
        "list(smooth.spline(x)$y, bw.SJ(x, tol = 1e-6), broman::runningmean(1:n, x, window = 5))",
        x=values,
        n=n,
    )
    assert np.abs(spline_of_sorted(values) - theirs[0]).max() < 1e-3 * values.std()
    assert sheather_jones(values) == pytest.approx(theirs[1], rel=1e-3)
    assert np.allclose(smooth("rmean", values, values, None), theirs[2])


def test_numtocat_relates_the_groups_and_not_the_numbers_within():
    release, _ = run("age months", numtocat="age", catgroups=3, k=5000)
    group = pd.cut(release["age"], households()["age"].quantile([0, 1 / 3, 2 / 3, 1]), right=False)
    within = [rows["age"].corr(rows["months"]) for _, rows in release.groupby(group, observed=True)]
    assert release["age"].corr(release["months"]) > 0.8
    assert np.abs(within).max() < 0.1
    assert release["age"].isin(households()["age"]).all()


def test_a_rule_applies_to_a_grouped_column_of_a_cross_table():
    rules = {"rules": {"pay": 'marital == "single"'}, "rvalues": {"pay": 0}}
    release, _ = run("marital pay", method="catall", numtocat="pay", cont_na={"pay": -8}, **rules)
    assert np.array_equal(release["pay"] == 0, release["marital"] == "single")
    assert (release["pay"] == -8).any()


def test_minnumlevels_turns_few_numbers_into_categories():
    release, plan = run("age children", method="norm", minnumlevels=4)
    assert plan["children"].method == "polyreg"
    assert sorted(release["children"].unique()) == [0, 1, 2, 3]
    assert run("age children", method="norm", minnumlevels=3)[0]["children"].min() < 0


@either_engine
def test_strata_have_their_own_models_and_come_in_any_order(engine):
    table = households().query("hours > 0")[["age", "region", "hours"]]
    given = {"strata": "region", "minstratumsize": 20, "k": 3000, "engine": engine}
    release, plan = run(table, method={"hours": "norm"}, **given)
    slopes = release.groupby("region", observed=True).apply(lambda t: t["age"].corr(t["hours"]))
    assert slopes["hills"] < -0.4 < 0.4 < slopes["coast"]
    shares = [t["region"].value_counts(normalize=True, sort=False) for t in (table, release[:1000])]
    assert np.allclose(*shares, atol=0.05)
    assert "3 strata" in str(plan)


def test_kept_strata_leave_each_row_in_place():
    release, _ = run("sex age height", strata="sex", keep=["sex", "age"])
    assert release[["sex", "age"]].equals(households()[["sex", "age"]])
    assert np.diff(release.groupby("sex", observed=True)["height"].mean())[0] > 8


def test_an_event_comes_from_its_times_donor():
    table = households()[["age", "height"]].assign(died=lambda t: t["height"] % 2 == 0)
    for matrix in None, {"height": []}:
        release, _ = run(
            table, method="survctree", event={"height": "died"}, predictor_matrix=matrix
        )
        assert np.array_equal(release["died"], release["height"] % 2 == 0)
        assert not release["died"].equals(table["died"])


@either_engine
@pytest.mark.parametrize("protect", [False, True])
def test_unsynthesized_columns_are_dropped_on_request(engine, protect):
    given = {"visit_sequence": ["height", "weight"], "engine": engine, "protect": protect}
    given |= {"predictor_matrix": {"height": "sex"}, "drop_not_used": True}
    release, plan = run("sex age height weight", drop_pred_only=True, **given)
    assert list(release) == ["height", "weight"]
    assert plan["sex"].method == plan["age"].method == "dropped"
    assert np.diff(release["height"].groupby(households()["sex"], observed=True).mean())[0] > 8
    assert list(run("sex age height weight", keep="sex", **given)[0]) == ["sex", "height", "weight"]
    assert run("age height weight", **{**given, "predictor_matrix": None, "k": 7})[0].shape == (
        7,
        2,
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rules": {"job": "age < 18"}}, "1 `rules` but 0 `rvalues`"),
        ({"rules": {"age": "age < 18"}, "rvalues": {"age": 1}}, "uses `age` itself"),
        ({"rules": {"pay": "age < 18"}, "rvalues": {"pay": 1.5}}, "cannot hold 1.5"),
        ({"method": {"age": "~I(pay / 2)"}}, "Move `pay` before `age`"),
        ({"method": {"age": "nested.job"}}, "Move `job` before `age`"),
        ({"method": {"age": "nested"}}, "nested.COLUMN"),
        ({"method": {"job": "logreg"}}, "two categories"),
        ({"method": {"age": "polyreg"}}, "`numtocat`"),
        ({"method": {"job": "catall", "sex": "catall"}}, "must come first"),
        ({"method": {"sex": "catall", "age": "ipf"}}, "cannot both"),
        ({"method": {"job": "survctree"}}, "survival times"),
        ({"method": {"age": "survctree"}, "event": {"age": "job"}}, "must be 0 or 1"),
        ({"method": ""}, "No column is synthesized"),
        ({"event": {"age": "sex"}}, "with the method survctree"),
        ({"denom": {"pay": "age"}}, "from 0 to `age`"),
        ({"default_method": ["norm", "logreg", "catall", "polr"]}, "cannot hold catall"),
        ({"smoothing": {"job": "spline"}}, "`job` has categories"),
        ({"smoothing": "loess"}, "spline"),
        ({"semicont": {"job": 0}}, "`job` has categories"),
        ({"numtocat": "age", "method": {"age": "norm"}}, "modelled as categories"),
        ({"numtocat": "age", "catgroups": [3, 4]}, "one for each"),
        ({"strata": "age"}, "fewer than 50 rows"),
        ({"strata": "sex", "keep": "age"}, "Name `sex` in `keep`"),
        ({"maxfaclevels": 3}, "`job` has 4 categories"),
    ],
)
def test_a_mistaken_control_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        run("sex age job pay", **arguments)


@given(st.data())
def test_any_mix_of_controls_gives_a_valid_release_or_an_input_error(data):
    n, rng = data.draw(st.integers(2, 60)), np.random.default_rng(data.draw(st.integers(0, 999)))
    table = pd.DataFrame({name: rng.integers(rng.integers(1, 12), size=n) for name in "abcd"})
    table["e"] = 2 * table["a"]
    table = table.mask(rng.random(table.shape) < rng.random(5) ** 4).astype({"b": "category"})
    choices = {
        "method": ["cart", "ctree", "parametric", "sample", {"d": "~I(a / c)"}, {"c": "nested.b"}],
        "smoothing": ["", "spline", "density", "rmean"],
        "numtocat": [(), "a", "c"],
        "semicont": [{}, {"a": 0}, {"c": [0, 1]}],
        "cont_na": [{}, {"c": 2}],
        "minnumlevels": [0, 1, 4],
        "strata": [(), (), "b"],
        "proper": [False, True],
        "protect": [False, True],
    }
    arguments = {
        name: data.draw(st.sampled_from(some), label=name) for name, some in choices.items()
    }
    value = data.draw(st.sampled_from([None, 0, 50]))
    rules = {"rules": {"e": "a > 3 | is.na(b)"}, "rvalues": {"e": [value]}, "minstratumsize": 3}
    try:
        release, _ = run(table, k=40, **rules, **arguments)
    except InputError:
        return
    ruled = release["e"][(release["a"] > 3) | release["b"].isna()]
    assert release.shape == (40, 5)
    assert ruled.isna().all() if value is None else (ruled == value).all()
    assert np.isfinite(release.drop(columns="b").astype(float).fillna(0)).all(axis=None)


@given(st.integers(0, 999), st.booleans())
def test_collinear_columns_stay_exact_also_under_protection(seed, protect):
    age, kg = np.random.default_rng(seed).normal([[50], [70]], 12, (2, 200)).round(1)
    table = pd.DataFrame({"age": age.round(), "born": 2024 - age.round(), "kg": kg})
    table = table.assign(lb=(kg * 2.20462).round(1), g=pd.Series(kg * 1000).round().mask(age > 65))
    release, plan = run(table, protect=protect)
    assert {plan[name].method for name in ("born", "lb", "g")} == {"collinear"}
    assert (release["age"] + release["born"] == 2024).all()
    assert (release["lb"] - release["kg"] * 2.20462).abs().max() < 0.1
    assert (release["g"] - release["kg"] * 1000).abs().max() < 0.5
    assert release["g"].hasnans
    assert not protect or release["lb"].max() < table["lb"].max()


def test_a_count_is_missing_with_its_denominator():
    table = households()[["sex", "age", "children"]].astype({"age": float, "children": float})
    table.loc[::4, ["age", "children"]] = np.nan
    release, _ = run(table, denom={"children": "age"}, k=2000)
    assert (release["age"].isna() == release["children"].isna()).mean() > 0.98
