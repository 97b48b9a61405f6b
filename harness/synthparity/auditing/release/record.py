"""The owner's record of a release: what is needed to remake it, and to prove that it was."""

import hashlib
import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import numpy as np

from synthparity import __version__
from synthparity.errors import InputError
from synthparity.settings import Settings
from synthparity.table import Table
from synthparity.verdict import Verdict

FORMAT = 1
NAME = "release.json"

FileType = Literal["csv", "tsv", "parquet"]
"""The formats whose bytes depend on the table alone, and not on the time of writing."""

_LIBRARIES = ("numpy", "numba", "pandas", "pyarrow", "scipy", "scikit-learn")


class Acceptance(Settings):
    """The owner's decision to share a release whose verdict is ``review``."""

    reason: str
    time: str
    checks: tuple[str, ...]


class Record(Settings):
    """The content of ``release.json``. Every hash is SHA-256.

    Attributes
    ----------
    original, original_file
        The hash of the original's names and cells, and that of its file if it had one.
    share, owner
        The hashes of the files to share, whether or not they were written, and of the owner's.
    """

    format: int = FORMAT
    verdict: Verdict
    shared: bool
    acceptance: Acceptance | None = None
    file_type: FileType
    original: str
    original_file: str | None
    share: dict[str, str]
    owner: dict[str, str] = {}  # noqa: RUF012
    versions: dict[str, str]


def read_record(folder: Path) -> Record:
    """Read the record in an owner's folder."""
    path = folder / NAME
    if not path.is_file():
        raise InputError(f"There is no {path}. Name the owner's folder that `release` wrote.")
    try:
        stored = json.loads(path.read_text("utf-8"))
        found = stored["format"]
        if found == FORMAT:
            return Record(**stored)
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(f"{path} is damaged. Restore it from a backup.") from None
    raise InputError(
        f"{path} has format {found!r}, but this version reads format {FORMAT}. Install the "
        "version of synthparity that it names."
    )


def file_hash(path: Path) -> str:
    """Give the SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_hashes(folder: Path) -> dict[str, str]:
    """Give the SHA-256 of each file in a folder, by name."""
    return {path.name: file_hash(path) for path in sorted(folder.iterdir())}


def table_hash(table: Table) -> str:
    """Give a SHA-256 of a table's names, labels and cells, whichever file they came from."""
    described = [(column.name, [*map(str, column.levels or ())]) for column in table.schema]
    digest = hashlib.sha256(json.dumps(described).encode())
    for cells in table.values:
        digest.update(np.where(np.isnan(cells), np.inf, cells + 0.0).astype("<f8").tobytes())
    return digest.hexdigest()


def versions() -> dict[str, str]:
    """Give the versions on which the bytes of a release can depend."""
    ours = {"synthparity": __version__, "python": platform.python_version()}
    return {**ours, **{name: version(name) for name in _LIBRARIES}, "machine": platform.machine()}
