"""Where R's inference is wrong: the right result here, and that live R still differs."""

import numpy as np
import pytest

from inference.people import in_r, people
from synthparity import compare_fit, lm_synds

REAL = people()
CODED = REAL.assign(income=REAL["income"].where(REAL["age"] < 65, -8))
RICHER = REAL.assign(pulse=REAL["pulse"] + REAL["income"] / 6000)
NO_NORTH, NO_EAST = (REAL[REAL["town"] != town] for town in ("north", "east"))


def r_comparison(formula, tables, figure):
    return in_r(
        f"fit <- synthpop::lm.synds({formula}, object)\n"
        f"do.call(synthpop::compare, list(fit, original, return.plot = FALSE))${figure}",
        REAL,
        tables,
    )


def test_i1_a_missing_code_is_not_a_number():
    ours = lm_synds("pulse ~ income", CODED, cont_na={"income": -8})
    np.testing.assert_allclose(ours.mcoef, lm_synds("pulse ~ income", REAL[REAL["age"] < 65]).mcoef)


@pytest.mark.live
def test_i1_r_fits_the_code():
    code = "synthpop::lm.synds(pulse ~ income, object)$mcoefavg"
    theirs = in_r(code, CODED, codes={"income": -8})
    np.testing.assert_allclose(theirs, lm_synds("pulse ~ income", CODED).mcoef[0])


def test_i2_lack_of_fit_sees_a_predictor_in_small_units():
    found = [compare_fit(REAL, RICHER, f"pulse ~ I(income / {unit})") for unit in (1, 1e4)]
    assert found[0].lack_of_fit == pytest.approx(found[1].lack_of_fit)
    assert found[0].lof_pvalue < 0.01


@pytest.mark.live
def test_i2_r_s_lack_of_fit_depends_on_units():
    small, large = (
        r_comparison(f"pulse ~ I(income / {unit})", [RICHER], "lof.pvalue[1]") for unit in (1, 1e4)
    )
    assert large == pytest.approx(compare_fit(REAL, RICHER, "pulse ~ income").lof_pvalue)
    assert small > 0.05


def test_i3_all_syntheses_share_a_baseline():
    fit = lm_synds("pulse ~ town", [REAL, NO_NORTH])
    means = REAL.groupby("town")["pulse"].mean()
    expected = [means["east"], means["north"] - means["east"], means["west"] - means["east"]]
    assert fit.terms == ("(Intercept)", "townnorth", "townwest")
    np.testing.assert_allclose(fit.mcoefavg, expected)


def test_i3_an_empty_cell_takes_out_the_coefficients_that_would_absorb_it():
    holed = REAL[(REAL["town"] != "north") | ~REAL["smokes"]]
    fit = lm_synds("pulse ~ town * smokes", [REAL, holed])
    assert np.isnan(fit.mcoef[1]).tolist() == ["smokes" in term for term in fit.terms]
    np.testing.assert_allclose(fit.mcoefavg, fit.mcoef[0])


@pytest.mark.live
def test_i3_r_averages_over_different_baselines():
    theirs = in_r(
        "synthpop::lm.synds(pulse ~ town, object)$mcoef[, 'townwest']", REAL, [REAL, NO_NORTH]
    )
    assert abs(theirs[0] - theirs[1]) > 2


def test_i4_coefficients_are_matched_by_what_they_mean():
    found = compare_fit(REAL, NO_EAST, "pulse ~ town")
    assert found.terms == ("(Intercept)", "townwest")
    assert found.mean_ci_overlap == pytest.approx(1)
    assert "lacks a level" in compare_fit(REAL, REAL[REAL["grade"] != "c"], "age ~ grade").notes[0]


@pytest.mark.live
def test_i4_r_matches_them_by_position():
    assert r_comparison("pulse ~ town", [NO_EAST], "mean.ci.overlap") < 0.6
