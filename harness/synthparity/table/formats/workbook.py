"""Reading Excel workbooks."""

import math
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from synthparity.errors import InputError, unknown
from synthparity.table import limits
from synthparity.table.formats import layout
from synthparity.table.formats.spelling import MISSING, CellReader
from synthparity.table.labels import tidied
from synthparity.table.settings import ReadSettings

SHEET = "synthparity"
"""The one sheet of the workbooks that this package writes."""
EMPTY_ROW = "#N/A"
"""What they hold in a row of gaps, which would otherwise be skipped."""

_FILLED_CELL = re.compile(rb"""[<:]c [^>]*?\br=["']([A-Z]+)(\d+)["'][^>/]*>""")


def read(path: Path, settings: ReadSettings) -> pd.DataFrame:
    """Read the one sheet that holds a table, or the sheet that the settings name."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    what = str(path)
    has_merged = _survey(path)
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        ours = book.sheet_names == [SHEET]
        filled = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
            and (sheet.visible == SheetVisibleEnum.Visible or sheet.name == settings.sheet)
            and (len(book.sheet_names) == 1 or _holds_table(book, sheet.name))
        ]
        name = SHEET if ours else choose(filled, settings.sheet, "sheet", what)
        chosen = book.get_sheet_by_name(name, load_merged_cells=has_merged)
        cells = chosen.to_python(skip_empty_area=False)
        merged = (has_merged and chosen.merged_cell_ranges) or []
    rows = [[cell if type(cell) is str else _spelt(cell) for cell in row] for row in cells]
    # Our own header is the first row, unless someone has since put a title above it.
    named = tidied(rows[0][0]) if ours and all(map(str.strip, rows[0])) else settings.header
    header = layout.find_header(rows[: layout.HEAD_ROWS], named, what)
    for (top, left), (bottom, _) in merged:
        # A cell merged down over several records holds the value of each.
        if header.row < top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    columns = layout.columns_of(rows[header.row + 1 :], len(rows[0]))
    # In our own workbooks a gap is an empty cell, so a cell that says "NA" is a label.
    literal = tuple(text for text in MISSING if ours and text != EMPTY_ROW)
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


def _survey(path: Path) -> bool:
    """Refuse a workbook past the limits. Say if it may merge cells, which takes a second pass."""
    has_merged = False
    with zipfile.ZipFile(path) as archive:
        limits.check_size(sum(part.file_size for part in archive.infolist()), str(path))
        for part in archive.namelist():
            # A sheet is surely small enough if one of these finds nothing, which is quickly seen.
            unmatched = [_address_beyond(n_letters) for n_letters in (1, 2)]
            for block in _blocks(archive, part):
                has_merged = has_merged or b"mergeCell" in block
                unmatched = [pattern for pattern in unmatched if not pattern.search(block)]
            if not unmatched:
                _check_extent(archive, part)
    return has_merged


def _blocks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """Go through a part in blocks that overlap, so that each tag is whole in one of them."""
    tail = b""
    with archive.open(part) as stream:
        for block in limits.blocks(stream, str(archive.filename)):
            yield tail + block
            tail = block[-200:]


def _address_beyond(n_letters: int) -> re.Pattern[bytes]:
    """Match an address with more letters, or with more digits than so many columns leave."""
    n_digits = int(math.log10(limits.MAX_WORKBOOK_CELLS / _column_number(b"Z" * n_letters)))
    return re.compile(rb"""r=["'](?:[A-Z]{%d}|[A-Z]+\d{%d})""" % (n_letters + 1, n_digits + 1))


def _check_extent(archive: zipfile.ZipFile, part: str) -> None:
    """The reader allocates the whole rectangle, which two far-apart cells can make enormous."""
    n_rows = n_columns = 0
    for block in _blocks(archive, part):
        if found := _FILLED_CELL.findall(block):
            n_rows = max(n_rows, *map(int, {number for _, number in found}))
            n_columns = max(n_columns, *map(_column_number, {letters for letters, _ in found}))
            limits.check_shape(n_rows, n_columns, str(archive.filename), limits.MAX_WORKBOOK_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1][:9]))


def _spelt(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 2**53 else repr(cell)
    return str(pd.Timedelta(cell)) if hasattr(cell, "total_seconds") else str(cell)
