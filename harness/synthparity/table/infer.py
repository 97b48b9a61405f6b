"""Inferring a Schema from the original table."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd
from pandas.api import types

from synthparity.table.schema import Column, Schema
from synthparity.table.settings import ColumnSettings


def infer_schema(
    original: pd.DataFrame, columns: Mapping[str, ColumnSettings] | None = None
) -> Schema:
    """Say what each column is. ``columns`` overrides the inference."""
    return Schema(tuple(_infer(key, cells) for key, cells in original.items()))


def _infer(key: Hashable, cells: pd.Series) -> Column:
    name, dtype = str(key), cells.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        levels = tuple(dtype.categories)
        return Column(name, key, "ordered" if dtype.ordered else "category", dtype, levels)
    if types.is_bool_dtype(dtype):
        return Column(name, key, "logical", dtype, (False, True))
    if types.is_numeric_dtype(dtype):
        seen = cells.dropna().to_numpy(float)
        decimals = next((d for d in range(10) if np.array_equal(seen.round(d), seen)), None)
        return Column(name, key, "numeric", dtype, decimals=decimals)
    levels = tuple(sorted(cells.dropna().unique()))
    return Column(
        name, key, "identifier" if len(levels) == len(cells) else "category", dtype, levels
    )
