"""A forest's trees against brute force."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitting import by_brute_force as brute
from fitting.by_brute_force import features_of, nodes_of, problems
from synthparity.fitting.cart_state import Limits
from synthparity.fitting.features import Features
from synthparity.fitting.forest import Forest
from synthparity.fitting.tree import DEPTH, FIRST_RULE


def forest_of(features, rows=None, breiman=False, **limits):
    """Give a forest whose trees are each grown on all of ``rows``."""
    rows = np.arange(features.n_rows) if rows is None else rows
    predictors = tuple(range(1, len(features.values)))
    usual = {"minbucket": 1, "minsplit": 2, "max_depth": 99, "mtry": len(predictors)}
    classify = bool(features.n_levels[0])
    return Forest(
        features, 0, predictors, rows, Limits(**usual | limits), len(rows), False, classify, breiman
    )


def one_tree(forest, seed=0):
    (tree,) = forest.trees(np.array([seed]))
    return tree


@given(problems(40), st.booleans(), st.integers(2, 8), st.booleans())
def test_with_every_predictor_each_node_takes_the_best_split(problem, breiman, minsplit, distinct):
    features, predictors, rows = problem
    tree = one_tree(forest_of(features, rows, breiman, minsplit=minsplit, count_distinct=distinct))
    for node, child in nodes_of(tree):
        held = tree.rows_of(node)
        best = brute.best_gain(features, predictors, held, subsets=breiman)
        large = len(set(held) if distinct else held) >= minsplit
        if np.ptp(features.values[0, held]) or not breiman or features.n_levels[0]:
            varies = np.ptp(features.values[0, held])
            assert bool(child) == bool(large and varies and best is not None)
        if child:
            assert brute.gain_of(features, tree, node) == pytest.approx(best, rel=2e-3, abs=1e-6)


@given(problems(), st.booleans(), st.integers(0, 99))
def test_a_tree_grown_on_a_sample_holds_every_row_where_it_routes(problem, breiman, seed):
    features, _, rows = problem
    tree = one_tree(replace(forest_of(features, rows, breiman, mtry=1), replace=True), seed)
    reached = np.array([brute.walk(tree, row) for row in features.values[:, rows].T])
    leaves = [node for node, child in nodes_of(tree) if not child]
    for leaf in leaves:
        assert tree.rows_of(leaf).tolist() == sorted(rows[reached == leaf]) != []
    assert set(tree.route(brute.shuffled(features))) <= set(leaves)


@pytest.mark.parametrize("mtry", [1, 2, 4])
def test_a_node_tries_mtry_predictors_at_random(mtry):
    features = features_of(["smooth"] * 5, 60, seed=1)
    features.values[3] = features.values[0]
    trees = forest_of(features, mtry=mtry, max_depth=1).trees(np.arange(600))
    chosen = [tree.rules[tree.nodes[0, FIRST_RULE], 0] for tree in trees]
    assert chosen.count(3) / 600 == pytest.approx(mtry / 4, abs=0.07)


@pytest.mark.parametrize(("breiman", "share"), [(True, 0.5), (False, 0)])
def test_some_of_randomforests_trees_split_equal_numbers(breiman, share):
    features = features_of(["smooth"] * 2, 30, seed=3)
    features.values[0] = 1
    trees = forest_of(features, breiman=breiman).trees(np.arange(200))
    assert np.mean([len(tree.nodes) > 1 for tree in trees]) == pytest.approx(share, abs=0.12)


@pytest.mark.parametrize(
    ("y", "classes", "companion"),
    [([0, 10, 0], 0, 0), ([0, 10, 10], 0, 1), ([0, 1, 0], 2, 2), ([1, 0, 0], 2, 2)],
)
def test_an_absent_level_goes_with_the_overall_mean_or_the_last_level(y, classes, companion):
    level = np.repeat([0, 1, 2], 10)
    features = Features(
        np.array([np.take(y, level), level], float), np.array([classes, 4]), np.zeros(2, bool)
    )
    tree = one_tree(forest_of(features, breiman=True, max_depth=1))
    assert len(tree.nodes) == 3
    absent, present = tree.route(np.array([[0, 0], [3, companion]]))
    assert absent == present


def test_a_split_that_gains_nothing_opens_the_way_to_an_interaction():
    a, b = np.tile([[0, 0, 1, 1], [0, 1, 0, 1]], 5)
    features = Features(np.array([a ^ b, a, b], float), np.full(3, 2), np.zeros(3, bool))
    assert len(set(one_tree(forest_of(features)).route(features.values))) == 4


@pytest.mark.parametrize(("max_leaves", "depths"), [(1, [0]), (3, [1, 2, 2]), (4, [2, 2, 2, 2])])
def test_max_leaves_keeps_the_highest_splits(max_leaves, depths):
    forest = forest_of(features_of(["smooth"] * 3, 200, seed=2))
    tree = one_tree(replace(forest, max_leaves=max_leaves))
    assert sorted(tree.nodes[node, DEPTH] for node, child in nodes_of(tree) if not child) == depths
