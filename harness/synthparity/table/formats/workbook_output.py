"""Writing Excel workbooks."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from synthparity.errors import InputError
from synthparity.table import scales
from synthparity.table.formats.text_output import as_text
from synthparity.table.formats.workbook import EMPTY_ROW, SHEET
from synthparity.table.notes import NO_NOTES, TAG_OF, Notes, notes_of

_MOST_ROWS = 1_048_575
_LONGEST_TEXT = 32_767
_DAYS_TO_1970 = 25_569
_MARCH_1900 = 61


class _AllDigits(float):
    """XlsxWriter prints 16 digits, one fewer than some doubles need."""

    def __format__(self, spec: str) -> str:
        return repr(float(self)).removesuffix(".0").upper()


def write(frame: pd.DataFrame, path: Path) -> None:
    """Write one sheet. Text is always written as text, never as a formula or a link."""
    from xlsxwriter import Workbook

    if len(frame) > _MOST_ROWS:
        raise InputError(f"A workbook holds {_MOST_ROWS:,} rows at most. Write .csv or .parquet.")
    notes = notes_of(frame)
    columns = [_cells(cells, notes.get(str(key), NO_NOTES)) for key, cells in frame.items()]
    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as book:
        sheet = book.add_worksheet(SHEET)
        sheet.freeze_panes(1, 0)
        styles = [book.add_format({"num_format": style}) if style else None for _, style in columns]
        for at, (key, (_, style)) in enumerate(zip(frame.columns, columns, strict=True)):
            sheet.set_column(at, at, min(max(len(str(key)), len(style), 8) + 2, 40))
            _put_text(sheet, 0, at, str(key))
        for row, items in enumerate(zip(*(items for items, _ in columns), strict=True), 1):
            if all(item is None for item in items):
                sheet.write_string(row, 0, EMPTY_ROW)
            for at, item in enumerate(items):
                if isinstance(item, str):
                    _put_text(sheet, row, at, item)
                elif isinstance(item, bool):
                    sheet.write_boolean(row, at, item)
                elif item is not None:
                    sheet.write_number(row, at, _AllDigits(item), styles[at])


def _put_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take such a string for its own markup and copy it in unescaped.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text)


def _cells(cells: pd.Series, notes: Notes) -> tuple[Iterable[Any], str]:
    """Give a column's items and number format; as text whatever Excel's numbers cannot hold."""
    form = scales.form_of(cells)
    if cells.dtype.kind == "b":
        return cells.to_numpy(object, na_value=None).tolist(), ""
    if form in ("real", "integer", "decimal", "day", "instant"):
        scale, numbers, _ = scales.measure(cells, form)
        style, fits = "", not (abs(numbers) >= (1e15 if form == "integer" else 1e308)).any()
        if form in scales.DATES:
            numbers = numbers + _DAYS_TO_1970
            style = "yyyy-mm-dd" if scale.steps_per_day == 1 else "yyyy-mm-dd hh:mm:ss"
            fits = not (numbers < _MARCH_1900).any() and scale.steps_per_day <= 86_400
        if fits and scale.zone is None:
            items = numbers.astype(object)
            items[np.isnan(numbers)] = None
            for code in TAG_OF.keys() & notes.missing:
                items[numbers == code] = f".{TAG_OF[code]}"
            return items, style
    texts = as_text(cells, notes).to_pylist()
    if any(text and len(text) > _LONGEST_TEXT for text in texts):
        raise InputError(
            f"Column `{cells.name}` has text too long for a workbook. Write .csv or .parquet."
        )
    return texts, ""
