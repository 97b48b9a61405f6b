"""Parquet files."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.api.types import infer_dtype, is_object_dtype

from synthparity.errors import InputError
from synthparity.table.formats.text_output import as_text, spelt
from synthparity.table.infer import refuse_duplicates
from synthparity.table.limits import check_shape, check_size
from synthparity.table.notes import NO_NOTES, notes_of, with_notes
from synthparity.table.settings import ReadSettings

_ATTRS = b"PANDAS_ATTRS"
_MIXED = ("mixed", "mixed-integer")


def read(path: Path, settings: ReadSettings) -> pd.DataFrame:
    """Read a Parquet file with the dtypes it was written from. A named index becomes a column."""
    with pq.ParquetFile(path) as file:
        meta = file.metadata
        check_shape(meta.num_rows, meta.num_columns, str(path))
        groups = (meta.row_group(number) for number in range(meta.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), str(path))
        refuse_duplicates(file.schema_arrow.names, str(path))
        table = file.read()
    stored = {**(table.schema.metadata or {}), **(meta.metadata or {})}
    # Without pandas' own record of dtypes, integers with gaps would become floats.
    nullable = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    frame = table.to_pandas(types_mapper=None if b"pandas" in stored else nullable.get)
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = (frame.reset_index(named) if named else frame).reset_index(drop=True)
    frame.attrs = json.loads(stored.get(_ATTRS, "{}"))
    notes = notes_of(frame)
    for name, note in notes.items():
        if note.levels and name in frame and frame[name].dropna().isin(note.levels).all():
            frame[name] = frame[name].astype(pd.CategoricalDtype(list(note.levels), note.ordered))
        notes[name] = replace(note, levels=(), ordered=False)
    return with_notes(frame, notes)


def write(frames: Iterable[pd.DataFrame], path: Path, encoding: str) -> None:
    """Write frames as the row groups of one file."""
    with ExitStack() as stack:
        writer = None
        for frame in map(_storable, frames):
            table = pa.Table.from_pandas(frame, preserve_index=False)
            if writer is None:
                stored = {**table.schema.metadata, _ATTRS: json.dumps(frame.attrs)}
                schema = pa.schema(map(_roomy, table.schema), stored)
                writer = stack.enter_context(pq.ParquetWriter(path, schema))
            writer.write_table(table.cast(writer.schema))
            # A later frame may have more value labels.
            writer.add_key_value_metadata({_ATTRS: json.dumps(frame.attrs)})


def _roomy(field: pa.Field) -> pa.Field:
    """Widen a type that was guessed from the first frame alone."""
    if pa.types.is_null(field.type):
        return field.with_type(pa.large_string())
    if pa.types.is_dictionary(kind := field.type):
        return field.with_type(pa.dictionary(pa.int32(), kind.value_type, kind.ordered))
    if pa.types.is_decimal128(field.type):
        return field.with_type(pa.decimal128(38, field.type.scale))
    return field


def _storable(frame: pd.DataFrame) -> pd.DataFrame:
    notes, columns = notes_of(frame), {}
    for key, cells in frame.reset_index(drop=True).items():
        name, dtype = str(key), cells.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            if infer_dtype(dtype.categories) in ("integer", "floating", "boolean"):
                levels, note = tuple(dtype.categories.tolist()), notes.get(name, NO_NOTES)
                notes[name] = replace(note, levels=levels, ordered=bool(dtype.ordered))
            else:
                texts = [spelt(level) for level in dtype.categories]
                if len(set(texts)) < len(texts):
                    raise InputError(
                        f"Column `{name}` has categories that are spelt alike, as are a number "
                        "and its text. Merge or rename them."
                    )
                cells = cells.cat.rename_categories(texts)
        elif isinstance(dtype, pd.SparseDtype):
            cells = cells.sparse.to_dense()
        elif isinstance(dtype, pd.ArrowDtype) and pa.types.is_dictionary(dtype.pyarrow_dtype):
            cells = pa.array(cells).to_pandas()
        elif is_object_dtype(dtype) and not _has_one_type(cells):
            cells = pd.Series(pd.array(as_text(cells), "str"))
        columns[name] = cells
    return with_notes(pd.DataFrame(columns, copy=False), notes)


def _has_one_type(cells: pd.Series) -> bool:
    kind = infer_dtype(cells)
    if kind == "integer":
        return bool(cells.dropna().between(-(2**63), 2**63 - 1).all())
    return kind not in _MIXED
