"""Reading CSV and TSV files, plain or gzipped."""

import codecs
import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from synthparity.errors import InputError
from synthparity.table.formats import layout
from synthparity.table.formats.spelling import MISSING, CellReader
from synthparity.table.limits import MAX_CELLS, blocks, check_shape, check_size
from synthparity.table.settings import ReadSettings

_SEPARATORS = ",;\t|"
_HEAD_CHARACTERS = 2**22
_BLOCK = 2**18
_LARGE_BYTES = 2**28
_SIGNATURES = {
    b"PK\x03\x04": "a workbook or zip archive",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook",
    b"\x1f\x8b": "gzipped",
    b"PAR1\x15": "Parquet",
    b"$FL2": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"%PDF": "a PDF",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b'{"': "JSON",
    b"[{": "JSON",
}


def read(path: Path, settings: ReadSettings) -> pd.DataFrame:
    """Read a text table."""
    what = str(path)
    check_size(path.stat().st_size, what)
    encoding = codecs.lookup(settings.encoding).name
    encoding = "utf-8-sig" if encoding == "utf-8" else encoding
    with _open(path) as stream:
        start = stream.read(16)
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            raise InputError(f"{what} is {kind}, not a text table. Check its extension.")
    with io.TextIOWrapper(_open(path), encoding) as text:
        head = text.read(_HEAD_CHARACTERS)
    if "\0" in head:
        raise InputError(
            f"{what} holds NUL bytes, so it is not plain text. If it is UTF-16, pass "
            "--encoding utf-16."
        )
    separator = _separator(head[: 2**18], settings, what)
    rows = list(islice(_rows(head, separator), layout.HEAD_ROWS))
    rows = [[] if row and re.fullmatch("sep=.?", row[0]) else row for row in rows]
    header = layout.find_header(rows, settings.header, what)
    if _is_packed(path) or path.stat().st_size > _LARGE_BYTES:
        # Such a file is measured before any of it is held in memory.
        with _open(path) as stream:
            check_shape(sum(map(_n_lines, blocks(stream, what))), len(header.names), what)
    lines, body = _split(path, encoding, _lines_through(head, separator, header.row))
    if len(body) * len(header.names) > MAX_CELLS:
        check_shape(_n_lines(body), len(header.names), what)
    below = [row for row in rows[header.row + 1 :] if layout.trimmed(row)]
    # Where every name is quoted, quotes are a habit, and do not make "NA" a label.
    quoting = lines[-1].lstrip().startswith('"') and lines[-1].rstrip().endswith('"')
    if _has_bare_row_names(header, below, quoting):
        header = layout.Header(header.row, ("", *header.names))
    width = len(header.names)
    quotes_count = not quoting and not settings.text
    columns = _regular(body, separator, width, len(below[0]) if below else 0, quotes_count)
    if columns is None:
        whole = io.TextIOWrapper(io.BytesIO(body), "utf-8").read()
        columns = _irregular(whole, separator, width, len(lines), what)
        quotes_count = False
    del body
    reader = CellReader(settings, what, separator, MISSING if quotes_count else ())
    return layout.assemble(header, columns, reader)


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _open(path: Path) -> IO[bytes]:
    opener: Any = gzip.open if _is_packed(path) else open
    return opener(path, "rb")


def _split(path: Path, encoding: str, n_lines: int) -> tuple[list[str], bytes]:
    """Give a file's first lines, and the rest as UTF-8 that has yet to be checked."""
    in_utf8 = encoding == "utf-8-sig"
    with io.TextIOWrapper(_open(path), "utf-8" if in_utf8 else encoding, newline="") as text:
        lines = [text.readline() for _ in range(n_lines)]
        if not in_utf8:
            return lines, text.read().encode()
    with _open(path) as stream:
        stream.seek(len("".join(lines).encode()))
        body = stream.read(-1 if _is_packed(path) else path.stat().st_size)
    return [line.removeprefix("\N{BYTE ORDER MARK}") for line in lines], body


def _n_lines(block: bytes) -> int:
    data = np.frombuffer(block, np.uint8)
    parts = (data[start : start + _BLOCK] for start in range(0, len(data), _BLOCK))
    return sum(max(np.count_nonzero(part == end) for end in b"\n\r") for part in parts)


