"""Judging a release made by any tool."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from synthparity.api.gathering import gather
from synthparity.api.outcome import Outcome
from synthparity.api.pairing import Columns, Source, Synthetic
from synthparity.api.reruns import reruns_of
from synthparity.auditing.audit import audit_tables
from synthparity.auditing.baseline import against, read_baseline, refuse_unlike
from synthparity.auditing.evidence import Evidence
from synthparity.auditing.holdout import vetted
from synthparity.auditing.policy import Policy, as_policy
from synthparity.auditing.summary import FORMAT, describe
from synthparity.spec import Spec
from synthparity.verdict import Check, result_of

__all__ = ["Policy", "audit"]


def audit(
    original: Source,
    synthetic: Synthetic,
    holdout: Source | None = None,
    *,
    target: str | None = None,
    keys: Columns | None = None,
    policy: Policy | str | Path | None = None,
    spec: Spec | str | Path | None = None,
    seed: int | None = None,
    baseline: Outcome | str | Path | None = None,
    umap: bool = False,
    out: str | Path | None = None,
) -> Outcome:
    """Judge whether a release is valid, useful and safe to share; see ``docs/audit.md``."""
    accepted = baseline.result if isinstance(baseline, Outcome) else baseline
    stored = None if accepted is None else read_baseline(accepted)
    given = gather(original, synthetic, holdout, target, keys, as_policy(policy), spec, seed)
    if stored is not None:
        refuse_unlike(stored, describe(given.evidence))
    evidence, checks = vetted(given.evidence)
    if evidence.holdout is None:
        evidence = replace(evidence, reruns=reruns_of(given.original, given.spec, evidence))
    checks = [*audit_tables(evidence), *checks, *given.checks]
    if stored is not None:
        checks.append(against(stored, checks))
    outcome = outcome_of(evidence, checks)
    if out is not None:
        outcome.save(out, given.files)
    return outcome


def outcome_of(evidence: Evidence, checks: list[Check], **more: Any) -> Outcome:
    """Give the result and the report of some checks of this evidence."""
    return Outcome(result_of("audit", FORMAT, checks, **describe(evidence), **more), _page)


def _page(result: Mapping[str, Any]) -> str:
    from synthparity.report.audit import page

    return page(result)
