"""The record of what an engine did to each column, and why."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from synthparity.table import Table

DROPPED = "dropped"
_RELEASED = "its real values are released"


@dataclass(frozen=True)
class ColumnPlan:
    """How one column is made.

    ``method`` is R's name for it, or ``""`` for a column that keeps its real values, or
    ``"dropped"`` for one that an engine leaves blank and a release leaves out.
    ``predictors`` are in column order. ``notes`` give each choice made on the user's behalf.
    """

    name: str
    method: str
    predictors: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    """Every column's plan, in column order. It holds no real value."""

    columns: tuple[ColumnPlan, ...]
    visit_sequence: tuple[str, ...]
    notes: tuple[str, ...] = ()

    def __getitem__(self, name: object) -> ColumnPlan:
        return {column.name: column for column in self.columns}[str(name)]

    @property
    def predictor_matrix(self) -> pd.DataFrame:
        """R's predictor matrix: a 1 where the column predicts the row."""
        names = [column.name for column in self.columns]
        rows = [[int(name in column.predictors) for name in names] for column in self.columns]
        return pd.DataFrame(rows, index=names, columns=names)

    @property
    def real(self) -> tuple[str, ...]:
        """The columns that are released with their real values."""
        return tuple(column.name for column in self.columns if not column.method)

    def blanked(self, table: Table) -> Table:
        """Empty a drawn table's dropped columns, in place."""
        for column in self.columns:
            if column.method == DROPPED:
                table[column.name][:] = np.nan
        return table

    def dropping(self, dropped: Iterable[str], names: Sequence[str]) -> "Plan":
        """Give the plan for the columns ``names``, of which ``dropped`` are left out."""
        note = "not synthesized, and left out of the release"
        known = {column.name: column for column in self.columns}
        known |= {name: ColumnPlan(name, DROPPED, notes=(note,)) for name in dropped}
        return replace(self, columns=tuple(known[name] for name in names))

    def changes(self) -> str:
        """Summarize the choices made for the user, with columns that share one on one line."""
        affected: dict[str, list[str]] = {}
        for column in self.columns:
            notes = column.notes
            if not (column.method or any(_RELEASED in note for note in notes)):
                notes = (f"not synthesized, so {_RELEASED}", *notes)
            for note in notes:
                affected.setdefault(note, []).append(column.name)
        lines = [
            f"{', '.join(names[:4])}{f' and {len(names) - 4} more' if names[4:] else ''}: {note}"
            for note, names in affected.items()
        ]
        count = sum(column.method not in ("", DROPPED) for column in self.columns)
        return "\n".join([f"Synthesized {count} columns.", *lines, *self.notes])

    def __str__(self) -> str:
        rank = {name: position for position, name in enumerate(self.visit_sequence)}
        width = max(len(column.name) for column in self.columns)
        lines = []
        for column in sorted(self.columns, key=lambda column: rank.get(column.name, len(rank))):
            used = column.predictors
            source = ", ".join(used) if len(used) <= 3 else f"{len(used)} predictors"
            how = (column.method or "real values") + (f" from {source}" if used else "")
            lines.append(f"{column.name:<{width}}  {how}")
            lines += [f"{'':<{width}}    {note}" for note in column.notes]
        return "\n".join([*lines, *self.notes])


def across_strata(plans: Sequence[Plan], strata: Sequence[str]) -> Plan:
    """Merge the strata's plans: a column lists every method and predictor that any one uses."""
    names = [column.name for column in plans[0].columns]
    columns = []
    for same in zip(*(plan.columns for plan in plans), strict=True):
        name, used = same[0].name, {other for column in same for other in column.predictors}
        method = "/".join(sorted({column.method for column in same}))
        notes = _shared_notes([column.notes for column in same])
        if name in strata and method:
            notes = ("defines the strata, so drawn with its observed shares",)
        columns.append(ColumnPlan(name, method, tuple(n for n in names if n in used), notes))
    note = f"Each of the {len(plans)} strata of {', '.join(strata)} has its own models."
    notes = (note, *_shared_notes([plan.notes for plan in plans]))
    return Plan(tuple(columns), plans[0].visit_sequence, notes)


def _shared_notes(by_stratum: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    counts = Counter(note for notes in by_stratum for note in notes)
    total = len(by_stratum)
    return tuple(
        note if count >= total else f"{note} (in {count} of {total} strata)"
        for note, count in counts.items()
    )
