"""The fits, the combining rules and the comparison, as a user meets them."""

import dataclasses
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.people import people
from synthparity import (
    InputError,
    compare_fit,
    glm_synds,
    lm_synds,
    multinom_synds,
    polr_synds,
    sdc,
    syn,
    write_table,
)
from synthparity.measures.inference import estimates

REAL = people()
MADE = [people(250, seed) for seed in (1, 2, 3)]
FITS = [
    (lm_synds, "pulse ~ age + town"),
    (glm_synds, "smokes ~ age + town"),
    (multinom_synds, "town ~ pulse + age"),
    (polr_synds, "grade ~ age + town"),
]


@pytest.mark.parametrize(("fit", "formula"), FITS)
@pytest.mark.parametrize("towns", [["north", "east", "west"], ["west", "north", "east"]])
def test_a_synthesis_is_fitted_again_only_if_the_original_recodes_it(
    fit, formula, towns, monkeypatch
):
    real = REAL.assign(town=REAL["town"].cat.reorder_categories(towns))
    afresh = compare_fit(real, MADE, formula, model=fit.__name__.removesuffix("_synds"))
    first, fitted, fit_one = fit(formula, MADE), [], estimates._fit
    monkeypatch.setattr(estimates, "_fit", lambda *args: fitted.append(args[1]) or fit_one(*args))
    assert compare_fit(real, first).to_dict() == afresh.to_dict()
    assert fitted == ([0] if towns[0] == "north" else [0, 1, 2, 3])


@pytest.mark.parametrize("proper", [False, True])
def test_population_intervals_cover_the_truth_95_times_in_100(proper):
    rng, covered, plain = np.random.default_rng(0), [], []
    for seed in range(150):
        x = rng.normal(size=200)
        real = pd.DataFrame({"x": x, "y": 2 * x + rng.normal(size=200)})
        made = syn(real, method="norm", m=2, k=100, proper=proper, seed=seed, protect=False)
        fit = lm_synds("y ~ x", made)
        for found, population in ((covered, True), (plain, False)):
            limits = fit.summary(population_inference=population).confint()
            found.extend((limits["lower"] < [0, 2]) & (limits["upper"] > [0, 2]))
    assert 0.91 < np.mean(covered) < 0.99  # Three standard errors of 300 intervals
    assert np.mean(plain) < 0.89


def test_a_synthesis_brings_its_sizes_and_settings_but_not_its_seed():
    made = syn(REAL, m=2, k=150, proper=True, seed=987654321987654321)
    for source in (made, sdc(REAL, made)):
        fit = lm_synds("pulse ~ age", source)
        assert (fit.n, fit.k, fit.m, fit.proper, fit.notes) == (400, (150, 150), 2, True, ())
        assert pickle.loads(pickle.dumps(fit)).source.spec.seed is None
    assert "give `n`" in lm_synds("pulse ~ age", MADE).notes[0]


@pytest.mark.parametrize(("fitter", "formula"), FITS)
def test_a_copy_agrees_perfectly(fitter, formula):
    found = compare_fit(REAL, fitter(formula, [REAL, REAL[::-1]]))
    assert (found.mean_ci_overlap, found.lof_pvalue) == pytest.approx((1, 1))
    assert found.mean_abs_std_diff < 1e-6


def test_a_lost_relation_is_found_and_a_faithful_one_is_not():
    good = compare_fit(REAL, syn(REAL, method="parametric", m=3, seed=1), "pulse ~ age + town")
    bad = compare_fit(REAL, syn(REAL, method="sample", m=3, seed=1), "pulse ~ age + town")
    assert good.mean_ci_overlap > 0.6
    assert bad.to_frame().loc["age", "CI overlap"] < 0
    assert bad.lof_pvalue < 1e-10


@given(st.sampled_from(FITS), st.floats(-8, 8), st.floats(-1e3, 1e3))
def test_units_change_nothing(case, power, shift):
    def scaled(frame):
        return frame.assign(age=(frame["age"] + shift) * 10.0**power)

    fitter, formula = case
    plain = compare_fit(REAL, fitter(formula, MADE))
    other = compare_fit(scaled(REAL), fitter(formula, [scaled(frame) for frame in MADE]))
    slopes = ~plain.is_intercept
    np.testing.assert_allclose(other.std_diff[slopes], plain.std_diff[slopes], atol=1e-5)
    assert other.lack_of_fit == pytest.approx(plain.lack_of_fit, rel=1e-5)


def test_files_and_a_formula_give_what_a_fit_gives(tmp_path):
    paths = [tmp_path / f"{number}.parquet" for number in range(4)]
    for frame, path in zip([REAL, *MADE], paths, strict=True):
        write_table(frame, path)
    direct = compare_fit(paths[0], paths[1:], "visits ~ age", family="poisson")
    by_fit = compare_fit(REAL, glm_synds("visits ~ age", MADE, "poisson"))
    assert direct.to_dict() == by_fit.to_dict()


