"""The neutral names under which R sees columns and levels.

Users' names change synthpop's results or crash it (B2, B16, C10, C11). These have a fixed width,
so that they sort as text in their own order and none is the start of another.
"""

import re
from collections.abc import Sequence

_COLUMN = r"v(\d{5})(?!\d)"
_NUMBER = r"(?<![\w.])(?!\d+ levels)\.?\d+(?:\.\d+)*(?:[eE][-+]?\d+)?"


def neutral_name(position: int) -> str:
    """Give R's name for the column at a position, counted from 0."""
    return f"v{position:05d}"


def neutral_level(position: int) -> str:
    """Give R's label for the level at a position, counted from 0."""
    return f"L{position:08d}"


def restore_names(text: str, names: Sequence[str], template: str = "{}") -> str:
    """Put the user's column names in place of the neutral ones."""

    def name(found: re.Match[str]) -> str:
        position = int(found[1])
        return template.format(names[position]) if position < len(names) else found[0]

    return re.sub(_COLUMN, name, text)


def safe_message(message: str, names: Sequence[str]) -> str:
    """Make one of R's messages fit to show. Labels never reach R, but any number may be a cell."""
    return restore_names(re.sub(_NUMBER, "<number>", " ".join(message.split())), names, "`{}`")
