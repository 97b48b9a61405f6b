"""What SPSS, Stata and SAS files say about a column beyond its cells.

Notes travel in ``DataFrame.attrs`` as one JSON string, which pandas copies for free and Parquet
stores as it is.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from string import ascii_lowercase
from typing import Any

import pandas as pd

from synthparity.errors import InputError

_KEY = "synthparity"
_FORMAT = 1

TAGGED_MISSING = {letter: 2_147_483_622 + n for n, letter in enumerate(ascii_lowercase)}
"""The numbers that stand for the missing values ``.a`` to ``.z``: those of Stata's ``long``."""
TAG_OF = {code: letter for letter, code in TAGGED_MISSING.items()}


@dataclass(frozen=True)
class Notes:
    """One column's variable label, (code, label) pairs and declared missing values.

    ``levels`` and ``ordered`` are for Parquet, which itself keeps only categories of text.
    """

    label: str | None = None
    value_labels: tuple[tuple[Any, str], ...] = ()
    missing: tuple[Any, ...] = ()
    missing_ranges: tuple[tuple[float, float], ...] = ()
    levels: tuple[Any, ...] = ()
    ordered: bool = False


NO_NOTES = Notes()


def notes_of(frame: pd.DataFrame) -> dict[str, Notes]:
    """Give the notes that a frame carries, by column name."""
    if _KEY not in frame.attrs:
        return {}
    try:
        stored = json.loads(frame.attrs[_KEY])
        if stored["format"] == _FORMAT:
            return {
                name: Notes(**{key: _frozen(value) for key, value in fields.items()})
                for name, fields in stored["columns"].items()
            }
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise InputError(
        "The table's labels are stored in a format that this version does not know. "
        "Upgrade synthparity."
    )


def with_notes(frame: pd.DataFrame, notes: Mapping[str, Notes]) -> pd.DataFrame:
    """Make ``notes`` the only attributes of a frame that the caller owns, and return it."""
    columns = {name: asdict(note) for name, note in notes.items() if note != NO_NOTES}
    frame.attrs = {_KEY: json.dumps({"format": _FORMAT, "columns": columns})} if columns else {}
    return frame


def _frozen(value: Any) -> Any:
    return tuple(_frozen(item) for item in value) if isinstance(value, list) else value
