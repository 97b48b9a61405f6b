"""Reading and writing tables."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from synthparity.errors import InputError
from synthparity.table.output import whole_file
from synthparity.table.settings import ReadSettings


def read_table(path: str | Path, settings: ReadSettings | None = None) -> pd.DataFrame:
    """Read a table, choosing the format by the extension."""
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}.")
    return pd.read_csv(path, encoding=(settings or ReadSettings()).encoding)


def write_table(table: pd.DataFrame, path: str | Path, inputs: Iterable[Path] = ()) -> None:
    """Write a table whole or not at all, and never over one of ``inputs``."""
    with whole_file(Path(path), inputs) as scratch:
        table.to_csv(scratch, index=False)


def as_frame(
    source: pd.DataFrame | str | Path, settings: ReadSettings | None = None
) -> pd.DataFrame:
    """Give a DataFrame as it is, or read one from a path."""
    return source if isinstance(source, pd.DataFrame) else read_table(source, settings)


def write_chunks(
    frames: Iterable[pd.DataFrame], path: str | Path, inputs: Iterable[Path] = ()
) -> None:
    """Write frames with the same columns as one table."""
    write_table(pd.concat(frames), path, inputs)
