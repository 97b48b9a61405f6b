"""What holds for any pair of tables."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from measures.by_counting import figures, propensities, replicated, risks
from synthparity import compare, disclosure, replicated_uniques, sdc, utility_tab, utility_tables
from synthparity.measures.grouping import cells
from synthparity.table.binning import balanced_bins, pretty_breaks

NAMES = ["job", "age", "ill"]
_ROW = st.tuples(
    st.sampled_from(["cook", "Missing", "<NA>", "a | b", None]),
    st.sampled_from([-1.5, 0, 9, 101, np.nan]),
    st.sampled_from([True, False, None]),
)
frames = st.lists(_ROW, min_size=1, max_size=30).map(
    lambda rows: pd.DataFrame([("cook", 9.0, True), *rows], columns=NAMES).astype(
        {"ill": "boolean"}
    )
)
numbers = st.floats(-1e9, 1e9).map(lambda x: round(x, 4))


@given(frames, frames, st.permutations(NAMES), st.integers(1, 2))
def test_disclosure_equals_a_direct_count(original, synthetic, names, n_keys):
    counted = risks(original, synthetic, names[:n_keys], names[2])
    found = disclosure(original, synthetic[names], names[:n_keys], names[2])
    assert figures(found, counted) == approx(counted)


@given(frames, frames, st.lists(st.sampled_from(NAMES), min_size=1, unique=True))
def test_exactly_the_replicated_uniques_are_flagged_and_removed(original, synthetic, keys):
    flags = np.array(replicated(original, synthetic, keys))
    assert replicated_uniques(original, synthetic, keys).repU_rm[0].tolist() == flags.tolist()
    (kept,) = sdc(original, synthetic, keys=keys, rm_replicated_uniques=True).tables
    pd.testing.assert_frame_equal(kept, synthetic[~flags].reset_index(drop=True))


@given(frames, frames)
def test_table_utility_equals_a_direct_count(original, synthetic):
    counted = propensities(original, synthetic, NAMES)
    assert figures(utility_tab(original, synthetic, NAMES), counted) == approx(counted)
    (row,) = utility_tables(original, synthetic, "threeway").tabs.to_dict("records")
    assert {name: row[name] for name in counted} == approx(counted)


@given(frames, frames)
def test_compare_by_group_counts_each_row_once(original, synthetic):
    table = compare(original, synthetic, "age", by="ill", stat="counts").tables["age"]
    totals = table.sum(axis=1).unstack()
    assert totals.sum().to_dict() == {"observed": len(original), "synthetic": len(synthetic)}
    assert totals.loc["True", "synthetic"] == synthetic["ill"].sum()


def test_many_keys_do_not_overflow():
    columns = np.random.default_rng(0).integers(2, size=(90, 50))
    columns[1:, 25:] = columns[1:, :25]  # Rows that only the first key can tell apart.
    cell, bound = cells([(column, 2) for column in columns])
    assert ((cell[:, None] == cell) == (columns[:, :, None] == columns[:, None]).all(0)).all()
    assert cell.max() < bound <= 100


@given(st.lists(numbers, min_size=1), st.integers(2, 12))
def test_balanced_bins_are_ordered_and_never_empty(values, n_bins):
    values = np.sort(values)
    groups = balanced_bins(values, n_bins)(values)
    assert groups[0] == 0
    assert groups[-1] < n_bins
    assert set(np.diff(groups)) <= {0, 1}


@given(numbers, st.floats(1e-2, 1e9), st.integers(1, 50))
def test_pretty_breaks_cover_the_range(low, width, n_bins):
    breaks = pretty_breaks(low, low + width, n_bins)
    slack = 1e-6 * width + 1e-15 * abs(low)
    assert breaks[0] - slack <= low < low + width <= breaks[-1] + slack
    assert n_bins / 3 <= len(breaks) - 1 <= 2 * n_bins + 2
