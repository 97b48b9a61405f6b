"""Each known difference of the tree and forest methods: our result, and R's fault."""

import numpy as np
import pandas as pd
import pytest

from synth.parametric_tables import correlation, in_r, ours, related, two_decimals
from synthparity.errors import RError
from synthparity.rbridge import evaluate, fit_r
from synthparity.spec import Spec
from synthparity.synth.engine import fit_python
from synthparity.synth.methods.forests import fit_ranger
from synthparity.table import encode
from synthparity.validation.datasets import clinic

live = pytest.mark.live
ONE_TREE = {"rf": {"rf_ntree": 1}, "bag": {"bag_ntree": 1}, "ranger": {"ranger_num_trees": 1}}


def large_numbers():
    return related(lambda signal: (5000 + 100 * signal).round())


def many_levels(levels):
    rng = np.random.default_rng(0)
    x = rng.integers(levels, size=2000)
    y = np.where(rng.random(2000) < 0.8, x % 3, rng.integers(3, size=2000))
    return pd.DataFrame({"x": pd.Categorical(x), "y": pd.Categorical(y)})


def kept_share(table):
    return np.mean(np.asarray(table["x"]) % 3 == np.asarray(table["y"]))


@pytest.mark.parametrize("method", ONE_TREE)
def test_b10_a_lone_donor_gives_its_own_value(method):
    table = large_numbers()
    assert ours(table, method, **ONE_TREE[method])["y"].isin(table["y"]).all()


@live
@pytest.mark.parametrize("method", ONE_TREE)
def test_b10_r_draws_below_a_lone_donor(method):
    table = large_numbers()
    assert in_r(table, method, **ONE_TREE[method])["y"].min() < table["y"].min() / 2


@pytest.mark.parametrize("method", ["rf", "bag", "ranger", "ctree"])
def test_b11_c6_proper_resamples_the_fitting_rows(method):
    """A bootstrap leaves out 1/e of the rows, whose values then cannot be drawn."""
    table = encode(related(lambda signal: signal))

    def share_drawn(proper):
        model = fit_python(table, Spec(method=method, proper=proper, ranger_num_trees=10))
        return len(set(model.release(np.random.SeedSequence(0))(30_000)["y"])) / table.n_rows

    assert share_drawn(False) > 0.99
    assert share_drawn(True) == pytest.approx(1 - 1 / np.e, abs=0.04)


@live
@pytest.mark.parametrize("method", ["rf", "bag"])
def test_b11_r_ignores_proper(method):
    made = (in_r(two_decimals(), {"x": "", "y": method}, proper=p)["y"] for p in (False, True))
    assert np.array_equal(*made)


@live
def test_c6_r_stops_on_ctree_with_proper():
    with pytest.raises(RError, match="is missing, with no default"):
        in_r(two_decimals(), "ctree", proper=True)


def test_b13_ranger_smooths():
    table = related(lambda signal: signal)
    made = ours(table, "ranger", smoothing={"y": "spline"}, ranger_num_trees=5)
    assert made["y"].isin(table["y"]).mean() < 0.01


@live
def test_b13_r_ranger_releases_the_real_values():
    table = related(lambda signal: signal)
    made = in_r(table, "ranger", smoothing={"y": "spline"}, ranger_num_trees=5)
    assert np.isin(made["y"].round(9), table["y"].round(9)).all()


@pytest.mark.parametrize("method", ["cart", "ctree", "rf", "bag"])
def test_c1_t1_two_hundred_levels_keep_their_relation(method):
    table = many_levels(200)
    made = ours(table, method, k=20_000)
    assert kept_share(made) == pytest.approx(kept_share(table), abs=0.03)


@live
def test_c1_r_does_not_finish_forty_levels():
    model = fit_r(encode(many_levels(40)), Spec(), deadline=5)
    assert kept_share(in_r(many_levels(12), "cart")) > 0.8
    with pytest.raises(RError, match="seconds"):
        model.run(1)


@live
def test_t1_r_forests_refuse_many_levels_and_split_fewer_at_random():
    with pytest.raises(RError, match="predictors with more than"):
        in_r(many_levels(54), "rf")
    table, stump = many_levels(50), {"rf_maxnodes": 3}
    assert kept_share(in_r(table, "rf", **stump)) < 0.7 < kept_share(ours(table, "rf", **stump))


@pytest.mark.parametrize("method", ["ctree", "rf", "bag", "ranger"])
def test_t2_ordered_and_other_predictors_mix(method):
    table = clinic()[["severity", "ward", "cost"]]
    made = ours(table, method, k=3000, ranger_num_trees=10)
    pair = ("severity", "cost")
    assert correlation(made, *pair) == pytest.approx(correlation(table, *pair), abs=0.12)


@live
@pytest.mark.parametrize("method", ["ctree", "rf", "bag", "ranger"])
def test_t2_r_stops_on_a_mix(method):
    with pytest.raises(RError, match="comparison of these types"):
        in_r(clinic()[["severity", "ward", "age"]], method, ranger_num_trees=1)


def three_classes():
    """Give a table, and its best cut that leaves 25 rows on each side."""
    x, y = np.arange(100) / 2, np.random.default_rng(0).integers(3, size=100)

    def purity(size):
        return sum((np.bincount(side) ** 2).sum() / len(side) for side in (y[:size], y[size:]))

    return pd.DataFrame({"x": x, "y": pd.Categorical(y)}), x[max(range(25, 76), key=purity)] - 0.25


def test_t3_min_bucket_only_rules_out_small_leaves():
    table, best = three_classes()
    options = {"num_trees": 1, "min_bucket": 25, "replace": False, "sample_fraction": 1}
    model = fit_python(encode(table), Spec(method="ranger", options={"ranger": options}))
    (tree,) = fit_ranger(model.program.steps[-1].task, np.random.default_rng(0)).kept
    assert tree.thresholds[0] == pytest.approx(best)


@live
def test_t3_r_misses_the_best_cut_with_min_bucket():
    table, best = three_classes()
    code = """ranger::treeInfo(ranger::ranger(x = d[1], y = d[[2]], num.trees = 1, min.bucket = 25,
      replace = FALSE, sample.fraction = 1, num.threads = 1))$splitval[1]"""
    assert abs(evaluate(code, d=encode(table)) - best) > 5


def tiny_predictor():
    table = two_decimals()
    noise = np.random.default_rng(1).normal(size=len(table))
    return pd.DataFrame({"other": noise, "x": table["x"] / 1000, "y": table["y"]})


@pytest.mark.parametrize("method", ["cart", "ctree", "bag"])
def test_b1_a_predictor_in_small_units_is_used(method):
    assert correlation(ours(tiny_predictor(), method)) > 0.7
