"""Iterative proportional fitting meets its margins and adds nothing else."""

from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from synthparity.fitting.proportional import fit_margins

SHAPES = st.lists(st.integers(1, 4), min_size=2, max_size=5)


def margin(table, axes):
    return table.sum(axis=tuple(set(range(table.ndim)) - set(axes)))


@given(SHAPES, st.integers(1, 2), st.integers(0, 999))
def test_every_margin_is_met(shape, ways, seed):
    counts = np.random.default_rng(seed).integers(1, 9, shape)
    margins = list(combinations(range(len(shape)), ways))
    table = fit_margins(shape, margins, [margin(counts, axes) for axes in margins], 1000, 1e-11)
    for axes in margins:
        np.testing.assert_allclose(margin(table, axes), margin(counts, axes))


def test_one_way_margins_give_independence_and_keep_an_empty_level_empty():
    rows, columns = np.array([2, 0, 8]), np.array([4, 6])
    table = fit_margins((3, 2), [(0,), (1,)], [rows, columns], 100, 1e-12)
    np.testing.assert_allclose(table, np.outer(rows, columns) / 10)
