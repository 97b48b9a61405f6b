"""The protected model: identifiers are never modelled, and real columns must be named."""

from dataclasses import dataclass, replace

import numpy as np

from synthparity.errors import InputError
from synthparity.spec import ColumnPlan, Draw, Engine, Model, Plan, Spec
from synthparity.spec.columns import asked_methods
from synthparity.table import Column, Schema, Table


@dataclass(frozen=True, eq=False)
class ProtectedModel:
    """Puts fresh stand-ins in the places of the columns that ``inner`` never saw."""

    inner: Model
    original: Table
    hidden: frozenset[str]

    @property
    def plan(self) -> Plan:
        """What is done to each column."""
        inner = self.inner.plan
        note = "may identify people, so not modelled and given fresh stand-ins"
        columns = tuple(
            ColumnPlan(name, "stand-in", notes=(note,)) if name in self.hidden else inner[name]
            for name in self.original.schema.names
        )
        return replace(inner, columns=columns)

    def release(self, seed: np.random.SeedSequence) -> Draw:
        """Start one release."""
        draw, done = self.inner.release(seed), 0

        def draw_protected(k: int) -> Table:
            nonlocal done
            drawn = draw(k)
            pairs = [
                self._stand_ins(column, done, k)
                if column.name in self.hidden
                else (drawn.schema[column.name], drawn[column.name])
                for column in self.original.schema
            ]
            done += k
            return Table(Schema(tuple(c for c, _ in pairs)), np.stack([v for _, v in pairs]))

        return draw_protected

    def _stand_ins(self, column: Column, done: int, k: int) -> tuple[Column, np.ndarray]:
        if column.is_factor:
            labels = tuple(f"syn-{number}" for number in range(done + 1, done + k + 1))
            return replace(column, levels=labels), np.arange(k, dtype=np.float64)
        # Negative numbers: counting on from the real ones would give away their largest.
        return column, -np.arange(done + 1.0, done + k + 1)


def protect(engine: Engine, original: Table, spec: Spec) -> Model:
    """Fit ``engine`` with protection."""
    schema = original.schema
    methods = asked_methods(spec, schema)
    hidden = {c.name for c in schema if c.kind in ("identifier", "text")} - set(spec.keep)
    shown = [name for name in schema.names if name not in hidden]
    if unnamed := [name for name in shown if not methods[name] and name not in spec.keep]:
        raise InputError(
            f"`{unnamed[0]}` is not synthesized, so its real values would be released. "
            "Synthesize it, drop it from the table, or name it in `keep`."
        )
    if not shown:
        raise InputError("Every column is an identifier or free text; nothing is left to model.")
    inner = spec.without(hidden, schema.names)
    return ProtectedModel(engine(original.select(shown), inner), original, frozenset(hidden))
