"""Validating one case: the model level, then the release level."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from synthparity.comparison.scores import Scores, releases_of
from synthparity.measures.kraskov import kraskov_mi
from synthparity.parallel import in_threads
from synthparity.spec import Engine
from synthparity.synth.engine import fit_python
from synthparity.table import Table
from synthparity.validation import model_level
from synthparity.validation.candidate import CandidateError
from synthparity.validation.case import MIN_ROWS, Case
from synthparity.validation.reference import TRAINING_RELEASES, Reference
from synthparity.validation.release_level import Yardstick, judge
from synthparity.validation.summary import summarize
from synthparity.validation.withholding import Withholding
from synthparity.verdict import Check, Verdict, worst

PYTHON_RELEASES = 400
CANDIDATE_RELEASES = 150
_KRASKOV_RELEASES = 5
_KRASKOV_ROWS = 2000  # The estimator compares every pair of rows.


@dataclass(frozen=True, eq=False)
class CaseOutcome:
    """A case's checks, and what the report shows beside them."""

    checks: tuple[Check, ...]
    details: dict[str, Any]

    @property
    def verdict(self) -> Verdict:
        """The worst of the checks."""
        return worst(check.verdict for check in self.checks)


class Trial:
    """A case with R's side scored once, against which any engine can be judged."""

    def __init__(self, case: Case, reference: Reference) -> None:
        self.case, self.reference = case, reference
        self.yardstick = Yardstick(case)
        self._withholding = Withholding(case.original, self.yardstick.codes, case.people)

    @cached_property
    def r_scores(self) -> list[Scores]:
        """The scores of R's releases."""
        return self.scores_of("R", self.reference)

    def scores_of(self, who: str, reference: Reference) -> list[Scores]:
        """Score releases that were already made."""
        whole, training = reference.releases, reference.training_releases
        return self.yardstick.score(
            who, whole.__getitem__, len(whole), training.__getitem__, len(training)
        )

    def draw_scores(self, engine: Engine, count: int, seed: int) -> list[Scores]:
        """Fit an engine, and score ``count`` of its releases."""
        case, (first, second) = self.case, np.random.SeedSequence(seed).spawn(2)
        whole = training = releases_of(
            engine(case.original, case.engine_spec), case.rows_from(case.original), first
        )
        if case.target:
            rows = case.split[0]
            training = releases_of(engine(rows, case.engine_spec), case.rows_from(rows), second)
        return self.yardstick.score("Python", whole, count, training, min(count, TRAINING_RELEASES))

    def model_checks(self) -> list[Check]:
        """Compare our plan and fitted models with R's. ``proper`` would make fits random."""
        model = fit_python(self.case.original, self.case.engine_spec.changed(proper=False))
        plan = model_level.check_plan(model.plan, self.reference.plan)
        return [plan, *model_level.check_fits(model, self.reference)]

    def release_outcome(self, scores: list[Scores]) -> CaseOutcome:
        """Judge a candidate's scores at the release level alone."""
        outcomes = judge(self.yardstick, self.r_scores, scores)
        summaries = [summarize(outcome, self._withholding) for outcome in outcomes]
        statistics = {check.name: rows for check, rows in summaries}
        return CaseOutcome(tuple(check for check, _ in summaries), {"statistics": statistics})

    def run(
        self, candidate: Engine | None = None, count: int | None = None, seed: int = 0
    ) -> CaseOutcome:
        """Judge our synthesizer at both levels, or ``candidate`` at the release level."""
        case, reference, engine = self.case, self.reference, candidate or fit_python
        count = count or (CANDIDATE_RELEASES if candidate else PYTHON_RELEASES)
        checks = [] if candidate else self.model_checks()
        statistics, kraskov = {}, None
        try:
            outcome = self.release_outcome(self.draw_scores(engine, count, seed))
            checks += outcome.checks
            statistics, kraskov = outcome.details["statistics"], self._kraskov(engine, seed)
        except CandidateError as error:
            checks.append(Check("output", "output", "fail", str(error), {"stage": "release"}))
        not_run = {}
        if candidate:
            not_run["models"] = "the model level does not apply to an outside candidate"
        if not case.target:
            not_run["accuracy"] = "model accuracies need a target"
        notes = list(reference.plan.notes)
        if case.left_out:
            notes.append(f"Left out as identifiers or free text: {', '.join(case.left_out)}.")
        details = {
            "name": case.name,
            "description": case.description,
            "verdict": worst(check.verdict for check in checks),
            "largest_gap": max((c.figures.get("largest_gap") or 0 for c in checks), default=None),
            "rows": case.original.n_rows,
            "columns": len(case.original.schema),
            "target": case.target,
            "r": {"source": reference.source, "versions": dict(reference.versions)},
            "notes": notes,
            "not_run": not_run,
            "kraskov": kraskov,
            "statistics": statistics,
        }
        named = (
            replace(
                check,
                name=f"{case.name}/{check.name}",
                figures={"case": case.name, **check.figures},
            )
            for check in checks
        )
        return CaseOutcome(tuple(named), details)

    def _kraskov(self, engine: Engine, seed: int) -> dict[str, float] | None:
        """Give the paper's MI with the target. Repeated donors bias it, so it decides nothing."""
        case, target = self.case, self.case.target
        k = case.rows_from(case.original)
        if target is None or k < MIN_ROWS:
            return None
        others = [name for name in case.original.schema.names if name != target]
        ours = releases_of(engine(case.original, case.engine_spec), k, np.random.SeedSequence(seed))

        def mi(table: Table) -> float:
            return kraskov_mi(
                table.take(np.arange(table.n_rows) < _KRASKOV_ROWS),
                others,
                [target],
                self.yardstick.codes,
            )

        sides = {
            "original": [case.original],
            "r": self.reference.releases[:_KRASKOV_RELEASES],
            "candidate": [ours(number) for number in range(_KRASKOV_RELEASES)],
        }
        return {side: float(np.mean(in_threads(mi, tables))) for side, tables in sides.items()}
