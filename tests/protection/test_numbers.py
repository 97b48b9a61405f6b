import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synthparity import syn
from synthparity.synth.protection.spreading import spread
from synthparity.table import ColumnSettings, encode

RNG = np.random.default_rng


def spread_of(cells, codes=(), people=None):
    table = encode(pd.DataFrame({"x": cells}), {"x": ColumnSettings(kind="numeric")})
    return spread(table.schema["x"], table["x"], codes, people)[0]


def released(cells, **arguments):
    original = pd.DataFrame({"x": cells, "group": np.arange(len(cells)) % 2})
    return syn(original, seed=1, k=5 * len(cells), **arguments).tables[0]["x"]


@st.composite
def columns(draw):
    rng = RNG(draw(st.integers(0, 10**6)))
    n, scale = draw(st.integers(3, 300)), draw(st.sampled_from([1, 5, 40, 1000]))
    cells = getattr(rng, draw(st.sampled_from(["normal", "lognormal", "standard_cauchy"])))(size=n)
    cells = np.rint(cells * scale)
    cells[rng.random(n) < draw(st.sampled_from([0, 0.3]))] = 0
    return cells


@given(columns())
def test_spreading_keeps_order_precision_heaps_and_range(cells):
    new = spread_of(cells)
    ordered = np.sort(cells)
    assert (np.diff(new[np.argsort(cells, kind="stable")]) >= 0).all()
    assert (new == np.rint(new)).all()
    heaps = pd.Series(cells).map(pd.Series(cells).value_counts()) >= 10
    assert (new[heaps] == cells[heaps]).all()
    if len(cells) >= 7:
        assert ordered[2] <= new.min() <= new.max() <= ordered[-3]


@given(columns(), st.sampled_from([0.01, 0.25, 5, 1000]))
def test_units_do_not_matter(cells, unit):
    assert np.abs(spread_of(cells * unit) / unit - spread_of(cells)).max() < 1e-6


@given(columns())
def test_codes_and_gaps_stay_and_no_number_becomes_a_code(cells):
    cells = np.append(cells, [2, 2, 2, np.nan, 5, 6, 7])
    new = spread_of(cells, (2.0,))
    assert ((new == 2) == (cells == 2)).all()
    assert (np.isnan(new) == np.isnan(cells)).all()


def test_a_column_without_rare_values_is_untouched():
    cells = np.repeat([1.0, 2.5, 7.0, 90.0], [3, 40, 4, 3])
    assert (spread_of(cells) == cells).all()


@pytest.mark.parametrize("lone", [3, 9, -4])
def test_a_lone_value_in_a_coarse_column_leaves_no_trace(lone):
    assert set(released([*np.repeat([1, 2, 4, 5], 30), lone])) == {1, 2, 4, 5}


def test_the_gap_between_clusters_stays_empty():
    cells = np.append(RNG(0).random(100), 1000 + RNG(1).random(100))
    new = spread_of(cells)
    assert np.abs(new - cells).max() < 0.2
    assert not np.isin(new, cells).any()


def test_one_persons_finer_precision_does_not_show():
    cells = np.append(RNG(0).normal(70, 10, 300).round(1), 71.234)
    values = released(cells)
    assert (values == values.round(1)).all()


def test_one_persons_many_rows_count_as_one_person():
    rng = RNG(0)
    person = np.repeat(np.arange(60), 8)
    original = pd.DataFrame(
        {
            "patient_id": person,
            "height": rng.normal(170, 9, 60).round(4)[person],
            "weight": rng.normal(70, 9, 480).round(2) + 200 * (person == 7),
            "disease": np.where(person == 3, "kuru", np.where(person % 2, "flu", "cold")),
        }
    )
    release = syn(original, seed=1, k=4800).tables[0]
    assert not release["height"].isin(original["height"]).any()
    assert release["weight"].max() < 100
    assert set(release["disease"]) == {"flu", "cold"}


@pytest.mark.parametrize(
    ("step", "on_grid"),
    [
        ("D", lambda d: d == d.dt.normalize()),
        ("W-MON", lambda d: d.dt.day_of_week == 0),
        ("QS", lambda d: d.dt.is_quarter_start),
        ("15min", lambda d: d == d.dt.floor("15min")),
    ],
)
@pytest.mark.parametrize("zone", [None, "Europe/London"])
def test_dates_move_and_keep_their_precision(step, on_grid, zone):
    calendar = pd.date_range("1950-01-01", periods=1000, freq=step, tz=zone)
    cells = pd.Series(calendar[RNG(0).integers(0, 1000, 100)])
    dates = released(cells)
    assert dates.dtype == cells.dtype
    assert on_grid(dates).all()
    assert dates.isin(cells).mean() < 0.3


def test_a_rare_missing_code_becomes_plainly_missing_and_a_common_one_stays():
    values = released(
        [*RNG(0).normal(50, 9, 200).round(1), *[-8] * 30, -9], cont_na={"x": [-8, -9]}
    )
    assert set(values[values < 10]) == {-8}
    assert values.isna().any()


def test_a_value_of_one_or_two_people_alone_in_its_column_is_suppressed():
    assert released([5.5, 81.2, *[np.nan] * 50]).isna().all()
