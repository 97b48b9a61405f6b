"""Columns that rpy2's own pandas conversion damages (E1 to E11) survive a real synthesis."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from synthparity.errors import InputError
from synthparity.rbridge import evaluate, fit_r
from synthparity.spec import Spec
from synthparity.table import decode, encode

AUTUMN = pd.to_datetime(["2021-10-31 00:30", "2021-10-31 01:30", None], utc=True)
# A case's values lie far enough apart for rpart, with its relative `cp`, to separate them all.
CASES = {
    "E1 float": pd.Series([1.5, 2.25, None]),
    "E2 integer": pd.Series([-(2**31), 7, None], dtype="Int64"),
    "E3 text": pd.Series(["NA", "NAtemp", None]),
    "E3 logical": pd.Series([True, False, None], dtype="boolean"),
    "E4 large": pd.Series([3_000_000_001, 2**53, -(2**52) - 1]),
    "E4 beyond doubles": pd.Series([2**53 + 1, 2**60 + 1, 2**62 + 3]),
    "E4 uint32": pd.Series([2**32 - 1, 1, 2**31], dtype="uint32"),
    "E4 uint64": pd.Series([2**63 + 1, 1, 2**62], dtype="uint64"),
    "E4 arrow integer": pd.Series([2**40, 1, None], dtype="int64[pyarrow]"),
    "E4 arrow float": pd.Series([0.1, 2.5, None], dtype="double[pyarrow]"),
    "E5 integers": pd.Series(pd.Categorical([10, 9, None], [10, 9], ordered=True)),
    "E5 booleans": pd.Series(pd.Categorical([True, False, None])),
    "E5 intervals": pd.Series(pd.cut([1, 15, np.nan], [0, 9, 100])),
    "E6 dates": pd.Series([datetime.date(2020, 1, 1), datetime.date(1931, 5, 6), None]),
    "E7 zoned": pd.Series(AUTUMN.tz_convert("Europe/Berlin")),
    "E8 no zone": pd.Series(pd.to_datetime(["2021-03-28 02:30", "2021-03-28 03:30", None])),
    "E9 durations": pd.Series(pd.to_timedelta(["90min", "2s", None])),
    "E9 periods": pd.Series(pd.PeriodIndex(["2020-01", "2021-07", None], freq="M")),
    "E9 decimals": pd.Series([Decimal("1.10"), Decimal("22.35"), None]),
    "E10 NUL": pd.Series(["a\0b", "a\0c", "a"]),
}


def synthesize(frame):
    return decode(fit_r(encode(frame), Spec()).run(1))


@pytest.mark.live
@pytest.mark.parametrize("case", CASES)
def test_type_values_and_gaps_survive(case):
    # Two keys for each value: with one, R would call the pair collinear and fit nothing (B8).
    key = np.arange(120) % 6
    cells = CASES[case]
    frame = pd.DataFrame({"key": pd.Categorical(key), "x": cells[key % 3].reset_index(drop=True)})
    synthetic = synthesize(frame)
    expected = cells[synthetic["key"].astype(int) % 3].reset_index(drop=True)
    assert synthetic["key"].nunique() == 6
    pd.testing.assert_series_equal(synthetic["x"], expected, check_names=False, check_exact=True)


@pytest.mark.live
def test_r_sees_the_hour_across_a_clock_change_e7():
    table = encode(CASES["E7 zoned"].to_frame("at"))
    assert evaluate("diff(t[[1]])[1] * 24", t=table) == pytest.approx(1)


@pytest.mark.live
def test_any_name_works_and_returns_e10_e11():
    rng = np.random.default_rng(0)
    names = ["y", 7, "größe", "a b", "a", "a.0", "v00000", "`); stop('"]
    cells = np.where(rng.random((80, 8)) < 0.1, np.nan, rng.normal(size=(80, 8)))
    odd = synthesize(pd.DataFrame(cells, columns=names))
    assert list(odd.columns) == names
    np.testing.assert_array_equal(odd, synthesize(pd.DataFrame(cells, columns=list("abcdefgh"))))


def test_a_repeated_name_is_refused_e10():
    with pytest.raises(InputError, match="`a`"):
        synthesize(pd.DataFrame([[1, 2], [3, 4]], columns=["a", "a"]))
