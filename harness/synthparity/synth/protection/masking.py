"""The table that the models see in place of the original: no rare label, code or number."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from synthparity.parallel import in_threads, in_turn
from synthparity.spec import Spec
from synthparity.spec.columns import asked_methods, missing_codes, special_codes
from synthparity.synth.collinear import restore_relations
from synthparity.synth.protection.copies import Copies
from synthparity.synth.protection.obeying import Named, named_values, restore_requirements
from synthparity.synth.protection.pooling import n_people, pool, pool_codes, without_unused
from synthparity.synth.protection.spreading import spread
from synthparity.table import Column, Schema, Table
from synthparity.table.rarity import rare_levels
from synthparity.verdict import FEWEST_PEOPLE

KEPT = "named in `keep`, so its real values are released"
_SPREAD = "values held by fewer than three people are moved, and lone extremes pulled in"
_EMPTIED = "fewer than three people have a value, so it is made missing"
_UNUSED = "categories that nobody holds are left out"
_UNLABELLED = "value labels that fewer than three people hold are left out"
_ASSIGNED = "a rule or formula assigns a rare label, which is therefore released"
_ROWS_FOR_THREADS = 30_000


@dataclass(frozen=True, eq=False)
class Masked:
    """The masked table, what was done to each column, and the rows that count as copies.

    ``copies`` looks at the columns in ``synthesized``, in that order. ``withheld`` marks the rare
    levels that are categories only so that the Spec can speak of them; no row has one.
    """

    table: Table
    notes: Mapping[str, tuple[str, ...]]
    synthesized: tuple[str, ...]
    copies: Copies
    withheld: Mapping[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class _Part:
    """One masked column. ``real`` has the pooled labels but the real numbers."""

    column: Column
    real: np.ndarray
    notes: tuple[str | None, ...]
    moved: np.ndarray | None = None
    withheld: np.ndarray | None = None


def mask(original: Table, spec: Spec, people: np.ndarray | None) -> Masked:
    """Mask every column that the Spec does not keep."""
    schema, values = original.schema, np.empty_like(original.values)
    codes, special = missing_codes(spec, schema), special_codes(spec, schema)
    named = named_values(spec, schema)

    def mask_column(position: int) -> _Part:
        column, cells = schema.columns[position], original.values[position]
        name, said = column.name, named.get(column.name, Named())
        if name in spec.keep:
            part = _kept(column, cells, said)
        elif column.is_factor:
            part = _pooled(original, name, people, said)
        else:
            own = codes.get(name, ())
            bare, cells, note = pool_codes(column, cells, own, people, said.assigned)
            # A spike of `semicont` stays put as a missing code does, unless it is rare itself.
            still = tuple(
                code
                for code in special.get(name, ())
                if code in own or n_people(cells == code, people) >= FEWEST_PEOPLE
            )
            values[position], moved = spread(bare, cells, still, people)
            how = _EMPTIED if np.isnan(values[position, moved.argmax()]) else _SPREAD
            unlabelled = bare.notes.value_labels != column.notes.value_labels
            notes = (note, _UNLABELLED * unlabelled, how * bool(moved.any()))
            return _Part(bare, cells, notes, moved)
        values[position] = part.real
        return part

    each = in_threads if original.n_rows >= _ROWS_FOR_THREADS else in_turn
    parts = dict(zip(schema.names, each(mask_column, range(len(schema))), strict=True))
    table = Table(Schema(tuple(part.column for part in parts.values())), values)
    restore_relations(original, table, spec)
    restore_requirements(original, table, spec)
    drawn = tuple(name for name, method in asked_methods(spec, schema).items() if method)
    copies = Copies(
        [parts[name].real for name in drawn],
        [table[name] for name in drawn],
        [parts[name].moved for name in drawn],
        people,
    )
    notes = {name: tuple(filter(None, part.notes)) for name, part in parts.items()}
    withheld = {name: part.withheld for name, part in parts.items() if part.withheld is not None}
    return Masked(table, notes, drawn, copies, withheld)


def _kept(column: Column, cells: np.ndarray, said: Named) -> _Part:
    if not column.is_factor:
        return _Part(column, cells, (KEPT,))
    used, _ = without_unused(column, cells)
    needed = said.levels(column)[0]
    bare, cells = without_unused(column, cells, needed)
    withheld = _marking(bare, set(bare.levels or ()) - set(used.levels or ()))
    return _Part(bare, cells, (KEPT, _UNUSED * (used.n_levels < column.n_levels)), None, withheld)


def _pooled(original: Table, name: str, people: np.ndarray | None, said: Named) -> _Part:
    column = original.schema[name]
    rare = rare_levels(column, original[name], people)
    if not rare.any():
        return _Part(column, original[name], ())
    needed, assigned = ({at for at in found if rare[at]} for found in said.levels(column))
    bare, cells, note = pool(original, name, rare, people, needed)
    withheld = _marking(bare, {(column.levels or ())[at] for at in needed - assigned})
    return _Part(bare, cells, (note or _UNUSED, _ASSIGNED * bool(assigned)), None, withheld)


def _marking(column: Column, labels: set[object]) -> np.ndarray | None:
    return np.array([label in labels for label in column.levels or ()]) if labels else None
