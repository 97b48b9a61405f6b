"""The right result wherever R goes wrong whatever the method; see docs/known-differences.md."""

import pickle

import numpy as np
import pandas as pd
import pytest

from synth import fault_tables as tables
from synthparity import InputError, syn

either_engine = pytest.mark.parametrize(
    "engine", ["python", pytest.param("r", marks=pytest.mark.live)]
)


def ours(table, **arguments):
    return syn(table, **{"seed": 1, "protect": False, **arguments}).tables[0]


def last_two(table):
    return table.iloc[:, -2].corr(table.iloc[:, -1])


def test_a1_an_infinity_is_refused_by_column():
    with pytest.raises(InputError, match=r"`y`.*infinit"):
        ours(tables.infinite())


@either_engine
def test_a2_tiny_numbers_are_synthesized(engine):
    release = ours(tables.tiny(), engine=engine)
    assert (release["y"] == tables.tiny()["y"]).mean() < 0.05
    assert last_two(release) > 0.9


@pytest.mark.parametrize("arguments", [{"method": "sample"}, {"minnumlevels": 0}])
def test_a3_a_flags_gaps_are_synthesized(arguments):
    gaps = ours(tables.flag(), **arguments)["y"].isna()
    assert 0.4 < gaps.mean() < 0.6
    assert (gaps == tables.flag()["y"].isna()).mean() < 0.6


@pytest.mark.live
def test_a3_the_r_engine_does_not_release_the_flags():
    with pytest.raises(InputError, match="real values of `y`"):
        ours(tables.flag(), method="sample", engine="r")


def test_a8_a_real_column_needs_an_explicit_choice_and_is_recorded():
    table, visited = tables.related(), ["y", "z"]
    with pytest.raises(InputError, match=r"`x` is not synthesized.*`keep`"):
        syn(table, visit_sequence=visited)
    for choice in {"keep": "x"}, {"protect": False}:
        result = syn(table, visit_sequence=visited, **choice)
        assert result.tables[0]["x"].equals(table["x"])
        assert result.plan.real == ("x",)
        assert "real values are released" in result.plan.changes()


