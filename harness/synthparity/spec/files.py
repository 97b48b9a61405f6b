"""Specs as TOML files."""

import datetime as dt
import math
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from synthparity.errors import InputError
from synthparity.settings import Settings
from synthparity.spec.model import Spec

FORMAT = 1

S = TypeVar("S", bound=Settings)


def load_spec(path: str | Path) -> Spec:
    """Read a spec file. TOML has no null, so ``nan`` stands for a missing value."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"There is no spec file {path}. `synthparity init DATA` writes one.")
    return read_settings(path, Spec, FORMAT)


def read_settings(path: Path, kind: type[S], format: int) -> S:
    """Read a TOML file of settings, whose optional ``format`` must be this one."""
    what = kind.__name__.lower()
    try:
        given = _from_toml(tomllib.loads(path.read_text("utf-8-sig")))
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{path} has lists or tables nested too deeply to be a {what}.") from None
    except ValueError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Text needs straight quotes; true and false are "
            "lower case."
        ) from None
    version = given.pop("format", format)
    if str(version) != str(format):
        raise InputError(
            f"{path} has format {version!r}, but this version reads format {format}. "
            f"Upgrade synthparity, or write the {what} again."
        )
    try:
        return kind(**given)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def dump_spec(spec: Spec) -> str:
    """Give the TOML of every setting that is not at its default, the secret seed included."""
    import tomlkit

    settings = spec.model_dump(exclude_defaults=True, warnings=False)
    return tomlkit.dumps({"format": FORMAT, **{k: _to_toml(v, k) for k, v in settings.items()}})


def toml_of(value: Any) -> str:
    """Write one value, or quote one key, as TOML on a single line."""
    import tomlkit

    return tomlkit.item(_to_toml(value, "")).as_string()


def _from_toml(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _from_toml(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_from_toml(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def _to_toml(value: Any, setting: str) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {str(key): _to_toml(item, setting) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value)
    if isinstance(value, list | tuple | range):
        return [_to_toml(item, setting) for item in value]
    if value is None:
        return math.nan
    if isinstance(value, str | int | float | dt.date | dt.time):
        return value
    raise InputError(f"Setting `{setting}` holds a {type(value).__name__}, which a file cannot.")
