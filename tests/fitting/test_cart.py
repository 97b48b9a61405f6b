"""The CART kernel against brute force, and its routing against rpart's."""

import time
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitting import by_brute_force as brute
from fitting.by_brute_force import features_of, nodes_of, problems
from synthparity.fitting.cart import grow
from synthparity.fitting.features import Features
from synthparity.fitting.sorted_sample import sorted_sample
from synthparity.fitting.tree import CHILD, DEPTH, END_RULE, FIRST_RULE
from synthparity.rbridge import evaluate


@given(problems(), st.integers(1, 5), st.integers(2, 30))
def test_every_node_takes_the_best_split_that_is_allowed(problem, minbucket, max_depth):
    features, predictors, rows = problem
    tree = grow(
        features, 0, predictors, rows, minbucket=minbucket, max_depth=max_depth, cp=0, fold=False
    )
    assert tree.rows_of(0).tolist() == sorted(rows)
    for node, child in nodes_of(tree):
        held = tree.rows_of(node)
        may_split = len(held) >= 3 * minbucket and tree.nodes[node, DEPTH] < max_depth
        best = may_split and brute.best_gain(features, predictors, held, minbucket)
        found = brute.gain_of(features, tree, node) if child else 0
        assert found == pytest.approx(best or 0, abs=1e-9)
        assert len(held) >= minbucket


@given(problems(), st.sampled_from([1e-8, 0.0123, 0.0567]))
def test_folding_gives_the_subtree_of_least_cost(problem, cp):
    features, predictors, rows = problem

    def risk(held):
        if features.n_levels[0]:
            return len(held) - np.bincount(features.values[0, held].astype(int)).max()
        return brute.impurity(features, held)

    def least_cost(tree, node):
        child, own = tree.nodes[node, CHILD], risk(tree.rows_of(node)) + cp * risk(rows)
        return min(own, least_cost(tree, child) + least_cost(tree, child + 1)) if child else own

    whole = grow(features, 0, predictors, rows, minbucket=2, cp=0, fold=False)
    folded = grow(features, 0, predictors, rows, minbucket=2, cp=cp)
    leaves = [folded.rows_of(node) for node, child in nodes_of(folded) if not child]
    cost = sum(risk(leaf) + cp * risk(rows) for leaf in leaves)
    assert cost == pytest.approx(least_cost(whole, 0), rel=1e-10)


@given(problems())
def test_rows_are_routed_by_the_rules_and_fitting_rows_to_their_own_leaf(problem):
    features, predictors, rows = problem
    tree, new = grow(features, 0, predictors, rows, minbucket=1), brute.shuffled(features)
    assert tree.route(new).tolist() == [brute.walk(tree, row) for row in new.T]
    for row, node in zip(rows, tree.route(features.values[:, rows]), strict=True):
        assert row in tree.rows_of(node)
        assert not tree.nodes[node, CHILD]


@given(problems(), st.sampled_from([2.0**-900, 2.0**-20, 2.0**900]))
def test_b1_units_do_not_matter(problem, unit):
    features, predictors, rows = problem
    scaled = features.values * np.where(features.n_levels, 1, unit)[:, None]
    trees = (grow(f, 0, predictors, rows) for f in (features, replace(features, values=scaled)))
    assert np.array_equal(*(tree.members for tree in trees))


@given(problems(), st.integers(1, 9))
def test_a_sorted_sample_holds_each_row_as_often_as_it_was_drawn(problem, copies):
    features, predictors, rows = problem
    rows = np.append(rows, [rows[-1]] * copies)
    *orders, members = sorted_sample(features, np.array(predictors), rows).astype(np.uint32)
    assert members.tolist() == sorted(rows)
    for variable, order in zip(predictors, orders, strict=True):
        assert order.tolist() == sorted(members, key=features.values[variable].__getitem__)


def _one_predictor(y, x, levels=(0, 0), ordered=False):
    return Features(np.array([y, x], float), np.array(levels), np.array([False, ordered]))


@pytest.mark.parametrize("pair", [(1.0, np.nextafter(1, 2)), (1e308, 1.7e308), (0, 5e-324)])
def test_any_two_numbers_can_be_parted(pair):
    features = _one_predictor(np.repeat([0, 1], 10), np.repeat(pair, 10))
    assert grow(features, 0, [1]).route(features.values).tolist() == [1] * 10 + [2] * 10


