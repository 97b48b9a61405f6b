"""The quick sorts give what NumPy's plain ones give."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from synthparity.table.ordering import in_rising_order, numbered, places_in

NEIGHBOURS = st.integers(-40, 40).map(lambda steps: 1 + steps * 2.0**-52)
KINDS = (st.floats(allow_nan=False), st.integers(0, 5), st.sampled_from([0.0, -0.0, 0.5, -3]))
COLUMNS = st.one_of(
    st.lists(kind, max_size=80).map(np.array) for kind in (*KINDS, NEIGHBOURS, st.one_of(KINDS))
)


@given(COLUMNS)
def test_the_order_is_that_of_a_stable_sort(values):
    order, ordered = in_rising_order(values)
    assert order.tolist() == np.argsort(values, kind="stable").tolist()
    assert ordered.tolist() == sorted(values)


@given(COLUMNS)
def test_numbering_equals_unique(values):
    expected = np.unique(values, return_inverse=True)
    assert [part.tolist() for part in numbered(values)] == [part.tolist() for part in expected]


@given(COLUMNS, COLUMNS)
def test_places_equal_a_binary_search(known, values):
    known = np.sort(known)
    assert places_in(known, values).tolist() == np.searchsorted(known, values).tolist()
