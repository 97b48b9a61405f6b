"""The audit: every check of a release, from encoded tables."""

from collections.abc import Callable, Collection
from functools import partial

from synthparity import progress
from synthparity.auditing import attacks, copies, models, real_values, utility, validity
from synthparity.auditing.evidence import Evidence
from synthparity.auditing.judging import Family, worst_check, worst_release
from synthparity.parallel import in_threads
from synthparity.table import Table
from synthparity.verdict import Check

FAMILIES: tuple[Family, ...] = ("disclosure", "validity", "utility")

OfRelease = Callable[[Evidence, Table], Check]


def audit_tables(evidence: Evidence, families: Collection[Family] = FAMILIES) -> list[Check]:
    """Run the checks of some families. The verdict is the worst of theirs.

    Of several releases each must pass, and an attacker is given them all. The holdout is trusted;
    pass a user's through :func:`synthparity.auditing.holdout.vetted` first.
    """
    jobs = [job for family in FAMILIES if family in families for job in _jobs(evidence, family)]
    with progress.task("Auditing", len(jobs)) as advance:

        def run(job: Callable[[], Check]) -> Check:
            check = job()
            advance()
            return check

        # The models come last and take longest, so they start first.
        return in_threads(run, jobs[::-1])[::-1]


def _jobs(evidence: Evidence, family: Family) -> list[Callable[[], Check]]:
    if family == "validity":
        return [partial(_each, check, evidence) for check in validity.CHECKS]
    if family == "disclosure":
        summed = (
            copies.exact_copies,
            copies.near_copies,
            real_values.extremes,
            real_values.rare_labels,
        )
        return [
            partial(real_values.identifiers, evidence, evidence.released),
            *(partial(_each_and_all, check, evidence) for check in summed),
            partial(_each, real_values.passed_through, evidence),
            *(partial(check, evidence) for check in attacks.CHECKS),
        ]
    jobs: list[Callable[[], Check]] = [partial(_each, check, evidence) for check in utility.CHECKS]
    if (target := evidence.target) is not None:
        overlap = partial(models.interval_overlap, target=target)
        jobs += [partial(models.accuracy, evidence, target), partial(_each, overlap, evidence)]
    return jobs


def _each(check: OfRelease, evidence: Evidence) -> Check:
    return worst_release([check(evidence, release) for release in evidence.releases])


def _each_and_all(check: OfRelease, evidence: Evidence) -> Check:
    """One bad file must not hide among good ones, nor a leak be dealt out over many files."""
    each = _each(check, evidence)
    if len(evidence.releases) == 1:
        return each
    return worst_check([each, check(evidence, evidence.released)])
