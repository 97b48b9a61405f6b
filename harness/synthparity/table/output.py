"""Outputs that appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from synthparity.errors import InputError


@contextmanager
def whole_file(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Give a scratch path that replaces ``path`` if the block succeeds. Spares ``inputs``."""
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input and will not be overwritten. Choose another --out.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        yield Path(scratch, path.name)
        os.replace(Path(scratch, path.name), path)
