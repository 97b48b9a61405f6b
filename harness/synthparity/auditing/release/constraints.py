"""Writing the relations that every real row obeys into a Spec, where a release would break them."""

from collections.abc import Sequence

import numpy as np

from synthparity.auditing.relations import Cells, Condition, Order, Relation, Sum
from synthparity.spec import Spec
from synthparity.spec.columns import asked_methods, is_passive, missing_codes, turns
from synthparity.spec.syntax import quote_name, quote_value
from synthparity.table import Table

_TOLERATED = 0.2
"""The part of the policy's margin that a relation may use up before it is enforced."""


def often_broken(
    relations: Sequence[Relation], release: Table, spec: Spec, invalid_rows: float
) -> list[Relation]:
    """Give the relations that this release breaks in more than a few of the rows they apply to."""
    cells = Cells(release, spec.cont_na)
    counts = (map(np.count_nonzero, relation.test(cells)) for relation in relations)
    return [
        relation
        for relation, (applies, broken) in zip(relations, counts, strict=True)
        if broken > _TOLERATED * invalid_rows * applies
    ]


def enforcing(spec: Spec, relation: Relation, original: Table) -> Spec:
    """Give the Spec with a passive formula for a sum, or a constraint for another relation.

    It is unchanged where no column of a sum can be computed from the others.
    """
    if isinstance(relation, Sum):
        return _deriving(spec, relation, original)
    if isinstance(relation, Order):
        return _with(spec, f"{quote_name(relation.low)} <= {quote_name(relation.high)}")
    codes = missing_codes(spec, original.schema)
    when, then = (
        _condition(part, original, codes.get(part.column, ()))
        for part in (relation.when, relation.then)
    )
    return _with(spec, f"!({when}) | ({then})")


def _with(spec: Spec, constraint: str) -> Spec:
    return spec.changed(constraints=tuple(dict.fromkeys((*spec.constraints, constraint))))


def _condition(condition: Condition, original: Table, codes: Sequence[float]) -> str:
    """Spell a condition so that it is true or false, and never unknown."""
    column, name = original.schema[condition.column], quote_name(condition.column)
    missing = f"is.na({name})"
    if codes:
        missing = f"({missing} | {name} %in% c({', '.join(map(quote_value, codes))}))"
    if condition.test in ("missing", "present"):
        return missing if condition.test == "missing" else f"!{missing}"
    value = condition.value if column.levels is None else column.levels[int(condition.value)]
    return f"!{missing} & {name} {condition.test} {quote_value(value)}"


def _deriving(spec: Spec, relation: Sum, original: Table) -> Spec:
    """Compute the sum's last column from the others, as drawn values would hardly ever add up."""
    schema = original.schema
    signs = {relation.total: -1} | dict.fromkeys(relation.added, 1)
    signs |= dict.fromkeys(relation.subtracted, -1)
    turn = turns(spec, schema)
    last = max(signs, key=lambda name: turn.get(name, -1))
    asked = asked_methods(spec, schema)[last]
    cells = Cells(original, spec.cont_na)
    is_set = last in (*spec.rules, *spec.denom, *spec.event, *spec.event.values(), *spec.strata)
    has_own_gaps = (np.isnan(relation.excess(cells)) != np.isnan(original[last])).any()
    if not asked or is_passive(asked) or is_set or has_own_gaps:
        return spec
    terms = [(sign, quote_name(name)) for name, sign in signs.items() if name != last]
    if relation.offset:
        terms.append((1 if relation.offset > 0 else -1, repr(abs(relation.offset))))
    text = " ".join(f"{'-' if sign == signs[last] else '+'} {term}" for sign, term in terms)
    methods = spec.method
    if not isinstance(methods, dict):
        listed = [methods] * len(schema) if isinstance(methods, str) else methods
        methods = dict(zip(schema.names, listed, strict=True))
    spec = spec.changed(method={**methods, last: f"~I({text.removeprefix('+ ')})"})
    if isinstance(spec.smoothing, dict):
        spec = spec.changed(smoothing={n: s for n, s in spec.smoothing.items() if n != last})
    is_amount = schema[last].kind == "numeric" and np.nanmin(cells.of[last]) >= 0
    return _with(spec, f"{quote_name(last)} >= 0") if is_amount else spec
