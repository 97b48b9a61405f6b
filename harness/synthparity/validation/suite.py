"""Validating several cases, against live or recorded R."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synthparity import progress
from synthparity.errors import InputError
from synthparity.shipped import REFERENCES
from synthparity.spec import Engine
from synthparity.validation import reference
from synthparity.validation.case import Case
from synthparity.validation.run import CaseOutcome, Trial
from synthparity.verdict import Check

MEASURES = "measures"

Details = Mapping[str, Any]


@dataclass(frozen=True)
class Run:
    """The settings that the cases share. Without a ``folder`` of recorded outputs, R runs live."""

    folder: Path | None
    candidate: Engine | None = None
    count: int | None = None
    seed: int = 0

    def some(self, cases: Sequence[Case]) -> tuple[list[Check], dict[str, Any]]:
        """Give the cases' checks, and the rest of ``result.json``."""
        outcomes = []
        # Each case fans its releases out, which keeps every worker busy.
        with progress.task("Cases", len(cases)) as advance:
            for case in cases:
                outcomes.append(self._one(case))
                advance()
        source = "recorded" if self.folder else "live"
        versions = outcomes[0].details["r"]["versions"]
        how = "Outputs recorded from" if self.folder else "Ran live:"
        remarks = [f"{how} R {versions['R']} with synthpop {versions['synthpop']}."]
        if len(cases) == 1:
            remarks += [f"Not run: {why}." for why in outcomes[0].details["not_run"].values()]
        details = {
            "r": {"source": source, "versions": versions},
            "remarks": remarks,
            "cases": [outcome.details for outcome in outcomes],
        }
        return [check for outcome in outcomes for check in outcome.checks], details

    def all(self, cases: Sequence[Case]) -> tuple[list[Check], dict[str, Any]]:
        """Add the measure level, and leave out the cases that recorded outputs cannot serve."""
        from synthparity.validation import measure_level

        skipped = [case.name for case in cases if case.live_only and self.folder]
        checks, details = self.some([case for case in cases if case.name not in skipped])
        if skipped:
            details["remarks"].append(f"Not run without live R: {', '.join(skipped)}.")
        if not self.candidate:
            checks += measure_level.checks(not self.folder, (self.folder or REFERENCES) / MEASURES)
        return checks, details

    def _one(self, case: Case) -> CaseOutcome:
        if self.folder is None:
            made = reference.run_live(
                case, min(self.count or reference.RELEASES, reference.RELEASES)
            )
        elif case.live_only and not (self.folder / case.name).exists():
            raise InputError(f"The case `{case.name}` takes its table from R. Use `--r live`.")
        else:
            made = reference.load(case, self.folder / case.name)
        return Trial(case, made).run(self.candidate, self.count, self.seed)
