"""From effect sizes with their standard errors to a verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from scipy.special import ndtr, ndtri

from synthparity.verdict import Check, Verdict, worst

ALPHA = 0.05
MOST_CHECKS = 20
"""``ALPHA`` is shared among this many checks before a failure is called certain."""
CERTAIN = ALPHA / MOST_CHECKS

_Z = float(-ndtri(ALPHA))
_NAMED = 5

Family = Literal["validity", "utility", "disclosure", "baseline"]


@dataclass(frozen=True)
class Gap:
    """How much worse than real data a release is in one respect.

    Attributes
    ----------
    size, error
        The effect and its standard error.
    words
        The finding as a sentence, without a value or label that fewer than three people share.
    tries
        The number of comparisons of which this is the worst.
    slack
        A figure that rests on part of the rows is less certain for that reason alone. It is
        divided by ``slack`` to earn a pass, but never to escape a failure.
    ceiling
        What the effect cannot exceed, when the release's own count is known exactly.
    redrawn
        Its standard deviation between releases, where that exceeds the error of the comparison.
    """

    size: float
    error: float
    words: str
    columns: tuple[str, ...] = ()
    tries: int = 1
    slack: float = 1.0
    ceiling: float = math.inf
    redrawn: float = 0.0

    @property
    def upper(self) -> float:
        """The upper end of the 90% interval."""
        return min(self.size + _Z * self.error, self.ceiling)


@dataclass(frozen=True)
class Question:
    """What one check asks, and what to do when the answer is bad.

    Attributes
    ----------
    figure
        What its number measures. Higher is always worse.
    two_sided
        Whether its gaps are absolute differences.
    """

    name: str
    family: Family
    figure: str
    remedy: str = field(repr=False)
    two_sided: bool = False

    def answer(self, verdict: Verdict, words: str, **figures: Any) -> Check:
        """Give the check, with the remedy unless it passes."""
        message = words if verdict == "pass" else f"{words} {self.remedy}"
        blank = dict.fromkeys(("value", "interval", "yardstick", "limit", "error"))
        found = {"figure": self.figure, **blank, "columns": [], **figures}
        return Check(self.name, self.family, verdict, message, found)

    def count(self, found: int, limit: int, words: str, **figures: Any) -> Check:
        """Judge a count that is known exactly, and that chance does not explain."""
        numbers = {"value": found, "interval": [found, found], "yardstick": 0, "error": 0}
        verdict: Verdict = "fail" if found > limit else "pass"
        return self.answer(verdict, words, **{**numbers, "limit": limit, **figures})

    def not_computed(self, why: str) -> Check:
        """Give a check that has no evidence, and therefore does not pass."""
        return replace(self.answer("review", why, computed=False), message=f"Not computed: {why}")

    def judge(
        self,
        gaps: Sequence[Gap],
        margin: float,
        *,
        origin: float = 0.0,
        fixed: bool = False,
        fine: str | None = None,
        **figures: Any,
    ) -> Check:
        """Judge the worst of some gaps, whose figure is ``origin`` plus their size.

        The limit lies ``margin`` above the yardstick, or above ``origin`` if ``fixed``. Every 90%
        interval must lie within it for a pass. One simultaneous interval beyond it is a failure.
        ``fine`` is said in place of the finding when the check passes.
        """
        gaps = gaps or [Gap(0.0, 0.0, fine or "")]
        size, error, tries, slack, upper = np.array(
            [(gap.size, gap.error, gap.tries, gap.slack, gap.upper) for gap in gaps]
        ).T
        sides = 1 + self.two_sided
        yardstick = _typical_worst(error / slack, tries, sides)
        limit = margin if fixed else margin + yardstick
        certain = size - critical(sides * tries.sum()) * error
        verdict: Verdict = "pass"
        badness = upper / slack
        if (certain > limit).any():
            verdict, badness = "fail", certain
        elif not (badness <= limit).all():
            verdict = "review"
        order = np.argsort(-badness, kind="stable")
        gap, beyond = gaps[order[0]], order[badness[order] > limit]
        columns = list(dict.fromkeys(name for at in beyond for name in gaps[at].columns))
        words = fine if fine and verdict == "pass" else gap.words
        if others := [name for name in columns if name not in gap.columns]:
            words += f" Also affected: {listing(others)}."
        if verdict == "review":
            words += " The interval reaches past the limit."
        scale = 1.0 if verdict == "fail" else gap.slack
        lower = max(gap.size - _Z * gap.error, 0 if self.two_sided else -math.inf)
        numbers = {
            "value": float(origin + gap.size / scale),
            "interval": [float(origin + end / scale) for end in (lower, gap.upper)],
            "yardstick": origin + yardstick,
            "limit": origin + limit,
            "error": float(gap.error / scale),
            "columns": columns,
            # A failure is shown on its own rows; a baseline needs one scale whatever the verdict.
            "tracked": _tracked(max(gaps, key=lambda gap: gap.size / gap.slack), origin),
            "by_column": _by_column(gaps),
        }
        return self.answer(verdict, words, **{**numbers, **figures})


def critical(comparisons: float) -> float:
    """Give the normal quantile that holds over these comparisons, in every check at once."""
    return float(-ndtri(CERTAIN / comparisons))


def share_error(first: float, n_first: float, second: float, n_second: float) -> float:
    """Give the standard error of the difference of two shares, from their counts, pooled."""
    share = min((first + second) / (n_first + n_second), 1.0)
    return math.sqrt(share * (1 - share) * (1 / n_first + 1 / n_second))


def worst_check(checks: Sequence[Check]) -> Check:
    """Give the first of the checks with the worst verdict."""
    verdict = worst(check.verdict for check in checks)
    return next(check for check in checks if check.verdict == verdict)


def worst_release(checks: Sequence[Check]) -> Check:
    """Give the worst of one check on several releases, with its ``spread`` among them."""
    verdict = worst(check.verdict for check in checks)
    chosen = max(
        (check for check in checks if check.verdict == verdict),
        key=lambda check: check.figures["value"] or 0,
    )
    values = [check.figures.get("tracked", [check.figures["value"]])[0] for check in checks]
    if len(checks) == 1 or None in values:
        return chosen
    more = {"release": checks.index(chosen) + 1, "spread": float(np.std(values, ddof=1))}
    return replace(chosen, figures={**chosen.figures, **more})


def listing(names: Sequence[str], most: int = _NAMED) -> str:
    """Name a few columns in a sentence."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f"`{name}`" for name in names[:most]) + more


def _typical_worst(errors: np.ndarray, tries: np.ndarray, sides: int) -> float:
    """Give the median of the largest of independent normal noises, by bisection."""
    errors, tries = errors[errors > 1e-12], tries[errors > 1e-12]
    low, high = 0.0, 10 * float(errors.max(initial=0))
    for _ in range(30 if len(errors) else 0):
        middle = (low + high) / 2
        below = tries @ np.log1p(-sides * ndtr(-middle / errors))
        low, high = (middle, high) if below < math.log(0.5) else (low, middle)
    return low


def _by_column(gaps: Sequence[Gap]) -> dict[str, list[float]]:
    """Give each column's worst size and its error, both divided by the slack."""
    found: dict[str, Gap] = {}
    for gap in sorted(gaps, key=lambda gap: -gap.size / gap.slack):
        for name in gap.columns:
            found.setdefault(name, gap)
    return {name: _tracked(gap) for name, gap in found.items()}


def _tracked(gap: Gap, origin: float = 0.0) -> list[float]:
    return [float(origin + gap.size / gap.slack), float(max(gap.error, gap.redrawn) / gap.slack)]
