"""An original table with its syntheses: what R's measures are computed on."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from synthparity.errors import InputError
from synthparity.measures.statistic import measured_columns
from synthparity.table.binning import ContNa, missing_codes, ordinary
from synthparity.table.encoded import Table
from synthparity.table.precision import was_single
from synthparity.table.scales import Scale, to_numbers
from synthparity.table.schema import Schema

_SINGLE = Scale(storage="float32")


@dataclass(frozen=True, eq=False)
class Tables:
    """An original and one or more synthetic tables that share its schema (see ``align``).

    Attributes
    ----------
    cont_na
        Missing codes, besides those that the schema declares.
    not_synthesised
        Columns that keep their real values in the synthetic tables.
    absent
        Columns of the caller's original that the synthetic tables lack.
    """

    original: Table
    synthetic: Sequence[Table]
    cont_na: ContNa | None = field(default=None, repr=False)
    not_synthesised: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.synthetic) == 0:
            raise InputError("There is no synthetic table to measure. Give at least one.")
        if 0 in self.sizes:
            which = self.sizes.index(0)
            table = f"Synthetic table {which}" if which else "The original table"
            raise InputError(f"{table} has no rows, so it cannot be measured.")

    @property
    def schema(self) -> Schema:
        """The schema of every table."""
        return self.original.schema

    @cached_property
    def codes(self) -> dict[str, tuple[float, ...]]:
        """Each column's missing codes, in rising order."""
        return missing_codes(self.schema, self.cont_na)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The number of rows of the original and then of each synthesis."""
        return tuple(table.n_rows for table in (self.original, *self.synthetic))

    def pooled(self, name: str) -> np.ndarray:
        """Give a column of the original and of each synthesis, end to end."""
        return np.concatenate([table[name] for table in (self.original, *self.synthetic)])

    def split(self, pooled: np.ndarray) -> list[np.ndarray]:
        """Undo the pooling."""
        return [pooled[start:end] for start, end in self._bounds]

    def count(self, cells: np.ndarray, n_cells: int) -> np.ndarray:
        """Count pooled cell numbers per table, giving shape (1 + syntheses, cells)."""
        return np.array([np.bincount(part, minlength=n_cells) for part in self.split(cells)])

    def names(self, chosen: Sequence[Hashable] | None, where: str) -> tuple[str, ...]:
        """Check the columns chosen for ``where``; by default all but identifiers and free text."""
        if chosen is None:
            names = tuple(column.name for column in measured_columns(self.schema))
        else:
            names = tuple(self.schema.names[self.schema.index(name, where)] for name in chosen)
        if not names:
            raise InputError(f"There is no column to measure. Name at least one in `{where}`.")
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"`{repeated[0]}` is in `{where}` twice. Name it once.")
        return names

    def left_out(self, chosen: Sequence[Hashable] | None) -> tuple[str, ...]:
        """Say, for a result's notes, which columns ``names`` passes over by default."""
        if chosen is not None:
            return ()
        measured = {column.name for column in measured_columns(self.schema)}
        passed_over = {
            "identifiers or free text": [n for n in self.schema.names if n not in measured],
            "not in the synthetic data": self.absent,
        }
        return tuple(
            f"Left out, as {why}: {', '.join(names)}."
            for why, names in passed_over.items()
            if names
        )

    @cached_property
    def _bounds(self) -> list[tuple[int, int]]:
        ends = np.cumsum(self.sizes).tolist()
        return list(zip([0, *ends], ends, strict=False))


def at_one_precision(aligned: Sequence[Table]) -> list[Table]:
    """Where a synthesis has been through single precision, put every table's column through it.

    Many generators work in float32, after which no copied value would equal its source. The
    original comes first, and none of its values passes into another table.
    """
    schema, values = aligned[0].schema, [table.values for table in aligned]
    narrowed = [
        (at, column.decimals)
        for at, column in enumerate(schema)
        if not column.is_factor and any(was_single(ordinary(cells[at])) for cells in values[1:])
    ]
    values = [cells.copy() for cells in values] if narrowed else values
    for at, decimals in narrowed:
        for cells in values:
            cells[at] = to_numbers(pd.Series(cells[at]), "real", _SINGLE, decimals)
    return [Table(schema, cells) for cells in values]
