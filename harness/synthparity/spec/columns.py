"""What a Spec says about a given table's columns, before any engine plans.

Nothing here looks at the cells.
"""

from collections import Counter

from synthparity.errors import InputError
from synthparity.spec.model import Spec
from synthparity.table import Schema, binning

JOINT = ("catall", "ipf")


def is_passive(method: str) -> bool:
    """Tell whether a method is a formula."""
    return method.startswith("~")


def group_of(method: str) -> str | None:
    """Give the ``g`` of a method ``nested.g``."""
    return method.removeprefix("nested.") if method.startswith("nested.") else None


def visit_sequence(spec: Spec, schema: Schema) -> tuple[str, ...]:
    """Give the columns to visit. By default that is all, with the kept ones first.

    As in R, strata are always visited, and an event is not: it is drawn with its time.
    """
    for name in spec.strata:
        schema.index(name, "`strata`")
    listed = spec.visit_sequence
    if listed is None:
        listed = (*(name for name in schema.names if name in spec.keep), *schema.names)
    elif not listed:
        raise InputError("`visit_sequence` is empty. Name the columns to synthesize.")
    for name, count in Counter(spec.visit_sequence).items():
        schema.index(name, "`visit_sequence`")
        if count > 1:
            raise InputError(f"`{name}` stands {count} times in `visit_sequence`. List it once.")
    events = set(spec.event.values())
    return tuple(name for name in dict.fromkeys(listed + spec.strata) if name not in events)


def turns(spec: Spec, schema: Schema) -> dict[str, int]:
    """Give the place in the visit sequence at which each column is drawn, events included."""
    found = {name: turn for turn, name in enumerate(visit_sequence(spec, schema))}
    return found | {event: found[time] for time, event in spec.event.items() if time in found}


def asked_methods(spec: Spec, schema: Schema) -> dict[str, str]:
    """Give each column's method as the user asked for it; ``""`` keeps the real values."""
    if isinstance(spec.method, str):
        methods = dict.fromkeys(schema.names, spec.method)
    elif isinstance(spec.method, dict):
        methods = dict.fromkeys(schema.names, "cart")
        methods |= {
            schema.names[schema.index(name, "`method`")]: method
            for name, method in spec.method.items()
        }
    elif len(spec.method) == len(schema):
        methods = dict(zip(schema.names, spec.method, strict=True))
    else:
        raise InputError(
            f"`method` lists {len(spec.method)} methods for {len(schema)} columns. "
            "Give one for each column, or a mapping from column to method."
        )
    for name in spec.keep:
        schema.index(name, "`keep`")
    synthesized = set(visit_sequence(spec, schema)) - set(spec.keep)
    methods = {name: method if name in synthesized else "" for name, method in methods.items()}
    for name, method in methods.items():
        if (group := group_of(method)) is not None:
            schema.index(group, f"the method of `{name}`")
        elif method == "nested":
            raise InputError(f"The method of `{name}` needs its groups: write nested.COLUMN.")
    for count, trials in spec.denom.items():
        _check_numeric(schema, count, "denom")
        _check_numeric(schema, trials, "denom")
        methods[count] = methods[count] and "logreg"
    _add_events(spec, schema, methods)
    return methods


def asked_predictors(spec: Spec, schema: Schema) -> dict[str, set[str]]:
    """Give each visited column's row of ``predictor_matrix``, or else the columns before it."""
    listed = spec.predictor_matrix or {}
    for response, names in listed.items():
        for name in (response, *names):
            schema.index(name, "`predictor_matrix`")
    visited = visit_sequence(spec, schema)
    return {name: set(listed.get(name, visited[:turn])) for turn, name in enumerate(visited)}


def dropped_columns(spec: Spec, schema: Schema) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Give the unsynthesized columns to leave out: the unused ones, and those only used."""
    if not (spec.drop_not_used or spec.drop_pred_only):
        return (), ()
    methods = asked_methods(spec, schema)
    used = {name for _, _, name in spec.mentions(schema.names)}
    for name, predictors in asked_predictors(spec, schema).items():
        used |= predictors if methods[name] not in ("", "sample") else set()
    real = [name for name in schema.names if not methods[name]]
    return (
        tuple(name for name in real if spec.drop_not_used and name not in used),
        tuple(name for name in real if spec.drop_pred_only and name in used),
    )


def real_columns(spec: Spec, schema: Schema) -> tuple[str, ...]:
    """Give the unsynthesized columns that are released or used. They tie each row to a person."""
    unused, _ = dropped_columns(spec, schema)
    methods = asked_methods(spec, schema)
    return tuple(name for name in methods if not methods[name] and name not in unused)


def missing_codes(spec: Spec, schema: Schema) -> dict[str, tuple[float, ...]]:
    """Give the numbers that stand for missing values: the file's own and ``cont_na``."""
    for name in spec.cont_na:
        _check_numeric(schema, name, "cont_na")
    codes = binning.missing_codes(schema, spec.cont_na)
    return {name: found for name, found in codes.items() if found}


def special_codes(spec: Spec, schema: Schema) -> dict[str, tuple[float, ...]]:
    """Give the numbers that are not ordinary: missing codes and the spikes of ``semicont``."""
    codes = missing_codes(spec, schema)
    for name, spikes in spec.semicont.items():
        _check_numeric(schema, name, "semicont")
        codes[name] = tuple(sorted({*codes.get(name, ()), *spikes}))
    return codes


def smoothers(spec: Spec, schema: Schema) -> dict[str, str]:
    """Give the smoother of each column that has one."""
    if isinstance(spec.smoothing, str):
        asked = {column.name: spec.smoothing for column in schema if not column.is_factor}
    else:
        asked = spec.smoothing
    for name in asked:
        if asked[name] or name not in schema.names:
            _check_numeric(schema, name, "smoothing")
    return {name: smoother for name, smoother in asked.items() if smoother}


def group_counts(spec: Spec, schema: Schema) -> dict[str, int]:
    """Give the number of groups of each synthesized column of ``numtocat``."""
    if not spec.numtocat:
        return {}
    for name in spec.numtocat:
        _check_numeric(schema, name, "numtocat")
    methods = asked_methods(spec, schema)
    for name in spec.numtocat:
        if is_passive(methods[name]) or methods[name] == "survctree" or name in spec.denom:
            raise InputError(
                f"`{name}` is passive, a survival time or a count with `denom`, so it cannot be "
                "drawn as groups. Remove it from `numtocat`."
            )
    return {name: count for name, count in spec.groups_by_column().items() if methods[name]}


def _add_events(spec: Spec, schema: Schema, methods: dict[str, str]) -> None:
    for time, event in spec.event.items():
        for name in (time, event):
            schema.index(name, "`event`")
        if methods[time] != "survctree" or event in spec.event:
            raise InputError(
                f"`event` is for survival times. Synthesize `{time}` with the method survctree, "
                "or remove its event."
            )
        if methods[event] or event in (*spec.keep, *spec.strata):
            raise InputError(
                f"`{event}` is drawn with `{time}`, so it cannot also be kept, be a stratum or be "
                "another time's event. Change one of these."
            )
        methods[event] = "survctree"


def _check_numeric(schema: Schema, name: str, setting: str) -> None:
    if schema.columns[schema.index(name, f"`{setting}`")].is_factor:
        raise InputError(f"`{setting}` is for numbers, but `{name}` has categories. Leave it out.")
