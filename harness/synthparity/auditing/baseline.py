"""Has a release got worse than an accepted one, by more than chance?"""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from scipy.special import ndtr, stdtrit

from synthparity.auditing.evidence import Evidence
from synthparity.auditing.judging import Question, critical, listing
from synthparity.auditing.summary import FORMAT
from synthparity.errors import InputError
from synthparity.verdict import Check, Verdict

_FEWEST_SEEDS = 5
_NAMED = 3

BASELINE = Question(
    "baseline",
    "baseline",
    "Checks that are worse than in the accepted release",
    "Find what changed in the data, the spec or the software, or accept this release as the new "
    "baseline.",
)

Spread = Annotated[float, Field(ge=0)]


class _Stored(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class _Figures(_Stored):
    name: str
    verdict: Verdict
    value: float | None
    error: Spread | None
    spread: Spread | None = None
    tracked: tuple[float, Spread] | None = None
    by_column: dict[str, tuple[float, Spread]] = {}

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if (self.value is None) != (self.error is None):
            raise ValueError("a figure comes with its error.")
        return self


class _Rows(_Stored):
    releases: list[int] = Field(min_length=1)


class Baseline(_Stored):
    """The part of an audit's result that a later release is compared with."""

    command: Literal["audit", "release"]
    checks: list[_Figures] = Field(min_length=1)
    columns: list[str]
    target: str | None
    keys: list[str]
    rows: _Rows


@dataclass(frozen=True)
class Move:
    """One figure that rose by ``excess`` times what chance allows."""

    check: str
    column: str | None
    before: float
    after: float
    excess: float

    @property
    def words(self) -> str:
        """The move, for a sentence."""
        where = f" in `{self.column}`" if self.column else ""
        return f"`{self.check}`{where} rose from {self.before:.3g} to {self.after:.3g}"


def read_baseline(source: Mapping[str, Any] | str | Path) -> Baseline:
    """Read an accepted result, or the path of its ``result.json``."""
    name, stored = "The baseline", source
    if isinstance(source, str | Path):
        name = str(path := Path(source).expanduser())
        if not path.is_file():
            raise InputError(f"There is no baseline file {path}. Name an audit's result.json.")
        try:
            stored = json.loads(path.read_text("utf-8-sig"))
        except (ValueError, RecursionError):
            raise InputError(f"{path} is not JSON. Name an audit's result.json.") from None
    try:
        baseline = Baseline.model_validate(stored)
    except ValidationError:
        baseline = None
    version = stored.get("format") if isinstance(stored, Mapping) else None
    if baseline is None or version != FORMAT:
        raise InputError(
            f"{name} is not an audit's result in format {FORMAT}. Audit the accepted release "
            "with this version, and name its result.json."
        )
    return baseline


def comparable(evidence: Evidence, baseline: Baseline) -> Evidence:
    """Take the baseline's keys if none were given, and refuse one that answers other questions."""
    names = {column.name for column in evidence.columns}
    if names.isdisjoint(baseline.columns):
        raise InputError("The baseline is of a table with other columns. Name this table's.")
    if baseline.target != evidence.target or set(evidence.keys or baseline.keys) != set(
        baseline.keys
    ):
        target = f"the target `{baseline.target}`" if baseline.target else "no target"
        raise InputError(
            f"The baseline was made with {target} and the keys {listing(baseline.keys, 20)}. "
            "Give the same, or make a new baseline."
        )
    # A release that has lost a key fails for that.
    return replace(evidence, keys=tuple(key for key in baseline.keys if key in names) or None)


def against(baseline: Baseline, checks: Sequence[Check]) -> Check:
    """Compare every figure with the baseline's, sharing the chance of a false alarm among them."""
    now = {check.name: _Figures.model_validate(check.to_dict()) for check in checks}
    moves, lost = [], []
    for old in baseline.checks:
        new = now.get(old.name)
        if old.value is None or old.name == BASELINE.name:
            continue
        if new is None or new.value is None:
            lost.append(old.name)
        elif found := list(_moves(old, new, len(baseline.rows.releases))):
            moves.append(max(found, key=lambda move: (move.column is not None, move.excess)))
    moves.sort(key=lambda move: -move.excess)
    if moves:
        words = f"Worse than the baseline: {'; '.join(move.words for move in moves[:_NAMED])}"
        if rest := [move.check for move in moves[_NAMED:]]:
            words += f"; also {listing(rest, len(rest))}"
        moved = [{k: v for k, v in vars(move).items() if k != "excess"} for move in moves]
        columns = list(dict.fromkeys(move.column for move in moves if move.column))
        return BASELINE.count(len(moves), 0, f"{words}.", moved=moved, columns=columns)
    if lost:
        return BASELINE.not_computed(f"this audit lacks the baseline's {listing(lost)}.")
    return BASELINE.count(0, 0, "No figure is worse than the baseline's by more than chance.")


def _moves(old: _Figures, new: _Figures, seeds: int) -> Iterator[Move]:
    shared = [name for name in old.by_column if name in new.by_column]
    z = critical(1 + len(shared))
    (was, first), (now, second) = (f.tracked or (f.value or 0, f.error or 0) for f in (old, new))
    allowed = z * math.hypot(first, second)
    if old.spread is not None and seeds >= _FEWEST_SEEDS:
        # A few seeds may agree by luck, so their spread is trusted only down to half the error.
        over_seeds = stdtrit(seeds - 1, ndtr(critical(1))) * math.sqrt(2) * old.spread
        allowed = max(over_seeds, allowed / 2)
    rises: list[tuple[str | None, float, float, float]] = [(None, was, now, allowed)]
    for name in shared:
        (before, first), (after, second) = old.by_column[name], new.by_column[name]
        rises.append((name, before, after, z * math.hypot(first, second)))
    for column, before, after, chance in rises:
        if after - before > chance + 1e-12:
            yield Move(old.name, column, before, after, (after - before) / max(chance, 1e-12))