def test_a_later_change_to_a_table_does_not_reach_its_fit():
    frame = REAL.copy()
    fit = lm_synds("pulse ~ age", frame)
    frame.loc[:100, "pulse"] = 0.0
    assert compare_fit(REAL, fit).mean_ci_overlap == pytest.approx(1)


@pytest.mark.parametrize(("fitter", "formula"), FITS)
def test_results_are_frozen_and_convert(fitter, formula):
    fit = fitter(formula, MADE, n=400)
    for result in (fit, fit.summary(population_inference=True), compare_fit(REAL, fit)):
        assert json.loads(result.to_json())["terms"] == list(result.to_frame().index)
        assert formula in repr(result)
        assert "<table" in result._repr_html_()
        with pytest.raises(dataclasses.FrozenInstanceError):
            result.notes = ()
    with pytest.raises(ValueError, match="read-only"):
        fit.mcoef[0, 0] = 1


@pytest.mark.parametrize(("fitter", "formula"), FITS[2:])
def test_a_class_that_one_synthesis_lacks_shifts_no_other(fitter, formula):
    response = formula.split()[0]
    lacking = MADE[0][MADE[0][response].cat.codes != 1]
    fit, alone = fitter(formula, [lacking, MADE[1]]), fitter(formula, lacking)
    np.testing.assert_allclose(fit.mcoef[0][~np.isnan(fit.mcoef[0])], alone.mcoef[0])
    np.testing.assert_allclose(fit.mcoef[1], fitter(formula, MADE[1]).mcoef[0])


def test_separation_and_too_few_syntheses_are_pointed_out():
    assert "certainty" in glm_synds("I(age > 50) ~ age", REAL).notes[0]
    fit = lm_synds("pulse ~ age + town", MADE, not_synthesised="age")
    assert "are rough" in fit.summary(population_inference=True).notes[-1]
    found = compare_fit(REAL, fit)
    assert np.isnan(found.lack_of_fit)
    assert "No lack-of-fit test" in found.notes[-1]


def test_the_figure_draws_the_intervals_and_hides_a_rare_label():
    towns = ["north", "east", "$w$", "Tiny"]
    real = REAL.assign(town=pd.Categorical.from_codes([3, 3, *REAL["town"].cat.codes[2:]], towns))
    found = compare_fit(
        real, real.assign(pulse=real["pulse"] + real["age"] / 50), "pulse ~ age + town"
    )
    figure = found.plot("coef")
    axes = figure.axes[0]
    assert [t.get_text() for t in axes.get_yticklabels()] == ["age", "towneast", r"town\$w\$"]
    ends = axes.containers[1].lines[2][0].get_segments()[0][:, 0]
    assert ends == pytest.approx(
        found.synthetic[1] + 1.959964 * found.se_observed[1] * np.array([-1, 1])
    )
    assert "1 coefficient(s)" in figure.get_supxlabel()
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert len(found.plot(intercept=True, min_count=0).axes[0].get_yticks()) == 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: glm_synds("pulse ~ age", REAL), "from 0 to 1"),
        (lambda: glm_synds("smokes ~ age", REAL, "binomal"), "Did you mean `binomial`"),
        (lambda: glm_synds("smokes ~ age", REAL, link="sqrt"), "`link`"),
        (lambda: glm_synds("visits ~ age", REAL, "gaussian", link="log"), "impossible means"),
        (lambda: glm_synds("cbind(visits, 1 - visits) ~ age", REAL), "negative"),
        (lambda: polr_synds("grade ~ age", REAL.astype({"grade": str})), "order is unknown"),
        (lambda: polr_synds("grade ~ age - 1", REAL), "cut-points"),
        (lambda: multinom_synds("town ~ offset(age)", REAL), "no offset"),
        (lambda: multinom_synds("income ~ age", REAL), "2 to 200"),
        (lambda: lm_synds("pulse ~ age", REAL.assign(age=np.nan)), "No row of synthesis 1"),
        (lambda: lm_synds("pulse ~ age", [REAL, REAL[:2]]), "synthesis 2 are too few"),
        (lambda: lm_synds("pulse ~ age", []), "no synthetic table"),
        (lambda: lm_synds("pulse ~ age", REAL, n=0), "`n`"),
        (lambda: lm_synds("pulse ~ age", REAL, not_synthesised="agee"), "Did you mean `age`"),
        (lambda: compare_fit(lm_synds("pulse ~ age", REAL), REAL), "comes first here"),
        (lambda: compare_fit(REAL, MADE), "Give a `formula`"),
        (lambda: compare_fit(REAL, lm_synds("pulse ~ age", REAL), "age ~ 1"), "its own formula"),
        (lambda: compare_fit(REAL, MADE, "pulse ~ age", ci_level=1), "between 0 and 1"),
        (lambda: compare_fit(REAL, MADE, "I(2 * age) ~ age"), "fits the original exactly"),
    ],
)
def test_bad_input_is_one_clear_error(call, message):
    with pytest.raises(InputError, match=message):
        call()
