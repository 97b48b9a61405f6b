"""The planner: from a Spec and a table to the models to fit, in order."""

from dataclasses import dataclass, field, replace

import numpy as np

from synthparity.parallel import one_blas_thread
from synthparity.spec import Plan, Spec, columns
from synthparity.spec.checks import check_original
from synthparity.spec.plan import across_strata
from synthparity.spec.requirements import Requirements
from synthparity.spec.strata import in_stratum, stratum_rows
from synthparity.synth.choices import Choices, check_method_names
from synthparity.synth.collinear import same_cells
from synthparity.synth.steps import Stage, Stages, Step
from synthparity.synth.variables import Layout, expand
from synthparity.table import Table

__all__ = ["Program", "Step", "Stratum", "make_program"]


@dataclass(frozen=True, eq=False)
class Stratum:
    """Original rows that have their own models. Without ``strata`` that is the whole table."""

    original: Table
    rows: np.ndarray = field(repr=False)
    layout: Layout
    stages: tuple[Stage, ...]


@dataclass(frozen=True, eq=False)
class Program:
    """Everything needed to fit and draw. ``real`` names the columns whose real values it uses."""

    plan: Plan
    strata: tuple[Stratum, ...]
    requirements: Requirements
    real: tuple[str, ...]
    redraws_cells: bool

    @property
    def steps(self) -> tuple[Step, ...]:
        """Every model, in the order of drawing."""
        stages = (stage for stratum in self.strata for stage in stratum.stages)
        return tuple(step for stage in stages for step in stage.steps)


def make_program(original: Table, spec: Spec) -> Program:
    """Resolve the Spec as R's ``syn()`` does, noting each choice made for the user."""
    schema = original.schema
    check_method_names(spec, columns.asked_methods(spec, schema))
    requirements = Requirements(spec, schema)
    check_original(original, spec)
    with one_blas_thread:
        plan, strata = _plan_strata(original, spec, requirements)
    plan = replace(plan, notes=plan.notes + requirements.notes(original))
    dropped = sum(columns.dropped_columns(spec, schema), ())
    real = columns.real_columns(spec, schema)
    return Program(
        plan.dropping(dropped, schema.names), strata, requirements, real, spec.redraw == "cell"
    )


def _plan_strata(
    original: Table, spec: Spec, requirements: Requirements
) -> tuple[Plan, tuple[Stratum, ...]]:
    if not spec.strata:
        plan, whole = _plan(original, np.arange(original.n_rows), spec, requirements)
        return plan, (whole,)
    planned = [
        _plan(original.take(rows), rows, spec, requirements)
        for rows in stratum_rows(original, spec)
    ]
    strata = tuple(_numbered(stratum, number) for number, (_, stratum) in enumerate(planned))
    return across_strata([plan for plan, _ in planned], spec.strata), strata


def _plan(
    original: Table, rows: np.ndarray, spec: Spec, requirements: Requirements
) -> tuple[Plan, Stratum]:
    schema = original.schema
    codes, groups = columns.special_codes(spec, schema), columns.group_counts(spec, schema)
    outcomes = {name: rules(original) for name, rules in requirements.rules.items()}
    for name, (ruled, _) in outcomes.items():
        free = original[name][~ruled]
        if name not in groups and (np.isnan(free) | np.isin(free, codes.get(name, ()))).any():
            # As in R, a rule's value is then special too.
            codes[name] = (*codes.get(name, ()), *requirements.rules[name].values)
    times = [
        n for n, method in columns.asked_methods(spec, schema).items() if method == "survctree"
    ]
    layout = expand(original, codes, spec.minnumlevels, groups, {*times, *spec.denom})
    choices = Choices(original, spec, layout, requirements)

    for name, (ruled, cells) in outcomes.items():
        broken = np.count_nonzero(~same_cells(original[name][ruled], cells))
        choices.notes[name].append(
            "set by its rules where they apply"
            + (", though the original breaks them" * bool(broken))
        )
    for name, formula in requirements.formulas.items():
        if not np.allclose(formula(original), original[name], rtol=1e-8, atol=0, equal_nan=True):
            choices.notes[name].append(
                "computed by its formula, though the original departs from it"
            )
    for name, trials in spec.denom.items():
        if choices.methods[name]:
            choices.notes[name].append(f"drawn as a count out of {trials}")
    masks = {name: ruled for name, (ruled, _) in outcomes.items()}
    smoothers = columns.smoothers(spec, schema)
    stages = Stages(spec, layout, choices, requirements, masks, smoothers).in_order()
    return choices.plan(), Stratum(original, rows, layout, stages)


def _numbered(stratum: Stratum, number: int) -> Stratum:
    stages = tuple(
        replace(
            stage, steps=tuple(replace(s, name=in_stratum(s.name, number)) for s in stage.steps)
        )
        for stage in stratum.stages
    )
    return replace(stratum, stages=stages)
