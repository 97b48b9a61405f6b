"""Judging a release made by any tool."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from synthparity import progress
from synthparity.api.gathering import gather
from synthparity.api.outcome import Outcome, check_reportable
from synthparity.api.pairing import Columns, Source, Synthetic
from synthparity.api.reruns import reruns_of
from synthparity.auditing.alongside import alongside, umap_density
from synthparity.auditing.audit import audit_tables
from synthparity.auditing.baseline import against, comparable, read_baseline
from synthparity.auditing.evidence import Evidence
from synthparity.auditing.holdout import vetted
from synthparity.auditing.policy import Policy, as_policy
from synthparity.auditing.summary import FORMAT, describe
from synthparity.spec import Spec
from synthparity.verdict import result_of

__all__ = ["Audit", "Policy", "audit"]

_NOT_REMADE = (
    "The spec and seed were not rerun: they do not remake the release exactly, or cannot run on "
    "a split of the original."
)


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Outcome):
    """The :class:`Outcome` of an audit. Unlike its files, the object holds the real table."""

    _evidence: Evidence

    def with_umap(self) -> "Audit":
        """Give the same verdict with a map of both tables, which is slow to draw."""
        with progress.task("Drawing the map"):
            return replace(self, result={**self.result, "umap": umap_density(self._evidence)})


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
) -> Audit:
    """Judge whether a release is valid, useful and safe to share; see ``docs/audit.md``.

    Parameters
    ----------
    original
        The real table from which the release was made: a DataFrame or a file.
    synthetic
        Every table that will be shared, or a result of ``syn``, which brings its spec and seed.
    holdout
        Real rows, split off at random, that the synthesizer never saw.
    target
        The column that models predict.
    keys
        The columns that an attacker knows of a person. Suggested by default.
    policy
        The thresholds, or a TOML file of them.
    spec, seed
        How the tables are read. If they also remake the release exactly, they are rerun on splits
        in place of a holdout. With neither, the best verdict is ``review``.
    baseline
        An accepted audit, or its ``result.json``. A release that is worse fails.
    umap
        Adds a map of both tables. ``out`` is written first without it.
    out
        A folder for ``result.json`` and ``report.html``.

    Examples
    --------
    >>> import pandas as pd
    >>> original = pd.DataFrame({"age": [*range(20, 80)] * 2, "sex": ["F", "M", "M"] * 40})
    >>> audit(original, original).verdict
    'fail'
    """
    accepted = baseline.result if isinstance(baseline, Outcome) else baseline
    stored = None if accepted is None else read_baseline(accepted)
    given = gather(original, synthetic, holdout, target, keys, as_policy(policy), spec, seed)
    inputs = [*given.files, *(s for s in (policy, baseline) if isinstance(s, str | Path))]
    check_reportable(out, inputs)
    evidence, checks = vetted(comparable(given.evidence, stored) if stored else given.evidence)
    if evidence.holdout is None:
        evidence = replace(evidence, reruns=reruns_of(given.original, given.spec, evidence))
    checks = [*audit_tables(evidence), *checks, *given.checks]
    if stored is not None:
        checks.append(against(stored, checks))
    more = {**describe(evidence), **alongside(evidence, checks), "umap": None}
    more["remarks"] += given.remarks
    if given.spec.seed is not None and not evidence.trials:
        more["remarks"].append(_NOT_REMADE)
    outcome = Audit(result_of("audit", FORMAT, checks, **more), _page, evidence)
    if out is not None:
        outcome.save(out, inputs)
    if umap:
        outcome = outcome.with_umap()
        if out is not None:
            outcome.save(out, inputs)
    return outcome


def _page(result: Mapping[str, Any]) -> str:
    from synthparity.report.audit import page

    return page(result)
