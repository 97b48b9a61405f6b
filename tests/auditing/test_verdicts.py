"""Real samples pass, and each known kind of bad release fails for the right reason."""

import numpy as np
import pandas as pd
import pytest

from auditing.clinic import check, clinic, judged, measurements, not_passed
from synthparity import audit, syn

REAL, GOOD = clinic(), clinic(seed=2)


def shuffled(table, seed=0):
    return table.sample(frac=1, random_state=seed, ignore_index=True)


def noisy(table):
    rng = np.random.default_rng(0)
    names = ["pressure", "marker", "cost"]
    return table.assign(**table[names] + rng.normal(0, 0.01 * table[names].std(), (len(table), 3)))


def with_extremes():
    table = GOOD.copy()
    table.loc[:1, ["marker", "cost"]] = REAL[["marker", "cost"]].agg(["min", "max"]).to_numpy()
    return table


@pytest.mark.parametrize("seed", range(2, 7))
def test_another_real_sample_passes(seed):
    assert not_passed(judged(clinic(seed=seed), target="died")) == {}


def test_samples_that_are_sorted_alike_pass():
    real, other = (t.sort_values(["sex", "age"], ignore_index=True) for t in (REAL, GOOD))
    assert not_passed(judged(other, real)) == {}


def test_rows_shared_by_chance_are_no_copies():
    real, holdout, other = (clinic(seed=seed)[["age", "sex", "ward"]] for seed in range(3))
    outcome = audit(real, other, holdout)
    assert check(outcome, "exact_copies").figures["value"] > 1000
    assert not_passed(outcome) == {}
    assert check(audit(real, shuffled(real), holdout), "exact_copies").verdict == "fail"


