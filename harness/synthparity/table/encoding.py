"""From DataFrames to encoded tables and back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from synthparity.errors import InputError
from synthparity.table import labels, scales
from synthparity.table.encoded import Table
from synthparity.table.infer import encode, refuse_infinities
from synthparity.table.names import counterparts
from synthparity.table.notes import NO_NOTES, Notes, notes_of, with_notes
from synthparity.table.schema import Column, Schema

__all__ = ["align", "decode", "encode"]

_OTHER = "synthetic or holdout table"


def align(original: Table, others: Sequence[pd.DataFrame]) -> list[Table]:
    """Encode synthetic or holdout tables as the original is, matching by name and label.

    Returns the original and then the others, all with one schema. Labels that the original
    lacks become further levels after its own, so the original's codes do not change. Columns
    that the original lacks are ignored.
    """
    schema = original.schema
    added: list[dict[Any, tuple[int, Any]]] = [{} for _ in schema]
    encoded = []
    for other in others:
        places, notes = counterparts(schema.names, other, f"A {_OTHER}"), notes_of(other)
        series = [(str(key), cells) for key, cells in other.items()]
        values = np.empty((len(schema), len(other)))
        for column, numbers, new in zip(schema, values, added, strict=True):
            if column.name not in places:
                raise InputError(
                    f"A {_OTHER} lacks the original's column `{column.name}`. Add it, or drop it "
                    "from the original."
                )
            name, cells = series[places[column.name]]
            if column.levels is None:
                numbers[:] = _numbers(column, cells)
            else:
                numbers[:] = _codes(column, cells, notes.get(name, NO_NOTES), new)
        refuse_infinities(values, schema.names, f" of a {_OTHER}")
        encoded.append(values)
    if any(added):
        schema = Schema(tuple(map(_extended, schema, added)))
    return [Table(schema, values) for values in (original.values, *encoded)]


def decode(table: Table) -> pd.DataFrame:
    """Give a DataFrame with the original's names and dtypes, and a fresh index.

    Categories and value labels come from each column's ``levels`` alone.
    """
    arrays, notes = {}, {}
    for position, (column, numbers) in enumerate(zip(table.schema, table.values, strict=True)):
        cells = column.cells(numbers)
        # Left to itself, pandas would guess a new dtype for an array of objects.
        is_objects = isinstance(cells, np.ndarray) and cells.dtype.kind == "O"
        arrays[position] = pd.Series(cells, dtype=object, copy=False) if is_objects else cells
        if column.notes != NO_NOTES:
            notes[column.name] = _released_notes(column, numbers)
    frame = pd.DataFrame(arrays, copy=False)
    frame.columns = table.schema.header.copy()
    return with_notes(frame, notes)


def _released_notes(column: Column, numbers: np.ndarray) -> Notes:
    """Keep a value label only while its level exists, or its number occurs or means missing."""
    notes = column.notes
    if not notes.value_labels:
        return notes
    if column.levels is not None:
        present = set(column.levels)
    elif column.kind == "identifier":
        present = set()
    else:
        codes = [code for code, _ in notes.value_labels if not isinstance(code, str)]
        present = {*np.array(codes)[np.isin(codes, numbers)].tolist(), *column.missing_codes}
    kept = tuple(pair for pair in notes.value_labels if not present.isdisjoint(pair))
    return replace(notes, value_labels=kept)


def _numbers(column: Column, cells: pd.Series) -> np.ndarray:
    form, own = scales.form_of(cells), column.scale.form
    if form is None:
        codes, found = labels.distinct(cells, column.name)
        code_of = {text: code for code, text in column.notes.value_labels}
        parsed = labels.quantities(codes, [code_of.get(label, label) for label in found], own)
        if parsed is not None:
            cells, form = parsed, scales.form_of(parsed)
    if form is not None and _family(form) == _family(own):
        return scales.to_numbers(cells, form, column.scale, column.decimals)
    if cells.isna().all():
        return np.full(len(cells), np.nan)
    raise InputError(
        f"Column `{column.name}` holds {_family(own)} in the original, but other values in a "
        f'{_OTHER}. Correct that table, or give the column `kind = "category"` in the spec.'
    )


def _family(form: scales.Form) -> str:
    return "dates" if form in scales.DATES else "times" if form in scales.CLOCKED else "numbers"


def _codes(
    column: Column, cells: pd.Series, notes: Notes, added: dict[Any, tuple[int, Any]]
) -> np.ndarray:
    codes, found = labels.distinct(cells, column.name)
    positions: list[Any] = [column.find_level(label) for label in found]
    if None in positions:
        twins = {a: b for pair in notes.value_labels for a, b in (pair, pair[::-1])}
        used = np.bincount(codes[codes >= 0], minlength=len(found))
        for at, label in enumerate(found):
            if positions[at] is None and label in twins:
                positions[at] = column.find_level(twins[label])
            if positions[at] is None and used[at]:
                new = (column.n_levels + len(added), label)
                positions[at] = added.setdefault(labels.meaning(label), new)[0]
    return labels.recode(codes, positions)


def _extended(column: Column, added: dict[Any, tuple[int, Any]]) -> Column:
    if not added:
        return column
    return replace(column, levels=(*(column.levels or ()), *(new for _, new in added.values())))
