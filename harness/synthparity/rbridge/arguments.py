"""The arguments of R's ``syn()`` for a Spec, in neutral names.

Nothing is planned here: whatever the Spec leaves open, R decides. Nothing that a user typed may
reach a place where synthpop evaluates text, so methods come from a closed list.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from synthparity.errors import InputError, unknown
from synthparity.rbridge.crosstab_options import crosstab_options
from synthparity.rbridge.names import neutral_level, neutral_name
from synthparity.rbridge.terms import Printer
from synthparity.spec import Spec, columns
from synthparity.spec.requirements import Requirements
from synthparity.table import Column, Schema

_METHODS = (
    *("sample", "cart", "ctree", "survctree", "rf", "bag", "ranger", "parametric"),
    *("norm", "normrank", "lognorm", "sqrtnorm", "cubertnorm", "pmm"),
    *("logreg", "polyreg", "polr", "satcat", "catall", "ipf"),
)
# R's fitting functions take text in other options as the name of a function to call.
_TEXT_OPTIONS = frozenset({"splitrule", "teststat", "testtype"})


def syn_arguments(spec: Spec, schema: Schema, scales: Mapping[str, float]) -> dict[str, Any]:
    """Translate all but ``m``, ``k`` and ``seed``. ``scales`` multiply columns on the way in."""

    def names(listed: Iterable[str]) -> list[str]:
        return [neutral_name(schema.index(name)) for name in listed]

    def by_column(given: Mapping[str, Any]) -> dict[str, Any]:
        return dict(zip(names(given), given.values(), strict=True))

    def pairs(given: Mapping[str, str]) -> dict[str, str]:
        return dict(zip(names(given), names(given.values()), strict=True))

    def scaled(name: str, numbers: Iterable[float]) -> np.ndarray:
        return np.array([*numbers], float) * scales.get(name, 1.0)

    requirements, printer = Requirements(spec, schema), Printer(schema, scales)
    visited, groups = columns.visit_sequence(spec, schema), columns.group_counts(spec, schema)
    _check_reads_no_groups(requirements, groups)
    rules, special = requirements.rules, columns.special_codes(spec, schema)
    # R gives a group of its own only to the values of `cont.na`.
    codes = columns.missing_codes(spec, schema) | {n: special[n] for n in groups if n in special}
    spikes = {name: found for name, found in spec.semicont.items() if name not in groups}
    # R would draw a count that has a denominator even where it is to be kept.
    methods = columns.asked_methods(spec, schema)
    denoms = {count: trials for count, trials in spec.denom.items() if methods[count]}
    arguments = {
        "method": _methods(spec, schema, requirements, printer),
        "default.method": [_known(method) for method in spec.default_method],
        "visit.sequence": np.array([schema.index(name) + 1 for name in visited]),
        "predictor.matrix": _predictor_matrix(spec, schema),
        "proper": spec.proper,
        "minnumlevels": spec.minnumlevels,
        "maxfaclevels": spec.maxfaclevels,
        "cont.na": by_column({n: scaled(n, [np.nan, *found]) for n, found in codes.items()}),
        "semicont": by_column({name: scaled(name, found) for name, found in spikes.items()}),
        "rules": by_column({n: [*map(printer.rule, own.conditions)] for n, own in rules.items()}),
        "rvalues": by_column(
            {n: _rvalues(schema[n], scaled(n, r.values)) for n, r in rules.items()}
        ),
        "smoothing": by_column(columns.smoothers(spec, schema)),
        "event": pairs(spec.event),
        "denom": pairs(denoms),
        "numtocat": names(groups),
        "catgroups": [*groups.values()],
        "strata": names(spec.strata),
        "minstratumsize": spec.minstratumsize if spec.strata else None,
    }
    return {name: value for name, value in arguments.items() if _is_given(value)} | _options(
        spec, schema
    )


def _is_given(value: Any) -> bool:
    return bool(value) if isinstance(value, list | dict) else value is not None


def _known(method: str, where: str = "R synthpop") -> str:
    if method not in _METHODS:
        raise unknown("method", method, _METHODS, where)
    return method


def _methods(spec: Spec, schema: Schema, requirements: Requirements, printer: Printer) -> list[str]:
    methods = []
    for name, method in columns.asked_methods(spec, schema).items():
        if name in requirements.formulas:
            methods.append(printer.passive(requirements.formulas[name]))
        elif group := columns.group_of(method):
            methods.append(f"nested.{neutral_name(schema.index(group))}")
        else:
            methods.append(_known(method) if method and name not in spec.event.values() else "")
    return methods


def _predictor_matrix(spec: Spec, schema: Schema) -> np.ndarray | None:
    if spec.predictor_matrix is None:
        return None
    matrix = np.zeros((len(schema), len(schema)))
    for name, predictors in columns.asked_predictors(spec, schema).items():
        matrix[schema.index(name), [schema.index(other) for other in predictors]] = 1
    for setting, owner, used in spec.mentions(schema.names):
        if setting == "method" and used in schema.names:
            matrix[schema.index(owner), schema.index(used)] = 1
    return matrix


def _rvalues(column: Column, cells: np.ndarray) -> Any:
    """Give rules' values as R holds them while it synthesizes, when missing is a level."""
    if not column.is_factor:
        return cells
    if column.kind == "logical" and column.n_levels == 2:
        return (
            [None if np.isnan(x) else bool(x) for x in cells] if np.isfinite(cells).any() else cells
        )
    return ["NAtemp" if np.isnan(cell) else neutral_level(int(cell)) for cell in cells]


def _check_reads_no_groups(requirements: Requirements, groups: Mapping[str, int]) -> None:
    terms = [term for rules in requirements.rules.values() for term in rules.conditions]
    for term in (*terms, *(formula.term for formula in requirements.formulas.values())):
        if grouped := [name for name in term.columns if name in groups]:
            raise InputError(
                f"R draws the numbers of `{grouped[0]}` last, so no rule or formula can use them. "
                "Remove it from `numtocat`, or use the Python engine."
            )


def _options(spec: Spec, schema: Schema) -> dict[str, Any]:
    literals: dict[str, Any] = {}
    for method, options in spec.options.items():
        if _known(method, "`options`") in columns.JOINT:
            visited = columns.visit_sequence(spec, schema)
            literals |= crosstab_options(method, options, schema, visited)
            continue
        for option, value in options.items():
            is_word = isinstance(value, str) and option in _TEXT_OPTIONS
            if not (is_word or value is None or isinstance(value, int | float | np.number)):
                raise InputError(f"R takes a number, true or false for `{method}_{option}`.")
            literals[f"{method}.{option.replace('_', '.')}"] = value
    return literals
