"""Trying candidates in rounds, and ranking them by their audits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean
from typing import Any

from synthparity.auditing.release.candidates import (
    Candidate,
    Choices,
    around,
    between,
    by_class,
    first_round,
    last_resorts,
)
from synthparity.errors import InputError
from synthparity.parallel import fan_out
from synthparity.spec import Spec
from synthparity.verdict import SEVERITY, Check, Verdict, worst

Judge = Callable[[Spec], Sequence[Check]]
"""Audits the releases of one Spec on splits."""

_ATTACKS = ("membership", "replicated_uniques", "attribute_disclosure")
_MOST_DOUBTS = 2
_MOST_FINALISTS = 6


@dataclass(frozen=True, eq=False)
class Tried:
    """A candidate with its audit; without ``checks`` if an ``obstacle`` kept it from running."""

    candidate: Candidate
    name: str
    spec: Spec = field(repr=False)
    checks: Sequence[Check] = ()
    obstacle: str | None = None

    @property
    def verdict(self) -> Verdict:
        """The worst verdict of its checks."""
        return worst(check.verdict for check in self.checks) if self.checks else "fail"

    @property
    def is_safe(self) -> bool:
        """Whether nothing fails, and disclosure passes with room for an audit on other people.

        There is room if each attack would pass with an interval twice as wide.
        """
        return self.verdict != "fail" and all(
            check.verdict == "pass" and (check.name not in _ATTACKS or _has_room(check))
            for check in self.checks
            if check.family == "disclosure"
        )

    @property
    def is_clear(self) -> bool:
        """Whether it is safe and passes every check."""
        return self.is_safe and self.verdict == "pass"

    @property
    def losses(self) -> dict[str, float]:
        """Its checks of utility, on a scale where a real sample scores 0 and the limit is 1."""
        return {
            name: (f["value"] - f["yardstick"]) / (f["limit"] - f["yardstick"])
            for name, f in ((c.name, c.figures) for c in self.checks if c.family == "utility")
            if f["value"] is not None and f["limit"] > f["yardstick"]
        }

    @property
    def loss(self) -> float | None:
        """The mean of its losses. Predicting the owner's target counts as much as all the rest."""
        losses = self.losses
        parts = [losses.pop("accuracy")] if "accuracy" in losses else []
        parts += [fmean(losses.values())] if losses else []
        return fmean(parts) if parts else None

    @property
    def open_checks(self) -> list[Check]:
        """The checks that it does not pass."""
        return [check for check in self.checks if check.verdict != "pass"]

    def rank(self) -> tuple[float, ...]:
        """Give a key that puts the best first: by verdict, then by disclosure, then by utility."""
        return (
            self.obstacle is not None,
            not self.is_clear,
            SEVERITY.index(self.verdict),
            sum(check.family == "disclosure" for check in self.open_checks),
            len(self.open_checks),
            self.loss or 0.0,
        )

    def to_dict(self) -> dict[str, Any]:
        """Give its item of ``candidates`` in ``result.json``."""
        attack = next((c.figures for c in self.checks if c.name == "membership"), {})
        return {
            "name": self.name,
            "verdict": self.verdict,
            "clear": self.is_clear,
            "utility_loss": self.loss,
            "membership_auc": attack.get("value"),
            "membership_interval": attack.get("interval"),
            "not_passed": {c.name: c.verdict for c in self.open_checks},
            "could_run": self.obstacle is None,
        }


def _has_room(check: Check) -> bool:
    figures = check.figures
    return bool(2 * figures["interval"][1] - figures["value"] <= figures["limit"])


def finalists(tried: Sequence[Tried]) -> list[Tried]:
    """Give those of the ranked candidates to audit on all rows, in turn, until one passes.

    Those that passed come first. A doubt about utility rests on one draw from fewer rows, so a safe
    candidate with such a doubt or two has a chance after them. There may be none.
    """
    passed = [entry for entry in tried if entry.verdict == "pass"]
    doubted = [e for e in tried if e.is_safe and 0 < len(e.open_checks) <= _MOST_DOUBTS]
    return [*passed, *doubted][:_MOST_FINALISTS]


def search(choices: Choices, judge: Judge) -> list[Tried]:
    """Give every candidate that was tried, best first."""
    tried: list[Tried] = []

    def add(candidates: list[Candidate], description: str) -> None:
        new: list[Tried] = []
        for candidate in candidates:
            spec = choices.spec_of(candidate)
            if all(spec != other.spec for other in (*tried, *new)):
                new.append(Tried(candidate, choices.describe(spec), spec))
        tried.extend(fan_out(partial(_judged, judge), new, description))
        tried.sort(key=Tried.rank)

    add(first_round(), "Trying leaf sizes")
    add(around(tried[0].candidate), "Trying other methods and orders")
    if tried[0].losses.get("accuracy", 0) > 0:
        add(by_class(tried[0].candidate), "Trying each class apart")
    if not tried[0].is_clear:
        add(between(tried[0].candidate), "Trying finer steps")
    if not any(entry.is_safe for entry in tried):
        add(last_resorts(tried[0].candidate), "Trying coarser models")
    return tried


def _judged(judge: Judge, entry: Tried) -> Tried:
    try:
        return replace(entry, checks=judge(entry.spec))
    except InputError as error:
        return replace(entry, obstacle=str(error))
