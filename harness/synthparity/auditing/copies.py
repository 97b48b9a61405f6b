"""Are real rows in the release? Every row is searched, for exact and for near copies.

Chance is measured on the real rows themselves: how often one of them matches another person's.
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import bdtrc, chdtr

from synthparity.auditing.evidence import Evidence, at_most, person_numbers
from synthparity.auditing.judging import CERTAIN, Question, worst_check
from synthparity.measures.distances import z_differences
from synthparity.measures.grouping import crossed, exact
from synthparity.measures.nearest import Index, Space
from synthparity.measures.tables import Tables
from synthparity.table import Table
from synthparity.verdict import FEWEST_PEOPLE, Check, Verdict

_NEAR = 1 / 3
"""A near copy lies within this share of the distance from a real row to the nearest other one."""
_TELLING = ((100, 0), (40, 1))
"""The bits that a match tells of a person beyond what their nearest neighbour tells, and how many
such matches are spared. No model draws 40 by luck, but real data has the odd twin or double entry.
Members of one household can share as many, so near copies count only from the first level.
"""
_CHANCE_ROWS = 20_000
_REACH_ROWS = 500
_WEIGHED_ROWS = 2000
_FEWEST_CELLS = 10

EXACT = Question(
    "exact_copies",
    "disclosure",
    "Rows that equal a real row",
    "Leave real rows out of the release, and synthesize with protection on or larger leaves.",
)
NEAR = Question(
    "near_copies",
    "disclosure",
    "Rows that nearly equal a real row",
    "A little noise hides nobody: draw rows from a model, with larger leaves if it is a tree.",
)


@dataclass(frozen=True)
class Matches:
    """How many of some rows match a real row, and how many reach each level of ``_TELLING``."""

    rows: int
    found: int
    telling: tuple[int, ...]


class RealRows:
    """The distinct real rows, ready to be searched."""

    def __init__(self, evidence: Evidence) -> None:
        real = evidence.real
        self._names = [column.name for column in evidence.columns]
        self._rng = evidence.rng
        people = person_numbers(real)
        _, first, row_of = np.unique(
            row_numbers(self._names, real, real)[0], return_index=True, return_inverse=True
        )
        # A person's repeated row is no chance match.
        held = np.unique(row_of * real.n_rows + people) // real.n_rows
        self._holders, self._person = np.bincount(held), people[first]
        self._table = real.take(first)
        self._space = Space(real, evidence.cont_na)
        self._points = self._space(self._table)

    def exact(self, release: Table) -> Matches:
        """Count the rows that equal a real one."""
        own, theirs = row_numbers(self._names, Table(release.schema, self._table.values), release)
        place = np.full(max(own.max(), theirs.max()) + 1, -1)
        place[own] = np.arange(len(own))
        matched = place[theirs][place[theirs] >= 0]
        personal = matched[self._holders[matched] < FEWEST_PEOPLE]
        return Matches(release.n_rows, len(matched), self._telling(personal))

    @cached_property
    def exact_by_chance(self) -> Matches:
        """The same for each real row against the others."""
        shared = np.repeat(np.arange(len(self._holders)), self._holders * (self._holders > 1))
        _, *lesser = self._telling(shared[self._holders[shared] < FEWEST_PEOPLE])
        # Two rows that share so much are one person's, however often the original has them.
        return Matches(int(self._holders.sum()), len(shared), (0, *lesser))

    def near(self, release: Table) -> Matches:
        """Count the rows that lie far closer to a real row than any other real row does."""
        return Matches(
            release.n_rows, *self._near(self._space(release), np.full(release.n_rows, -1))
        )

    @cached_property
    def near_by_chance(self) -> Matches:
        """The same for real rows against the others."""
        rows = np.repeat(np.arange(len(self._holders)), self._holders)
        rows = rows[at_most(len(rows), _CHANCE_ROWS, self._rng())]
        alone = rows[self._holders[rows] == 1]
        return Matches(len(rows), *self._near(self._points[alone], alone))

    def _near(self, points: np.ndarray, own: np.ndarray) -> tuple[int, tuple[int, ...]]:
        distance, row = self._index.nearest(points, self._reach, [own])
        someone_else = (own < 0) | (self._person[row] != self._person[own])
        close = np.flatnonzero((row >= 0) & (distance > 0) & someone_else)
        skipping = [row[close], own[close]]
        _, rival = self._index.nearest(self._points[row[close]], distance[close] / _NEAR, skipping)
        near = close[rival < 0]
        return len(near), self._telling(row[near], points[near], own[near])[:1]

    @cached_property
    def _index(self) -> Index:
        return Index(self._points)

    @cached_property
    def _reach(self) -> float:
        """How far to search: enough for all but the most remote real rows."""
        rows = at_most(len(self._points), _REACH_ROWS, self._rng())
        distance, _ = self._index.nearest(self._points[rows], skipping=[rows])
        return _NEAR * float(np.quantile(np.minimum(distance, len(self._names)), 0.95))

    def _telling(
        self, rows: np.ndarray, copies: np.ndarray | None = None, own: np.ndarray | None = None
    ) -> tuple[int, ...]:
        """Count the telling matches of some real rows; among very many, from a sample.

        A cell tells one bit for each halving of the neighbour's error, up to its own surprise.
        """
        if not len(rows):
            return (0,) * len(_TELLING)
        chosen = at_most(len(rows), _WEIGHED_ROWS, self._rng())
        real = self._points[some := rows[chosen]]
        skipping = [some] if own is None else [some, own[chosen]]
        neighbours = self._points[self._index.nearest(real, skipping=skipping)[1]]
        theirs, ours = (
            np.clip(np.abs(real - other), 1e-30, 1)
            for other in (neighbours, real if copies is None else copies[chosen])
        )
        most = self._surprise[:, some].T
        bits = np.clip(np.log2(theirs / ours), -most, most).sum(axis=1)
        return tuple(round(np.mean(bits >= least) * len(rows)) for least, _ in _TELLING)

    @cached_property
    def _surprise(self) -> np.ndarray:
        """The bits in each cell (columns, rows). A lone value is as rare as a tie in its column."""
        found, n = np.empty(self._points.T.shape, np.float32), len(self._points)
        for bits, cells in zip(found, self._points.T, strict=True):
            _, value, counts = np.unique(cells, return_inverse=True, return_counts=True)
            tie = min((counts @ (counts - 1.0) + 2) / n**2, 1 / n)
            bits[:] = -np.log2(np.maximum((counts - 1) / n, tie))[value]
        return found


def row_numbers(names: list[str], first: Table, second: Table) -> list[np.ndarray]:
    """Number the rows of two tables, so that rows equal in these columns share a number."""
    tables = Tables(first, [second])
    return tables.split(crossed([exact(tables, name) for name in names])[0])


def repeats_counts(real: np.ndarray, made: np.ndarray) -> bool:
    """Tell whether some groups have the real counts far more closely than any random draw.

    Even rows drawn from the real ones with replacement would differ ten times as much.
    """
    n, k, size = len(real), len(made), max(real.max(), made.max()) + 1
    z = z_differences(np.bincount(real, minlength=size), np.bincount(made, minlength=size))
    freedom = np.count_nonzero(~np.isnan(z)) - 1
    if freedom < _FEWEST_CELLS or 2 * k < n:
        return False
    misfit = float(np.nansum(z**2)) * (n + k) / n
    return bool(misfit < freedom / 10 and chdtr(freedom, misfit) < CERTAIN / 100)


def exact_copies(evidence: Evidence, release: Table) -> Check:
    """Count the rows that equal a real row in every column but the identifiers."""
    real, policy = evidence.kept(RealRows), evidence.policy
    found = real.exact(release)
    spare = min(policy.exact_copies, policy.near_copies * release.n_rows)
    check = _judged(EXACT, evidence, found, real.exact_by_chance, spare, "equal a real row")
    if check.verdict != "fail" and 2 * found.found > release.n_rows:
        names = [column.name for column in evidence.columns]
        if repeats_counts(*row_numbers(names, evidence.original, release)):
            words = "The release repeats the real rows, each about as often as the original has it."
            return EXACT.count(found.found, 0, words)
    return check


def near_copies(evidence: Evidence, release: Table) -> Check:
    """Count the rows that are three times closer to a real row than any other real row is."""
    real = evidence.kept(RealRows)
    # A release cannot hide its copies among more rows.
    spare = evidence.policy.near_copies * min(release.n_rows, evidence.original.n_rows)
    what = "differ only slightly from a real row"
    found = evidence.remembered(partial(real.near, release), NEAR, release.values)
    return _judged(NEAR, evidence, found, real.near_by_chance, spare, what)


def _judged(
    question: Question, evidence: Evidence, found: Matches, chance: Matches, spare: float, what: str
) -> Check:
    """Judge all matches, and then the telling ones, of which no policy spares more."""
    levels = [(found.found, chance.found, spare, evidence.policy.chance_multiple, "")]
    for count, usual, (_, extra) in zip(found.telling, chance.telling, _TELLING, strict=False):
        levels.append((count, usual, min(extra, spare), 2, " that is unlike any other"))
    checks, tracked = [], [found.found, (found.found + 1) ** 0.5]
    for count, usual, allowed, multiple, which in levels:
        expected = usual * found.rows / chance.rows
        limit = multiple * expected + allowed
        verdict: Verdict = "pass"
        if count > limit:
            # Chance matches come in pairs, so they are half as much evidence as their number.
            share = found.rows / (found.rows + chance.rows / 2)
            certain = bdtrc(count - 1, count + usual // 2, share) < CERTAIN
            verdict = "fail" if certain or (which and not usual) else "review"
        words = (
            f"{count:,} of {found.rows:,} released rows {what}{which}; chance would give about "
            f"{expected:,.0f}."
        )
        figures = {"value": count, "interval": [count, count], "error": (count + 1) ** 0.5}
        more = {"yardstick": expected, "limit": limit, "tracked": tracked}
        checks.append(question.answer(verdict, words, **figures, **more))
    return worst_check(checks)
