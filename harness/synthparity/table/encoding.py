"""From DataFrames to encoded tables and back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from synthparity.table.encoded import Table
from synthparity.table.infer import infer_schema
from synthparity.table.schema import Column, Schema
from synthparity.table.settings import ColumnSettings


def encode(original: pd.DataFrame, columns: Mapping[str, ColumnSettings] | None = None) -> Table:
    """Infer the original's schema and encode it."""
    return _encode(original, infer_schema(original, columns))


def align(original: Table, others: Sequence[pd.DataFrame]) -> list[Table]:
    """Encode synthetic or holdout tables as the original is, matching by name and label.

    Returns the original and then the others, all with one schema. Labels that the original
    lacks become further levels after its own, so the original's codes do not change.
    """
    columns = []
    for column in original.schema:
        if column.levels is not None:
            seen = [label for other in others for label in other[column.key].dropna().unique()]
            column = replace(column, levels=tuple(dict.fromkeys([*column.levels, *seen])))
        columns.append(column)
    schema = Schema(tuple(columns))
    return [Table(schema, original.values), *(_encode(other, schema) for other in others)]


def decode(table: Table) -> pd.DataFrame:
    """Give a DataFrame with the original's names and dtypes, and a fresh index."""
    pairs = zip(table.schema, table.values, strict=True)
    return pd.DataFrame({column.key: _cells(column, numbers) for column, numbers in pairs})


def _encode(frame: pd.DataFrame, schema: Schema) -> Table:
    values = np.empty((len(schema), len(frame)))
    for numbers, column in zip(values, schema, strict=True):
        cells = frame[column.key]
        if column.levels is None:
            numbers[:] = cells.to_numpy(float, na_value=np.nan)
        else:
            codes = pd.Index(column.levels).get_indexer(cells)
            numbers[:] = np.where(codes < 0, np.nan, codes)
    return Table(schema, values)


def _cells(column: Column, numbers: np.ndarray) -> pd.Series:
    if column.levels is None:
        return pd.Series(numbers).astype(column.dtype)
    codes = np.nan_to_num(numbers, nan=-1).astype(np.int64)
    return pd.Series(pd.Categorical.from_codes(codes, list(column.levels))).astype(column.dtype)
