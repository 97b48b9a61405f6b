"""The table that the models see in place of the original: no rare label, code or number."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from synthparity.parallel import in_threads
from synthparity.spec import Spec
from synthparity.spec.columns import missing_codes
from synthparity.synth.protection.copies import Copies
from synthparity.synth.protection.pooling import pool, pool_codes, without_unused
from synthparity.synth.protection.spreading import spread
from synthparity.table import Column, Schema, Table

_SPREAD = "values held by fewer than three people are moved, and lone extremes pulled in"


@dataclass(frozen=True, eq=False)
class Masked:
    """The masked table, what was done to each column, and the rows that count as copies.

    ``copies`` looks at the columns in ``synthesized``, in that order.
    """

    table: Table
    notes: Mapping[str, tuple[str, ...]]
    synthesized: tuple[str, ...]
    copies: Copies


@dataclass(frozen=True, eq=False)
class _Part:
    """One masked column. ``real`` has the pooled labels but the real numbers."""

    column: Column
    real: np.ndarray
    moved: np.ndarray | None = None
    notes: tuple[str | None, ...] = ()


def mask(original: Table, spec: Spec, people: np.ndarray | None) -> Masked:
    """Mask every column that the Spec does not keep."""
    codes = missing_codes(spec, original.schema)
    values = np.empty_like(original.values)

    def mask_column(position: int) -> _Part:
        column, cells = original.schema.columns[position], original.values[position]
        name = column.name
        if name in spec.keep:
            column, values[position] = without_unused(column, cells)
            return _Part(column, cells)
        if column.is_factor:
            column, values[position], note = pool(original, name, people)
            return _Part(column, values[position], None, (note,))
        column, cells, note = pool_codes(column, cells, codes.get(name, ()), people)
        values[position], moved = spread(column, cells, codes.get(name, ()), people)
        return _Part(column, cells, moved, (note, _SPREAD if moved.any() else None))

    parts = in_threads(mask_column, range(len(original.schema)))
    table = Table(Schema(tuple(part.column for part in parts)), values)
    drawn = {part.column.name: part for part in parts if part.column.name not in spec.keep}
    copies = Copies(
        [part.real for part in drawn.values()],
        [table[name] for name in drawn],
        [part.moved for part in drawn.values()],
        people,
    )
    notes = {name: tuple(filter(None, part.notes)) for name, part in drawn.items()}
    return Masked(table, notes, tuple(drawn), copies)