@pytest.mark.parametrize("threads", ["1", "2", "3"])
def test_many_rows_are_routed_as_few_are(threads, monkeypatch):
    monkeypatch.setenv("SYNTHPARITY_THREADS", threads)
    values = np.random.default_rng(0).normal(size=(3, 701))
    tree = grow(Features(values, np.zeros(3, np.int64), np.zeros(3, bool)), 0, [1, 2])
    assert (tree.route(np.tile(values, 100)) == np.tile(tree.route(values), 100)).all()


@pytest.mark.parametrize(("levels", "leaf"), [(0, 2), (3, 1)])
def test_at_the_midpoint_a_number_counts_as_high_and_a_level_as_low(levels, leaf):
    features = _one_predictor(np.repeat([0, 1], 10), np.repeat([0, 2], 10), (0, levels), levels > 0)
    assert grow(features, 0, [1]).route(np.array([[0.0], [1.0]])) == leaf


def _many_levels(levels, classes, n, seed):
    rng = np.random.default_rng(seed)
    x, scores = rng.integers(levels, size=n), rng.normal(size=(levels, classes))
    y = (scores[x] + rng.gumbel(size=(n, classes))).argmax(axis=1)
    return _one_predictor(y, x, (classes, levels))


@pytest.mark.parametrize("levels", [16, 17])
@pytest.mark.parametrize("classes", [3, 6, 12])
def test_c1_many_levels_split_almost_as_well_as_the_best_subset(levels, classes):
    subsets = (np.arange(1, 2 ** (levels - 1))[:, None] >> np.arange(levels)) & 1
    for seed in range(5):
        features = _many_levels(levels, classes, 600, seed)
        counts = np.zeros((levels, classes))
        np.add.at(counts, tuple(features.values[::-1].astype(int)), 1)
        left = subsets @ counts
        purity = sum((side**2).sum(1) / side.sum(1) for side in (left, counts.sum(0) - left))
        best = purity.max() - (counts.sum(0) ** 2).sum() / 600
        found = brute.gain_of(features, grow(features, 0, [1], max_depth=1, fold=False), 0)
        assert (1 if levels == 16 else 0.97) - 1e-9 <= found / best <= 1 + 1e-9


@pytest.mark.parametrize("classes", [3, 200])
def test_c1_two_hundred_levels_take_seconds(classes):
    features = _many_levels(200, classes, 20_000, seed=0)
    grow(features, 0, [1], max_depth=1)
    started = time.thread_time()
    tree = grow(features, 0, [1])
    assert time.thread_time() - started < 5
    assert sum(not child for _, child in nodes_of(tree)) > 10


_RPART = """
as_frame <- function(cells) {
  frame <- as.data.frame(t(cells))
  for (j in which(levels > 0))
    frame[[j]] <- factor(frame[[j]], 0:(levels[j] - 1), ordered = ordered[j])
  frame
}
fit <- rpart::rpart(V1 ~ ., as_frame(old), minbucket = 8, cp = 1e-8, xval = 0)
new <- rpart:::rpart.matrix(model.frame(delete.response(fit$terms), as_frame(new)))
number <- as.integer(row.names(fit$frame))
list(old = number[fit$where], new = number[rpart:::pred.rpart(fit, new)])
"""


@pytest.mark.live
@pytest.mark.parametrize("target", ["smooth", "binary", "factor"])
def test_absent_levels_are_routed_as_rpart_routes_them(target):
    kinds = [target, "wide", "tied", "wide", "ordered", "factor", "smooth", "wide"]
    agreeing_trees = by_surrogate = 0
    for seed in range(12):
        features = features_of(kinds, 160, seed)
        tree, new = grow(features, 0, range(1, 8), minbucket=8), brute.shuffled(features)
        theirs = evaluate(
            _RPART, old=features.values, new=new, levels=features.n_levels, ordered=features.ordered
        )
        leaves = theirs["old"].astype(int)
        ours = tree.route(features.values)
        if not np.array_equal(leaves[:, None] == leaves, ours[:, None] == ours):
            continue  # Rounding broke a tie of equal gains the other way.
        agreeing_trees += 1
        reached = tree.route(new)
        for node, number in set(zip(reached, theirs["new"].astype(int).tolist(), strict=True)):
            below = leaves >> (np.frexp(leaves)[1] - number.bit_length()).clip(0) == number
            assert np.flatnonzero(below).tolist() == tree.rows_of(node).tolist()
        bare = tree.nodes.copy()
        bare[:, END_RULE] = bare[:, FIRST_RULE] + 1
        by_surrogate += (replace(tree, nodes=bare).route(new) != reached).sum()
    assert agreeing_trees >= 8
    assert by_surrogate >= 30
