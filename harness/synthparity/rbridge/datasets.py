"""Data sets that R packages ship."""

from typing import Any

import numpy as np
import pandas as pd

from synthparity.rbridge.calls import call


def package_data(name: str, package: str = "synthpop") -> pd.DataFrame:
    """Read a data frame of an installed R package, with its own names, categories and gaps."""
    columns = call("package_columns", name, package)
    return pd.DataFrame({key: _series(**column) for key, column in columns.items()})


def _series(kind: str, cells: Any, levels: list[str]) -> pd.Series:
    if kind in ("factor", "ordered"):
        codes = np.nan_to_num(cells, nan=0).astype(np.int64) - 1
        return pd.Series(pd.Categorical.from_codes(codes, levels, ordered=kind == "ordered"))
    if kind in ("Date", "POSIXct"):
        unit = "D" if kind == "Date" else "s"
        return pd.Series(pd.to_datetime(cells, unit=unit, utc=kind == "POSIXct"))
    series = pd.Series(cells)
    if kind in ("integer", "logical") and series.hasnans:
        return series.astype("Int64" if kind == "integer" else "boolean")
    return series
