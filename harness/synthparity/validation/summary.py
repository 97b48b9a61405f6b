"""A family's comparison as a check and as figures for the report, free of rare real values."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from synthparity.measures.statistic import Statistic
from synthparity.table import Table
from synthparity.validation.release_level import FamilyOutcome
from synthparity.verdict import FEWEST_PEOPLE, Check, worst

_SHOWN = 12


def summarize(
    outcome: FamilyOutcome, original: Table, codes: Mapping[str, Sequence[float]]
) -> tuple[Check, list[dict[str, Any]]]:
    """Give the family's check, and a row for each of its statistics, worst first."""
    found, half = outcome.gaps, outcome.gaps.half_width()
    rows: list[dict[str, Any]] = []
    for j, statistic in enumerate(outcome.statistics):
        level, rare = _level(statistic, original, codes)
        values = (outcome.original[j], found.r_mean[j], found.candidate_mean[j], found.margin[j])
        rows.append(
            {
                "statistic": statistic.name,
                "columns": list(statistic.columns),
                "level": level,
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
    order = {"fail": 0, "review": 1, "pass": 2}
    rows.sort(key=lambda row: (order[row["verdict"]], -abs(row["gap"] or 0)))
    counts, verdict = Counter(outcome.verdicts), worst(outcome.verdicts)
    figures = {
        "stage": "release",
        "releases": outcome.releases,
        "counts": dict(counts),
        "largest_gap": max((abs(row["gap"] or 0) for row in rows), default=None),
        "distances": _distances(outcome),
        "worst": rows[:_SHOWN],
    }
    message = _message(verdict, counts[verdict], rows) if rows else "no statistic could be computed"
    return Check(outcome.family, outcome.family, verdict, message, figures), rows


def describe(row: Mapping[str, Any]) -> str:
    """Name a statistic with its columns."""
    columns = " and ".join(f"`{name}`" for name in row["columns"])
    level = f" = {row['level']}" if row["level"] is not None else ""
    return f"{row['statistic']} of {columns}{level}" if columns else "the spread between releases"


def _message(verdict: str, count: int, rows: list[dict[str, Any]]) -> str:
    first = rows[0]
    if first["gap"] is None:
        return f"{describe(first)} could not be computed in enough releases"
    gap = f"{describe(first)}, {first['gap']:+.2f} margins from R"
    if verdict == "pass":
        return f"all {len(rows)} statistics are within their margins; the largest gap is {gap}"
    if verdict == "fail":
        return f"{count} of {len(rows)} statistics are beyond their margins; the worst is {gap}"
    return f"{count} of {len(rows)} statistics need more releases to decide; the first is {gap}"


def _distances(outcome: FamilyOutcome) -> dict[str, float | None]:
    """Give the mean absolute difference, in natural units, for each of the three pairs."""
    units = np.array([statistic.unit for statistic in outcome.statistics])
    r, candidate, real = outcome.gaps.r_mean, outcome.gaps.candidate_mean, outcome.original
    known = ~np.isnan(r + candidate + real)
    pairs = {
        "candidate_r": candidate - r,
        "candidate_original": candidate - real,
        "r_original": r - real,
    }
    return {
        name: _number(np.abs(difference / units)[known].mean()) if known.any() else None
        for name, difference in pairs.items()
    }


def _level(
    statistic: Statistic, original: Table, codes: Mapping[str, Sequence[float]]
) -> tuple[str | None, bool]:
    """Give the statistic's level as text, and whether its values describe too few people."""
    cells = [original[name] for name in statistic.columns]
    if statistic.level is None:
        present = np.sum(~np.isnan(cells).any(axis=0)) if cells else original.n_rows
        absent = original.n_rows - present if statistic.name == "missing" else 0
        return None, bool(0 < present < FEWEST_PEOPLE or 0 < absent < FEWEST_PEOPLE)
    column = original.schema[statistic.columns[0]]
    if column.levels is None:
        code = codes[column.name][statistic.level]
        return f"{code:g}", bool(np.sum(cells[0] == code) < FEWEST_PEOPLE)
    rare = bool(np.sum(cells[0] == statistic.level) < FEWEST_PEOPLE)
    return "a rare category" if rare else str(column.levels[statistic.level]), rare


def _number(value: float) -> float | None:
    return float(f"{value:.6g}") if np.isfinite(value) else None
