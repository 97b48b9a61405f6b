"""What each column of a table is, and how its cells map to numbers."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from synthparity.errors import InputError, unknown
from synthparity.table import labels, scales
from synthparity.table.notes import NO_NOTES, Notes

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
    scale
        How numbers, dates and durations (in days) are stored in the DataFrame.
    notes
        The variable label, value labels and missing values that the file declared.
    """

    name: str
    key: Hashable
    kind: Kind
    dtype: Any
    levels: tuple[Any, ...] | None = field(default=None, repr=False)
    decimals: int | None = None
    missing_codes: tuple[float, ...] = ()
    scale: scales.Scale = field(default=scales.REAL, repr=False)
    notes: Notes = field(default=NO_NOTES, repr=False)

    @property
    def is_factor(self) -> bool:
        """Whether cells are encoded as level positions."""
        return self.levels is not None

    @property
    def is_personal(self) -> bool:
        """Whether it is an identifier or free text, and so neither modelled nor measured."""
        return self.kind in ("identifier", "text")

    @property
    def n_levels(self) -> int:
        """The number of levels, not counting missing; 0 for numbers."""
        return len(self.levels or ())

    @cached_property
    def find_level(self) -> labels.LevelFinder:
        """A function from a label, however a file spelt it, to its position or ``None``."""
        return labels.LevelFinder(self.levels or (), self.notes.value_labels)

    @cached_property
    def _level_holder(self) -> Any:
        return labels.level_holder(self.levels or (), self.dtype)

    def round(self, numbers: np.ndarray) -> np.ndarray:
        """Round encoded numbers or dates to this column's precision and its dtype's range."""
        return scales.rounded(numbers, self.scale, self.dtype, self.decimals)

    def cells(self, numbers: np.ndarray) -> Any:
        """Decode numbers to an array of this column's dtype."""
        if self.levels is not None:
            return labels.to_labels(numbers, self._level_holder, self.dtype)
        return scales.to_cells(numbers, self.scale, self.dtype, self.decimals)

    def number_of(self, value: Any) -> float:
        """Encode one value typed in a spec: a label, number or date. ``None`` is missing."""
        if value is None:
            return np.nan
        if self.levels is not None:
            if (position := self.find_level(value)) is None:
                raise InputError(f"`{value}` is not a category of `{self.name}`.")
            return float(position)
        clocked = self.scale.form in scales.CLOCKED
        if isinstance(value, float) or (clocked and isinstance(value, int)):
            return float(value)
        cells = labels.quantities(np.zeros(1, int), [value], self.scale.form)
        if cells is None or (form := scales.form_of(cells)) is None:
            example = "a date such as 2020-01-31" if self.kind == "date" else "a number"
            raise InputError(
                f"`{value}` is not a value that `{self.name}` can hold. Give {example}."
            )
        if self.scale.zone is not None and pd.Timestamp(value).tz is None:
            cells = cells.dt.tz_localize(self.scale.zone, True, "shift_forward")
        return float(scales.to_numbers(cells, form, self.scale, self.decimals)[0])


@dataclass(frozen=True)
class Schema:
    """The columns of a table, inferred from the original alone."""

    columns: tuple[Column, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The column names, in order."""
        return tuple(column.name for column in self.columns)

    @cached_property
    def header(self) -> pd.Index:
        """The column labels of the caller's DataFrame."""
        keys = [column.key for column in self.columns]
        return pd.Index(keys, dtype=object if len(set(map(type, keys))) > 1 else None)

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
