"""From the choices for each column to the models that draw its variables."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from synthparity.errors import InputError
from synthparity.fitting.design import centred
from synthparity.spec import Spec, columns
from synthparity.spec.requirements import Requirements, Rules
from synthparity.synth.choices import Choices
from synthparity.synth.methods import Task, find_method
from synthparity.synth.methods.registry import FOR_ANY, UNSCREENED, UNSMOOTHED
from synthparity.synth.screening import Screen
from synthparity.synth.variables import Layout
from synthparity.table import Table

MAX_LEVELS = 2000


@dataclass(frozen=True, eq=False)
class Step:
    """One model.

    Attributes
    ----------
    gated
        Whether it draws only the rows in which its column has an ordinary value.
    ruled
        Whether it skips the rows that a rule settles.
    """

    name: str
    method: str
    task: Task
    gated: bool = False
    ruled: bool = False
    smoother: str = ""


@dataclass(frozen=True, eq=False)
class Stage:
    """How one column is made: by its ``steps``, then by ``derive``, then by its ``rules``."""

    column: str
    steps: tuple[Step, ...]
    derive: Callable[[Table], np.ndarray] | None = None
    rules: Rules | None = None


class Stages:
    """Builds each column's stage. ``ruled`` marks the original rows that a rule settles."""

    def __init__(
        self,
        spec: Spec,
        layout: Layout,
        choices: Choices,
        requirements: Requirements,
        ruled: Mapping[str, np.ndarray],
        smoothers: Mapping[str, str],
    ) -> None:
        self._spec, self._layout, self._choices = spec, layout, choices
        self._requirements, self._ruled, self._smoothers = requirements, ruled, smoothers
        self._values = layout.features.values
        self._options: dict[str, object] = {}

    def in_order(self) -> tuple[Stage, ...]:
        """Give a stage for each synthesized column."""
        stages = []
        # From the last, whose predictors include most of the others', which saves screening those.
        for name in reversed(self._choices.visited):
            if name in self._spec.event:
                stages.append(Stage(self._spec.event[name], ()))
            if self._choices.methods[name]:
                derive = self._requirements.formulas.get(name) or self._choices.relations.get(name)
                rules = self._requirements.rules.get(name)
                stages.append(Stage(name, tuple(self._steps(name)), derive, rules))
        return tuple(reversed(stages))

    def _steps(self, name: str) -> list[Step]:
        choices, parts = self._choices, self._layout.parts[name]
        method, notes = choices.methods[name], choices.notes[name]
        if columns.is_passive(method):
            return []
        if relation := choices.relations.get(name):
            return [self._indicator(name, choices.asked[name])] if relation.own_gaps else []
        method = "sample" if method == "constant" else method
        steps = []
        if name in choices.block[:1]:
            targets = tuple(self._layout.parts[other].modelled for other in choices.block)
            steps.append(Step(name, method, self._task(method, targets, [], None)))
        if parts.grouped:
            notes.append("drawn as a group, and then as a value of that group")
            if name not in choices.block:
                steps.append(self._model(name, method, (parts.modelled,), None))
            return [*steps, self._within_groups(name)]
        if name in choices.block:
            return steps
        if parts.indicator is not None:
            kind = "one of its special values" if name in self._spec.semicont else "missing"
            notes.append(f"drawn in two steps, whether {kind} and then the value")
            steps.append(self._indicator(name, method))
        return steps + self._value(name, method)

    def _indicator(self, name: str, method: str) -> Step:
        indicator = self._layout.parts[name].indicator
        assert indicator is not None
        if method not in FOR_ANY:
            method = self._choices.default_for(self._layout.variables[indicator])
            self._choices.check_suits(method, indicator)
        return self._model(name, method, (indicator,), self._rows(name, gated=False), ruled=True)

    def _value(self, name: str, method: str) -> list[Step]:
        parts, steps = self._layout.parts[name], []
        gated, targets = parts.indicator is not None, [parts.value]
        rows = self._rows(name, gated=gated)
        if event := self._spec.event.get(name):
            targets.append(self._layout.parts[event].value)
            if gated or name in self._ruled:
                # Rows whose time no donor gives still need an event.
                others = (
                    None if rows is None else np.setdiff1d(np.arange(self._values.shape[1]), rows)
                )
                steps.append(Step(event, "sample", self._task("sample", (targets[1],), [], others)))
        model = self._model(name, method, tuple(targets), rows, ruled=True)
        smoother = self._smoother(name, method)
        return [*steps, Step(model.name, model.method, model.task, gated, True, smoother)]

    def _within_groups(self, name: str) -> Step:
        parts = self._layout.parts[name]
        groups, donors = self._values[parts.modelled], self._layout.is_ordinary(name, self._values)
        if name in self._ruled:
            free = ~self._ruled[name]
            donors &= free | ~np.isin(groups, groups[free])
        task = self._task("nested", (parts.value,), [parts.modelled], np.flatnonzero(donors))
        title = self._layout.variables[parts.value].name
        return Step(title, "nested", task, True, True, self._smoother(name, "nested"))

    def _smoother(self, name: str, method: str) -> str:
        if name not in self._smoothers or self._choices.methods[name] == "constant":
            return ""
        if method in UNSMOOTHED or self._layout.features.n_levels[self._layout.parts[name].value]:
            why = f"{method} takes no smoother" if method in UNSMOOTHED else "it has few values"
            self._choices.notes[name].append(f"not smoothed, as {why}")
            return ""
        self._choices.notes[name].append(f"smoothed by {self._smoothers[name]}")
        return self._smoothers[name]

    def _rows(self, name: str, *, gated: bool) -> np.ndarray | None:
        """Give the fitting rows. If the rules leave none, they are set aside."""
        if not gated and name not in self._ruled:
            return None
        rows = self._layout.is_ordinary(name, self._values) | (not gated)
        if name in self._ruled and (free := rows & ~self._ruled[name]).any():
            rows = free
        return None if rows.all() else np.flatnonzero(rows)

    def _model(
        self,
        name: str,
        method: str,
        targets: tuple[int, ...],
        rows: np.ndarray | None,
        *,
        ruled: bool = False,
    ) -> Step:
        parts, target = self._layout.parts, targets[0]
        inputs = sorted(j for n in self._choices.predictors[name] for j in parts[n].predicting)
        trials = self._spec.denom.get(name)
        if trials is not None and self._layout.features.n_levels[target]:
            # A count is usually missing where its denominator is.
            inputs, trials = sorted({*inputs, *parts[trials].predicting[1:]}), None
        if inputs and not np.ptp(self._values[target, slice(None) if rows is None else rows]):
            inputs = []  # As after a skipped question (C13)
        if inputs and method not in ("nested", "satcat"):
            self._check_levels(target, inputs)
        if inputs and method not in UNSCREENED:
            inputs = self._screened(name, target, inputs, rows)
        is_count = trials is not None and method == "logreg"
        method = method if inputs or is_count else "sample"
        denominator = parts[trials].value if trials is not None and is_count else None
        task = self._task(method, targets, inputs, rows, denominator)
        return Step(self._layout.variables[target].name, method, task, ruled=ruled)

    def _task(
        self,
        method: str,
        targets: tuple[int, ...],
        inputs: list[int],
        rows: np.ndarray | None,
        denominator: int | None = None,
    ) -> Task:
        layout, spec = self._layout, self._spec
        if method not in self._options:
            self._options[method] = find_method(method).options(**spec.options.get(method, {}))
        given = (targets, tuple(inputs), rows, self._options[method], spec.proper, denominator)
        return Task(layout.features, layout.variables, *given)

    @cached_property
    def _screen_of_all(self) -> Screen:
        return Screen(centred(self._values))

    def _screened(
        self, name: str, target: int, inputs: list[int], rows: np.ndarray | None
    ) -> list[int]:
        if rows is None:
            kept, dropped = self._screen_of_all(None, inputs)
        else:
            screen = Screen(centred(self._values[inputs].take(rows, axis=1)))
            found = screen(None, range(len(inputs)))
            kept, dropped = ([inputs[at] for at in places] for places in found)
        if dropped:
            variables = self._layout.variables
            names = ", ".join(variables[j].name for j in dropped)
            note = f"the model for {variables[target].name} leaves out {names} as redundant"
            self._choices.notes[name].append(note)
        return kept

    def _check_levels(self, target: int, inputs: list[int]) -> None:
        n_levels, asked = self._layout.features.n_levels, self._spec.maxfaclevels
        widest = max((target, *inputs), key=n_levels.__getitem__)
        for position, limit, remedy in (
            (widest, MAX_LEVELS, "set the column's kind to identifier"),
            (target, asked or MAX_LEVELS, "raise `maxfaclevels`"),
        ):
            if n_levels[position] > limit:
                raise InputError(
                    f"`{self._layout.variables[position].name}` has {n_levels[position]} "
                    f"categories; a model can use at most {limit}. Group them, or {remedy}."
                )
