"""Validation fails what is wrong, and passes what is right whatever the seed."""

from collections import Counter
from dataclasses import replace

import pytest

from synth.parametric_tables import mostly_zero
from synthparity import Spec, validate
from synthparity.synth.engine import fit_python
from synthparity.validation import model_level, reference
from synthparity.validation.fault import in_place_of, misconfigured
from synthparity.validation.faults import all_faults
from synthparity.validation.run import CANDIDATE_RELEASES, PYTHON_RELEASES
from validation.recorded import trial_of

FRESH_SEEDS = range(1001, 1021)


@pytest.mark.parametrize("name", all_faults())
def test_the_release_level_alone_catches(name):
    fault = all_faults()[name]
    trial = trial_of(fault.case)
    outcome = trial.release_outcome(trial.draw_scores(fault.engine, CANDIDATE_RELEASES, seed=0))
    assert outcome.verdict == "fail"


@pytest.mark.parametrize(
    "change",
    [{"cart_minbucket": 4}, {"cart_minbucket": 6}, {"cart_cp": 0.001}, {"cart_maxdepth": 6}],
)
def test_the_model_level_catches_another_tree(change):
    trial = trial_of("cart")
    model = fit_python(trial.case.original, trial.case.engine_spec.changed(**change))
    (check,) = model_level.check_fits(model, trial.reference)
    assert check.verdict == "fail"
    assert "(cart): " in check.message


def test_codes_that_cart_ignores_never_pass():
    trial = trial_of("cart")
    engine = all_faults()["ignored-codes"].engine
    assert trial.release_outcome(trial.draw_scores(engine, PYTHON_RELEASES, 0)).verdict != "pass"
    model = engine(trial.case.original, trial.case.engine_spec)
    assert model_level.check_fits(model, trial.reference)[0].verdict == "fail"


def test_the_model_level_catches_another_plan():
    trial = trial_of("cart")
    spec = trial.case.engine_spec.changed(predictor_matrix={"cost": ["age"]})
    check = model_level.check_plan(fit_python(trial.case.original, spec).plan, trial.reference.plan)
    assert (check.verdict, check.message[:6]) == ("fail", "`cost`")


def test_satcat_that_ignores_proper_never_passes():
    trial = trial_of("groups-proper")
    scores = trial.draw_scores(misconfigured(proper=False), PYTHON_RELEASES, 0)
    assert trial.release_outcome(scores).verdict != "pass"


def test_only_the_model_level_tells_polyreg_from_polr_where_odds_are_proportional():
    trial = trial_of("logistic")
    model = in_place_of("polr", "polyreg")(trial.case.original, trial.case.engine_spec)
    assert model_level.check_plan(model.plan, trial.reference.plan).verdict == "fail"


@pytest.mark.live
def test_a_model_that_is_not_compared_is_not_said_to_agree():
    table = mostly_zero()[["x", "y"]].assign(z=lambda t: t["x"] + t["x"].shift(fill_value=0))
    checks = validate(table, Spec(method="normrank"), replicates=2).checks
    (fits,) = (check for check in checks if check.name == "data/fits")
    assert fits.figures["models"] == 1
    assert "1 more not compared" in fits.message


def test_too_few_releases_give_review():
    assert trial_of("sample").run(count=4).verdict == "review"


def test_few_releases_of_r_give_review():
    trial = trial_of("sample")
    few = replace(trial.reference, releases=trial.reference.releases[:5])
    assert type(trial)(trial.case, few).run().verdict == "review"


def _assert_calibrated(verdicts):
    counts = Counter(verdicts)
    assert counts["fail"] == 0
    assert counts["pass"] >= 19


@pytest.mark.parametrize(
    "name",
    ["sequence", *(pytest.param(n, marks=pytest.mark.slow) for n in ("wdbc", "anes96", "cohort"))],
)
def test_python_passes_for_fresh_seeds(name):
    trial = trial_of(name)
    scores = (trial.draw_scores(fit_python, PYTHON_RELEASES, seed) for seed in FRESH_SEEDS)
    _assert_calibrated(trial.release_outcome(each).verdict for each in scores)


@pytest.mark.live
@pytest.mark.slow
@pytest.mark.parametrize("name", ["cart", "wdbc"])
def test_r_passes_against_itself_for_fresh_seeds(name):
    trial = trial_of(name)
    runs = (reference.run_live(trial.case, first_seed=1000 * seed) for seed in FRESH_SEEDS)
    _assert_calibrated(trial.release_outcome(trial.scores_of("R", run)).verdict for run in runs)
