"""A family's comparison as a check and as figures for the report, free of rare real values."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from synthparity.validation.release_level import FamilyOutcome
from synthparity.validation.withholding import Withholding
from synthparity.verdict import Check, worst, worst_first

_SHOWN = 12

Row = Mapping[str, Any]


def summarize(outcome: FamilyOutcome, withholding: Withholding) -> tuple[Check, list[Row]]:
    """Give the family's check, and a row for each of its statistics, worst first."""
    found, half = outcome.gaps, outcome.gaps.half_width()
    hidden = np.array([withholding.hides(statistic) for statistic in outcome.statistics], bool)
    rows: list[Row] = []
    for j, (statistic, rare) in enumerate(zip(outcome.statistics, hidden, strict=True)):
        values = (outcome.original[j], found.r_mean[j], found.candidate_mean[j], found.margin[j])
        rows.append(
            {
                "statistic": statistic.name,
                "columns": list(statistic.columns),
                "level": withholding.label(statistic),
                "verdict": outcome.verdicts[j],
                "gap": _number(found.gap[j]),
                "interval": [_number(found.gap[j] - half[j]), _number(found.gap[j] + half[j])],
                "absolute_margin": bool(found.absolute[j]),
                **{
                    name: None if rare else _number(value)
                    for name, value in zip(
                        ("original", "r", "candidate", "margin"), values, strict=True
                    )
                },
                "unit": None if rare else _number(statistic.unit),
            }
        )
    rows = worst_first(sorted(rows, key=lambda row: -abs(row["gap"] or 0)))
    counts, verdict = Counter(outcome.verdicts), worst(outcome.verdicts)
    figures = {
        "stage": "release",
        "releases": outcome.releases,
        "counts": dict(counts),
        "largest_gap": max((abs(row["gap"] or 0) for row in rows), default=None),
        "distances": _distances(outcome, ~hidden),
        "worst": rows[:_SHOWN],
    }
    message = _message(verdict, counts[verdict], rows) if rows else "no statistic could be computed"
    return Check(outcome.family, outcome.family, verdict, message, figures), rows


def describe(row: Row) -> str:
    """Name a statistic with its columns."""
    columns = " and ".join(f"`{name}`" for name in row["columns"])
    level = f" = {row['level']}" if row["level"] is not None else ""
    return f"{row['statistic']} of {columns}{level}" if columns else "the spread between releases"


def _message(verdict: str, count: int, rows: list[Row]) -> str:
    first = rows[0]
    if first["gap"] is None:
        return f"{describe(first)} could not be computed in enough releases"
    gap = f"{describe(first)}, {first['gap']:+.2f} margins from R"
    if verdict == "pass":
        return f"all {len(rows)} statistics are within their margins; the largest gap is {gap}"
    if verdict == "fail":
        return f"{count} of {len(rows)} statistics are beyond their margins; the worst is {gap}"
    return f"{count} of {len(rows)} statistics need more releases to decide; the first is {gap}"


def _distances(outcome: FamilyOutcome, shown: np.ndarray) -> dict[str, float | None]:
    """Give the mean absolute difference, in natural units, for each of the three pairs."""
    units = np.array([statistic.unit for statistic in outcome.statistics])
    r, candidate, real = outcome.gaps.r_mean, outcome.gaps.candidate_mean, outcome.original
    known = shown & ~np.isnan(r + candidate + real)
    pairs = {
        "candidate_r": candidate - r,
        "candidate_original": candidate - real,
        "r_original": r - real,
    }
    return {
        name: _number(np.abs(difference / units)[known].mean()) if known.any() else None
        for name, difference in pairs.items()
    }


def _number(value: float) -> float | None:
    return float(f"{value:.6g}") if np.isfinite(value) else None