@either_engine
def test_a8_a_kept_count_is_real_and_the_summary_says_so(engine):
    table = tables.answers()[["paid", "size"]].assign(some=lambda t: t["size"] // 3 + t.index % 2)
    kept = {"keep": ["size", "some"], "denom": {"some": "size"}}
    result = syn(table, protect=False, engine=engine, **kept)
    assert result.tables[0]["some"].equals(table["some"])
    assert "size, some: not synthesized, so its real values" in result.plan.changes()


@either_engine
@pytest.mark.parametrize("k", [200, 1000])
@pytest.mark.parametrize("how", [{"visit_sequence": ["y", "z"]}, {"method": {"x": ""}}])
def test_a9_real_rows_are_never_resampled(how, k, engine):
    with pytest.raises(InputError, match="`x` keeps its real values"):
        ours(tables.related(), k=k, engine=engine, **how)


def test_a10_the_result_holds_no_real_value_beyond_its_tables():
    table = tables.related()
    result = syn(table, k=1, seed=1, protect=False)
    stored = pickle.dumps(result)
    found = sum(x.tobytes() in stored or x.tobytes()[::-1] in stored for x in table.to_numpy().flat)
    assert found == 3


@pytest.mark.parametrize("protect", [False, True])
def test_a11_one_row_is_refused(protect):
    with pytest.raises(InputError, match="at least"):
        ours(tables.related()[:1], protect=protect)


def test_a12_a_shared_outlier_does_not_tie_two_columns():
    table = tables.shared_outlier()
    assert len(ours(table).merge(table)) < 0.25 * len(table)


@pytest.mark.parametrize("method", ["cart", "norm"])
def test_b1_units_do_not_matter(method):
    table = tables.related()
    small = ours(table.assign(y=table["y"] / 1024), method=method)
    assert last_two(small) > 0.9
    assert np.allclose(small["z"], ours(table, method=method)["z"], rtol=0, atol=1e-9)


@either_engine
@pytest.mark.parametrize("names", ["xyz", ["a", "a.0", "a.NA"], ["1st", "a b", "a-b"]])
def test_b2_c10_c11_names_do_not_matter(names, engine):
    table = tables.related("abc").assign(a=lambda t: t["a"].mask(t["a"] > 1))
    table["b"] = table["b"].mask(table["b"] > 2)
    renamed = ours(table.set_axis(list(names), axis=1), engine=engine)
    assert renamed.set_axis(list("abc"), axis=1).equals(ours(table, engine=engine))


def test_c11_only_true_duplicates_are_refused():
    with pytest.raises(InputError, match="`a`"):
        ours(tables.related("abc").set_axis(list("aab"), axis=1))


@pytest.mark.parametrize("arguments", [{"method": "norm"}, {"smoothing": "density"}])
def test_b5_two_decimals_stay_two(arguments):
    release = ours(tables.two_decimals(), **arguments)
    assert release.equals(release.round(2))
    assert not release.equals(release.round(1))


@pytest.mark.parametrize("arguments", [{"method": "norm"}, {"smoothing": "spline"}])
def test_b6_a_multiple_follows_new_values(arguments):
    release = ours(tables.multiple(), **arguments)
    assert not release["c"].isin(tables.multiple()["c"]).any()
    assert np.allclose(release["d"], 2 * release["c"])


@pytest.mark.parametrize("method", ["cart", "parametric"])
def test_b7_a_multiple_with_gaps_keeps_both(method):
    release = ours(tables.multiple_with_gaps(), method=method)
    present = release.dropna()
    assert np.allclose(present["d"], 2 * present["c"])
    assert (release["d"].isna() == (release["a"] > 0.8)).mean() > 0.9


def test_b8_two_shared_rows_are_no_relation():
    result = syn(tables.two_shared_rows(), seed=1, protect=False)
    assert result.plan["c"].method == "cart"
    assert result.tables[0]["c"].nunique() > 100


@pytest.mark.live
@pytest.mark.parametrize("scale", [1, 100, 2.0**-20])
@pytest.mark.parametrize("table", [tables.multiple_with_gaps, tables.two_shared_rows])
def test_b7_b8_the_r_engine_releases_no_placeholder(table, scale):
    original = table() * scale
    result = syn(original, seed=1, protect=False, engine="r")
    assert (result.tables[0].max() <= original.max()).all()
    assert "placeholder" in str(result.plan)


@pytest.mark.live
def test_b7_no_placeholder_comes_through_a_stratum_or_a_formula():
    table = tables.multiple_with_gaps().assign(
        e=lambda t: t["d"] + t["a"], high=lambda t: t["b"] > 0
    )
    table.loc[table["high"], ["c", "d"]] *= 10
    release = ours(table, method={"e": "~I(d + a)"}, strata="high", engine="r")
    assert release["d"].max() <= table["d"].max() < 99
    assert np.allclose(release["e"], release["d"] + release["a"], equal_nan=True)


@either_engine
@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        pytest.param("is.na(job)", lambda t: t["job"].isna(), id="b14"),
        pytest.param("size %in% c(9, 10)", lambda t: t["size"].isin([9, 10]), id="c14-set"),
        pytest.param("size + age > 55", lambda t: t["size"] + t["age"] > 55, id="c14-sum"),
    ],
)
def test_b14_c14_a_rule_fires_exactly_where_it_is_true(rule, holds, engine):
    table = tables.answers()
    table["paid"] = table["paid"].cat.add_categories("exempt")
    release = ours(table, rules={"paid": rule}, rvalues={"paid": "exempt"}, engine=engine)
    assert holds(release).sum() > 30
    assert np.array_equal(release["paid"] == "exempt", holds(release))


def test_b15_a_new_label_is_refused_until_it_is_declared():
    rules = {"rules": {"paid": "size < 9"}, "rvalues": {"paid": "exempt"}}
    with pytest.raises(InputError, match="`exempt` is not one of its categories"):
        ours(tables.answers(), **rules)
    release = ours(tables.answers(), columns={"paid": {"levels": ["no", "yes", "exempt"]}}, **rules)
    assert np.array_equal(release["paid"] == "exempt", release["size"] < 9)


@either_engine
def test_b16_no_label_is_reserved(engine):
    table = tables.answers()
    table["paid"] = table["paid"].cat.rename_categories(["NAtemp", "NAlogical"])
    counts = ours(table, engine=engine)["paid"].value_counts()
    assert counts.sum() == len(table)
    assert counts.min() > 200


