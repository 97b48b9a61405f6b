"""What a Spec says about a given table's columns, before any engine plans."""

from collections import Counter

from synthparity.errors import InputError
from synthparity.spec.model import Spec
from synthparity.table import Schema


def visit_sequence(spec: Spec, schema: Schema) -> tuple[str, ...]:
    """Give the columns to visit. By default that is all, with the kept ones first."""
    if spec.visit_sequence is None:
        return tuple(sorted(schema.names, key=lambda name: name not in spec.keep))
    if not spec.visit_sequence:
        raise InputError("`visit_sequence` is empty. Name the columns to synthesize.")
    for name, count in Counter(spec.visit_sequence).items():
        schema.index(name, "visit_sequence")
        if count > 1:
            raise InputError(f"`{name}` stands {count} times in `visit_sequence`. List it once.")
    return spec.visit_sequence


def asked_methods(spec: Spec, schema: Schema) -> dict[str, str]:
    """Give each column's method as the user asked for it; ``""`` keeps the real values."""
    if isinstance(spec.method, str):
        methods = dict.fromkeys(schema.names, spec.method)
    elif isinstance(spec.method, dict):
        methods = dict.fromkeys(schema.names, "cart")
        methods |= {
            schema.names[schema.index(name, "method")]: method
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
        schema.index(name, "keep")
    synthesized = set(visit_sequence(spec, schema)) - set(spec.keep)
    return {name: method if name in synthesized else "" for name, method in methods.items()}


def missing_codes(spec: Spec, schema: Schema) -> dict[str, tuple[float, ...]]:
    """Give the numbers that stand for missing values: the file's own and ``cont_na``."""
    codes = {column.name: column.missing_codes for column in schema if not column.is_factor}
    for name, listed in spec.cont_na.items():
        schema.index(name, "cont_na")
        if name not in codes:
            raise InputError(
                f"`cont_na` names `{name}`, which is not numeric. "
                "A category's missing codes are levels like any other; leave it out."
            )
        codes[name] += tuple(code for code in listed if code is not None and code == code)
    return {name: tuple(sorted(set(found))) for name, found in codes.items() if found}