def _rows(text: str, separator: str, strict: bool = False) -> Any:
    lines = (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _lines_through(head: str, separator: str, row: int) -> int:
    reader = _rows(head, separator)
    next(islice(reader, row, None))
    return reader.line_num


def _separator(head: str, settings: ReadSettings, what: str) -> str:
    """Choose the separator that gives the header and most rows one number of cells."""
    if settings.separator and settings.separator in head:
        return settings.separator
    if declared := re.match(rf"sep=([{_SEPARATORS}])\n", head):
        return declared[1]
    scores = {}
    for separator in _SEPARATORS:
        try:
            rows = [row for row in islice(_rows(head, separator), layout.HEAD_ROWS) if any(row)]
        except csv.Error:
            continue
        if not rows:
            continue
        width, count = Counter(map(len, reversed(rows))).most_common(1)[0]
        # Decimal commas split the rows evenly too, but not the row of names.
        named = [len(row) for row in rows[:12] if not any(re.search(r"\d$", x) for x in row[:1])]
        if width > 1 and (max(named, default=0) > 1 or len(rows[0]) > 1):
            scores[separator] = (count / len(rows), width)
    if not scores:
        wide = max(_SEPARATORS, key=head.partition("\n")[0].count)
        return wide if wide in head.partition("\n")[0] else "\x1f"
    best = [separator for separator, score in scores.items() if score == max(scores.values())]
    if len(best) > 1 and "\t" not in best:
        raise InputError(
            f"The cells of {what} could be separated by `{best[0]}` or by `{best[1]}`. "
            "Say which with --separator, or as `separator` under [read]."
        )
    return "\t" if "\t" in best else best[0]


def _has_bare_row_names(header: layout.Header, rows: Sequence[list[str]], quoted: bool) -> bool:
    """R's ``write.table`` writes row names with no cell above them."""
    if not rows or any(len(row) != len(header.names) + 1 for row in rows):
        return False
    first = [row[0] for row in rows]
    counted = first == [str(number + 1) for number in range(len(rows))]
    return any(row[-1].strip() for row in rows) and (
        (quoted and len(set(first)) == len(first))
        or (counted and "id" not in header.names[0].lower())
    )


def _regular(
    body: bytes, separator: str, n_names: int, width: int, quotes_count: bool
) -> list[pa.Array] | None:
    """Split rows that all have ``width`` cells, quickly; ``None`` if the file needs more care."""
    quoted = b'"' in body
    if width < n_names:
        return None
    if quoted and _has_loose_quotes(body, separator):
        return None
    names = [str(position) for position in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(column_names=names, block_size=2**22),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(
                check_utf8=not body.isascii(),
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=MISSING if quotes_count else [],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if any(cells.unique().to_pylist() != [""] for cells in table.columns[n_names:]):
        return None
    return table.columns[:n_names]


def _has_loose_quotes(body: bytes, separator: str) -> bool:
    """Arrow would accept a quote that is never closed, and keep those that follow a space."""
    data, n_quotes = np.frombuffer(body, np.uint8), 0
    for start in range(0, len(data), _BLOCK):
        part = data[start : start + _BLOCK + 2]
        quotes = part == ord('"')
        n_quotes += np.count_nonzero(quotes[:_BLOCK])
        if (quotes[2:] & (part[1:-1] == ord(" ")) & (part[:-2] == ord(separator))).any():
            return True
    return bool(n_quotes % 2)


def _irregular(body: str, separator: str, width: int, offset: int, what: str) -> list[pa.Array]:
    rows = _checked_rows(body, separator, width, offset, what)
    batches = [layout.columns_of([], width)]
    while batch := list(islice(rows, 20_000)):
        batches.append(layout.columns_of(batch, width))
    return [pa.chunked_array(parts) for parts in zip(*batches, strict=True)]


def _checked_rows(
    body: str, separator: str, width: int, offset: int, what: str
) -> Iterator[layout.Row]:
    body = re.sub(rf'" +(?=[{separator}\n])', '"', body) if '" ' in body else body
    reader, line = _rows(body, separator, strict=True), offset + 1
    try:
        for row in reader:
            used = len(layout.trimmed(row))
            if used > width or (used and len(row) < width):
                cause = "Quote any cell that holds the separator, and name every column."
                raise InputError(
                    f"Line {line} of {what} has {max(used, min(len(row), width))} cells, but the "
                    f"header has {width}. "
                    + (cause if used > width else "Complete or delete it; the file may be cut off.")
                )
            yield row if used else [""] * width
            line = offset + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"Line {line} of {what} has a quote that is not closed where its cell ends. "
            "Correct it; the file may be cut off."
        ) from None
