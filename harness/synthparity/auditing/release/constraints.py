"""Writing the relations that every real row obeys into a Spec, where a release would break them."""

from collections.abc import Sequence

import numpy as np

from synthparity.auditing.relations import Cells, Condition, Order, Relation, Sum
from synthparity.spec import Spec
from synthparity.spec.columns import JOINT, asked_methods, is_passive, missing_codes, visit_sequence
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


def enforcing(spec: Spec, relation: Relation, original: Table, reorder: bool = False) -> Spec:
    """Give the Spec with a passive formula for a sum, or a constraint for another relation.

    It is unchanged where no column of a sum can be computed from the others. With ``reorder``, that
    column may be visited later than the Spec says.
    """
    if isinstance(relation, Sum):
        return _deriving(spec, relation, original, reorder)
    if isinstance(relation, Order):
        return _with(spec, f"{quote_name(relation.low)} <= {quote_name(relation.high)}")
    codes = missing_codes(spec, original.schema)
    when, then = (
        _condition(part, original, codes.get(part.column, ()))
        for part in (relation.when, relation.then)
    )
    return _with(spec, f"!({when}) | ({then})")


def _with(spec: Spec, constraint: str) -> Spec:
    return spec.changed(
        constraints=tuple(dict.fromkeys((*spec.constraints, constraint))),
        redraw=spec.redraw if "redraw" in spec.model_fields_set else "cell",
    )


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


def _derivable(spec: Spec, relation: Sum, original: Table, reorder: bool) -> str | None:
    """Choose the column of a sum to compute, preferring one that varies much.

    A short stay computed from two drawn dates would be all noise; a date from the stay is not.
    """
    schema, cells = original.schema, Cells(original, spec.cont_na)
    methods, unknown = asked_methods(spec, schema), np.isnan(relation.excess(cells))
    visited = [name for name in visit_sequence(spec, schema) if name in relation.columns]
    if len(visited) < len(relation.columns):
        return None
    used = {name for where, _, name in spec.mentions(schema.names) if where != "constraints"}
    spread = {name: cells.of[name][~unknown].std() for name in visited}
    free = [
        name
        for name in visited
        if name == visited[-1] or (reorder and name not in used and not spec.predictor_matrix)
        if methods[name] not in ("", *JOINT) and not is_passive(methods[name])
        if name not in (*spec.rules, *spec.denom, *spec.event, *spec.strata)
        if (np.isnan(original[name]) == unknown).all()
    ]
    return max(reversed(free), key=lambda n: 2 * spread[n] >= max(spread.values()), default=None)


def _deriving(spec: Spec, relation: Sum, original: Table, reorder: bool) -> Spec:
    """Compute one column of a sum from the others, as drawn values would hardly ever add up."""
    if (last := _derivable(spec, relation, original, reorder)) is None:
        return spec
    schema = original.schema
    signs = {relation.total: -1} | dict.fromkeys(relation.added, 1)
    signs |= dict.fromkeys(relation.subtracted, -1)
    order = list(visit_sequence(spec, schema))
    if (place := max(map(order.index, signs))) != order.index(last):
        order.remove(last)
        spec = spec.changed(visit_sequence=(*order[:place], last, *order[place:]))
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
    is_amount = schema[last].kind == "numeric" and np.nanmin(original[last]) >= 0
    return _with(spec, f"{quote_name(last)} >= 0") if is_amount else spec
