"""Reading CSV and TSV files, plain or gzipped."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from synthparity.errors import InputError
from synthparity.table.formats import layout
from synthparity.table.formats.spelling import MISSING, CellReader
from synthparity.table.limits import blocks, check_shape, check_size
from synthparity.table.settings import ReadSettings

_SEPARATORS = ",;\t|"
_HEAD_CHARACTERS = 2**22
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


@dataclass(frozen=True)
class _Survey:
    """What one pass over a file's bytes finds, before any of it is held in memory.

    Arrow would accept ``loose_quotes``: one that is never closed, or that follows a space.
    """

    n_lines: int
    is_ascii: bool
    has_quotes: bool
    loose_quotes: bool


def read(path: Path, settings: ReadSettings) -> pd.DataFrame:
    """Read a text table."""
    what, encoding = str(path), settings.encoding
    check_size(path.stat().st_size, what)
    with _bytes(path, "utf-8") as stream:
        start = stream.read(16)
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            raise InputError(f"{what} is {kind}, not a text table. Check its extension.")
    with _text(path, encoding) as text:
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
    with _bytes(path, encoding) as stream:
        survey = _survey(blocks(stream, what), separator)
    check_shape(survey.n_lines, len(header.names), what)
    skipped = _lines_through(head, separator, header.row)
    below = [row for row in rows[header.row + 1 :] if layout.trimmed(row)]
    # Where every name is quoted, quotes are a habit, and do not make "NA" a label.
    names_line = head.split("\n", skipped)[skipped - 1].strip()
    quoting = names_line.startswith('"') and names_line.endswith('"')
    if _has_bare_row_names(header, below, quoting):
        header = layout.Header(header.row, ("", *header.names))
    width = len(header.names)
    literal = MISSING if survey.has_quotes and not quoting and not settings.text else ()
    with _bytes(path, encoding) as stream:
        n_cells = len(below[0]) if below else 0
        columns = _regular(stream, survey, separator, skipped, (width, n_cells), literal)
    if columns is None:
        with _text(path, encoding) as text:
            body = "".join(text.read().split("\n", skipped)[skipped:])
        columns, literal = _irregular(body, separator, width, skipped, what), ()
    return layout.assemble(header, columns, CellReader(settings, what, separator, literal))


def _bytes(path: Path, encoding: str) -> pa.NativeFile:
    """Give a file's text as UTF-8."""
    stream = pa.input_stream(path, "gzip" if path.suffix.lower() == ".gz" else None)
    return pa.transcoding_input_stream(stream, encoding, "utf-8")


def _text(path: Path, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(_bytes(path, encoding), "utf-8-sig")


def _survey(parts: Iterator[bytes], separator: str) -> _Survey:
    n_lines, n_quotes, is_ascii, spaced, tail = 0, 0, True, False, b""
    for part in parts:
        data = np.frombuffer(part, np.uint8)
        n_lines += max((_count(data, end) for end in b"\n\r" if end in part), default=0)
        is_ascii = is_ascii and part.isascii()
        if b'"' in part:
            n_quotes += _count(data, ord('"'))
            data = np.frombuffer(tail + part, np.uint8)
            after_space = (data[2:] == ord('"')) & (data[1:-1] == ord(" "))
            spaced = spaced or bool((after_space & (data[:-2] == ord(separator))).any())
        tail = part[-2:]
    return _Survey(n_lines, is_ascii, n_quotes > 0, spaced or n_quotes % 2 == 1)


def _count(data: np.ndarray, byte: int) -> int:
    return int(np.count_nonzero(data == byte))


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
    stream: pa.NativeFile,
    survey: _Survey,
    separator: str,
    skipped: int,
    widths: tuple[int, int],
    gaps: Sequence[str],
) -> list[pa.Array] | None:
    """Split rows of equal length, quickly; ``None`` if the file needs more care.

    ``widths`` counts the names and the first row's cells. ``gaps`` become null unless quoted.
    """
    n_names, n_cells = widths
    if n_cells < n_names or survey.loose_quotes:
        return None
    names = [str(position) for position in range(n_cells)]
    try:
        table = arrow_csv.read_csv(
            stream,
            arrow_csv.ReadOptions(column_names=names, skip_rows=skipped, block_size=2**22),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=survey.has_quotes, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(
                check_utf8=not survey.is_ascii,
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=gaps,
                strings_can_be_null=survey.has_quotes,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if any(cells.unique().to_pylist() != [""] for cells in table.columns[n_names:]):
        return None
    return table.columns[:n_names]


def _irregular(body: str, separator: str, width: int, offset: int, what: str) -> list[pa.Array]:
    rows = _checked_rows(body, separator, width, offset, what)
    batches = [layout.columns_of([], width)]
    while batch := list(islice(rows, 20_000)):
        batches.append(layout.columns_of(batch, width))
    return [pa.chunked_array(parts) for parts in zip(*batches, strict=True)]


def _checked_rows(
    body: str, separator: str, width: int, offset: int, what: str
) -> Iterator[layout.Row]:
    if '" ' in body:  # The reader takes a space after a closing quote for a mistake.
        body = re.sub(rf'(?<![^{separator}\n])( *+"(?:[^"]++|"")*+") *', r"\1", body)
    reader, line = _rows(body, separator, strict=True), offset + 1
    try:
        for row in reader:
            used = len(layout.trimmed(row))
            if used > width or (used and len(row) < width):
                found = max(used, min(len(row), width))
                cause = "Quote any cell that holds the separator, and name every column."
                raise InputError(
                    f"Line {line} of {what} has {found} cell{'s' * (found != 1)}, but the "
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
