"""Hypothesis strategies for columns of every dtype that a DataFrame commonly has."""

import datetime as dt

import pandas as pd
import pyarrow as pa
from hypothesis import strategies as st

_words = st.text(st.characters(codec="utf-8"), max_size=6)
_moments = st.datetimes(dt.datetime(1700, 1, 1), dt.datetime(2250, 1, 1))
_nanoseconds = st.integers(-(2**62), 2**62)
_spans = st.timedeltas(dt.timedelta(days=-9999), dt.timedelta(days=9999))
_money = st.decimals(-9999, 9999, places=2)
_utc = _moments.map(lambda moment: pd.Timestamp(moment, tz="UTC"))


def _integers(bits, signed=True):
    return (
        st.integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        if signed
        else st.integers(0, 2**bits - 1)
    )


def _floats(width=64):
    return st.floats(-(2.0**100), 2.0**100, width=width)


def _arrow(kind):
    return pd.ArrowDtype(kind)


# name: (cells, dtype, whether it can hold a gap)
CASES = {
    "float64": (_floats(), "float64", True),
    "float32": (_floats(32), "float32", True),
    "Float64": (_floats(), "Float64", True),
    "int8": (_integers(8), "int8", False),
    "int64": (_integers(64), "int64", False),
    "past 2^53": (st.integers(2**53, 2**53 + 20), "int64", False),
    "uint64": (_integers(64, signed=False), "uint64", False),
    "Int32": (_integers(32), "Int32", True),
    "UInt64": (_integers(64, signed=False), "UInt64", True),
    "bool": (st.booleans(), "bool", False),
    "boolean": (st.booleans(), "boolean", True),
    "str": (_words, "str", True),
    "string": (_words, "string[python]", True),
    "iso text": (st.dates(dt.date(1000, 1, 1)).map(str), "str", True),
    "object text": (_words, object, True),
    "object bool": (st.booleans(), object, True),
    "object int": (st.integers(-(2**70), 2**70), object, True),
    "object mixed": (st.integers(2, 9) | _words, object, True),
    "object date": (st.dates(), object, True),
    "object time": (st.times(), object, True),
    "object decimal": (_money, object, True),
    "category": (_words, "category", True),
    "integer category": (st.integers(-3, 3), pd.CategoricalDtype([3, 1, 2, 0, -1, -2, -3]), True),
    "boolean category": (st.booleans(), pd.CategoricalDtype([True, False]), True),
    "ordered": (st.sampled_from("lmh"), pd.CategoricalDtype(list("lmh"), ordered=True), True),
    "intervals": (
        st.sampled_from(list(pd.interval_range(0, 3))),
        pd.CategoricalDtype(pd.interval_range(0, 3), ordered=True),
        True,
    ),
    "days": (st.dates().map(pd.Timestamp), "datetime64[s]", True),
    "microseconds": (_moments, "datetime64[us]", True),
    "nanoseconds": (_nanoseconds.map(pd.Timestamp), "datetime64[ns]", True),
    "zoned": (_utc, "datetime64[us, Europe/Berlin]", True),
    "duration": (_spans, "timedelta64[us]", True),
    "period": (_moments.map(lambda moment: pd.Period(moment, "M")), "period[M]", True),
    "arrow int": (_integers(64), _arrow(pa.int64()), True),
    "arrow float": (_floats(32), _arrow(pa.float32()), True),
    "arrow bool": (st.booleans(), _arrow(pa.bool_()), True),
    "arrow text": (_words, _arrow(pa.string()), True),
    "arrow dictionary": (_words, _arrow(pa.dictionary(pa.int32(), pa.string())), True),
    "arrow date": (st.dates(), _arrow(pa.date32()), True),
    "arrow zoned": (_utc, _arrow(pa.timestamp("us", "Asia/Tokyo")), True),
    "arrow duration": (_spans, _arrow(pa.duration("us")), True),
    "arrow decimal": (_money, _arrow(pa.decimal128(6, 2)), True),
}


def columns(case, min_size=1, max_size=12):
    cells, dtype, gaps = CASES[case]
    lists = st.lists(cells | st.none() if gaps else cells, min_size=min_size, max_size=max_size)
    return lists.map(lambda items: pd.Series(items, dtype=dtype))
