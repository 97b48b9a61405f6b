"""Specs as TOML files."""

import tomllib
from pathlib import Path

from synthparity.spec.model import Spec


def load_spec(path: str | Path) -> Spec:
    """Read a spec file."""
    return Spec(**tomllib.loads(Path(path).read_text("utf-8-sig")))
