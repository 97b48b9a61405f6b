"""A formula's variables, evaluated on the complete rows of several tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from synthparity.errors import InputError
from synthparity.measures.inference.formula import WHERE, spelt
from synthparity.spec import expressions
from synthparity.spec.syntax import Node, quote_value
from synthparity.table import Table
from synthparity.table.binning import blank_codes

MOST_LEVELS = 200

Codes = Mapping[str, Sequence[float]]


@dataclass(frozen=True, eq=False)
class Variable:
    """A number or, with ``labels``, a factor whose cells are positions among those.

    ``cells`` has an array per table. ``reference`` is a level that the user chose as the baseline.
    """

    name: str
    cells: list[np.ndarray] = field(repr=False)
    labels: tuple[str, ...] | None = field(default=None, repr=False)
    ordered: bool = False
    reference: int | None = None

    def on(self, rows: Sequence[np.ndarray | None]) -> "Variable":
        """Keep these rows of each table; ``None`` keeps all."""
        kept = [c if at is None else c[at] for c, at in zip(self.cells, rows, strict=True)]
        return replace(self, cells=kept)

    def as_factor(self) -> "Variable":
        """Make each distinct number a level."""
        if self.labels is not None:
            return self
        found = np.unique(np.concatenate(self.cells))
        found = found[~np.isnan(found)]
        cells = [np.where(np.isnan(c), np.nan, found.searchsorted(c)) for c in self.cells]
        return Variable(self.name, cells, tuple(f"{value:.15g}" for value in found))

    def used_levels(self) -> tuple[np.ndarray, np.ndarray]:
        """Give the levels that some table has, and which of those every table has."""
        size = len(self.labels or ())
        held = np.array([np.bincount(c.astype(np.intp), minlength=size) > 0 for c in self.cells])
        used = np.flatnonzero(held.any(axis=0))
        if not 1 < len(used) <= MOST_LEVELS:
            raise InputError(
                f"`{self.name}` has {len(used)} distinct value(s) in the complete rows, but a "
                f"factor needs 2 to {MOST_LEVELS}. Leave it out, or group its values."
            )
        return used, np.asarray(held[:, used].all(axis=0))

    def baseline_first(self) -> np.ndarray:
        """Give the used levels, led by one that every table has, so that all share it (I3)."""
        used, shared = self.used_levels()
        first = used[shared.argmax()]
        if self.reference is not None:
            if self.reference not in used[shared]:
                raise InputError(f"A table lacks the baseline of `{self.name}`. Choose another.")
            first = self.reference
        return np.append(first, used[used != first])


def evaluate(node: Node, tables: Sequence[Table], codes: Codes) -> Variable:
    """Give a column, ``factor(x)``, ``relevel(x, "label")`` or an expression in columns."""
    name, schema = spelt(node), tables[0].schema
    if node.form == "name":
        column = schema[node.value]
        cells = [blank_codes(table[node.value], codes[column.name]) for table in tables]
        labels = None if column.levels is None else tuple(map(_label, column.levels))
        return Variable(name, cells, labels, column.kind == "ordered")
    if node.value in ("factor", "as.factor") and len(node.args) == 1:
        return replace(evaluate(node.args[0], tables, codes).as_factor(), name=name)
    if node.value == "relevel" and len(node.args) == 2:
        factor, wanted = evaluate(node.args[0], tables, codes), _label(node.args[1].value)
        if wanted not in (factor.labels or ()):
            raise InputError(f"Cannot use `{name}`: it needs a factor and one of its categories.")
        reference = (factor.labels or ()).index(wanted)
        return replace(factor, name=name, ordered=False, reference=reference)
    with expressions.located(WHERE):
        term = expressions.number(node, schema, codes)
    cells = [term(table) for table in tables]
    if any(np.isinf(values).any() for values in cells):
        raise InputError(
            f"`{name}` is infinite in some rows. Change the term, as in log(x + 1) for log(x)."
        )
    return Variable(name, cells, ("FALSE", "TRUE") if term.kind == "truth" else None)


def _label(level: object) -> str:
    return quote_value(level) if isinstance(level, bool | np.bool_) else str(level)
