"""A table as one array of numbers: the form in which every layer above sees data."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from synthparity.table.schema import Schema


@dataclass(frozen=True, eq=False)
class Table:
    """Encoded cells with their schema.

    ``values`` is float64 of shape (columns, rows), so each column is contiguous. A factor's cell
    is its level's position, a date is days since 1970 (UTC), and NaN is missing. No cell is
    infinite.
    """

    schema: Schema
    values: np.ndarray = field(repr=False)

    @property
    def n_rows(self) -> int:
        """The number of rows."""
        return int(self.values.shape[1])

    def __getitem__(self, name: Hashable) -> np.ndarray:
        return self.values[self.schema.index(name)]

    def take(self, rows: np.ndarray) -> "Table":
        """Keep the rows given by position or by a mask."""
        return Table(self.schema, self.values.take(np.arange(self.n_rows)[rows], axis=1))

    def select(self, names: Sequence[Hashable]) -> "Table":
        """Keep the named columns, in the order given."""
        positions = [self.schema.index(name) for name in names]
        columns = tuple(self.schema.columns[position] for position in positions)
        return Table(Schema(columns), self.values[positions])
