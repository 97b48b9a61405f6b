"""Running a candidate for ``release``: on splits to choose it, and on all rows to share it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from synthparity.api.gathering import encoded
from synthparity.api.reruns import for_fewer_rows, rerun
from synthparity.api.synthesis import Synthesizer
from synthparity.auditing import copies, real_values
from synthparity.auditing.audit import audit_tables
from synthparity.auditing.evidence import Evidence, Trial, person_numbers, splits
from synthparity.auditing.relations import Relation
from synthparity.auditing.release.constraints import enforcing, often_broken
from synthparity.auditing.validity import real_relations
from synthparity.errors import InputError
from synthparity.spec import Plan, Spec
from synthparity.table import Table
from synthparity.verdict import Check

_MENDING_ROUNDS = 3
_DRAWS_IN_SEARCH = 4
_MOST_PEOPLE_IN_SEARCH = 25_000
_LEAST_LEFT_TO_SEARCH = 0.6
_SEARCH_SEED = 1
"""Not the audit's own, so that the search sees other splits."""
_COUNTS = (copies.exact_copies, copies.near_copies, real_values.extremes)


@dataclass(frozen=True, eq=False, repr=False)
class Drawn:
    """Releases, the Spec that remakes them, and what it took to get them."""

    spec: Spec
    plan: Plan
    frames: list[pd.DataFrame]
    releases: list[Table]
    enforced: list[Relation]
    draws: int


def draw(original: pd.DataFrame, spec: Spec, evidence: Evidence, most_draws: int) -> Drawn:
    """Synthesize, enforcing each relation of the real rows that a release would break.

    Copies and extremes are counted exactly in the very rows drawn. So if chance put one there,
    the next seed is taken, and nothing is thereby hidden from the audit.
    """
    enforced: list[Relation] = []
    reorder = spec.visit_sequence is None
    for rounds_left in reversed(range(_MENDING_ROUNDS)):
        fitted = Synthesizer(spec).fit(original)
        frames, releases = _sample(fitted, evidence, spec.seed)
        relations = evidence.kept(real_relations) if rounds_left else []
        for relation in often_broken(relations, releases[0], spec, evidence.policy.invalid_rows):
            if (mended := enforcing(spec, relation, evidence.original, reorder)) != spec:
                spec = mended
                enforced.append(relation)
        if spec == fitted.spec:
            break
    draws, seed = 1, spec.seed or 0
    while draws < most_draws and _is_unlucky(evidence.with_releases(releases)):
        frames, releases = _sample(fitted, evidence, seed + draws)
        draws += 1
    spec = spec.changed(seed=seed + draws - 1)
    return Drawn(spec, fitted.plan, frames, releases, enforced, draws)


def _sample(
    fitted: Synthesizer, evidence: Evidence, seed: int | None
) -> tuple[list[pd.DataFrame], list[Table]]:
    frames = [fitted.sample(seed=seed, number=number) for number in range(fitted.spec.m)]
    return frames, encoded(evidence.original, frames)[1:]


def _is_unlucky(evidence: Evidence) -> bool:
    """Tell whether some count is too high, and none by more than another draw could change."""
    checks = [count(evidence, evidence.released) for count in _COUNTS]
    over = [check.figures for check in checks if check.verdict != "pass"]
    return bool(over) and all(f["value"] - (f["limit"] or 0) <= 2 * f["error"] for f in over)


def rows_to_search(evidence: Evidence) -> tuple[np.ndarray, bool]:
    """Give the rows on which candidates are tried, and whether the audit's outsiders are not there.

    A small table needs every row for the search. Its audit then has other splits of them.
    """
    table = evidence.original
    unused = np.ones(table.n_rows, bool)
    for _, outsiders in splits(table, evidence.rng()):
        unused[outsiders] = False
    reserved = bool(_LEAST_LEFT_TO_SEARCH <= unused.mean() < 1)
    rows = np.flatnonzero(unused) if reserved else np.arange(table.n_rows)
    owners = person_numbers(table)[rows]
    chosen = np.random.default_rng(_SEARCH_SEED).permutation(np.unique(owners))
    return rows[np.isin(owners, chosen[:_MOST_PEOPLE_IN_SEARCH])], reserved


@dataclass(frozen=True, eq=False, repr=False)
class Bench:
    """Audits a Spec on splits of some rows. It can be pickled, for any joblib backend.

    ``share`` is the part of the original that these rows are, and ``settings`` are those of the
    audit's ``Evidence``.
    """

    frame: pd.DataFrame
    table: Table
    share: float
    settings: dict[str, Any] = field(default_factory=dict)

    def __call__(self, spec: Spec) -> list[Check]:
        if not self._splits:
            raise InputError("A table of fewer than ten people cannot be split.")
        (members, outsiders), *others = self._splits
        spec = for_fewer_rows(spec, self.table.schema)
        if spec.k is not None:
            spec = spec.changed(
                k=max(round(spec.k * self.share * len(members) / len(self.frame)), 1)
            )
        drawn = draw(self.frame.iloc[members], spec, self._first, _DRAWS_IN_SEARCH)
        real = Table(drawn.releases[0].schema, self.table.values)
        trials = [Trial(real.take(members), tuple(drawn.releases), real.take(outsiders))]
        # A rerun draws its members' share of these rows.
        rows = np.zeros(round(drawn.releases[0].n_rows * len(self.frame) / len(members)), np.intp)
        whole = Evidence(self.table, (real.take(rows),) * spec.m, **self.settings)
        trials += [
            rerun(self.frame, drawn.spec, whole, *split, (spec.seed or 0) + _DRAWS_IN_SEARCH + at)
            for at, split in enumerate(others)
        ]
        return audit_tables(self._first.with_releases(drawn.releases, trials))

    @cached_property
    def _splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return splits(self.table, np.random.default_rng(_SEARCH_SEED))

    @cached_property
    def _first(self) -> Evidence:
        members = self.table.take(self._splits[0][0])
        return Evidence(members, (members,), **self.settings, seed=_SEARCH_SEED)
