"""Where R's measures are wrong, ours equal a direct count. See "Known differences from R"."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from measures import fault_tables as tables
from measures.by_counting import figures, propensities, replicated, risks
from synthparity import (
    InputError,
    compare,
    disclosure,
    replicated_uniques,
    sdc,
    utility_gen,
    utility_tab,
)

FACTORS = ["sex", "town"]


def check_disclosure(original, synthetic, keys, target):
    found, counted = (
        disclosure(original, synthetic, keys, target),
        risks(original, synthetic, keys, target),
    )
    assert figures(found, counted) == approx(counted)
    return found


def saturated(original, synthetic, names=FACTORS, **options):
    """A logit with every interaction of factors scores each row by its cell."""
    return utility_gen(original, synthetic, "logit", vars=names, **options)


def test_d1_a_number_absent_from_the_synthesis_shifts_nothing():
    assert check_disclosure(*tables.rare_number(), ["unit"], "score").DiSCO == approx(6000 / 61)
    assert check_disclosure(*tables.rare_number(), ["score"], "unit").DiSCO == approx(6000 / 61)


def test_d2_one_person_aged_101_hides_no_copy():
    original, synthetic = tables.aged_101()
    assert sum(replicated(original, synthetic, ["sex", "age"])) == 99
    assert replicated_uniques(original, synthetic).replicated_uniques == 99
    assert sdc(original, synthetic, rm_replicated_uniques=True).removed == (99,)


def test_d3_one_key_is_enough_to_remove_rows():
    original, synthetic = tables.exact_copy()
    assert sum(replicated(original, synthetic, ["dose"])) == 100
    assert sdc(original, synthetic, keys="dose", rm_replicated_uniques=True).k == (0,)


@pytest.mark.parametrize("ngroups", [[0, 4], {"dose": 4}])
def test_d4_group_counts_follow_their_keys(ngroups):
    original, _ = tables.two_numbers()
    grouped = original.assign(dose=pd.qcut(original["dose"], 4))
    counted = risks(grouped, grouped, ["age", "dose"], "sex")
    found = disclosure(original, original, ["age", "dose"], "sex", ngroups_keys=ngroups)
    assert figures(found, counted) == approx(counted)


def test_d5_a_category_spelt_missing_is_not_missing():
    assert check_disclosure(*tables.spelt_missing(), ["job", "sex"], "ill").UiO == 50


def test_d6_excluding_a_level_makes_nobody_unique():
    found = disclosure(*tables.keys_twice(), "unit", "ill", not_targetlev="n")
    assert found.UiO == risks(*tables.keys_twice(), ["unit"], "ill")["UiO"] == 0


@pytest.mark.parametrize("key", ["home town", "smokes", "town"])
def test_d7_any_name_and_any_kind_of_key(key):
    original, synthetic = (
        frame.assign(town=frame["town"].mask(frame["dose"] > 60))
        for frame in tables.awkward_columns()
    )
    assert check_disclosure(original, synthetic, ["sex", key], "target").DiS > 0


def test_d8_a_second_removal_changes_nothing():
    original, synthetic = tables.some_copied()
    once = sdc(original, synthetic, rm_replicated_uniques=True)
    twice = sdc(original, once, rm_replicated_uniques=True)
    assert once.k == twice.k == (100 - sum(replicated(original, synthetic, original)),) == (80,)
    pd.testing.assert_frame_equal(once.tables[0], twice.tables[0])


def test_d9_both_denominators_are_named():
    found = replicated_uniques(*tables.only_copies())
    assert found.replicated_uniques == sum(replicated(*tables.only_copies(), [*FACTORS, "dose"]))
    assert (found.percent_of_original, found.percent_of_synthetic) == (20, 100)


def test_d10_a_column_may_be_named_t():
    original, synthetic = tables.named_t()
    assert utility_gen(original, synthetic, nperms=1).pMSE == 0.25
    assert propensities(original, synthetic, ["dose"])["pMSE"] == 0.25


def test_d11_gaps_in_the_synthesis_alone_count():
    original, synthetic = tables.gaps_in_synthesis()
    by_gaps = propensities(original.isna(), synthetic.isna(), ["dose"])["pMSE"]
    assert by_gaps == approx(1 / 12)
    assert utility_gen(original, synthetic, "logit", vars="dose").pMSE == approx(by_gaps, abs=1e-3)
    assert utility_tab(original, synthetic, "dose").tab_syn.loc["<NA>", 1].item() == 100


def test_d12_codes_follow_their_column():
    original, synthetic = tables.coded()
    one, other = (
        utility_gen(original, synthetic, "logit", vars=names, cont_na={"pay": -8}).pMSE
        for names in (["age", "pay"], ["pay", "age"])
    )
    assert one == other >= propensities(original == -8, synthetic == -8, ["pay"])["pMSE"]


def test_d13_every_synthesis_is_scored():
    original, synthetic = tables.three_sets()
    counted = [propensities(original, one, FACTORS)["pMSE"] for one in synthetic]
    for found in (utility_tab(original, synthetic, FACTORS), saturated(original, synthetic)):
        assert found.to_frame()["pMSE"].tolist() == approx(counted)
    found = disclosure(original, synthetic, "sex", "town").to_frame()["DCAP"]
    assert found.tolist() == approx(
        [risks(original, s, ["sex"], "town")["DCAP"] for s in synthetic]
    )


def test_d14_po50_is_divided_by_its_own_null():
    original, (a, b, c) = tables.three_sets()
    null = np.mean([propensities(*two, FACTORS)["PO50"] for two in ((a, b), (a, c), (b, c))]) / 2
    found = saturated(original, [a, b, c], resamp_method="pairs")
    assert approx(found.PO50 / null) == found.S_PO50


def test_d15_po50_ignores_the_sizes():
    counted = propensities(*tables.smaller(), FACTORS)["PO50"]
    assert 0 < counted < 10
    assert approx(counted) == utility_tab(*tables.smaller(), FACTORS).PO50
    assert approx(counted) == saturated(*tables.smaller()).PO50


def test_d16_identical_rows_need_no_aggregation():
    counted = propensities(*tables.ordinary(), FACTORS)
    assert figures(saturated(*tables.ordinary()), counted) == approx(counted)


def test_d17_degrees_of_freedom_of_a_partial_synthesis():
    original, synthetic = (frame.assign(site="x") for frame in tables.ordinary())
    synthetic["sex"] = original["sex"]
    found = saturated(original, synthetic, [*FACTORS, "site"], not_synthesised="sex")
    assert found.df == 2 * 3 - 2


def test_d18_trees_without_a_null():
    original, synthetic = tables.three_sets()
    found = utility_gen(original, synthetic[:2], vars="sex", cp=0, resamp_method="none").to_frame()
    counted = [propensities(original, one, ["sex"])["pMSE"] for one in synthetic[:2]]
    assert found["pMSE"].tolist() == approx(counted)
    assert found["S_pMSE"].isna().all()


def test_d19_levels_are_matched_by_label():
    assert utility_tab(*tables.reordered(), ["ward", "sex"]).S_pMSE == 0


def test_d20_constants_dates_and_text_are_scored():
    original, synthetic = tables.constant_and_date()
    assert utility_tab(original, synthetic, "one").pMSE == 0
    by_day = utility_tab(original, synthetic, "day", ngroups=2)
    middle = pd.concat([original, synthetic])["day"].median()
    assert by_day.tab_obs.iloc[0] == (original["day"] < middle).sum()
    shown = compare(original[FACTORS], synthetic[FACTORS]).tables["sex"]
    assert shown.loc["observed", "f"] == (original["sex"] == "f").sum()


def test_d21_the_cell_limit_holds_for_plain_tables():
    with pytest.raises(InputError, match="6 cells, more than `max_table`"):
        utility_tab(*tables.ordinary(), FACTORS, max_table=2)


def test_d22_a_code_is_its_own_group_in_a_single_synthesis():
    original, synthetic = tables.coded()
    pool = pd.concat([original, synthetic])["pay"]
    middle = pool[pool != -8].median()
    grouped = [(t[["pay"]] >= middle) + 2 * (t[["pay"]] == -8) for t in (original, synthetic)]
    found = saturated(original, synthetic, "pay", ngroups=2, cont_na={"pay": -8})
    assert found.pMSE == approx(propensities(*grouped, ["pay"])["pMSE"])
