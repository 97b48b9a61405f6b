"""A table and a Spec on which the two engines are compared."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from synthparity.errors import InputError
from synthparity.spec import Spec
from synthparity.table import Table, encode
from synthparity.table.rarity import people_of

MIN_ROWS = 30
_TRAINING_SHARE = 0.7


@dataclass(frozen=True, eq=False)
class Case:
    """One comparison.

    Attributes
    ----------
    load
        Gives the original table.
    target
        The column that models predict; without one, their accuracies are not compared.
    live_only
        The table comes from R, so nothing is recorded.
    """

    name: str
    description: str
    load: Callable[[], pd.DataFrame]
    spec: Spec = field(default_factory=Spec)
    target: str | None = None
    live_only: bool = False

    @cached_property
    def _whole(self) -> Table:
        return encode(self.load(), self.spec.columns)

    @cached_property
    def left_out(self) -> tuple[str, ...]:
        """The identifiers and free text, which have no distribution to compare."""
        return tuple(c.name for c in self._whole.schema if c.is_personal)

    @cached_property
    def people(self) -> np.ndarray | None:
        """The person behind each row, if an identifier repeats."""
        return people_of(self._whole)

    @cached_property
    def original(self) -> Table:
        """The table that both engines get."""
        table = self._whole.select([n for n in self._whole.schema.names if n not in self.left_out])
        if table.n_rows < MIN_ROWS:
            raise InputError(
                f"The table has {table.n_rows} rows; validation needs at least {MIN_ROWS}."
            )
        if len(table.schema) < 2:
            raise InputError(
                "R synthpop needs at least two columns besides identifiers and free text."
            )
        if self.target in self.left_out:
            raise InputError(
                f"The target `{self.target}` is an identifier or free text. Choose another."
            )
        if self.target is not None:
            table.schema.index(self.target, "the target")
        return table

    @cached_property
    def engine_spec(self) -> Spec:
        """The Spec that both engines get: one unprotected release."""
        return self.spec.without(self.left_out, self._whole.schema.names).changed(
            m=1, protect=False, seed=None
        )

    @cached_property
    def split(self) -> tuple[Table, Table]:
        """Fixed training rows, and the real rows that releases made from those never saw."""
        n = self.original.n_rows
        training = np.random.RandomState(0).permutation(n) < round(_TRAINING_SHARE * n)
        return self.original.take(training), self.original.take(~training)

    def rows_from(self, table: Table) -> int:
        """Give the size of a release made from ``table``."""
        return self.spec.k or table.n_rows
