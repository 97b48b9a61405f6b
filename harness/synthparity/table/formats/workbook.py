"""Excel workbooks."""

import re
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from synthparity.errors import InputError, unknown
from synthparity.table import limits, scales
from synthparity.table.formats import layout
from synthparity.table.formats.spelling import MISSING, CellReader
from synthparity.table.formats.text_output import as_text
from synthparity.table.notes import NO_NOTES, TAGGED_MISSING, Notes, notes_of
from synthparity.table.settings import ReadSettings

_SHEET = "synthparity"
_EMPTY_ROW = "#N/A"
_MOST_ROWS = 1_048_575
_LONGEST_TEXT = 32_767
_FILLED_CELL = re.compile(rb"""[<:]c [^>]*?\br=["']([A-Z]+)(\d+)["'][^>/]*>""")
_DAYS_TO_1970 = 25_569
_MARCH_1900 = 61


class _AllDigits(float):
    """XlsxWriter prints 16 digits, one fewer than some doubles need."""

    def __format__(self, spec: str) -> str:
        return repr(float(self)).removesuffix(".0").upper()


def read(path: Path, settings: ReadSettings) -> pd.DataFrame:
    """Read the one sheet that holds a table, or the sheet that the settings name."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    what = str(path)
    _check_extent(path)
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        ours = book.sheet_names == [_SHEET]
        filled = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
            and (sheet.visible == SheetVisibleEnum.Visible or sheet.name == settings.sheet)
            and (len(book.sheet_names) == 1 or _holds_table(book, sheet.name))
        ]
        name = _SHEET if ours else choose(filled, settings.sheet, "sheet", what)
        chosen = book.get_sheet_by_name(name, load_merged_cells=True)
        cells, merged = chosen.to_python(skip_empty_area=False), chosen.merged_cell_ranges or []
    rows = [[_spelt(cell) for cell in row] for row in cells]
    named = (rows[0][0].strip() if ours else None) or settings.header
    header = layout.find_header(rows[: layout.HEAD_ROWS], named, what)
    for (top, left), (bottom, _) in merged:
        # A cell merged down over several records holds the value of each.
        if header.row < top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    columns = layout.columns_of(rows[header.row + 1 :], len(rows[0]))
    # In our own workbooks a gap is an empty cell, so a cell that says "NA" is a label.
    literal = tuple(text for text in MISSING if ours and text != _EMPTY_ROW)
    return layout.assemble(header, columns, CellReader(settings, what, ",", literal))


def choose(names: Sequence[str], wanted: str | None, kind: str, what: str) -> str:
    """Pick one of the tables in a file, never guessing between two."""
    if not names:
        raise InputError(f"{what} has no {kind} with a table in it.")
    if wanted is not None and wanted not in names:
        raise unknown(kind, wanted, names, what)
    if wanted is None and len(names) > 1:
        raise InputError(
            f"{what} has several {kind}s: {', '.join(names[:20])}. "
            "Choose one with --sheet, or as `sheet` under [read]."
        )
    return wanted or names[0]


def _holds_table(book: Any, name: str) -> bool:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.height > 1 and sheet.width > 1


def _check_extent(path: Path) -> None:
    """The reader allocates the whole rectangle, which two far-apart cells can make enormous."""
    with zipfile.ZipFile(path) as archive:
        limits.check_size(sum(part.file_size for part in archive.infolist()), str(path))
        for part in archive.namelist():
            n_rows, n_columns, tail = 0, 0, b""
            with archive.open(part) as stream:
                for block in limits.blocks(stream, str(path)):
                    if found := _FILLED_CELL.findall(tail + block):
                        letters, numbers = map(set, zip(*found, strict=True))
                        n_rows = max(n_rows, *map(int, numbers))
                        n_columns = max(n_columns, *map(_column_number, letters))
                        limits.check_shape(n_rows, n_columns, str(path), limits.MAX_WORKBOOK_CELLS)
                    tail = block[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1][:9]))


def _spelt(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 2**53 else repr(cell)
    return str(pd.Timedelta(cell)) if hasattr(cell, "total_seconds") else str(cell)


def write(frame: pd.DataFrame, path: Path) -> None:
    """Write one sheet. Text is always written as text, never as a formula or a link."""
    from xlsxwriter import Workbook

    if len(frame) > _MOST_ROWS:
        raise InputError(f"A workbook holds {_MOST_ROWS:,} rows at most. Write .csv or .parquet.")
    notes = notes_of(frame)
    columns = [_cells(cells, notes.get(str(key), NO_NOTES)) for key, cells in frame.items()]
    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as book:
        sheet = book.add_worksheet(_SHEET)
        sheet.freeze_panes(1, 0)
        styles = [book.add_format({"num_format": style}) if style else None for _, style in columns]
        for at, (key, (_, style)) in enumerate(zip(frame.columns, columns, strict=True)):
            sheet.set_column(at, at, min(max(len(str(key)), len(style), 8) + 2, 40))
            _put_text(sheet, 0, at, str(key))
        for row, items in enumerate(zip(*(items for items, _ in columns), strict=True), 1):
            if all(item is None for item in items):
                sheet.write_string(row, 0, _EMPTY_ROW)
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
    texts = as_text(cells, notes).to_pylist()
    if form in ("real", "integer", "decimal", "day", "instant"):
        scale, numbers, _ = scales.measure(cells, form)
        style, fits = "", not (abs(numbers) >= (1e15 if form == "integer" else 1e308)).any()
        if form in scales.DATES:
            numbers = numbers + _DAYS_TO_1970
            style = "yyyy-mm-dd" if scale.steps_per_day == 1 else "yyyy-mm-dd hh:mm:ss"
            fits = not (numbers < _MARCH_1900).any() and scale.steps_per_day <= 86_400
        if fits and scale.zone is None:
            tags = set(notes.missing) & set(TAGGED_MISSING.values())
            pairs = zip(numbers.tolist(), texts, strict=True)
            return [text if text is None or x in tags else x for x, text in pairs], style
    if any(text and len(text) > _LONGEST_TEXT for text in texts):
        raise InputError(
            f"Column `{cells.name}` has text too long for a workbook. Write .csv or .parquet."
        )
    return texts, ""
