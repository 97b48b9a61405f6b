"""Folders of recorded R outputs: a manifest, and tables as Parquet."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from synthparity.errors import InputError
from synthparity.table import Schema, Table

FORMAT = 1
MANIFEST = "manifest.json"


def fingerprint(*parts: Any) -> str:
    """Hash tables and JSON values. A table counts by its names, kinds, labels and cells."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, Table):
            digest.update(
                np.where(np.isnan(part.values), np.inf, part.values + 0.0).astype("<f8").tobytes()
            )
            part = [(c.name, c.kind, c.levels, c.missing_codes) for c in part.schema]
        digest.update(json.dumps(part, sort_keys=True, default=str).encode())
    return digest.hexdigest()


def write_manifest(folder: Path, content: Mapping[str, Any]) -> None:
    """Write a folder's manifest: the format, the versions of live R, and ``content``."""
    from synthparity.rbridge import versions

    folder.mkdir(parents=True, exist_ok=True)
    manifest = {"format": FORMAT, "versions": versions(), **content}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Turn a failure to read or understand a recorded file into one message."""
    try:
        yield path
    except (OSError, ValueError, TypeError, KeyError):
        raise InputError(f"{path} is missing or damaged. Run `synthparity record` again.") from None


def read_manifest(folder: Path, **hashes: str) -> dict[str, Any]:
    """Read a manifest, refusing it unless it has each of ``hashes``, such as ``input=...``."""
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"There are no recorded R outputs in {folder}. Run `synthparity record`.")
    with reading(path):
        manifest = dict(json.loads(path.read_text("utf-8")))
    if manifest.get("format") != FORMAT:
        raise InputError(
            f"{path} has format {manifest.get('format')}, but this version reads format {FORMAT}. "
            "Upgrade synthparity."
        )
    for what, expected in hashes.items():
        if manifest.get(what) != expected:
            raise InputError(
                f"The R outputs in {folder} were recorded for another {what}. "
                "Run `synthparity record` again, or use `--r live`."
            )
    return manifest


def write_tables(path: Path, tables: Sequence[Table]) -> None:
    """Write encoded tables of one schema, one after another."""
    cells = np.concatenate([table.values for table in tables], axis=1)
    columns = {f"c{position}": column for position, column in enumerate(cells)}
    columns["table"] = np.repeat(np.arange(len(tables)), [table.n_rows for table in tables])
    pq.write_table(pa.table(columns), path, compression="zstd", compression_level=15)


def read_tables(path: Path, schema: Schema) -> list[Table]:
    """Read what :func:`write_tables` wrote."""
    with reading(path):
        *cells, which = (column.to_numpy() for column in pq.read_table(path).columns)
    parts = np.split(np.stack(cells), np.flatnonzero(np.diff(which)) + 1, axis=1)
    return [Table(schema, np.ascontiguousarray(part)) for part in parts]
