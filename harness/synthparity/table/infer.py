"""Inferring a Schema from the original table."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from synthparity.errors import InputError, unknown
from synthparity.table import identifiers, labels, scales
from synthparity.table.encoded import Table
from synthparity.table.limits import check_shape
from synthparity.table.notes import NO_NOTES, Notes, notes_of
from synthparity.table.schema import Column, Kind, Schema
from synthparity.table.settings import ColumnSettings

_FACTOR_KINDS = ("category", "ordered", "logical")
_TEXT_DATES = {10: "%Y-%m-%d", 16: "%Y-%m-%d{}%H:%M", 19: "%Y-%m-%d{}%H:%M:%S"}


def infer_schema(
    original: pd.DataFrame, columns: Mapping[str, ColumnSettings] | None = None
) -> Schema:
    """Say what each column is. ``columns`` overrides the inference."""
    return encode(original, columns).schema


def encode(original: pd.DataFrame, columns: Mapping[str, ColumnSettings] | None = None) -> Table:
    """Infer the original's schema and encode it."""
    names = checked_names(original, "The table")
    settings = {str(name): given for name, given in (columns or {}).items()}
    for name in settings:
        if name not in names:
            raise unknown("column", name, names, "`columns`")
    notes = notes_of(original)
    values = np.empty((len(names), len(original)))
    found = []
    for name, (key, cells), numbers in zip(names, original.items(), values, strict=True):
        column, numbers[:] = _read(name, key, cells, settings.get(name), notes.get(name, NO_NOTES))
        found.append(column)
    refuse_infinities(values, names, "")
    for position, column in enumerate(found):
        given = settings.get(column.name)
        kind = given.kind if given else None
        if kind is None and not (given and given.levels):
            kind = _special_kind(column, values[position], values)
        elif kind == "constant" and not is_constant(values[position]):
            raise InputError(
                f"Column `{column.name}` has several values, so its `kind` cannot be constant."
            )
        if kind and kind != column.kind:
            found[position] = replace(column, kind=kind)
    return Table(Schema(tuple(found)), values)


