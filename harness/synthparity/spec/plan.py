"""The record of what an engine did to each column, and why."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class ColumnPlan:
    """How one column is made.

    ``method`` is R's name for it, or ``""`` for a column that keeps its real values.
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

    def changes(self) -> str:
        """Summarize the choices made for the user, with columns that share one on one line."""
        affected: dict[str, list[str]] = {}
        for column in self.columns:
            for note in column.notes:
                affected.setdefault(note, []).append(column.name)
        lines = [
            f"{', '.join(names[:4])}{f' and {len(names) - 4} more' if names[4:] else ''}: {note}"
            for note, names in affected.items()
        ]
        return "\n".join([f"Synthesized {len(self.columns)} columns.", *lines, *self.notes])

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
