"""How cells that are quantities (numbers, dates, durations) become float64, and come back."""

import datetime as dt
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from synthparity.table.precision import decimals_of, round_to

Form = Literal["real", "integer", "decimal", "day", "instant", "period", "duration", "time"]
DATES = ("day", "instant", "period")
CLOCKED = (*DATES, "duration", "time")

_DAY = {"s": 86_400, "ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}
_STEPS = (1, 24, 1440, *_DAY.values())
_OBJECT_FORMS: dict[str, Form] = {
    "floating": "real",
    "mixed-integer-float": "real",
    "integer": "integer",
    "decimal": "decimal",
    "date": "day",
    "datetime": "instant",
    "datetime64": "instant",
    "timedelta": "duration",
    "time": "time",
}
_KIND_FORMS: dict[str, Form] = {
    "f": "real",
    "i": "integer",
    "u": "integer",
    "M": "instant",
    "m": "duration",
}


@dataclass(frozen=True)
class Scale:
    """The mapping for one column.

    Attributes
    ----------
    storage
        The NumPy type of its numbers, or the unit of its clock.
    steps_per_day
        The precision of dates and durations: 1 for whole days, 86,400 for seconds.
    local_days
        Whether every cell is a midnight in ``zone``.
    text
        The ``strftime`` pattern of dates that the frame holds as text.
    exact
        Sorted numbers and the integers or clock ticks they stand for, where float64 is too
        coarse to hold those: past 2^53, or nanoseconds.
    """

    form: Form = "real"
    storage: str = "float64"
    zone: Any = None
    steps_per_day: int = 1
    local_days: bool = False
    text: str | None = None
    exact: tuple[np.ndarray, np.ndarray] | None = field(default=None, repr=False, compare=False)


REAL = Scale()


def form_of(cells: pd.Series) -> Form | None:
    """Say what kind of quantity the cells are; ``None`` for labels."""
    dtype = cells.dtype
    if isinstance(dtype, pd.PeriodDtype):
        return "period"
    if isinstance(dtype, pd.ArrowDtype):
        if pa.types.is_date(dtype.pyarrow_dtype):
            return "day"
        if pa.types.is_time(dtype.pyarrow_dtype):
            return "time"
        if pa.types.is_decimal(dtype.pyarrow_dtype):
            return "decimal"
    elif isinstance(dtype, np.dtype) and dtype.kind == "O":
        seen = cells.dropna()
        form = _OBJECT_FORMS.get(infer_dtype(seen))
        too_wide = form == "integer" and not -(2**63) <= seen.min() <= seen.max() < 2**63
        return None if too_wide else form
    return _KIND_FORMS.get(dtype.kind)


def measure(cells: pd.Series, form: Form) -> tuple[Scale, np.ndarray, int | None]:
    """Give the original column's scale, its numbers and its decimals."""
    if form in CLOCKED:
        return _measure_clock(cells, form)
    dtype = getattr(cells.dtype, "numpy_dtype", getattr(cells.dtype, "subtype", cells.dtype))
    if form == "integer":
        scale = Scale(form, dtype.name if dtype.kind in "iu" else "int64")
        numbers = _floats(cells)
        if (np.abs(numbers) >= 2.0**53).any():
            integers = np.unique(cells.dropna().to_numpy(scale.storage))
            scale = replace(scale, exact=(_apart(integers.astype(float)), integers))
            numbers = to_numbers(cells, form, scale, 0)
        return scale, numbers, 0
    narrow = dtype.kind == "f" and dtype.itemsize < 8
    scale = Scale(form, dtype.name if narrow else "float64")
    numbers = _floats(cells)
    finite = np.isfinite(numbers)
    seen = numbers if finite.all() else numbers[finite]
    decimals = decimals_of(seen.astype(scale.storage, copy=False))
    return scale, _as_stored(numbers, scale, decimals), decimals


def to_numbers(cells: pd.Series, form: Form, scale: Scale, decimals: int | None) -> np.ndarray:
    """Encode cells of the given form on a scale that another table may have set."""
    if form in CLOCKED:
        clock = _clock(cells, form)
        numbers, seen = _days(clock), ~np.isnat(clock)
        if scale.exact is not None:
            ticks = clock[seen].astype(f"{clock.dtype.kind}8[{scale.storage}]").view(np.int64)
            numbers[seen] = _swap(ticks, scale.exact[1], scale.exact[0], numbers[seen])
        return numbers
    numbers = _floats(cells)
    if scale.exact is not None and form == "integer":
        numbers = numbers.copy()
        seen = _within(numbers, scale) | (np.abs(numbers) == np.abs(scale.exact[1][-1] * 1.0))
        integers = cells[seen].to_numpy(scale.storage)
        numbers[seen] = _swap(integers, scale.exact[1], scale.exact[0], numbers[seen])
    return _as_stored(numbers, scale, decimals)


def to_cells(numbers: np.ndarray, scale: Scale, dtype: Any, decimals: int | None) -> Any:
    """Give an array of ``dtype``, or of its nullable kin if there are gaps it cannot hold."""
    if scale.form in CLOCKED:
        return _clock_cells(numbers, scale, dtype)
    if scale.form == "decimal":
        spell = repr if decimals is None else f"{{:.{max(decimals, 0)}f}}".format
        return _cast([None if x != x else Decimal(spell(x)) for x in numbers.tolist()], dtype)
    if scale.form == "real":
        if isinstance(dtype, np.dtype):
            return numbers.astype(dtype)
        return pd.Series(numbers.astype(scale.storage)).astype(dtype).array
    missing = np.isnan(numbers)
    whole = np.rint(np.where(missing, 0, numbers))
    if scale.exact is None and not _within(whole, scale).all():
        # A rule's value or a stand-in may not fit a narrow type. Clipping would change it.
        scale = replace(scale, storage="int64")
        dtype = np.dtype("int64") if isinstance(dtype, np.dtype) else pd.Int64Dtype()
    integers = np.clip(whole, *_bounds(scale)).astype(scale.storage)
    if scale.exact is not None:
        integers = _swap(numbers, *scale.exact, integers)
    plain = isinstance(dtype, np.dtype) and dtype.kind != "O"
    if plain and not missing.any():
        return integers
    nullable = pd.arrays.IntegerArray(integers, missing)
    if isinstance(dtype, np.dtype):
        return nullable if plain else nullable.to_numpy(object, na_value=None)
    return nullable.astype(dtype)


def rounded(numbers: np.ndarray, scale: Scale, dtype: Any, decimals: int | None) -> np.ndarray:
    """Give the nearest numbers that the column can hold at its precision."""
    if scale.form == "period":
        return _days(_clock(pd.Series(_clock_cells(numbers, scale, dtype)), "period"))
    if scale.local_days:
        wall = pd.DatetimeIndex(_instants(numbers, scale)).tz_localize("UTC").tz_convert(scale.zone)
        days = wall.tz_localize(None).round("D")
        summer = np.ones(len(days), bool)
        midnights = days.tz_localize(scale.zone, ambiguous=summer, nonexistent="shift_forward")
        return _days(midnights.tz_convert(None).to_numpy())
    if scale.form in CLOCKED:
        return _days(_instants(round_to(numbers, decimals), scale))
    numbers = round_to(numbers, 0 if scale.form == "integer" and not decimals else decimals)
    if scale.form == "integer":
        return np.clip(np.rint(numbers), *_bounds(scale))
    if scale.form == "decimal" and isinstance(dtype, pd.ArrowDtype):
        digits, places = dtype.pyarrow_dtype.precision, dtype.pyarrow_dtype.scale
        most = 10.0 ** (digits - places) - 10.0 ** -(decimals or 0)
        return np.clip(numbers, -most, most)
    most = float(np.finfo(scale.storage).max)
    return _as_stored(np.clip(numbers, -most, most), scale, decimals)


def _floats(cells: pd.Series) -> np.ndarray:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind != "O":
        return cells.values.astype(float, copy=False)
    if cells.dtype.kind == "O":
        return np.array(cells.to_numpy(object, na_value=np.nan), float)
    return cells.to_numpy(float, na_value=np.nan)


def _as_stored(numbers: np.ndarray, scale: Scale, decimals: int | None) -> np.ndarray:
    """Give one float64 for each float32, so that 0.1 is 0.1 whichever file it came from."""
    if scale.storage not in ("float32", "float16"):
        return numbers
    with np.errstate(over="ignore"):
        stored = numbers.astype(scale.storage)
        tidy = round_to(stored.astype(float), decimals)
        nearest = np.where(tidy.astype(scale.storage) == stored, tidy, stored)
    return np.where(np.isinf(stored), numbers, nearest)


def _bounds(scale: Scale) -> tuple[float, float]:
    limits = np.iinfo(scale.storage)
    # The largest 64-bit integer rounds up, out of range, as a float.
    top = float(np.nextafter(float(limits.max), 0)) if limits.bits == 64 else float(limits.max)
    return float(limits.min), top


def _within(numbers: np.ndarray, scale: Scale) -> np.ndarray:
    low, high = _bounds(scale)
    return (numbers >= low) & (numbers <= high)


def _apart(numbers: np.ndarray) -> np.ndarray:
    """Move sorted floats up by the fewest representable steps that make them all differ."""
    bits = numbers.view(np.int64)
    rank = np.where(bits < 0, -(bits & np.int64(2**63 - 1)), bits)
    steps = np.arange(len(rank))
    rank = np.maximum.accumulate(rank - steps) + steps
    return np.copysign(np.abs(rank).view(float), rank)


def _swap(items: np.ndarray, old: np.ndarray, new: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    at = np.minimum(np.searchsorted(old, items), len(old) - 1)
    return np.where(old[at] == items, new[at], otherwise)


def _clock(cells: pd.Series, form: Form) -> np.ndarray:
    """Give datetime64 in UTC, or timedelta64."""
    if form == "time":
        spans = [
            dt.datetime.combine(dt.date.min, cell, None) - dt.datetime.min if known else None
            for cell, known in zip(cells, cells.notna(), strict=True)
        ]
        return np.array(spans, "m8[us]")
    if form == "period":
        return cells.dt.start_time.to_numpy()
    if isinstance(cells.dtype, pd.ArrowDtype):
        array = pa.array(cells)
        array = array.cast(pa.timestamp("ms")) if form == "day" else array
        return array.to_numpy(zero_copy_only=False)
    if form == "duration":
        return pd.to_timedelta(cells).to_numpy()
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind == "M":
        return cells.to_numpy()
    return pd.to_datetime(cells, utc=True).dt.tz_convert(None).to_numpy()


def _days(clock: np.ndarray) -> np.ndarray:
    day = _DAY[np.datetime_data(clock.dtype)[0]]
    whole, part = np.divmod(clock.view(np.int64), day)
    return np.where(np.isnat(clock), np.nan, whole + part / day)


def _measure_clock(cells: pd.Series, form: Form) -> tuple[Scale, np.ndarray, int | None]:
    clock = _clock(cells, form)
    unit, seen = np.datetime_data(clock.dtype)[0], clock[~np.isnat(clock)]
    ticks = seen.view(np.int64)
    steps = next(steps for steps in _STEPS if not (ticks % (_DAY[unit] // steps)).any())
    zone = getattr(getattr(cells.dtype, "pyarrow_dtype", cells.dtype), "tz", None)
    if form == "instant" and pd.api.types.is_object_dtype(cells.dtype):
        zone = getattr(cells.dropna().iloc[0], "tzinfo", None)
    scale = Scale(form, unit, zone, steps)
    if zone is not None and steps > 1:
        wall = pd.DatetimeIndex(seen).tz_localize("UTC").tz_convert(zone).tz_localize(None)
        scale = replace(scale, local_days=wall.is_normalized)
    if (_instants(_days(seen), scale) != seen).any():
        distinct = np.unique(seen)
        scale = replace(scale, exact=(_apart(_days(distinct)), distinct.view(np.int64)))
    return scale, to_numbers(cells, form, scale, None), 0 if steps == 1 else None


def _instants(numbers: np.ndarray, scale: Scale) -> np.ndarray:
    """Give datetime64 or timedelta64 at the scale's precision, kept inside what the type holds."""
    day, missing = _DAY[scale.storage], np.isnan(numbers)
    high = float(2**63 // day - 2)
    low = -high
    if scale.form == "time":
        low, high = 0, 1 - 1 / scale.steps_per_day
    elif scale.form in DATES:
        low, high = max(low, -719_162), min(high, 2_932_897 - 1 / scale.steps_per_day)  # 1 to 9999
    days = np.clip(np.where(missing, 0, numbers), low, high)
    whole = np.floor(days)
    steps = np.rint((days - whole) * scale.steps_per_day).astype(np.int64)
    ticks = whole.astype(np.int64) * day + steps * (day // scale.steps_per_day)
    if scale.exact is not None:
        ticks = _swap(numbers, *scale.exact, ticks)
    kind = "M" if scale.form in DATES else "m"
    return np.where(missing, np.iinfo(np.int64).min, ticks).view(f"{kind}8[{scale.storage}]")


def _clock_cells(numbers: np.ndarray, scale: Scale, dtype: Any) -> Any:
    clock = _instants(numbers, scale)
    if scale.form == "day":
        return _cast(clock.astype("M8[D]").tolist(), dtype)
    if scale.form == "time":
        spans = clock.tolist()
        return _cast([None if s is None else (dt.datetime.min + s).time() for s in spans], dtype)
    cells = pd.Series(clock)
    if scale.form == "period":
        return cells.astype(dtype).array
    if scale.zone is not None:
        cells = cells.dt.tz_localize("UTC").dt.tz_convert(scale.zone)
    if scale.text is not None:
        cells = cells.dt.strftime(scale.text)
    if pd.api.types.is_object_dtype(dtype):
        return cells.to_numpy(object, na_value=None)
    return cells.astype(dtype).array


def _cast(items: list[Any], dtype: Any) -> Any:
    return np.array(items, object) if isinstance(dtype, np.dtype) else pd.array(items, dtype)
