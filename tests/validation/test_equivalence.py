import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from synthparity.validation.equivalence import gaps

SEEDS = st.integers(0, 2**32 - 1)
ONE, TINY = np.array(1.0), np.array(1e-12)


@given(SEEDS, st.floats(1e-6, 1e6), st.floats(-1e3, 1e3))
def test_units_change_nothing(seed, scale, shift):
    r, ours = np.random.default_rng(seed).normal(size=(2, 50, 4))
    plain = gaps(r, ours, ONE, TINY)
    moved = gaps((r + shift) * scale, (ours + shift) * scale, ONE, TINY * scale)
    np.testing.assert_allclose([moved.gap, moved.error], [plain.gap, plain.error], atol=1e-6)


@given(SEEDS, st.floats(-3, 3), st.floats(0, 10), st.integers(2, 60))
def test_nothing_is_both_inside_and_outside(seed, shift, spread, count):
    r, ours = np.random.default_rng(seed).normal(size=(2, count, 20))
    found = gaps(r, shift + spread * ours, ONE, TINY)
    assert not (found.inside() & found.outside(1)).any()


@given(SEEDS)
def test_an_erratic_candidate_does_not_widen_its_margin(seed):
    r, ours = np.random.default_rng(seed).normal(size=(2, 100, 10))
    calm, erratic = gaps(r, ours, ONE, TINY), gaps(r, 50 * ours, ONE, TINY)
    np.testing.assert_array_equal(calm.margin, erratic.margin)
    assert not erratic.inside().any()


def test_a_gap_of_exactly_one_margin_passes_about_one_time_in_twenty():
    rng = np.random.default_rng(0)
    found = gaps(rng.normal(size=(100, 4000)), rng.normal(1, size=(400, 4000)), ONE, TINY)
    assert 0.035 < found.inside().mean() < 0.065


def test_a_statistic_that_does_not_exist_never_passes():
    found = gaps(np.ones((9, 1)), np.full((9, 1), np.nan), ONE, ONE)
    assert not found.inside().any()
