"""Checks and verdicts, as every judging command stores them in ``result.json``."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from synthparity import __version__

Verdict = Literal["pass", "review", "fail"]

SEVERITY: tuple[Verdict, ...] = ("pass", "review", "fail")
"""The verdicts, best first."""
EXIT_STATUS: Mapping[Verdict, int] = {"pass": 0, "fail": 1, "review": 3}
FEWEST_PEOPLE = 3
"""No report or result shows a label, value or cell that fewer real people share."""


@dataclass(frozen=True)
class Check:
    """One judged question.

    Attributes
    ----------
    name, family
        What was checked, and the group it belongs to.
    verdict
        A check that could not be computed is never ``pass``.
    message
        The finding in plain words; what to change, when it is not a pass.
    figures
        The numbers behind the verdict: plain JSON values, and never a real record.
    """

    name: str
    family: str
    verdict: Verdict
    message: str
    figures: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """Give the item of ``checks`` in ``result.json``: the figures sit beside the name."""
        head = {"name": self.name, "family": self.family, "verdict": self.verdict}
        return {**head, "message": self.message, **self.figures}

    @classmethod
    def from_dict(cls, item: Mapping[str, Any]) -> "Check":
        """Undo :meth:`to_dict`."""
        figures = dict(item)
        name, family, verdict, message = map(figures.pop, ("name", "family", "verdict", "message"))
        return cls(name, family, verdict, message, figures)


def worst_first(items: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Sort stored checks, or anything else with a ``"verdict"``, keeping the order of equals."""
    return sorted(items, key=lambda item: -SEVERITY.index(item["verdict"]))


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Give the most severe verdict. No evidence at all is ``review``."""
    return max(verdicts, key=SEVERITY.index, default="review")


def result_of(command: str, format: int, checks: Sequence[Check], **more: Any) -> dict[str, Any]:
    """Give the content of a judging command's ``result.json``.

    ``remarks``, if given, are sentences that every summary shows beside the verdict.
    """
    return {
        "format": format,
        "command": command,
        "synthparity": __version__,
        "verdict": worst(check.verdict for check in checks),
        "checks": [check.to_dict() for check in checks],
        **more,
    }
