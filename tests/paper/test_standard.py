import json
import sys
import warnings
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from synthparity import InputError, compare_models, paper_standard
from synthparity.api.pairing import pair
from synthparity.measures import embedding
from synthparity.measures.cucconi import cucconi_test
from synthparity.measures.performance import performance, t_test
from synthparity.measures.prediction import Predictions

samples = st.lists(st.integers(0, 5).map(float), min_size=1, max_size=30).map(np.array)


def people(seed, n=200):
    rng = np.random.default_rng(seed)
    age = rng.normal(50, 10, n).round()
    return pd.DataFrame(
        {
            "age": age,
            "pulse": (age + rng.normal(20, 3, n)).round(1),
            "ill": np.where(age + rng.normal(0, 3, n) > 50, "yes", "no"),
        }
    )


def test_cucconi_equals_the_textbook_formula_without_ties():
    rng = np.random.default_rng(1)
    first, second = rng.normal(size=30), rng.normal(0.3, 2, 45)
    m, n, total = 30, 45, 75
    ranks = stats.rankdata(np.append(first, second))[m:]
    scale = np.sqrt(m * n * (total + 1) * (2 * total + 1) * (8 * total + 11) / 5)
    u, v = (
        (6 * np.sum(r**2) - n * (total + 1) * (2 * total + 1)) / scale
        for r in (ranks, total + 1 - ranks)
    )
    rho = 2 * (total**2 - 4) / ((2 * total + 1) * (8 * total + 11)) - 1
    expected = (u**2 + v**2 - 2 * rho * u * v) / (2 * (1 - rho**2))
    assert cucconi_test(first, second) == pytest.approx((expected, np.exp(-expected)))


@pytest.mark.parametrize(
    ("pool", "mean"), [([0, 0, 0, 1, 1, 2, 5, 5], 1), ([0] * 5 + [1] * 3, 0.5)]
)
def test_cucconi_has_its_null_mean_over_all_splits_of_tied_values(pool, mean):
    pool = np.array(pool, float)
    found = [
        cucconi_test(pool[list(own)], np.delete(pool, own))[0] for own in combinations(range(8), 3)
    ]
    assert np.mean(found) == pytest.approx(mean)


@given(samples, samples)
def test_cucconi_depends_only_on_order(first, second):
    found = cucconi_test(first, second)
    assert 0 <= found[1] <= 1
    assert cucconi_test(-np.exp(second), -np.exp(first)) == pytest.approx(found, abs=1e-6)


def test_t_test_is_welchs():
    first, second = np.array([0.9, 0.93, 0.95, 0.91]), np.array([0.8, 0.95, 0.85])
    assert t_test(first, second) == pytest.approx(
        stats.ttest_ind(first, second, equal_var=False)[1]
    )
    assert (t_test(np.ones(3), np.ones(3)), t_test(np.ones(3), np.zeros(3))) == (1, 0)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_scores_equal_scikit_learns(n_classes):
    rng = np.random.default_rng(2)
    truth, chances = rng.integers(n_classes, size=90), rng.dirichlet(np.ones(n_classes), 90)
    predicted = chances.argmax(axis=1)
    found = performance([Predictions(truth, predicted, chances)], n_classes)
    assert (found.confusion[0] == metrics.confusion_matrix(truth, predicted)).all()
    assert found.f1[0] == pytest.approx(metrics.f1_score(truth, predicted, average=None))
    area = metrics.roc_auc_score(
        truth, chances[:, 1] if n_classes == 2 else chances, multi_class="ovr"
    )
    assert found.auc[0] == pytest.approx(area)
    assert found.roc[0].mean() == pytest.approx(area, abs=0.01)
    assert found.balanced_accuracy[0] == metrics.balanced_accuracy_score(truth, predicted)


def test_each_test_catches_its_own_fault():
    real = people(1, 400)
    wider = real.assign(pulse=70 + 1.6 * (real["pulse"] - 70))
    unrelated = real.assign(ill=real["ill"].to_numpy()[::-1])
    found = paper_standard(real, [wider, unrelated], "ill", model="boosting", repeats=3)
    missed = found.to_frame().query("not met").set_index(["synthesis", "test", "column"]).index
    assert {(1, "cucconi", "pulse"), (2, "t", "ill")} <= set(missed)
    assert "age" not in missed.get_level_values("column")
    assert found.met == (False, False)
    assert found.mi[0] > 0.3 > 0.05 > found.mi[2]
    assert json.loads(found.to_json())["met"] == [False, False]
    assert "not met" in repr(found)


def test_a_test_that_cannot_be_made_is_not_met():
    real = people(1)
    assert paper_standard(real, [real, real.assign(age=np.nan)]).met == (True, False)
    assert paper_standard(real[["ill"]], real[["ill"]]).met == (False,)


def test_missing_codes_are_not_tested_as_numbers():
    real = people(1).assign(age=lambda frame: frame["age"].mask(frame.index % 2 == 0, -8))
    blanked = real.assign(age=real["age"].replace(-8, np.nan))
    assert paper_standard(real, blanked, cont_na={"age": [-8]}).ks_distance.max() == 0


def test_a_holdout_exposes_a_reversed_relation_with_a_numeric_target():
    reversed_ = people(2).assign(pulse=lambda frame: 140 - frame["pulse"])
    found = compare_models(
        people(1), reversed_, "pulse", holdout=people(3), model="boosting", repeats=2
    )
    scores = found.to_frame()["r2"]
    assert scores["synthesis 1", "synthesis 1"] > 0.7
    assert scores["original", "holdout"] > 0.7 > 0 > scores["synthesis 1", "holdout"]


def test_forests_in_threads_leave_the_warning_filters_alone(monkeypatch):
    monkeypatch.setenv("SYNTHPARITY_THREADS", "4")
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with warnings.catch_warnings(record=True) as caught:
            compare_models(people(1, 40), people(2, 40), "ill", repeats=4)
            assert warnings.filters
    finally:
        sys.setswitchinterval(interval)
    assert not caught


def test_a_rare_class_is_not_named():
    real = people(1, 60)
    real.loc[0, "ill"] = "kuru"
    found = compare_models(real, real, "ill", model="boosting", repeats=2)
    assert found.own[0].confusion.shape == (2, 3, 3)
    assert "kuru" not in found.to_json() + repr(found)


@pytest.mark.parametrize("bad", [{"repeats": 1}, {"train_share": 1}, {"model": "forrest"}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        compare_models(people(1), people(2), "ill", **bad)


def test_the_embedding_keeps_rows_in_order_and_publishes_no_thin_cell(monkeypatch):
    monkeypatch.setattr(embedding, "_umap", lambda vectors, seed: vectors[:, :2].astype(float))
    real, other = people(1), people(2, 90)
    found = embedding.embed(pair(real, other).encoded(), "ill", max_rows=120)
    assert [len(rows) for rows in found.rows] == [120, 90]
    for frame, rows, points in zip((real, other), found.rows, found.points, strict=True):
        assert np.corrcoef(frame["age"].to_numpy()[rows], points[:, 0])[0, 1] == pytest.approx(1)
    published = found.to_dict()
    counts = (np.array(published["density"][0]) * 120).round()
    assert counts[counts > 0].min() >= 3
    assert not {"points", "rows"} & published.keys()
