"""The levels of factors: finding them, matching another table's to them, and restoring cells."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Number
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa

from synthparity.errors import InputError

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?")


def distinct(cells: pd.Series, name: str) -> tuple[np.ndarray, list[Any]]:
    """Give each cell's position (-1 if missing) in a list of labels, and that list."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.array.codes, cells.dtype.categories.tolist()
    if isinstance(cells.dtype, pd.ArrowDtype) and pa.types.is_dictionary(cells.dtype.pyarrow_dtype):
        cells = cells.astype(pd.ArrowDtype(cells.dtype.pyarrow_dtype.value_type))
    try:
        codes, labels = cells.array.factorize()
    except (TypeError, pa.ArrowNotImplementedError):
        raise InputError(
            f"Column `{name}` holds lists or other nested values. Give it one value a cell, "
            "or drop it."
        ) from None
    return codes, labels.tolist()


def in_order(labels: Iterable[Any]) -> list[Any]:
    """Sort labels the same way on every machine: text by code point, mixed types apart."""
    labels = list(labels)
    try:
        return sorted(labels)
    except TypeError:
        return sorted(labels, key=lambda x: (0, x) if isinstance(x, Number) else (1, str(x)))


def recode(codes: np.ndarray, positions: Sequence[float]) -> np.ndarray:
    """Turn codes from :func:`distinct` into encoded cells, given each label's number."""
    return np.array([*positions, np.nan], float).take(codes)


def level_counts(numbers: np.ndarray, n_levels: int) -> np.ndarray:
    """Count the encoded cells at each level, leaving out the missing ones."""
    missing = np.isnan(numbers)
    seen = numbers[~missing] if missing.any() else numbers
    return np.bincount(seen.astype(np.intp), minlength=n_levels)


def tidied(text: str) -> str:
    """Give one spelling to texts that look the same: accents, no-break spaces and line ends."""
    text = normalize("NFC", text.strip()).replace("\N{NO-BREAK SPACE}", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def meaning(label: Any) -> Any:
    """Give what a label stands for whatever file held it: ``"007"``, 7 and 7.0 agree."""
    if isinstance(label, dt.date):
        return pd.Timestamp(label)
    if isinstance(label, Number):
        return label
    text = tidied(label.decode(errors="replace") if isinstance(label, bytes) else str(label))
    if _NUMBER.fullmatch(text):
        number = Decimal(text)
        return int(number) if number == number.to_integral_value() else float(number)
    if ISO_DATE.fullmatch(text):
        return text if pd.isna(date := pd.to_datetime(text, errors="coerce")) else date
    return {"true": True, "false": False}.get(text.lower(), text)


class LevelFinder:
    """Finds a label among levels: as it is, else by its meaning, else by its code in a file."""

    def __init__(self, levels: Sequence[Any], value_labels: Sequence[tuple[Any, str]]) -> None:
        self._exact = {level: position for position, level in enumerate(levels)}
        self._value_labels = value_labels
        self._loose: dict[Any, int | None] | None = None

    def __call__(self, label: Any) -> int | None:
        if label in self._exact:
            return self._exact[label]
        if self._loose is None:
            loose: dict[Any, int | None] = {}
            for level, position in self._exact.items():
                key = meaning(level)
                loose[key] = None if key in loose else position
            for code, text in self._value_labels:
                position_of_either = self._exact.get(text, self._exact.get(code))
                loose.setdefault(meaning(code), position_of_either)
                loose.setdefault(meaning(text), position_of_either)
            self._loose = loose
        return self._loose.get(meaning(label))


def level_array(levels: Sequence[Any], dtype: Any) -> Any:
    """Give the levels as a pandas array of ``dtype`` if it holds them all, else of objects."""
    objects = np.fromiter(levels, object, len(levels))
    if not pd.api.types.is_object_dtype(dtype):
        try:
            typed = pd.array(list(levels), dtype)
            if typed.tolist() == list(levels):
                return typed
        except (TypeError, ValueError, OverflowError, pa.ArrowException):
            pass
    return pd.arrays.NumpyExtensionArray(objects)


def level_holder(levels: Sequence[Any], dtype: Any) -> Any:
    """Prepare what :func:`to_labels` needs. It knows nothing of levels that are not listed."""
    if isinstance(dtype, pd.CategoricalDtype):
        if dtype.categories.tolist() == list(levels):
            return dtype
        array = level_array(levels, dtype.categories.dtype)
        kept = getattr(array.dtype, "numpy_dtype", None) == np.dtype(object)
        return pd.CategoricalDtype(pd.Index(array, dtype=object if kept else None), dtype.ordered)
    if isinstance(dtype, pd.ArrowDtype) and pa.types.is_dictionary(dtype.pyarrow_dtype):
        return level_array(levels, pd.ArrowDtype(dtype.pyarrow_dtype.value_type))
    return level_array(levels, dtype)


def to_labels(numbers: np.ndarray, holder: Any, dtype: Any) -> Any:
    """Give the cells of an encoded factor."""
    missing = np.isnan(numbers)
    gaps = bool(missing.any())
    codes = (np.where(missing, -1, numbers) if gaps else numbers).astype(np.int32)
    if isinstance(holder, pd.CategoricalDtype):
        return pd.Categorical.from_codes(codes, dtype=holder)
    if type(holder) is pd.arrays.NumpyExtensionArray:
        plain = np.asarray(holder)
        if plain.dtype.kind == "O":
            return np.append(plain, np.array([None]))[codes]
        if not gaps or plain.dtype.kind == "f":
            return np.append(plain, plain.dtype.type("nan"))[codes] if gaps else plain[codes]
        holder = pd.array(plain)
    if isinstance(holder.dtype, pd.ArrowDtype) and pa.types.is_dictionary(dtype.pyarrow_dtype):
        kind = dtype.pyarrow_dtype
        indices = pa.array(codes, kind.index_type, mask=missing)
        coded = pa.DictionaryArray.from_arrays(indices, pa.array(holder), ordered=kind.ordered)
        return pd.arrays.ArrowExtensionArray(coded)
    return holder.take(codes, allow_fill=gaps)


def quantities(codes: np.ndarray, labels: Sequence[Any], form: str) -> pd.Series | None:
    """Read labels as quantities of a form, and give the cells; ``None`` if some label is not."""
    try:
        if form in ("day", "instant", "period"):
            texts = [str(label).strip() for label in labels]
            parsed = pd.to_datetime(texts, format="ISO8601", utc=True).tz_convert(None)
        elif form in ("duration", "time"):
            texts = [re.sub(r"^(\d+:\d\d)$", r"\1:00", str(label).strip()) for label in labels]
            parsed = pd.to_timedelta(texts)
        else:
            parsed = pd.Index(pd.to_numeric([meaning(label) for label in labels]) * 1)
    except (ValueError, TypeError, OverflowError):
        return None
    return pd.Series(parsed.array.take(codes, allow_fill=True))
