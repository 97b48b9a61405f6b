"""Small tables for trees, and what trying everything gives on them."""

from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from synthparity.fitting.features import Features
from synthparity.fitting.tree import ABSENT, CHILD, END_RULE, FIRST_RULE

KINDS = ("smooth", "tied", "binary", "ordered", "factor")


def features_of(kinds, n, seed):
    """Give related variables of these kinds. The target is the first."""
    rng = np.random.default_rng(seed)
    hidden, values, n_levels = rng.normal(size=n), [], []
    for kind in kinds:
        signal = hidden + rng.normal(size=n)
        levels = {"smooth": 0, "tied": 0, "binary": 2, "wide": 12}.get(kind, rng.integers(3, 7))
        codes = np.clip(signal * max(1, levels / 6) + levels / 2, 0, max(levels - 1, 0)).astype(int)
        codes = rng.permutation(levels)[codes] if kind in ("factor", "wide") else codes
        values.append({"smooth": signal, "tied": signal.round()}.get(kind, codes))
        n_levels.append(levels)
    return Features(np.array(values, float), np.array(n_levels), np.array(kinds) == "ordered")


@st.composite
def problems(draw, most_rows=70):
    """Give features, the predictors of variable 0, and all rows, a subset or a bootstrap."""
    kinds = draw(st.lists(st.sampled_from(KINDS), min_size=2, max_size=5))
    n, seed = draw(st.integers(most_rows // 5, most_rows)), draw(st.integers(0, 2**32))
    rng = np.random.default_rng(seed + 1)
    rows = draw(st.sampled_from([np.arange(n), np.arange(0, n, 2), rng.integers(n, size=n)]))
    return features_of(kinds, n, seed), range(1, len(kinds)), rows


def nodes_of(tree):
    """Give each node that can be reached, with its first child."""
    pending = [0]
    while pending:
        node = pending.pop()
        child = tree.nodes[node, CHILD]
        yield node, child
        pending += [child, child + 1] if child else []


def impurity(features, rows):
    y = features.values[0, rows]
    columns = y[:, None] == np.unique(y) if features.n_levels[0] else y
    return ((columns - columns.mean(0)) ** 2).sum()


def gain(features, rows, left):
    return impurity(features, rows) - sum(impurity(features, rows[s]) for s in (left, ~left))


def gain_of(features, tree, node):
    rows = tree.rows_of(node)
    return gain(features, rows, np.isin(rows, tree.rows_of(tree.nodes[node, CHILD])))


def splits(features, variable, rows, subsets=True):
    """Give every left side that CART considers on one variable."""
    x, y = features.values[variable, rows], features.values[0, rows]
    held = np.unique(x)
    if not (subsets and features.is_unordered(np.array(variable))):
        return [x <= value for value in held[:-1]]
    if features.n_levels[0] and len(np.unique(features.values[0])) > 2:
        parts = (part for size in range(1, len(held)) for part in combinations(held[:-1], size))
        return [np.isin(x, part) for part in parts]
    y = y == 0 if features.n_levels[0] else y
    ranked = sorted(held, key=lambda level: y[x == level].mean())
    return [np.isin(x, ranked[:size]) for size in range(1, len(held))]


def best_gain(features, predictors, rows, minbucket=1, subsets=True):
    """Give the highest gain, or None if no split is allowed."""
    sides = (left for j in predictors for left in splits(features, j, rows, subsets))
    allowed = (left for left in sides if minbucket <= left.sum() <= len(rows) - minbucket)
    return max((gain(features, rows, left) for left in allowed), default=None)


def walk(tree, row):
    """Follow one row down, by the words of `Tree`."""
    node = 0
    while child := tree.nodes[node, CHILD]:
        answers = []
        for rule in range(tree.nodes[node, FIRST_RULE], tree.nodes[node, END_RULE]):
            (variable, table), threshold = tree.rules[rule], tree.thresholds[rule]
            position = row[variable] if np.isnan(threshold) else row[variable] >= threshold
            answers.append(tree.sides[table + int(position)])
        first, second = len(tree.rows_of(child)), len(tree.rows_of(child + 1))
        answers += [] if first == second else [second > first]
        decided = [side for side in answers if side != ABSENT]
        if not decided:
            break
        node = child + int(decided[0])
    return node


def shuffled(features, seed=0):
    """Give rows that combine values as no real row does."""
    return np.random.default_rng(seed).permuted(np.tile(features.values, 3), axis=1)
