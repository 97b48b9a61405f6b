"""The state of the R set-up."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from synthparity import rbridge
from synthparity.rbridge.locate import SETUP_COMMAND, r_home
from synthparity.shipped import R_CODE


@dataclass(frozen=True)
class Diagnosis:
    """What was found. ``problem`` says what is wrong and how to mend it; ``None`` if nothing is."""

    problem: str | None
    home: Path | None = None
    versions: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        found = {"R_HOME": self.home, **self.versions} if self.home else {}
        lines = [f"{name:<14}{value}" for name, value in found.items()]
        if self.problem is None:
            return "\n".join([*lines, "Live R works."])
        return "\n".join([*lines, self.problem, "Only live runs need R; the rest works as it is."])


def doctor() -> Diagnosis:
    """Start R, and say whether it has the synthpop release that this package matches."""
    if reason := rbridge.why_unavailable():
        return Diagnosis(reason)
    found = rbridge.versions()
    pinned = dict(csv.reader((R_CODE / "cran.csv").read_text("utf-8").splitlines()))["synthpop"]
    problem = (
        f"This R has synthpop {found['synthpop']}, but synthparity matches {pinned}, so live "
        f"results may differ. To install that release, run `{SETUP_COMMAND}` and unset R_HOME."
    )
    return Diagnosis(None if found["synthpop"] == pinned else problem, r_home(), found)
