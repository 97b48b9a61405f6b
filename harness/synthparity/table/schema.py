"""What each column of a table is, and how its cells map to numbers."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from synthparity.errors import InputError, unknown

Kind = Literal[
    "numeric", "category", "ordered", "logical", "date", "identifier", "text", "constant"
]


@dataclass(frozen=True)
class Column:
    """One column of the original table. It holds real labels, so it is confidential.

    Attributes
    ----------
    name
        The name as text, unique in its table. Specs, plans and results use it.
    key
        The label that the column has in the caller's DataFrame.
    dtype
        Its dtype there, which decoding restores.
    levels
        The labels of a factor, whose cells are encoded as positions in this tuple; ``None`` for
        a column encoded as numbers. Identifiers and constants may be either.
    decimals
        The precision of a column of numbers; ``None`` when it has full floating-point precision.
    missing_codes
        Numbers that the file declares to be missing values. They become ``cont_na``.
    """

    name: str
    key: Hashable
    kind: Kind
    dtype: Any
    levels: tuple[Any, ...] | None = field(default=None, repr=False)
    decimals: int | None = None
    missing_codes: tuple[float, ...] = ()

    @property
    def is_factor(self) -> bool:
        """Whether cells are encoded as level positions."""
        return self.levels is not None

    @property
    def n_levels(self) -> int:
        """The number of levels, not counting missing; 0 for numbers."""
        return len(self.levels or ())

    def round(self, numbers: np.ndarray) -> np.ndarray:
        """Round encoded numbers or dates to this column's precision."""
        return numbers if self.decimals is None else np.round(numbers, self.decimals)

    def number_of(self, value: Any) -> float:
        """Encode one value typed in a spec: a label, number or date. ``None`` is missing."""
        if value is None:
            return np.nan
        if self.levels is not None:
            if value in self.levels:
                return float(self.levels.index(value))
            raise InputError(f"`{value}` is not a category of `{self.name}`.")
        if self.kind == "date":
            return (pd.Timestamp(value) - pd.Timestamp(0)) / pd.Timedelta(days=1)
        return float(value)


@dataclass(frozen=True)
class Schema:
    """The columns of a table, inferred from the original alone."""

    columns: tuple[Column, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The column names, in order."""
        return tuple(column.name for column in self.columns)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def index(self, name: Hashable, where: str = "") -> int:
        """Give a column's position. ``where`` names the setting, for the error message."""
        if str(name) not in self._positions:
            raise unknown("column", name, self.names, where)
        return self._positions[str(name)]

    def __getitem__(self, name: Hashable) -> Column:
        return self.columns[self.index(name)]

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)
