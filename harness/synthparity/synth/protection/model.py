"""The protected model: an engine fitted to the masked table, with copies redrawn."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from synthparity.errors import InputError
from synthparity.spec import ColumnPlan, Draw, Engine, Model, Plan, Spec
from synthparity.spec.columns import asked_methods, dropped_columns
from synthparity.synth.protection.masking import KEPT, Masked, mask
from synthparity.synth.protection.pooling import with_levels, without_unused
from synthparity.synth.protection.stand_ins import StandIns, stand_ins_for
from synthparity.table import Column, Schema, Table
from synthparity.table.rarity import people_of
from synthparity.verdict import FEWEST_PEOPLE

_MOST_ROUNDS = 40
_FEWEST_SPARE_ROWS = 50
_STAND_IN = "may identify people, so not modelled and given fresh stand-ins"


@dataclass(frozen=True, eq=False)
class ProtectedModel:
    """Draws from ``inner``, which never saw the ``stand_ins`` or the ``passed`` columns."""

    inner: Model
    masked: Masked
    names: tuple[str, ...]
    stand_ins: Mapping[str, StandIns]
    passed: Mapping[str, tuple[Column, np.ndarray]] = field(repr=False)
    dropped: tuple[str, ...]
    _redrawn: list[int] = field(default_factory=list)

    @property
    def plan(self) -> Plan:
        """What is done to each column, and how many copies the draws so far have replaced."""
        inner = self.inner.plan
        plans = {
            plan.name: replace(plan, notes=plan.notes + self.masked.notes[plan.name])
            for plan in inner.columns
        }
        plans |= {name: ColumnPlan(name, "stand-in", notes=(_STAND_IN,)) for name in self.stand_ins}
        plans |= {name: ColumnPlan(name, "", notes=(KEPT,)) for name in self.passed}
        notes = inner.notes
        if redrawn := sum(self._redrawn):
            notes += (f"Redrew {redrawn:,} row(s) that copied a unique real row.",)
        whole = replace(inner, columns=tuple(plans.values()), notes=notes)
        return whole.dropping(self.dropped, self.names)

    def release(self, seed: np.random.SeedSequence) -> Draw:
        """Start one release."""
        draw, done = partial(self._without_copies, self.inner.release(seed)), 0

        def draw_protected(k: int) -> Table:
            nonlocal done
            drawn = draw(k)
            if not (self.stand_ins or self.passed or self.masked.withheld):
                return drawn
            pairs = {
                c.name: (c, cells) for c, cells in zip(drawn.schema, drawn.values, strict=True)
            }
            for name, withheld in self.masked.withheld.items():
                pairs[name] = with_levels(*pairs[name], ~withheld)
            pairs |= {name: fresh.draw(done, k) for name, fresh in self.stand_ins.items()}
            pairs |= self.passed
            done += k
            columns, values = zip(*(pairs[name] for name in self.names), strict=True)
            return Table(Schema(columns), np.stack(values))

        return draw_protected

    def _without_copies(self, draw: Draw, k: int) -> Table:
        table = draw(k)
        pending = np.flatnonzero(self._banned(table))
        if len(pending):
            self._redrawn.append(len(pending))
        # Beside real columns a row belongs to one person, and can only be redrawn in its place.
        in_place = len(self.masked.synthesized) < len(table.schema)
        rate = len(pending) / max(k, 1)
        for _ in range(_MOST_ROUNDS):
            if not len(pending):
                break
            wanted = min(int(1.2 * len(pending) / max(1 - rate, 0.1)), k) + _FEWEST_SPARE_ROWS
            spare = draw(k if in_place else wanted)
            usable = ~self._banned(spare)
            if in_place:
                filled = rows = pending[usable[pending]]
            else:
                rows = np.flatnonzero(usable)[: len(pending)]
                filled = pending[: len(rows)]
            table.values[:, filled] = spare.values[:, rows]
            pending = np.setdiff1d(pending, filled, assume_unique=True)
        if len(pending):
            raise InputError(
                "The model gives little else than copies of unique real rows. Use a method that "
                "mixes people more, such as `cart` with a larger `minbucket`."
            )
        return table

    def _banned(self, table: Table) -> np.ndarray:
        banned = self.masked.copies.among([table[name] for name in self.masked.synthesized])
        # A method with a prior, such as catall, can draw a level that no row has.
        for name, withheld in self.masked.withheld.items():
            banned |= np.isin(table[name], np.flatnonzero(withheld))
        return banned


def protect(engine: Engine, original: Table, spec: Spec) -> Model:
    """Fit ``engine`` with protection; ``docs/protection.md`` says what that does."""
    schema = original.schema
    methods = asked_methods(spec, schema)
    hidden = [column for column in schema if column.is_personal]
    stand_ins = {
        c.name: stand_ins_for(c, original[c.name]) for c in hidden if c.name not in spec.keep
    }
    passed = {c.name: without_unused(c, original[c.name]) for c in hidden if c.name in spec.keep}
    shown = [name for name in schema.names if name not in stand_ins and name not in passed]
    dropped = {name for names in dropped_columns(spec, schema) for name in names}
    if unnamed := [n for n in shown if not (methods[n] or n in spec.keep or n in dropped)]:
        raise InputError(
            f"`{unnamed[0]}` is not synthesized, so its real values would be released. "
            "Synthesize it, drop it from the table, or name it in `keep`."
        )
    if not any(methods[name] for name in shown):
        raise InputError(
            "Every column is an identifier, free text or named in `keep`; nothing is left to model."
        )
    if original.n_rows < FEWEST_PEOPLE:
        raise InputError(
            "The table needs at least three rows; with fewer, every value is someone's own."
        )
    inner = spec.without({*stand_ins, *passed}, schema.names)
    masked = mask(original.select(shown) if hidden else original, inner, people_of(original))
    unseen = tuple(column.name for column in hidden if column.name in dropped)
    model = engine(masked.table, inner)
    return ProtectedModel(model, masked, schema.names, stand_ins, passed, unseen)
