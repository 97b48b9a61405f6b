from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synthparity.errors import InputError, RError
from synthparity.rbridge import evaluate, fit_r
from synthparity.rbridge.arguments import syn_arguments
from synthparity.rbridge.rescaling import choose_scales
from synthparity.spec import Spec
from synthparity.table import Schema, Table, encode


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 80, 200)
    pay = np.select([age < 30, age > 70], [np.nan, -8], age + rng.normal(size=200))
    group = pd.Categorical(rng.choice(["a", "b", "c", None], 200))
    flag = rng.random(200) < age / 100
    return encode(pd.DataFrame({"age": age, "pay": pay, "group": group, "flag": flag}))


def smallest_leaf(fit):
    return np.unique(fit["leaf"], return_counts=True)[1].min()


@pytest.mark.live
def test_a_run_is_what_syn_gives_for_that_seed(table):
    direct = evaluate("syn(t, seed = 5, k = 30, cart.minbucket = 9)$syn", t=table)
    ours = fit_r(table, Spec(cart_minbucket=9)).run(5, 30)
    age, pay, group, flag = direct.values()
    codes = [np.nan if label is None else int(label[1:]) for label in group]
    np.testing.assert_array_equal(ours.values, [age, pay, codes, flag])


@pytest.mark.live
def test_a_release_repeats_and_its_draws_differ_e16(table):
    model, seed = fit_r(table, Spec()), np.random.SeedSequence(3)
    draw = model.release(seed)
    first, second = draw(20), draw(20)
    np.testing.assert_array_equal(first.values, model.release(seed)(20).values)
    assert not np.array_equal(first["age"], second["age"])
    assert not np.array_equal(first["age"], model.release(np.random.SeedSequence(4))(20)["age"])
    assert [draw(k).n_rows for k in (0, 1)] == [0, 1]


@pytest.mark.live
def test_the_plan_is_rs_reading_of_the_spec(table):
    spec = Spec(
        method={"pay": "norm"},
        visit_sequence=["flag", "age", "pay", "group"],
        predictor_matrix={"group": ["pay"]},
    )
    plan = fit_r(table, spec).plan
    assert plan.visit_sequence == ("flag", "age", "pay", "group")
    assert [(column.method, column.predictors) for column in plan.columns] == [
        ("cart", ("flag",)),
        ("norm", ("age", "flag")),
        ("cart", ("pay",)),
        ("sample", ()),
    ]


@pytest.mark.live
def test_the_plan_shows_what_r_decides_from_the_data():
    x = np.random.default_rng(0).normal(size=50)
    frame = pd.DataFrame({"x": x, "twice": 2 * x, "one": 1.5, "left": x**2})
    plan = fit_r(encode(frame), Spec(visit_sequence=["x", "twice", "one"])).plan
    assert [column.method for column in plan.columns] == ["sample", "collinear", "constant", ""]


@pytest.mark.live
def test_fits_give_both_steps_of_a_split_column_in_row_order(table):
    fits = fit_r(table, Spec(cont_na={"pay": -8}, cart_minbucket=12)).fits()
    assert set(fits) == {"pay", "pay (missing)", "group", "flag"}
    age, gaps = table["age"], fits["pay (missing)"]["leaf"]
    assert gaps.dtype == np.int64
    assert sorted(set(gaps)) in ([2, 6, 7], [3, 4, 5])
    assert [len(set(gaps[rows])) for rows in (age < 30, age > 70)] == [1, 1]
    ordinary = age[(age >= 30) & (age <= 70)]
    leaves = fits["pay"]["leaf"][np.argsort(ordinary)]
    assert len(fits["pay"]["leaf"]) == len(ordinary)
    assert np.count_nonzero(np.diff(leaves)) + 1 == len(set(leaves)) > 2
    assert smallest_leaf(fits["pay"]) >= 12 > smallest_leaf(fit_r(table, Spec()).fits()["pay"])


@pytest.mark.live
def test_a_files_missing_codes_act_as_cont_na(table):
    age, pay, *others = table.schema
    declared = Table(Schema((age, replace(pay, missing_codes=(-8.0,)), *others)), table.values)
    specified = fit_r(table, Spec(cont_na={"pay": -8})).run(1).values
    np.testing.assert_array_equal(fit_r(declared, Spec()).run(1).values, specified)
    assert not np.array_equal(fit_r(table, Spec()).run(1).values, specified, equal_nan=True)


@pytest.mark.live
def test_r_drops_a_predictor_of_small_variance_unless_it_is_rescaled_b1():
    first, x, noise = np.random.default_rng(0).normal(size=(3, 300))
    small = encode(pd.DataFrame({"first": first, "x": x / 1000, "z": x + noise / 4}))
    faulty, mended = fit_r(small, Spec(), rescale=False), fit_r(small, Spec())
    assert np.corrcoef(faulty.run(1).values[1:])[0, 1] < 0.5
    assert "x" in faulty.plan["z"].predictors
    assert not faulty.plan.notes
    assert np.corrcoef(mended.run(1).values[1:])[0, 1] > 0.9
    assert "`x`" in mended.plan.notes[0]


@pytest.mark.live
def test_rescaling_is_exact_and_takes_the_codes_along(table):
    unit = np.array([[1], [2.0**-30], [1], [1]])
    small = fit_r(Table(table.schema, table.values * unit), Spec(cont_na={"pay": -8 * 2.0**-30}))
    plain = fit_r(table, Spec(cont_na={"pay": -8}))
    assert set(small.scales) == {"pay"}
    np.testing.assert_array_equal(small.run(2).values, plain.run(2).values * unit)


@given(st.integers(-250, -3))
def test_a_scale_is_a_power_of_two_that_lifts_the_deviation_to_one(table, exponent):
    tiny = Table(table.schema, table.values * np.array([[10.0**exponent / 20], [1], [1], [1]]))
    (scale,) = choose_scales(tiny, {}).values()
    assert np.frexp(scale)[0] == 0.5
    assert 1 <= np.std(tiny["age"] * scale) < 2


@pytest.mark.live
def test_synthpops_refusal_names_the_users_column(table):
    with pytest.raises(RError, match="Type mismatch for variable `group`"):
        fit_r(table, Spec(method={"group": "norm"})).run(1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "crat"}, "Did you mean `cart`"),
        ({"method": {"pay": "~I(Sys.getpid(1))"}}, "Unknown function `Sys.getpid`"),
        ({"method": {"pya": "cart"}}, "Unknown column `pya`"),
        ({"method": ("cart", "cart")}, "2 methods for 4 columns"),
        ({"visit_sequence": ["age", "sex"]}, "`sex` in `visit_sequence`"),
        ({"predictor_matrix": {"pay": ["sex"]}}, "`sex` in `predictor_matrix`"),
        ({"cont_na": {"group": 1}}, "`group`"),
        ({"cart_na_action": "print"}, "cart_na_action"),
        ({"options": {"tree": {"minbucket": 1}}}, "Unknown method `tree`"),
    ],
)
def test_a_bad_spec_is_refused_before_r_sees_it(table, settings, message):
    with pytest.raises(InputError, match=message):
        syn_arguments(Spec(**settings), table.schema, {})


def test_r_refuses_to_redraw_cells():
    table = encode(pd.DataFrame({"a": [1, 2, 3], "b": [2, 3, 3]}))
    with pytest.raises(InputError, match="whole rows only"):
        fit_r(table, Spec(constraints="a <= b", redraw="cell"))
