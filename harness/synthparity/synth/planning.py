"""The planner: from a Spec and a table to the models to fit, in order."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from synthparity.errors import InputError
from synthparity.fitting.features import Features
from synthparity.spec import ColumnPlan, Plan, Spec
from synthparity.spec.columns import asked_methods, missing_codes, visit_sequence
from synthparity.synth.methods import Task, find_method
from synthparity.synth.screening import Screen
from synthparity.synth.variables import Layout, expand
from synthparity.table import Table

MAX_LEVELS = 2000
_WITHOUT_PREDICTORS = ("", "sample", "constant")


@dataclass(frozen=True, eq=False)
class Step:
    """One model. With a ``gate`` (variable, level), only rows at that level are drawn."""

    name: str
    method: str
    task: Task
    gate: tuple[int, int] | None = None


@dataclass(frozen=True, eq=False)
class Program:
    """Everything needed to fit and draw. ``real`` lists the variables that are not synthesized."""

    plan: Plan
    layout: Layout
    features: Features
    steps: tuple[Step, ...]
    real: tuple[int, ...]


def make_program(original: Table, spec: Spec) -> Program:
    """Resolve the Spec as R's ``syn()`` does, noting each choice made for the user."""
    if original.n_rows < 2:
        raise InputError("The table needs at least two rows; one row could only be copied.")
    notes: dict[str, list[str]] = defaultdict(list)
    visited = visit_sequence(spec, original.schema)
    methods = asked_methods(spec, original.schema)
    for method in {*methods.values(), *spec.options} - {""}:
        find_method(method).options(**spec.options.get(method, {}))
    layout, features = expand(original, missing_codes(spec, original.schema))

    constant = {
        name
        for name, parts in layout.parts.items()
        if parts.indicator is None and not np.ptp(features.values[parts.value])
    }
    for name in constant:
        if methods[name]:
            methods[name] = "constant"
            notes[name].append("one value throughout, so copied and not used to predict")
    predictors = _predictors(spec, original, visited, methods, constant, notes)
    for name in visited:
        if methods[name] not in _WITHOUT_PREDICTORS and not predictors[name]:
            methods[name] = "sample"
            notes[name].append("no predictors, so sampled")

    steps = _Steps(spec, layout, features, notes)
    for name in visited:
        if methods[name]:
            steps.add_column(name, methods[name], predictors[name])
    columns = tuple(
        ColumnPlan(name, methods[name], predictors[name], tuple(notes[name])) for name in methods
    )
    real = [j for name in methods if not methods[name] for j in layout.parts[name].variables]
    return Program(Plan(columns, visited), layout, features, tuple(steps.steps), tuple(real))


def _predictors(
    spec: Spec,
    original: Table,
    visited: tuple[str, ...],
    methods: Mapping[str, str],
    constant: set[str],
    notes: Mapping[str, list[str]],
) -> dict[str, tuple[str, ...]]:
    """Give each column's predictors, in column order."""
    asked = spec.predictor_matrix or {}
    for response, listed in asked.items():
        for name in (response, *listed):
            original.schema.index(name, "predictor_matrix")
    predictors: dict[str, tuple[str, ...]] = dict.fromkeys(methods, ())
    for position, name in enumerate(visited):
        if methods[name] in _WITHOUT_PREDICTORS:
            continue
        earlier = set(visited[:position])
        wanted = set(asked.get(name, earlier)) - {name} - constant
        if late := sorted(other for other in wanted - earlier if methods[other]):
            notes[name].append(f"cannot use {', '.join(late)}, synthesized later")
        predictors[name] = tuple(
            other for other in methods if other in wanted and other not in late
        )
    return predictors


class _Steps:
    """Collects the steps, with their predictors screened."""

    def __init__(
        self, spec: Spec, layout: Layout, features: Features, notes: Mapping[str, list[str]]
    ) -> None:
        self.steps: list[Step] = []
        self._spec, self._layout, self._features, self._notes = spec, layout, features, notes
        self._screen_of_all = Screen(features.values)

    def add_column(self, name: str, method: str, predictors: tuple[str, ...]) -> None:
        parts = self._layout.parts[name]
        method = "sample" if method == "constant" else method
        inputs = sorted(j for other in predictors for j in self._layout.parts[other].variables)
        gate = None
        if parts.indicator is not None:
            self._notes[name].append("drawn in two steps, whether missing and then the value")
            self._add(parts.indicator, method, inputs, None)
            gate = (parts.indicator, parts.ordinary)
        self._add(parts.value, method, inputs, gate)

    def _add(
        self, target: int, method: str, inputs: list[int], gate: tuple[int, int] | None
    ) -> None:
        values, variables = self._features.values, self._layout.variables
        rows = None if gate is None else np.flatnonzero(values[gate[0]] == gate[1])
        if inputs:
            for j in (target, *inputs):
                self._check_levels(j)
            screen = self._screen_of_all if rows is None else Screen(values[:, rows])
            inputs, dropped = screen(target, inputs)
            if dropped:
                names = ", ".join(variables[j].name for j in dropped)
                note = f"the model for {variables[target].name} leaves out {names} as redundant"
                self._notes[variables[target].column.name].append(note)
        method = method if inputs else "sample"
        options = find_method(method).options(**self._spec.options.get(method, {}))
        task = Task(
            self._features, variables, (target,), tuple(inputs), rows, options, self._spec.proper
        )
        self.steps.append(Step(variables[target].name, method, task, gate))

    def _check_levels(self, position: int) -> None:
        variable = self._layout.variables[position]
        if variable.n_levels > MAX_LEVELS:
            raise InputError(
                f"`{variable.name}` has {variable.n_levels} categories; a model can use at most "
                f"{MAX_LEVELS}. Group them, or set the column's kind to identifier."
            )
