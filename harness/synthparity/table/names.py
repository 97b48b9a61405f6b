"""Finding the original's columns in another table, whose file may have changed their names."""

import re
from collections.abc import Sequence

import pandas as pd

from synthparity.table.infer import checked_names
from synthparity.table.labels import tidied
from synthparity.table.notes import NO_NOTES, notes_of


def counterparts(
    names: Sequence[str], frame: pd.DataFrame, what: str = "A synthetic table"
) -> dict[str, int]:
    """Give the position in ``frame`` of each of ``names`` that it has.

    A file format may have tidied a name, or replaced it and kept it as the column's label.
    """
    own = {name: at for at, name in enumerate(checked_names(frame, what))}
    wanted, notes = set(names), notes_of(frame)
    spare = {name: at for name, at in own.items() if name not in wanted}
    respelt: dict[str | None, int] = {}
    for name, at in spare.items():
        for spelling in (tidied(name), notes.get(name, NO_NOTES).label):
            respelt.setdefault(spelling, at)

    def find(name: str) -> int | None:
        places = [respelt[spelling] for spelling in (name, tidied(name)) if spelling in respelt]
        return min(places, default=spare.get(re.sub(r"\W", "_", name)))

    found = {name: own[name] if name in own else find(name) for name in names}
    return {name: at for name, at in found.items() if at is not None}
