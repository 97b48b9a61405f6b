"""party's tree against its definition, which covers what R cannot run: repeated rows, and a mix
of ordered and other predictors."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2

from fitting.by_brute_force import features_of, nodes_of, problems
from synthparity.fitting.ctree import grow, log_rank_scores
from synthparity.fitting.tree import FIRST_RULE


def scores(features, variable, rows):
    x = features.values[variable, rows][:, None]
    if features.is_unordered(np.array(variable)):
        x = x == np.arange(features.n_levels[variable])
    return x - x.mean(0)


def quadratic_test(g, h):
    """Give 1 - p, the statistic, and each entry of the linear statistic standardized."""
    linear, covariance = (h.T @ g).ravel(), np.kron(h.T @ h, g.T @ g) / (len(g) - 1)
    sizes, directions = np.linalg.eigh(covariance)
    kept = sizes > 1e-10 * max(1, sizes.max())
    statistic = ((linear @ directions[:, kept]) ** 2 / sizes[kept]).sum()
    spread = np.sqrt(np.where(covariance.diagonal() > 1e-10, covariance.diagonal(), np.inf))
    criterion = chi2.cdf(statistic, kept.sum()) if kept.any() else 0
    return criterion, statistic, (linear / spread).reshape(h.shape[1], -1)


def cut_score(left, h):
    return np.abs(quadratic_test((left - left.mean())[:, None], h)[2]).max()


def best_cut_score(features, variable, rows, minbucket):
    x, h = features.values[variable, rows], scores(features, 0, rows)
    orders = [x]
    if features.is_unordered(np.array(variable)):
        ranks = quadratic_test(scores(features, variable, rows), h)[2]
        orders = ranks[:, x.astype(int)].round(9)
    least = max(minbucket, 0.01 * len(rows) + 1)
    sides = (order <= value for order in orders for value in np.unique(order))
    allowed = (left for left in sides if least <= left.sum() <= len(rows) - least)
    return max((cut_score(left, h) for left in allowed), default=0)


@given(problems(120), st.integers(1, 8), st.sampled_from([0.3, 0.9]), st.booleans())
def test_every_node_follows_the_definition(problem, minbucket, mincriterion, adjust):
    features, predictors, rows = problem
    tree = grow(
        features, 0, predictors, rows, minbucket=minbucket, mincriterion=mincriterion, adjust=adjust
    )
    assert tree.rows_of(0).tolist() == sorted(rows)
    for node, child in nodes_of(tree):
        held = tree.rows_of(node)
        h = scores(features, 0, held)
        tests = {j: quadratic_test(scores(features, j, held), h)[:2] for j in predictors}
        ranked = sorted(predictors, key=lambda j: (-tests[j][0], -tests[j][1]))
        power = len(predictors) if adjust else 1
        passing = [j for j in ranked[:2] if len(held) >= 20 and tests[j][0] ** power > mincriterion]
        usable = [j for j in passing if best_cut_score(features, j, held, minbucket) > 1e-9]
        assert bool(child) == bool(usable)
        if child:
            chosen = tree.rules[tree.nodes[node, FIRST_RULE], 0]
            assert tests[chosen] == pytest.approx(tests[usable[0]])
            found = cut_score(np.isin(held, tree.rows_of(child)), h)
            assert found == pytest.approx(best_cut_score(features, chosen, held, minbucket))
        else:
            assert set(tree.route(features.values[:, held])) == {node}


@pytest.mark.parametrize("kinds", [("smooth", "smooth"), ("factor", "tied"), ("factor", "factor")])
@pytest.mark.parametrize("seed", range(4))
def test_a_node_splits_exactly_when_one_less_p_exceeds_mincriterion(kinds, seed):
    features, rows = features_of(kinds, 30, seed), np.arange(30)
    criterion = quadratic_test(scores(features, 1, rows), scores(features, 0, rows))[0]
    sizes = [
        len(grow(features, 0, [1], minbucket=1, mincriterion=criterion + step, max_depth=1).nodes)
        for step in (-1e-9, 1e-9)
    ]
    assert sizes == [3, 1]


@given(problems(120), st.sampled_from([2.0**-900, 2.0**-20, 2.0**900]))
def test_b1_units_do_not_matter(problem, unit):
    features, predictors, rows = problem
    scaled = features.values * np.where(features.n_levels, 1, unit)[:, None]
    trees = (grow(f, 0, predictors, rows) for f in (features, replace(features, values=scaled)))
    assert np.array_equal(*(tree.members for tree in trees))


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=1, max_size=25))
def test_log_rank_scores_are_the_hazard_so_far_less_the_event(people):
    time, event = np.array(people, float).T
    hazard = [sum(1 / (time >= t).sum() for t in time[event == 1] if t <= own) for own in time]
    assert log_rank_scores(time, event) == pytest.approx(hazard - event)
