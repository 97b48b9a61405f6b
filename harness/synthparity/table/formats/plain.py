"""Quick readings of the columns that need no tidying, which most columns of a large file are.

Each function gives ``None`` at the first doubt, and ``spelling`` then reads the column with care.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

CODE = r"^(0\d+(\.\d+)?|\+\d{9,}|\d{21,})$"
"""Digits that are a code, such as 007 or a telephone number, and would not survive as a number."""

_INTEGER = re.compile(r"-?\d+")
_NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE][+-]?\d+)?")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_NAIVE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?")
_NOT_PLAIN = rf"{CODE}|^0[xX]"
_LONGEST_INTEGER = 20


def prepared(cells: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    """Give a column as the other functions take it. It must not start inside a buffer."""
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    return pa.chunked_array([chunk for chunk in chunks if len(chunk)], pa.large_string())


def numbers(
    cells: pa.ChunkedArray, head: Sequence[str], gaps: pa.Array, separator: str
) -> tuple[Any, str] | None:
    """Read ordinary numbers, and give the decimal mark that the column proves, if any.

    ``head`` is the first cells that are not ``gaps``.
    """
    if not all(_NUMBER.fullmatch(text.strip()) for text in head):
        return None
    if any(text != text.strip() for text in head):
        cells, head = pc.ascii_trim_whitespace(cells), [text.strip() for text in head]
    mark = "," if any("," in text for text in head) else "."
    marked = [text for text in head if mark in text]
    proven = bool(marked) if separator == "," else not all(map(_GROUPED.fullmatch, marked))
    if separator != "," and _holds(cells, b"." if mark == "," or not proven else b","):
        return None
    if mark == ",":
        if separator == "," or not proven:
            return None
        cells = pa.chunked_array(map(_with_points, cells.chunks), cells.type)
    if _has_codes(cells):
        return None
    if all(map(_INTEGER.fullmatch, head)) and (whole := _cast(cells, pa.int64(), gaps)):
        if whole.null_count:
            return pd.Int64Dtype().__from_arrow__(whole), ""
        return np.require(whole.to_numpy(), requirements="W"), ""
    if (real := _cast(cells, pa.float64(), gaps)) is None:
        return None
    values = real.to_numpy()
    if np.fmax.reduce(values) >= 2.0**53 or np.fmin.reduce(values) <= -(2.0**53):
        return None
    return whole_as_integers(values), mark if proven else ""


def instants(cells: pa.ChunkedArray, head: Sequence[str], gaps: pa.Array) -> Any:
    """Read ISO dates and times that have no zone."""
    if not all(map(_NAIVE.fullmatch, head)):
        return None
    parsed = _cast(cells, pa.timestamp("us"), gaps)
    return None if parsed is None else np.require(parsed.to_numpy(), requirements="W")


def labels(cells: pa.ChunkedArray, gaps: pa.Array) -> Any:
    """Keep labels as they are, if they are ASCII with no space around them."""
    shortest = np.inf
    for offsets, data in _buffers(cells):
        lengths = np.diff(offsets)
        edges = np.minimum(*(data.take(at, mode="clip") for at in (offsets[:-1], offsets[1:] - 1)))
        if data.view(np.int8).min() < ord(" ") or ((edges == ord(" ")) & (lengths > 0)).any():
            return None
        shortest = min(shortest, lengths.min())
    if shortest <= max(map(len, gaps.to_pylist())):
        cells = _without(cells, gaps)
    return pd.array(cells, "str")


def whole_as_integers(values: np.ndarray) -> Any:
    """Give whole numbers as int64, or Int64 with gaps, so that 12 and 12.0 read alike."""
    if not (values[:50] > np.floor(values[:50])).any():
        missing = np.isnan(values)
        filled = np.where(missing, 0, values)
        if not missing.all() and (np.rint(filled) == filled).all() and abs(filled).max() < 2.0**53:
            integers = filled.astype(np.int64)
            return pd.arrays.IntegerArray(integers, missing) if missing.any() else integers
    return np.require(values, requirements="W")


def _cast(cells: pa.ChunkedArray, kind: pa.DataType, gaps: pa.Array) -> pa.ChunkedArray | None:
    try:
        return _without(cells, gaps).cast(kind)
    except pa.ArrowInvalid:
        return None


def _without(cells: pa.ChunkedArray, gaps: pa.Array) -> pa.ChunkedArray:
    """Make the gaps null, without copying the text."""
    first_bytes, last_bytes = np.zeros((2, 256), bool)
    for text in filter(None, gaps.to_pylist()):
        first_bytes[text.encode()[0]] = last_bytes[text.encode()[-1]] = True
    chunks = []
    for chunk, (offsets, data) in zip(cells.chunks, _buffers(cells), strict=True):
        gone = offsets[1:] == offsets[:-1]
        may_start = first_bytes.take(data.take(offsets[:-1], mode="clip")).any()
        if may_start and last_bytes.take(data.take(offsets[1:] - 1, mode="clip")).any():
            gone |= pc.is_in(chunk, gaps).to_numpy(zero_copy_only=False)
        if gone.any():
            valid = pa.py_buffer(np.packbits(~gone, bitorder="little"))
            chunk = pa.Array.from_buffers(chunk.type, len(chunk), [valid, *chunk.buffers()[1:]])
        chunks.append(chunk)
    return pa.chunked_array(chunks, cells.type)


def _buffers(cells: pa.ChunkedArray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Give each chunk's cell boundaries and bytes. A null cell has no bytes."""
    for chunk in cells.chunks:
        _, boundaries, text = chunk.buffers()
        offsets = np.frombuffer(boundaries, np.int64, len(chunk) + 1)
        yield offsets, np.frombuffer(text if offsets[-1] else b"_", np.uint8, offsets[-1] or 1)


def _holds(cells: pa.ChunkedArray, mark: bytes) -> bool:
    return any((data == mark[0]).any() for _, data in _buffers(cells))


def _with_points(chunk: pa.Array) -> pa.Array:
    valid, offsets, text = chunk.buffers()
    data = np.frombuffer(text or b"", np.uint8)
    pointed = data + (data == ord(",")) * np.uint8(ord(".") - ord(","))
    return pa.Array.from_buffers(chunk.type, len(chunk), [valid, offsets, pa.py_buffer(pointed)])


def _has_codes(cells: pa.ChunkedArray) -> bool:
    for chunk, (offsets, data) in zip(cells.chunks, _buffers(cells), strict=True):
        first, lengths = data.take(offsets[:-1], mode="clip"), np.diff(offsets)
        odd = (first == ord("0")) & (lengths > 1)
        odd |= (first == ord("+")) | (lengths > _LONGEST_INTEGER)
        if odd.any():
            odd &= data.take(offsets[:-1] + 1, mode="clip") != ord(".")
        # Arrow would also read 0x1F as a number.
        if odd.any() and pc.any(pc.match_substring_regex(chunk.filter(odd), _NOT_PLAIN)).as_py():
            return True
    return False