def checked_names(frame: pd.DataFrame, what: str) -> list[str]:
    """Give a frame's column names as text, refusing a frame that cannot be used at all."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{what} must be a pandas DataFrame, not {type(frame).__name__}.")
    check_shape(len(frame), frame.shape[1], what)
    if 0 in frame.shape:
        raise InputError(f"{what} has no {'rows' if frame.shape[1] else 'columns'}.")
    names = [str(key) for key in frame.columns.tolist()]
    refuse_duplicates(names, what)
    return names


def refuse_duplicates(names: Sequence[str], what: str) -> None:
    """Refuse two columns of one name."""
    if len(set(names)) < len(names):
        name, count = Counter(names).most_common(1)[0]
        raise InputError(f"{what} has {count} columns named `{name}`. Give each its own name.")


def refuse_infinities(values: np.ndarray, names: Sequence[str], where: str) -> None:
    """Refuse encoded cells that are infinite."""
    infinite = np.isinf(values).any(axis=1)
    if infinite.any():
        raise InputError(
            f"Column `{names[infinite.argmax()]}`{where} holds infinite values. "
            "Replace them with missing values or with a finite code."
        )


def _read(
    name: str, key: Hashable, cells: pd.Series, given: ColumnSettings | None, notes: Notes
) -> tuple[Column, np.ndarray]:
    dtype, wanted = cells.dtype, given.kind if given else None
    if dtype.kind == "c":
        raise InputError(f"Column `{name}` holds complex numbers. Split it in two, or drop it.")
    form, text = scales.form_of(cells), None
    as_factor = wanted in _FACTOR_KINDS or bool(given and given.levels)
    if form is None or as_factor:
        codes, levels = labels.distinct(cells, name)
        if not as_factor and not isinstance(dtype, pd.CategoricalDtype):
            text = _date_pattern(levels)
        if not text and wanted not in ("numeric", "date"):
            return _factor(Column(name, key, "category", dtype, notes=notes), codes, levels, given)
        cells = labels.quantities(codes, levels, "instant" if text or wanted == "date" else "real")
        if cells is None:
            what = "dates written year first" if wanted == "date" else "numbers"
            raise InputError(f"Column `{name}` cannot be {wanted}: not all its values are {what}.")
        form, dtype = scales.form_of(cells) or "real", dtype if text else cells.dtype
    scale, numbers, decimals = scales.measure(cells, form)
    kind: Kind = "date" if form in scales.DATES else "numeric"
    if wanted in ("numeric", "date") and wanted != kind:
        raise InputError(f"Column `{name}` is {kind}, so its `kind` cannot be {wanted}.")
    if given and given.decimals is not None:
        decimals = given.decimals
    scale = replace(scale, text=text) if text else scale
    missing = _missing_codes(numbers, notes) if form not in scales.CLOCKED else ()
    return Column(name, key, kind, dtype, None, decimals, missing, scale, notes), numbers


def _date_pattern(levels: Sequence[object]) -> str | None:
    """Recognise ISO dates that were left as text, as ``pandas.read_csv`` leaves them."""
    first = levels[0] if levels else None
    if not isinstance(first, str) or not labels.ISO_DATE.fullmatch(first):
        return None
    pattern = _TEXT_DATES.get(len(first), "").format(first[10:11])
    if not pattern or not all(isinstance(text, str) and len(text) == len(first) for text in levels):
        return None
    return None if pd.to_datetime(levels, format=pattern, errors="coerce").hasnans else pattern


def _factor(
    column: Column, codes: np.ndarray, found: list[object], given: ColumnSettings | None
) -> tuple[Column, np.ndarray]:
    dtype, kind = column.dtype, column.kind
    if isinstance(dtype, pd.CategoricalDtype):
        levels, kind = found, "ordered" if dtype.ordered else kind
    elif isinstance(dtype, pd.ArrowDtype) and pa.types.is_dictionary(dtype.pyarrow_dtype):
        levels, kind = found, "ordered" if dtype.pyarrow_dtype.ordered else kind
    elif dtype.kind == "b" or (found and all(isinstance(x, bool | np.bool_) for x in found)):
        levels, kind = [False, True], "logical"
    else:
        levels = labels.in_order(found)
    if given and given.levels:
        levels = _listed_levels(column, levels, given.levels, codes, found)
    if given and given.kind == "logical" and len(levels) != 2:
        raise InputError(f"Column `{column.name}` needs exactly two values to be logical.")
    position = {level: at for at, level in enumerate(levels)}
    numbers = labels.recode(codes, [position.get(label, np.nan) for label in found])
    return replace(column, kind=kind, levels=tuple(levels)), numbers


def _listed_levels(
    column: Column,
    inferred: list[object],
    listed: Sequence[object],
    codes: np.ndarray,
    found: list[object],
) -> list[object]:
    find = labels.LevelFinder(inferred, column.notes.value_labels)
    levels = [label if (at := find(label)) is None else inferred[at] for label in listed]
    if len(set(levels)) < len(levels):
        raise InputError(f"`levels` of column `{column.name}` lists a level twice.")
    if left_out := {found[code] for code in np.unique(codes[codes >= 0])} - set(levels):
        raise InputError(
            f"`levels` of column `{column.name}` leaves out {len(left_out)} of its values. "
            "List them all."
        )
    return levels


def _missing_codes(numbers: np.ndarray, notes: Notes) -> tuple[float, ...]:
    codes = {float(code) for code in notes.missing if not isinstance(code, str)}
    for low, high in notes.missing_ranges:
        codes.update(np.unique(numbers[(numbers >= low) & (numbers <= high)]).tolist())
    return tuple(sorted(codes))


def is_constant(numbers: np.ndarray) -> bool:
    """Tell one value throughout. With gaps it is not: where they fall has to be synthesized."""
    first, last = numbers[0], numbers[-1]
    if first != first:
        return bool(np.isnan(numbers).all())
    return bool(first == last and (numbers == first).all())


def _special_kind(column: Column, numbers: np.ndarray, values: np.ndarray) -> Kind | None:
    if is_constant(numbers):
        return "constant"
    if column.kind == "category":
        return identifiers.kind_of_labels(column.name, numbers, column.levels or (), values)
    if (
        column.kind == "numeric"
        and column.decimals == 0
        and column.scale.form not in scales.CLOCKED
    ):
        if column.missing_codes:
            numbers = np.where(np.isin(numbers, column.missing_codes), np.nan, numbers)
        if identifiers.is_identifier_number(column.name, numbers, values):
            return "identifier"
    return None
