"""Trying candidates in rounds, and ranking them by their audits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Any

from synthparity.auditing.release.candidates import (
    Candidate,
    Choices,
    around,
    first_round,
    last_resorts,
)
from synthparity.errors import InputError
from synthparity.parallel import fan_out
from synthparity.spec import Spec
from synthparity.verdict import Check, Verdict, worst

Judge = Callable[[Spec], Sequence[Check]]
"""Audits the releases of one Spec on splits."""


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
    def is_clear(self) -> bool:
        """Whether it passes with so much room that an audit on other people should pass too.

        That is so if each attack, and the accuracy, would pass with an interval twice as wide.
        """
        return self.verdict == "pass" and all(
            2 * check.figures["interval"][1] - check.figures["value"] <= check.figures["limit"]
            for check in self.checks
            if check.name in _ON_OUTSIDERS
        )

    @property
    def loss(self) -> float | None:
        """The mean of its checks of utility, where a real sample scores 0 and the limit is 1."""
        shares = [
            (f["value"] - f["yardstick"]) / (f["limit"] - f["yardstick"])
            for f in (check.figures for check in self.checks if check.family == "utility")
            if f["value"] is not None and f["limit"] > f["yardstick"]
        ]
        return fmean(shares) if shares else None

    def rank(self) -> tuple[float, ...]:
        """Give a key that puts the best first: by verdict, then by disclosure, then by utility."""
        open_checks = [check for check in self.checks if check.verdict != "pass"]
        return (
            self.obstacle is not None,
            not self.is_clear,
            ("pass", "review", "fail").index(self.verdict),
            sum(check.family == "disclosure" for check in open_checks),
            len(open_checks),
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
            "not_passed": {c.name: c.verdict for c in self.checks if c.verdict != "pass"},
            "obstacle": self.obstacle,
        }


_ON_OUTSIDERS = ("membership", "replicated_uniques", "attribute_disclosure", "accuracy")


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
    if not tried[0].is_clear:
        add(last_resorts(tried[0].candidate), "Trying coarser models")
    return tried


def _judged(judge: Judge, entry: Tried) -> Tried:
    try:
        return Tried(entry.candidate, entry.name, entry.spec, judge(entry.spec))
    except InputError as error:
        return Tried(entry.candidate, entry.name, entry.spec, obstacle=str(error))