@either_engine
@pytest.mark.parametrize("order", [["size", "paid", "age"], ["size", "age", "paid"]])
@pytest.mark.parametrize("how", [{"drop_not_used": True}, {"predictor_matrix": {"age": "size"}}])
def test_b17_c16_dropping_a_column_keeps_the_others_types(how, order, engine):
    table = tables.answers().astype({"paid": "string"})[order]
    release = ours(table, visit_sequence=order[1:], drop_pred_only=True, engine=engine, **how)
    assert release.dtypes.equals(table.dtypes[1:])
    assert set(release["paid"]) == {"yes", "no"}


@either_engine
def test_b18_integers_stay_integers(engine):
    table = tables.answers()[["paid", "size"]].astype({"size": "int16"})
    assert ours(table, engine=engine)["size"].dtype == "int16"


def test_b19_the_global_random_stream_is_left_alone():
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    syn(tables.answers(), seed=1, proper=True)
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


@either_engine
def test_c2_nan_is_missing(engine):
    assert 0 < ours(tables.answers(), engine=engine)["age"].isna().sum() < 30


@either_engine
@pytest.mark.parametrize(("method", "gaps"), [("cart", 50), ("parametric", 0), ("parametric", 50)])
def test_c3_c4_dates_are_numbers_with_gaps(method, gaps, engine):
    release = ours(tables.dated(gaps), method=method, engine=engine)
    assert release["c"].dtype == tables.dated(gaps)["c"].dtype
    assert release["c"].isna().sum() == pytest.approx(gaps, rel=0.5)
    assert release["b"].corr((release["c"] - release["c"].min()).dt.days) > 0.9


@either_engine
def test_c12_a_rule_does_not_fire_on_a_missing_number(engine):
    rules = {"rules": {"size": "age < 35"}, "rvalues": {"size": 0}}
    release = ours(tables.answers()[["age", "size"]], engine=engine, **rules)
    assert release["age"].hasnans
    assert np.array_equal(release["size"] == 0, release["age"] < 35)


def test_c13_the_one_value_outside_a_rule_fills_the_rest():
    release = ours(tables.skipped(), rules={"visits": "size < 9"}, rvalues={"visits": 0})
    assert np.array_equal(release["visits"] == 1, release["size"] >= 9)


def test_c15_no_rows_are_refused_and_one_row_can_be_drawn():
    with pytest.raises(InputError, match="rows"):
        ours(tables.answers()[:0])
    with pytest.raises(InputError, match="`k`"):
        ours(tables.answers(), k=0)
    assert ours(tables.answers(), method="parametric", k=1).shape == (1, 4)


@either_engine
def test_c17_an_option_is_a_value(engine):
    size = len(tables.related())
    assert abs(last_two(ours(tables.related(), cart_minbucket=size, k=5000, engine=engine))) < 0.1


def test_s1_a_column_with_ruled_gaps_still_predicts():
    release = ours(tables.skipped_predictor(), rules={"b": "a < 0"}, rvalues={"b": [None]})
    assert np.array_equal(release["b"].isna(), release["a"] < 0)
    assert last_two(release) > 0.9


def test_s2_a_predictor_that_matches_the_response_is_used():
    release = ours(tables.near_copy(), cont_na={"c": -8})
    assert last_two(release[release["c"] != -8]) > 0.95


@either_engine
def test_s3_parametric_changes_only_the_columns_that_ask_for_it(engine):
    methods = {"b": "parametric", "c": "ctree"}
    plan = syn(tables.related("abc"), method=methods, protect=False, engine=engine).plan
    assert [column.method for column in plan.columns] == ["sample", "normrank", "ctree"]


SURVIVAL = {"method": {"time": "survctree"}, "event": {"time": "died"}}


def test_s4_an_event_is_drawn_even_where_its_time_is_missing():
    table, release = tables.survival(), ours(tables.survival(), **SURVIVAL)
    gaps = release["time"].isna()
    assert 0.35 < (release["died"] == table["died"])[gaps].mean() < 0.65
    assert 0.35 < release["died"][gaps].mean() < 0.65


@pytest.mark.live
def test_s4_the_r_engine_does_not_release_those_events():
    with pytest.raises(InputError, match="real values of `died`"):
        ours(tables.survival(), engine="r", **SURVIVAL)


def test_a_relation_between_labels_is_collinear_too():
    table = tables.answers()
    table["code"] = pd.Categorical(table["job"].cat.codes.mask(table["job"].isna()) + 7)
    result = syn(table, seed=1, protect=False)
    assert result.plan["code"].method == "collinear"
    assert len(result.tables[0][["job", "code"]].drop_duplicates()) == 3
