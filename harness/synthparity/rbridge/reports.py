"""R's account of a run as a Plan, and the runs that must not be released."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from synthparity.errors import InputError
from synthparity.rbridge.names import neutral_name
from synthparity.spec import ColumnPlan, Plan, Spec, columns
from synthparity.spec.requirements import Requirements
from synthparity.table import Table
from synthparity.table.binning import blank_codes


def plan_of(report: Mapping[str, Any], original: Table, spec: Spec) -> Plan:
    """Read what R reports for one table or stratum, ``original``."""
    schema = original.schema
    names, asked = schema.names, columns.asked_methods(spec, schema)
    methods = dict(zip(names, report["method"], strict=True))
    formulas = Requirements(spec, schema).formulas
    plans = []
    for name, row in zip(names, report["predictors"], strict=True):
        method, used = methods[name], [names[at] for at in np.flatnonzero(row)]
        if columns.is_passive(method):
            method, used = asked[name], [n for n in names if n in formulas[name].term.columns]
        elif name in spec.event.values():
            method = asked[name]
        plans.append(ColumnPlan(name, method, tuple(used)))
    _check_nothing_passes_through(original, spec, methods)
    name_of = {neutral_name(position): name for position, name in enumerate(names)}
    return Plan(tuple(plans), tuple(name_of[n] for n in report["visited"] if n in name_of))


def _check_nothing_passes_through(original: Table, spec: Spec, methods: Mapping[str, str]) -> None:
    for name, method in methods.items():
        if method == "constant" and len(np.unique(original[name])) > 1:
            raise _passed_through(name, "takes it for constant (known difference A3)")
    codes = columns.special_codes(spec, original.schema)
    for time, event in spec.event.items():
        special = np.isnan(blank_codes(original[time], codes.get(time, ())))
        if methods[time] != "survctree" or special.any() or time in spec.rules:
            raise _passed_through(event, f"draws it only where a tree draws `{time}` (S4)")


def _passed_through(name: str, why: str) -> InputError:
    return InputError(
        f"R would release real values of `{name}` in their own rows, as it {why}. "
        "Use the Python engine, or drop that column."
    )
