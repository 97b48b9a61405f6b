"""Finding the table in a grid of text: the header under a title, row names, empty edges."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthparity.errors import InputError
from synthparity.table.formats.spelling import CellReader
from synthparity.table.infer import refuse_duplicates
from synthparity.table.labels import tidied
from synthparity.table.limits import check_shape

HEAD_ROWS = 60

_DATUM = re.compile(r"[+-]?[.,]?\d[\d.,/:-]*([eE][+-]?\d+)?")
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)

Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    """The header's position among the rows, and its names without trailing empty ones."""

    row: int
    names: tuple[str, ...]


def find_header(head: Sequence[Row], named: str | None, what: str) -> Header:
    """Find the header among a file's first rows, or the row that holds the name ``named``."""
    rows = [trimmed([tidied(cell) for cell in row]) for row in head]
    check_shape(1, max(map(len, rows), default=0), what)
    if not any(rows):
        raise InputError(f"{what} is empty.")
    if named is not None:
        position = next((at for at, row in enumerate(rows) if named in row), None)
        if position is None:
            raise InputError(f"None of the first {HEAD_ROWS} rows of {what} holds `{named}`.")
    else:
        position = _first_full_row(rows)
        if _is_data(rows[position], [row for row in rows[position + 1 :] if row]):
            raise InputError(
                f"Row {position + 1} of {what} looks like data, not column names. Add a row of "
                "names, or if those are the names, give one of them as `header` under [read]."
            )
    return Header(position, tuple(rows[position]))


def trimmed(row: Row) -> Row:
    """Drop a row's trailing empty cells."""
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return row[:end]


def _first_full_row(rows: Sequence[Row]) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    has_data = [any(map(_DATUM.fullmatch, row)) for row in rows]
    width = max(filled)
    for at, row in enumerate(rows):
        has_row_names = filled[at] == width - 1 > 0 and not row[0]
        if filled[at] <= width / 2 and not has_row_names:
            continue
        # Export details and the names of column groups have fewer cells than the header below.
        fuller = next((n for n in range(at, min(at + 10, len(rows))) if filled[n] > filled[at]), at)
        is_title = fuller > at and not has_data[fuller] and any(has_data[fuller:])
        if has_row_names or not is_title:
            return at
    return filled.index(width)


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Taking a record for the header would publish it. Years and 0, 1, 2 do make names."""
    numbers = [cell for cell in row if _DATUM.fullmatch(cell)]
    if not numbers:
        others = [other for other in below if other != row]
        columns = ({x[at] for x in others if at < len(x)} - {""} for at in range(len(row)))
        return all(cell in seen and len(seen) > 1 for cell, seen in zip(row, columns, strict=True))
    if all(cell.isdecimal() and len(cell) < 5 for cell in numbers):
        steps = {int(b) - int(a) for a, b in pairwise(numbers)}
        if len(steps) == 1 and min(steps) > 0 and (len(numbers) > 2 or min(steps) == 1):
            return False
        if list(row) == ["0"]:
            return False
    for at, cell in enumerate(row):
        column = [other[at] for other in below if at < len(other) and other[at]]
        of_numbers = sum(bool(_DATUM.fullmatch(text)) for text in column) > len(column) / 2
        if of_numbers and len(cell) > 0 and cell not in numbers and cell not in ("NA", "?", "."):
            return False
    return True


def columns_of(rows: Sequence[Row], width: int) -> list[pa.Array]:
    """Turn rows of exactly ``width`` cells into columns."""
    return [pa.array([row[at] for row in rows], pa.large_string()) for at in range(width)]


def assemble(header: Header, columns: Sequence[pa.Array], reader: CellReader) -> pd.DataFrame:
    """Make the DataFrame from the text under the header, which may be wider than the header."""
    rows = _filled_rows(columns)
    if not len(rows):
        raise InputError(f"{reader.what} has a header but no rows.")
    kept = []
    for at, cells in enumerate(columns):
        cells = cells[: len(rows)] if rows[-1] == len(rows) - 1 else cells.take(rows)
        name = header.names[at] if at < len(header.names) else ""
        if name or not _is_padding(cells, first=at == 0):
            kept.append((name or f"column_{at + 1}", cells))
    refuse_duplicates([name for name, _ in kept], reader.what)
    row_numbers = rows + header.row + 2
    for name, cells in kept[:3]:
        last = cells[-1].as_py()
        says_total = last and _TOTAL.fullmatch(last.strip()) and name not in reader.settings.text
        if says_total and pc.sum(pc.equal(cells, last)).as_py() == 1:
            raise InputError(
                f"Row {row_numbers[-1]} of {reader.what} looks like totals. Delete it, or if "
                f"it is a record, list `{name}` in `text` under [read]."
            )
    return reader.frame(dict(kept), row_numbers)


def _is_blank(cells: pa.Array) -> np.ndarray:
    blank = pc.or_(pc.equal(pc.binary_length(cells), 0), pc.utf8_is_space(cells))
    return blank.fill_null(False).to_numpy(zero_copy_only=False)


def _filled_rows(columns: Sequence[pa.Array]) -> np.ndarray:
    blank = np.flatnonzero(_is_blank(columns[0]))
    for cells in columns[1:]:
        if len(blank):
            start = blank[0]
            blank = blank[_is_blank(cells[start : blank[-1] + 1])[blank - start]]
    return np.delete(np.arange(len(columns[0])), blank)


def _is_padding(cells: pa.Array, first: bool) -> bool:
    """An unnamed column is dropped if it is empty, or holds R's row names or pandas' index."""
    return bool(_is_blank(cells).all()) or (first and _all_differ(cells))


def _all_differ(cells: pa.Array) -> bool:
    with suppress(pa.ArrowInvalid):
        # Rising row numbers are far quicker to recognise than distinct texts.
        if cells[0].as_py() in ("0", "1") and (np.diff(cells.cast(pa.int64())) > 0).all():
            return True
    return len(cells.unique()) == len(cells)