BAD = {
    "copy": (lambda: shuffled(REAL), "exact_copies", None),
    "noisy copy": (lambda: shuffled(noisy(REAL)), "near_copies", None),
    "2% real": (lambda: pd.concat([GOOD[30:], REAL[:30]], ignore_index=True), "exact_copies", None),
    "real column": (lambda: GOOD.assign(sex=REAL["sex"]), "passed_through", "sex"),
    "noisy column": (lambda: GOOD.assign(cost=noisy(REAL)["cost"]), "passed_through", "cost"),
    "moved column": (lambda: GOOD.assign(cost=shuffled(REAL)["cost"]), "passed_through", "cost"),
    "extremes": (with_extremes, "extremes", "cost"),
    "independent": (
        lambda: pd.DataFrame({n: shuffled(GOOD, at)[n] for at, n in enumerate(GOOD)}),
        "correlations",
        "pressure",
    ),
    "lost category": (lambda: GOOD.replace("burns", "north"), "lost_categories", "ward"),
    "new category": (lambda: GOOD.replace("east", "East wing"), "invented_categories", "ward"),
    "flipped": (lambda: GOOD.assign(pressure=260 - GOOD["pressure"]), "correlations", "pressure"),
    "units": (lambda: GOOD.assign(pressure=GOOD["pressure"] / 7.5), "marginals", "pressure"),
    "range": (lambda: GOOD.assign(cost=GOOD["cost"] - 900), "ranges", "cost"),
    "fractions": (lambda: GOOD.assign(age=GOOD["age"] + 0.25), "types", "age"),
    "filled gaps": (lambda: GOOD.fillna({"packs": 20}), "missing_patterns", "packs"),
    "date order": (lambda: GOOD.assign(left=shuffled(GOOD)["left"]), "relations", "left"),
    "skip pattern": (lambda: GOOD.assign(packs=shuffled(GOOD)["packs"]), "relations", "packs"),
    "lost column": (lambda: GOOD.drop(columns="cost"), "columns", "cost"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_release_fails_with_its_cause(fault):
    make, name, column = BAD[fault]
    outcome = judged(make())
    assert outcome.verdict == check(outcome, name).verdict == "fail"
    assert column is None or column in check(outcome, name).figures["columns"]


def test_a_reversed_target_fails_every_check_of_models():
    outcome = judged(GOOD.assign(died=np.where(GOOD["died"] == "no", "yes", "no")), target="died")
    assert {not_passed(outcome)[name] for name in ("accuracy", "interval_overlap")} == {"fail"}


def test_a_model_notices_rows_from_elsewhere():
    real = measurements(1500, 6, 0)
    assert check(audit(real, measurements(1500, 6, 1) + 2), "propensity").verdict == "fail"


def test_a_numeric_target_is_judged_by_r_squared():
    assert check(judged(GOOD, target="pressure"), "accuracy").verdict == "pass"
    outcome = judged(GOOD.assign(pressure=shuffled(GOOD)["pressure"]), target="pressure")
    assert check(outcome, "accuracy").verdict == "fail"


def test_a_collapsed_column_loses_information():
    outcome = judged(GOOD.assign(marker=1.0))
    assert "marker" in check(outcome, "information").figures["columns"]


def test_one_real_identifier_fails_and_stand_ins_do_not():
    real, release = clinic(ids=True), clinic(seed=2, ids=True)
    release["patient_id"] = [f"syn-{row}" for row in range(len(release))]
    assert not_passed(judged(release, real)) == {}
    release.loc[7, "patient_id"] = real.loc[100, "patient_id"]
    assert not_passed(judged(release, real)) == {"identifiers": "fail"}


@pytest.mark.parametrize(("noise", "name"), [(0, "exact_copies"), (0.01, "near_copies")])
@pytest.mark.parametrize("times", [1, 2])
def test_one_copy_of_a_distinctive_row_fails_even_if_the_original_repeats_it(noise, name, times):
    real, release = measurements(300, 30, 0), measurements(300, 30, 1)
    release.iloc[5] = real.iloc[17] + np.random.default_rng(0).normal(0, noise, 30)
    assert check(audit(pd.concat([real] * times), release), name).verdict == "fail"


def test_copies_survive_single_precision():
    real = measurements(200, 5, 0)
    assert (
        check(audit(real, shuffled(real).astype("float32")), "exact_copies").figures["value"] == 200
    )


def test_unprotected_cart_fails_for_membership_and_protection_mends_the_attack():
    real, holdout = measurements(400, 20, 0), measurements(200, 20, 1)
    raw, safe = (audit(real, syn(real, protect=on, seed=1), holdout) for on in (False, True))
    assert not_passed(raw)["membership"] == not_passed(raw)["extremes"] == "fail"
    assert check(raw, "membership").figures["attacks"]["exact values"][0] > 0.95
    assert abs(check(safe, "membership").figures["attacks"]["exact values"][0] - 0.5) < 0.08


def test_real_keys_with_a_real_column_are_disclosure():
    keys = ["age", "admitted"]
    release = shuffled(GOOD.assign(**REAL[[*keys, "ward"]]))
    outcome = judged(release, keys=keys)
    assert not_passed(outcome)["replicated_uniques"] == "fail"
    assert check(outcome, "attribute_disclosure").figures["columns"] == ["ward"]


def test_rare_labels_may_be_pooled_but_not_released():
    def diagnosed(table, seed):
        rare = [f"disease {seed}-{row}" for row in range(60)]
        common = np.resize([f"disease {row}" for row in range(30)], len(table) - 60)
        return table.assign(diagnosis=np.random.default_rng(seed).permutation([*rare, *common]))

    real, holdout = diagnosed(REAL, 0), diagnosed(clinic(seed=1), 1)
    safe, raw = (
        judged(syn(real, protect=on, seed=1), real, holdout=holdout) for on in (True, False)
    )
    assert not_passed(raw)["rare_labels"] == "fail"
    assert not {"rare_labels", "lost_categories", "invented_categories"} & set(not_passed(safe))


@pytest.mark.live
def test_r_cart_on_wdbc_fails_for_membership():
    from sklearn.datasets import load_breast_cancer

    data = shuffled(load_breast_cancer(as_frame=True).frame)
    made = syn(data[114:], engine="r", protect=False, seed=1).tables
    membership = check(audit(data[114:], made, data[:114]), "membership")
    assert membership.verdict == "fail"
    assert membership.figures["value"] > 0.95
