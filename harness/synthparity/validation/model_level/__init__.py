"""The model level: the plan equals R's, and so does each deterministic fit.

A module here that names some ``METHODS`` compares their fits, in ``compare(pair)``.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache

from synthparity.parallel import fan_out
from synthparity.spec import Plan
from synthparity.synth.engine import PythonModel
from synthparity.synth.planning import Step
from synthparity.validation.discovery import modules_in
from synthparity.validation.model_level.agreement import Agreement, Pair
from synthparity.validation.reference import Reference
from synthparity.verdict import Check

_SHOWN = 20


@cache
def _comparers() -> dict[str, Callable[[Pair], Agreement]]:
    return {
        method: module.compare
        for module in modules_in(__name__)
        for method in getattr(module, "METHODS", ())
    }


def check_plan(ours: Plan, theirs: Plan) -> Check:
    """Compare the visit sequence, and each column's method and predictors."""
    problems = []
    if ours.visit_sequence != theirs.visit_sequence:
        problems.append("the visit sequence differs from R's")
    for column in theirs.columns:
        mine = ours[column.name]
        if mine.method != column.method:
            problems.append(
                f"`{column.name}`: the method is `{mine.method}`, but `{column.method}` in R"
            )
        elif differing := sorted(set(mine.predictors) ^ set(column.predictors)):
            problems.append(
                f"`{column.name}`: only one engine predicts it from {', '.join(differing)}"
            )
    return _check("plan", problems, "methods, visit sequence and predictor matrix equal R's")


def check_fits(model: PythonModel, reference: Reference) -> list[Check]:
    """Compare each step whose fit is deterministic. If none can be, there is no check."""

    def compare(step: Step) -> Agreement:
        if step.name not in reference.fits:
            return Agreement(problems=("R fitted no model for it",))
        pair = Pair(step.task, model.fits[step], reference.fits[step.name], reference.scales)
        return _comparers()[step.method](pair)

    steps = [
        step for step in model.program.steps if step.method in _comparers() and step in model.fits
    ]
    agreements = fan_out(compare, steps, "Comparing fitted models")
    if not (compared := sum(found.compared for found in agreements)):
        return []
    counts: Counter[str] = Counter()
    problems = []
    for step, found in zip(steps, agreements, strict=True):
        counts.update(found.counts)
        problems += [f"`{step.name}` ({step.method}): {problem}" for problem in found.problems]
    tally = "".join(f", {count} {what}" for what, count in counts.most_common())
    agreed = f"{compared} models agree with R's{tally}"
    return [_check("fits", problems, agreed, models=compared, counts=dict(counts))]


def _check(name: str, problems: list[str], agreed: str, **found: object) -> Check:
    more = f" (and {len(problems) - 1} more)" if problems[1:] else ""
    figures = {"stage": "model", **found, "problems": problems[:_SHOWN]}
    if problems:
        return Check(name, "models", "fail", problems[0] + more, figures)
    return Check(name, "models", "pass", agreed, figures)
