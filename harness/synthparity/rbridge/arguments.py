"""The arguments of R's ``syn()`` for a Spec, in neutral names.

Nothing is planned here: whatever the Spec leaves open, R decides. Nothing that a user typed may
reach a place where synthpop evaluates text, so methods come from a closed list.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from synthparity.errors import InputError, unknown
from synthparity.rbridge.names import neutral_name
from synthparity.spec import Spec
from synthparity.table import Schema

_METHODS = (
    *("sample", "cart", "ctree", "survctree", "rf", "bag", "ranger", "parametric"),
    *("norm", "normrank", "lognorm", "sqrtnorm", "cubertnorm", "pmm"),
    *("logreg", "polyreg", "polr", "satcat", "catall", "ipf"),
)
# R's fitting functions take text in other options as the name of a function to call.
_TEXT_OPTIONS = frozenset({"gmargins", "noisetype", "splitrule", "teststat", "testtype"})


def syn_arguments(spec: Spec, schema: Schema, scales: Mapping[str, float]) -> dict[str, Any]:
    """Translate all but ``m``, ``k`` and ``seed``. ``scales`` multiply columns on the way in."""
    visited = list(range(len(schema)))
    if spec.visit_sequence is not None:
        visited = [schema.index(name, "`visit_sequence`") for name in spec.visit_sequence]
    arguments = {
        "method": _methods(spec, schema),
        "visit.sequence": np.array(visited, dtype=int) + 1,
        "predictor.matrix": _predictor_matrix(spec, schema, visited),
        "proper": spec.proper,
        "cont.na": _cont_na(spec, schema, scales),
        **_options(spec),
    }
    return {name: value for name, value in arguments.items() if value is not None}


def special_codes(spec: Spec, schema: Schema) -> dict[str, tuple[float, ...]]:
    """Give the numbers that are no ordinary values of a column: the Spec's and the file's."""
    codes = {column.name: set(column.missing_codes) for column in schema if not column.is_factor}
    for name, given in spec.cont_na.items():
        if schema.columns[schema.index(name, "`cont_na`")].is_factor:
            raise InputError(f"`cont_na` is for numeric columns. Remove `{name}` from it.")
        codes[name].update(code for code in given if code is not None and not np.isnan(code))
    return {name: tuple(sorted(found)) for name, found in codes.items() if found}


def _methods(spec: Spec, schema: Schema) -> str | list[str]:
    if isinstance(spec.method, str):
        return _method(spec.method, schema)
    if isinstance(spec.method, dict):
        methods = ["cart"] * len(schema)
        for name, method in spec.method.items():
            methods[schema.index(name, "`method`")] = method
    elif len(methods := list(spec.method)) != len(schema):
        raise InputError(
            f"`method` has {len(methods)} entries for {len(schema)} columns. "
            "Give one for each column, or name the columns."
        )
    return [_method(method, schema) for method in methods]


def _method(method: str, schema: Schema) -> str:
    if method.startswith("nested."):
        return f"nested.{neutral_name(schema.index(method.removeprefix('nested.'), '`method`'))}"
    if method and method not in _METHODS:
        raise unknown("method", method, _METHODS, "R synthpop")
    return method


def _predictor_matrix(spec: Spec, schema: Schema, visited: list[int]) -> np.ndarray | None:
    if spec.predictor_matrix is None:
        return None
    matrix = np.zeros((len(schema), len(schema)))
    for rank, response in enumerate(visited):
        matrix[response, visited[:rank]] = 1
    for name, predictors in spec.predictor_matrix.items():
        row, *used = (schema.index(each, "`predictor_matrix`") for each in (name, *predictors))
        matrix[row] = 0
        matrix[row, used] = 1
    return matrix


def _cont_na(spec: Spec, schema: Schema, scales: Mapping[str, float]) -> dict[str, Any] | None:
    return {
        neutral_name(schema.index(name)): np.array([np.nan, *codes]) * scales.get(name, 1.0)
        for name, codes in special_codes(spec, schema).items()
    } or None


def _options(spec: Spec) -> dict[str, Any]:
    literals = {}
    for method, options in spec.options.items():
        if method not in _METHODS:
            raise unknown("method", method, _METHODS, "`options`")
        for option, value in options.items():
            is_word = isinstance(value, str) and option in _TEXT_OPTIONS
            if not (is_word or value is None or isinstance(value, int | float | np.number)):
                raise InputError(f"R takes a number, true or false for `{method}_{option}`.")
            literals[f"{method}.{option.replace('_', '.')}"] = value
    return literals
