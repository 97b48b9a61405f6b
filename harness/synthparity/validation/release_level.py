"""The release level: over many seeds, each statistic's mean is R's to within its margin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from synthparity.comparison.scores import Measure, Releases, Scores, score
from synthparity.measures.families import Accuracy, Correlations, Information, Marginals, Statistic
from synthparity.parallel import fan_out
from synthparity.spec.columns import missing_codes
from synthparity.validation import margins
from synthparity.validation.case import Case
from synthparity.validation.equivalence import Gaps, gaps, moments
from synthparity.verdict import Verdict

_MOSTLY_DEFINED = 0.5


class Yardstick:
    """The measures of one case, prepared once for every engine that is scored on it."""

    def __init__(self, case: Case) -> None:
        self.case = case
        original, self.codes = case.original, missing_codes(case.engine_spec, case.original.schema)
        self._measures: list[Measure] = [
            Marginals(original, self.codes),
            Correlations(original, self.codes),
            Information(original, self.codes, case.target),
        ]
        self._accuracy = Accuracy(*case.split, case.target, self.codes) if case.target else None

    def score(
        self, who: str, whole: Releases, count: int, training: Releases, fewer: int
    ) -> list[Scores]:
        """Score ``count`` releases of the whole table and ``fewer`` of the training rows."""
        label = f"{self.case.name}: {who}"
        found = score(whole, count, self._measures, f"{label}, measures")
        families = [found.family(name) for name in ("marginals", "correlations", "information")]
        if accuracy := self._accuracy:
            rows = fan_out(
                lambda i: accuracy(training(i), i), range(fewer), f"{label}, classifiers"
            )
            families.append(Scores(accuracy.statistics, np.array(rows)))
        return [family for family in families if family.statistics]

    @cached_property
    def original(self) -> list[Scores]:
        """The scores of the real table. Classifiers are averaged over a few seeds."""
        case = self.case
        return self.score("original", lambda _: case.original, 1, lambda _: case.split[0], 8)

    def floors(self, statistics: Sequence[Statistic]) -> np.ndarray:
        """Give the absolute margins."""
        case = self.case
        k = case.rows_from(case.original)
        return margins.floors(statistics, case.original, k, self.codes, case.spec.proper)


@dataclass(frozen=True, eq=False)
class FamilyOutcome:
    """One family's comparison. ``original`` is the real table's value of each statistic."""

    family: str
    statistics: tuple[Statistic, ...]
    original: np.ndarray
    gaps: Gaps
    verdicts: tuple[Verdict, ...]
    releases: dict[str, Any]


def judge(yardstick: Yardstick, r: list[Scores], candidate: list[Scores]) -> list[FamilyOutcome]:
    """Compare the candidate's scores with R's. A failure is corrected across all families."""
    compared = [
        _compare(yardstick, *three) for three in zip(yardstick.original, r, candidate, strict=True)
    ]
    tests = sum(len(outcome.statistics) for outcome in compared)
    return [replace(outcome, verdicts=_verdicts(outcome.gaps, tests)) for outcome in compared]


def _verdicts(found: Gaps, tests: int) -> tuple[Verdict, ...]:
    pairs = zip(found.inside(), found.outside(tests), strict=True)
    return tuple("pass" if inside else "fail" if outside else "review" for inside, outside in pairs)


def _compare(yardstick: Yardstick, original: Scores, r: Scores, candidate: Scores) -> FamilyOutcome:
    family = r.statistics[0].family
    sides = (r.values, candidate.values)
    defined = [~np.isnan(values) for values in sides]
    # A statistic such as a correlation with a rare level exists in some releases only. How often
    # is compared as well, and is all that is compared where R mostly lacks it.
    usual = np.flatnonzero(defined[0].mean(0) >= _MOSTLY_DEFINED)
    patchy = np.flatnonzero(
        ~(defined[0].all(0) & defined[1].all(0)) & (defined[0].any(0) | defined[1].any(0))
    )
    statistics = [r.statistics[j] for j in usual]
    floor = yardstick.floors(statistics)
    spreads = (
        _spreads([values[:, usual] for values in sides], floor) if family != "accuracy" else []
    )
    statistics += [
        replace(r.statistics[j], name=f"{r.statistics[j].name} exists", unit=1) for j in patchy
    ]
    statistics += [Statistic(family, "spread", ())] if spreads else []
    extra = np.array([margins.DEFINED] * len(patchy) + [margins.SPREAD] * bool(spreads))
    r_all, candidate_all = (
        np.column_stack([values[:, usual], known[:, patchy], *spreads[side : side + 1]])
        for side, (values, known) in enumerate(zip(sides, defined, strict=True))
    )
    found = gaps(
        r_all, candidate_all, np.array(margins.DEVIATIONS[family]), np.concatenate([floor, extra])
    )
    real = np.concatenate([moments(original.values)[1][usual], np.full(len(extra), np.nan)])
    releases = {"r": len(r.values), "candidate": len(candidate.values)}
    return FamilyOutcome(family, tuple(statistics), real, found, (), releases)


def _spreads(sides: list[np.ndarray], floor: np.ndarray) -> list[np.ndarray]:
    """Give each release's typical distance from its own engine's means, relative to R's.

    Means alone would pass a synthesizer that gives the same good table for every seed.
    """
    (_, r_mean, r_variance), (_, mean, variance) = (moments(values) for values in sides)
    varying = (r_variance > floor**2) & ~np.isnan(variance)
    if not varying.any():
        return []
    scale = np.sqrt(r_variance + variance)[varying]
    distances = [
        np.nan_to_num(np.abs(values - centre)[:, varying] / scale).mean(1)
        / np.sqrt(1 - 1 / len(values))
        for values, centre in zip(sides, (r_mean, mean), strict=True)
    ]
    return [distance / distances[0].mean() for distance in distances]
