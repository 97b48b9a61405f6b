"""What differs between two recordings of R's outputs."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isclose
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from synthparity.validation import store
from synthparity.verdict import Check, Verdict

TOLERANCE = 1e-9
"""Relative. The same BLAS rounds differently on different processors."""
_TINY = 1e-12
_SHOWN = 3


@dataclass(frozen=True)
class Drift:
    """One folder's differences. They name files, parts and counts, and never a value.

    Attributes
    ----------
    versions
        Each changed version, as (recorded, live).
    """

    name: str
    versions: dict[str, tuple[str, str]]
    differences: tuple[str, ...]

    @property
    def other_platform(self) -> bool:
        """Whether R was built for another system, where equal outputs cannot be expected."""
        return "platform" in self.versions

    @property
    def message(self) -> str:
        """What differs, and which version changed."""
        more = len(self.differences[_SHOWN:])
        found = "; ".join(self.differences[:_SHOWN]) + (f"; and {more} more" if more else "")
        changed = ", ".join(f"{name} {old} to {new}" for name, (old, new) in self.versions.items())
        versions = f"Changed: {changed}." if changed else "No version changed."
        return f"{found or 'live R gives the recorded outputs'}. {versions}"

    def check(self) -> Check:
        """Fail on any difference in the outputs. A new version that changes none passes."""
        figures = {"differences": list(self.differences), "versions": self.versions}
        verdict: Verdict = "fail" if self.differences else "pass"
        return Check(self.name, "drift", verdict, self.message, figures)


def below(name: str, recorded: Path, live: Path) -> Iterator[Drift]:
    """Compare each recording in the folder ``name``. The paper's has one for each experiment."""
    for manifest in sorted((live / name).rglob(store.MANIFEST)):
        folder = manifest.parent.relative_to(live)
        yield replace(between(recorded / folder, live / folder), name=folder.as_posix())


def between(recorded: Path, live: Path) -> Drift:
    """Compare a recorded folder with the same one remade."""
    if not (recorded / store.MANIFEST).is_file():
        return Drift(live.name, {}, ("nothing is recorded",))
    old, new = (store.read_manifest(folder)["versions"] for folder in (recorded, live))
    versions = {
        name: (old.get(name, "none"), new.get(name, "none"))
        for name in {**old, **new}
        if old.get(name) != new.get(name)
    }
    files = {
        str(file.relative_to(folder))
        for folder in (recorded, live)
        for file in folder.rglob("*")
        if file.suffix in (".json", ".parquet")
    }
    differences = [
        f"{file}: {found}"
        for file in sorted(files)
        for found in _file(recorded / file, live / file)
    ]
    return Drift(live.name, versions, tuple(differences))


def _file(old: Path, new: Path) -> list[str]:
    if not (old.exists() and new.exists()):
        return ["no longer made" if old.exists() else "not recorded"]
    try:
        if old.suffix == ".parquet":
            return list(_cells(pq.read_table(old), pq.read_table(new)))
        before, after = (json.loads(file.read_text("utf-8")) for file in (old, new))
    except ValueError:
        return ["damaged"]
    if old.name == store.MANIFEST:
        del before["versions"], after["versions"]
    return [f"`{path}` differs" for path in _parts(before, after, "")]


def _cells(old: pa.Table, new: pa.Table) -> Iterator[str]:
    if old.shape != new.shape:
        yield f"{new.num_rows} x {new.num_columns} cells, not {old.num_rows} x {old.num_columns}"
        return
    changed = sum(
        int(np.sum(~np.isclose(a.to_numpy(), b.to_numpy(), TOLERANCE, _TINY, equal_nan=True)))
        for a, b in zip(old.columns, new.columns, strict=True)
    )
    if changed:
        yield f"{changed:,} of {old.num_rows * old.num_columns:,} cells differ"


def _parts(old: Any, new: Any, path: str) -> Iterator[str]:
    """Give the path of each differing part. A list counts as one part."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _parts(old.get(key), new.get(key), f"{path}/{key}" if path else key)
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new) or any(
            any(_parts(a, b, "item")) for a, b in zip(old, new, strict=True)
        ):
            yield path
    elif isinstance(old, int | float) and isinstance(new, int | float):
        if not np.isnan([old, new]).all() and not isclose(
            old, new, rel_tol=TOLERANCE, abs_tol=_TINY
        ):
            yield path
    elif old != new:
        yield path
