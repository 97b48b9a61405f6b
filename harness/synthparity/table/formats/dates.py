"""The usual spellings of dates and times."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthparity.errors import InputError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?i:{'|'.join(_MONTHS)})[a-zA-Z]{{0,6}}\.?"
_TIME = (
    r"(?:(?:[T :]|, )(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<half>[AaPp][Mm])?"
    r" ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?$"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$"
_CLEAR = (
    r"^(?P<year>[12]\d{3})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"^(?P<day>\d\d?)\.?[- /]?(?P<month>{_MONTH})[- /]?{_YEAR}",
    rf"^(?P<month>{_MONTH}) (?P<day>\d\d?),? {_YEAR}",
    r"^(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>[12]\d{3})",
    r"^(?P<day>[0-3]\d)\.(?P<month>[01]\d)\.(?P<year>\d\d)",
)
_EITHER_ORDER = (
    rf"^(?P<day>[0-3]?\d)/(?P<month>[0-3]?\d)/{_YEAR}",
    r"^(?P<day>[0-3]?\d)-(?P<month>[0-3]?\d)-(?P<year>[12]\d{3})",
)
_LAST_YEAR_OF_2000S = 35

DATE = "|".join([_ISO, *(pattern + _TIME for pattern in (*_CLEAR, *_EITHER_ORDER))])
for _group in ("year", "month", "day", "hour", "rest", "half", "zone"):
    DATE = DATE.replace(f"?P<{_group}>", "?:")


def readings(texts: pa.Array, name: str) -> dict[bool | None, Any]:
    """Read texts that match ``DATE``, keyed by whether the day comes first.

    There are two readings only if both fit equally well and differ. The key is ``None`` where
    the order does not arise.
    """
    if pc.all(pc.match_substring_regex(texts, _ISO)).as_py():
        return {None: _parse(pd.Series(pd.array(texts, "str")))}
    parts = pd.concat([_parts(texts, pattern) for pattern in (*_CLEAR, *_EITHER_ORDER)])
    parts = parts[~parts.index.duplicated()]
    parts["year"] = _full_years(parts["year"], name)
    day_first = _parse(_iso(parts, "day", "month").reindex(range(len(texts))))
    if not parts["either"].any():
        return {None: day_first}
    swapped = _iso(parts, "month", "day").where(parts["either"], _iso(parts, "day", "month"))
    month_first = _parse(swapped.reindex(range(len(texts))))
    if day_first.equals(month_first):
        return {None: day_first}
    both = {True: day_first, False: month_first}
    fewest = min(dates.isna().sum() for dates in both.values())
    return {order: dates for order, dates in both.items() if dates.isna().sum() == fewest}


def clock_times(texts: pa.Array) -> Any:
    """Read times of day (``09:30``) or durations (``2 days 09:30:00``); else give ``None``."""

    def all_match(pattern: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())

    if all_match(r"^-?\d{1,5} days \+?\d\d:\d\d:\d\d(\.\d+)?$"):
        return pd.to_timedelta(texts.to_pylist()).array
    # Ratios such as 1:20 and 1:40 are not times.
    if all_match(r"^([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?$") and not all_match(r"^\d:\d\d$"):
        padded = pd.Series(pd.array(texts, "str")).str.replace(r"^(\d):", r"0\1:", regex=True)
        return pd.Series(_parse("1970-01-01 " + padded)).dt.time.array
    return None


def _parts(texts: pa.Array, pattern: str) -> pd.DataFrame:
    found = pc.extract_regex(texts, pattern + _TIME)
    parts = pa.Table.from_struct_array(found).to_pandas().astype("str")
    parts = parts[found.is_valid().to_numpy(zero_copy_only=False)]
    numbers = {month: str(number) for number, month in enumerate(_MONTHS, 1)}
    month = parts["month"].str[:3].str.lower().replace(numbers)
    return parts.assign(month=month, either=pattern in _EITHER_ORDER)


def _full_years(years: pd.Series, name: str) -> pd.Series:
    numbers = years.astype(int)
    short = years.str.len() == 2
    recent = short & (numbers <= _LAST_YEAR_OF_2000S)
    if numbers[short & ~recent].min() - numbers[recent].max() <= 5:
        raise InputError(
            f"The two-digit years in column `{name}` could be in either century. "
            "Save the dates with four-digit years."
        )
    return (numbers + 1900 * short + 100 * recent).astype("str")


def _iso(parts: pd.DataFrame, day: str, month: str) -> pd.Series:
    hour = parts["hour"].replace("", "0").astype(int)
    half = parts["half"].str.lower()
    hour = hour.where(half == "", hour % 12 + 12 * (half == "pm")).astype("str").str.zfill(2)
    date = parts["year"] + "-" + parts[month].str.zfill(2) + "-" + parts[day].str.zfill(2)
    zone = parts["zone"].replace({"UTC": "Z", "GMT": "Z"})
    return date + " " + hour + parts["rest"].replace("", ":00") + zone


def _parse(texts: pd.Series) -> Any:
    zoned = texts.str.contains(r":\d\d(?:\.\d+)?[Z+-]").any()
    parsed = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=zoned, cache=False)
    return parsed.array if parsed.dt.unit == "ns" else parsed.array.as_unit("us")
