"""Outputs that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from synthparity.errors import InputError

Inputs = str | Path | Iterable[str | Path]


def check_target(path: Path, inputs: Inputs = ()) -> None:
    """Refuse to write a file over an input, a folder or a device, or where none can be made."""
    path = path.expanduser()
    if path.exists():
        _check_replaceable(path, inputs)
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    check_folder(folder)
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"There is no permission to write in {folder}. Choose another --out.")


def check_folder(path: Path) -> None:
    """Refuse a file in the place of a folder."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file, where a folder is needed. Choose another --out.")


def _check_replaceable(path: Path, inputs: Inputs) -> None:
    if any(source.exists() and path.samefile(source) for source in _paths(inputs)):
        raise InputError(f"{path} is an input and will not be overwritten. Choose another --out.")
    if not path.is_file():
        what = "a folder" if path.is_dir() else "not an ordinary file"
        raise InputError(f"{path} is {what} and will not be replaced. Choose another --out.")


@contextmanager
def whole_file(path: str | Path, inputs: Inputs = ()) -> Iterator[Path]:
    """Give a scratch path that replaces ``path`` if the block succeeds. Spares ``inputs``."""
    path = Path(path)
    check_target(path, inputs)
    with _scratch_in(path.parent) as scratch:
        yield scratch / path.name
        if path.exists():
            shutil.copymode(path, scratch / path.name)
        os.replace(scratch / path.name, path)


@contextmanager
def whole_folder(
    path: str | Path, inputs: Inputs = (), stale: Iterable[str] = ()
) -> Iterator[Path]:
    """Give a scratch folder whose files all move into ``path`` if the block succeeds.

    Files already in ``path`` stay, unless a new one has their name or they match a glob in
    ``stale``, which names what an earlier run may have left. One of ``inputs`` is never replaced
    or removed.
    """
    path, inputs = Path(path).expanduser(), _paths(inputs)
    check_folder(path)
    with _scratch_in(path if path.exists() else path.parent) as scratch:
        new = scratch / "new"
        new.mkdir()
        yield new
        if not path.exists():
            new.rename(path)
            return
        made = [file for file in sorted(new.rglob("*")) if not file.is_dir()]
        targets = [path / file.relative_to(new) for file in made]
        earlier = [file for glob in stale for file in path.glob(glob) if file.is_file()]
        old = dict.fromkeys(
            file for file in (*targets, *earlier) if file.exists() and scratch not in file.parents
        )
        for file in old:
            check_target(file, inputs)
        set_aside = [(file, scratch / "old" / str(n)) for n, file in enumerate(old)]
        _move_all([*set_aside, *zip(made, targets, strict=True)])


def _paths(inputs: Inputs) -> list[Path]:
    listed = [inputs] if isinstance(inputs, str | Path) else inputs
    return [Path(source).expanduser() for source in listed]


def _move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            os.replace(source, target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            os.replace(target, source)
        raise


@contextmanager
def _scratch_in(folder: Path) -> Iterator[Path]:
    """Give a private folder beside the output, so that moving out of it is one rename."""
    created = [parent for parent in (folder, *folder.parents) if not parent.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(dir=folder, prefix=".partial-")
    except OSError as error:
        raise InputError(
            f"Cannot write in {folder}: {error.strerror}. Choose another --out."
        ) from None
    try:
        with scratch:
            yield Path(scratch.name)
    except BaseException:
        with suppress(OSError):
            for parent in created:
                parent.rmdir()
        raise
