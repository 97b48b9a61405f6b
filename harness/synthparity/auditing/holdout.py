"""Whether a holdout can stand for the people who are not in the data.

One that overlaps the original, differs from it or fed the synthesizer makes every attack look
weaker than it is, so it is set aside.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from synthparity.auditing import copies, real_values, utility, validity
from synthparity.auditing.evidence import Evidence, one_row_each
from synthparity.auditing.judging import Question, critical, share_error
from synthparity.auditing.policy import Policy
from synthparity.measures.grouping import exact
from synthparity.measures.tables import Tables
from synthparity.table import Table
from synthparity.verdict import Check

_ALIKE = Policy(marginal_share=0.01, missing_share=0.01, correlation=0.05, propensity_auc=0.52)
"""A random split differs by chance alone, so these margins are small and no policy widens them."""
_SEEN = 0.05

HOLDOUT = Question(
    "holdout",
    "disclosure",
    "Whether the holdout can stand for outsiders",
    "It was set aside. Split the people at random before synthesis, and keep the holdout from "
    "the synthesizer.",
)


def vetted(evidence: Evidence) -> tuple[Evidence, list[Check]]:
    """Give the evidence without its holdout unless that is sound, and the check that says so."""
    if evidence.holdout is None:
        return evidence, []
    if problem := next(_problems(evidence, evidence.holdout), None):
        return replace(evidence, holdout=None), [HOLDOUT.answer("review", problem)]
    words = "The holdout resembles the original, and shows no sign of overlap or of being used."
    return evidence, [HOLDOUT.answer("pass", words)]


def _problems(evidence: Evidence, holdout: Table) -> Iterator[str]:
    alone = replace(evidence, holdout=None, releases=(holdout,), policy=_ALIKE)
    for shared in (copies.exact_copies, copies.near_copies):
        check = shared(alone, holdout)
        # A record entered twice here and there moves no attack.
        if check.verdict != "pass" and check.figures["value"] > 0.01 * holdout.n_rows:
            yield f"The holdout overlaps the original in {check.figures['value']:,} rows."
    if _shares_people(alone, holdout):
        yield "The holdout has people who are also in the original."
    # Several rows of one person would make chance differences look certain.
    rng = evidence.rng()
    first, second = (t.take(one_row_each(t, rng)) for t in (evidence.original, holdout))
    people = replace(alone, original=first, releases=(second,))
    for compare in (
        *(utility.marginals, validity.missing_patterns, utility.associations, utility.propensity),
    ):
        if (check := compare(people, second)).verdict == "fail":
            where = f", as in `{check.figures['columns'][0]}`" if check.figures["columns"] else ""
            yield f"The holdout differs from the original by more than chance{where}."
    if _was_seen(evidence, holdout):
        yield "The release has values that only the holdout has, so the synthesizer saw it."


def _shares_people(alone: Evidence, holdout: Table) -> bool:
    """Tell whether an identifier recurs. A row number that starts afresh in each file is none."""
    for column, cells in zip(holdout.schema, holdout.values, strict=True):
        if column.kind == "identifier":
            real = alone.original[column.name]
            counted = (
                all((np.diff(own) == 1).all() for own in (real, cells)) and real[0] == cells[0]
            )
            shared = np.isin(cells, real_values.personal_values(column, real)).mean()
            if shared > 0.01 and not counted:
                return True
    return False


def _was_seen(evidence: Evidence, holdout: Table) -> bool:
    """Compare, among cells new to the original, the share that the holdout has.

    The original's own lone values, which are new to the rest of it, show the share by chance.
    """
    tables = Tables(evidence.original, [holdout, evidence.released])
    counts = np.zeros(4)
    for column in evidence.columns:
        grouping = exact(tables, column.name)
        real, held, made = tables.count(grouping.groups, grouping.size)
        new, lone = (real == 0) & (made > 0), real == 1
        if new.any() and lone.any():
            usual = (lone & (held > 0)).sum() / lone.sum()
            counts += (new & (held > 0)).sum(), new.sum(), usual * new.sum(), lone.sum()
    hits, among, expected, lone_values = counts
    if not among:
        return False
    error = share_error(hits, among, expected / among * lone_values, lone_values)
    return bool((hits - expected) / among - critical(1) * error > _SEEN)
