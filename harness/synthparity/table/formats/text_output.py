"""Writing CSV and TSV files a block at a time."""

import codecs
import gzip
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthparity.errors import InputError
from synthparity.table import labels, scales
from synthparity.table.formats.spelling import MISSING
from synthparity.table.notes import NO_NOTES, TAGGED_MISSING, Notes, notes_of

_TEXT = pa.large_string()
_BLOCK_CELLS = 1_000_000


def write(frames: Iterable[pd.DataFrame], path: Path, encoding: str) -> None:
    """Write frames as one text table: decimal points, ISO dates, empty cells for gaps."""
    separator = "\t" if ".tsv" in [suffix.lower() for suffix in path.suffixes[-2:]] else ","
    encoder = codecs.getincrementalencoder(encoding)()
    in_utf8 = codecs.lookup(encoding).name == "utf-8"
    with ExitStack() as stack:
        stream: Any = stack.enter_context(path.open("wb"))
        if path.suffix.lower() == ".gz":
            # Without a name and a time, the same table gives the same bytes.
            stream = stack.enter_context(gzip.GzipFile("", "wb", 3, stream, mtime=0))
        for number, frame in enumerate(frames):
            try:
                for block in _blocks(frame, separator, header=number == 0):
                    stream.write(block if in_utf8 else encoder.encode(str(block, "utf-8")))
            except UnicodeError:
                raise InputError(f"The table has text that {encoding} cannot hold.") from None


def as_text(cells: pd.Series, notes: Notes = NO_NOTES) -> pa.Array:
    """Spell a column's cells so that they read back as they are; gaps are null."""
    form = scales.form_of(cells)
    if form in ("real", "integer"):
        dense = cells.sparse.to_dense() if isinstance(cells.dtype, pd.SparseDtype) else cells
        wide = form == "real" and dense.dtype in (object, np.float16)
        texts = pa.array(dense.astype(float) if wide else dense, from_pandas=True).cast(_TEXT)
        for letter, code in TAGGED_MISSING.items():
            if code in notes.missing:
                texts = pc.if_else(
                    pc.equal(texts, str(code)), pa.scalar(f".{letter}", _TEXT), texts
                )
        return texts
    if form == "instant" and cells.dtype.kind == "M":
        return _instants(cells)
    codes, found = labels.distinct(cells, str(cells.name))
    return pa.array(map(spelt, found), _TEXT).take(pa.array(codes, mask=codes < 0))


def spelt(label: Any) -> str:
    """Spell one label."""
    if isinstance(label, bool | np.bool_):
        return "TRUE" if label else "FALSE"
    return label.decode(errors="replace") if isinstance(label, bytes) else str(label)


def refuse_nul(texts: pa.Array, name: object) -> None:
    """Refuse the NUL character, at which the readers of text, SPSS and Stata files stop."""
    if pc.any(pc.match_substring(texts, "\0")).as_py():
        raise InputError(
            f"Column `{name}` has text with a NUL character, which this format cannot hold. "
            "Remove it, or write .parquet."
        )


def _instants(cells: pd.Series) -> pa.Array:
    array = pa.array(cells, from_pandas=True)
    zoned = array.type.tz is not None
    array = array.cast(pa.timestamp(array.type.unit))
    texts = array.cast(_TEXT)
    if zoned:
        return pc.replace_substring_regex(texts, r"(\.0+)?$", "Z", max_replacements=1)
    if pc.all(pc.equal(pc.floor_temporal(array, unit="day"), array)).as_py():
        return array.cast(pa.date32()).cast(_TEXT)
    return pc.replace_substring_regex(texts, r"\.0+$", "")


def _blocks(frame: pd.DataFrame, separator: str, header: bool) -> Iterable[bytes | pa.Buffer]:
    if header:
        names = pa.array(map(str, frame.columns), _TEXT)
        yield (separator.join(_quoted(names, "names").to_pylist()) + "\n").encode()
    notes, step = notes_of(frame), max(_BLOCK_CELLS // frame.shape[1], 1)
    for start in range(0, len(frame), step):
        columns = []
        for key, cells in frame.iloc[start : start + step].items():
            texts = as_text(cells, notes.get(str(key), NO_NOTES))
            columns.append(texts if cells.dtype.kind in "fiubM" else _quoted(texts, key))
        lines = pc.binary_join_element_wise(
            *columns, pa.scalar(separator, _TEXT), null_handling="replace"
        )
        # A row of empty cells would be skipped on reading.
        empty = separator * (len(columns) - 1)
        lines = pc.if_else(pc.equal(lines, empty), pa.scalar(f"NA{empty}", _TEXT), lines)
        lines = lines.combine_chunks() if isinstance(lines, pa.ChunkedArray) else lines
        together = pa.LargeListArray.from_arrays([0, len(lines)], lines)
        yield pc.binary_join(together, pa.scalar("\n", _TEXT))[0].as_buffer()
        yield b"\n"


def _quoted(texts: pa.Array, name: object) -> pa.Array:
    coded = texts.dictionary_encode()
    coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
    plain, quote, nothing = coded.dictionary, pa.scalar('"', _TEXT), pa.scalar("", _TEXT)
    refuse_nul(plain, name)
    needed = pc.or_(
        pc.match_substring_regex(plain, r'[",;|\t\r\n]'), pc.is_in(plain, pa.array(MISSING))
    )
    inside = pc.replace_substring(plain, '"', '""')
    wrapped = pc.binary_join_element_wise(quote, inside, quote, nothing)
    return pc.if_else(needed, wrapped, plain).take(coded.indices)
