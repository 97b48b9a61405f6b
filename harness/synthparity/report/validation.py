"""The report of ``validate``."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from synthparity.report import figures
from synthparity.report.page import render
from synthparity.validation.summary import Row, describe
from synthparity.verdict import worst_first

FAMILIES = {
    "marginals": "Marginals",
    "correlations": "Correlations",
    "information": "Entropy and MI",
    "accuracy": "Model accuracies",
}
_MOST_CASES_IN_FULL = 3
_WIDEST_GAP = 4


def page(result: Mapping[str, Any]) -> str:
    """Render a stored result. Among many cases, only the worst get figures."""
    who = "Candidate" if result["candidate"] else "Python"
    cases = worst_first(result["cases"])
    in_full = (
        cases if len(cases) <= _MOST_CASES_IN_FULL else [c for c in cases if c["verdict"] != "pass"]
    )
    drawn = {
        case["name"]: {
            "gaps": _gaps(case["statistics"], who),
            "three_ways": _three_ways(case["statistics"], who),
        }
        for case in in_full[:_MOST_CASES_IN_FULL]
        if case["statistics"]
    }
    return render(
        "validation.html",
        result=result,
        checks=worst_first(result["checks"]),
        cases=cases,
        who=who,
        drawn=drawn,
        families=FAMILIES,
        describe=describe,
    )


def _gaps(statistics: Mapping[str, Sequence[Row]], who: str) -> str:
    with figures.drawing(9.2, 0.8 + 0.5 * len(statistics)) as figure:
        axes = figure.add_subplot()
        axes.axvspan(-1, 1, color="#eaf6ee")
        axes.axvline(0, color="#9aa4ad", linewidth=0.8)
        for place, rows in enumerate(statistics.values()):
            known = [row for row in reversed(rows) if row["gap"] is not None]
            gaps = np.clip([row["gap"] for row in known], -_WIDEST_GAP, _WIDEST_GAP)
            jitter = np.random.default_rng(place).uniform(-0.3, 0.3, len(known))
            colours = [figures.VERDICT_COLOURS[row["verdict"]] for row in known]
            axes.scatter(gaps, place + jitter, s=9, c=colours, alpha=0.65, linewidths=0)
        names = [f"{FAMILIES[family]} ({len(rows)})" for family, rows in statistics.items()]
        axes.set_yticks(range(len(names)), names)
        reach = max(1.5, *np.abs(axes.get_xlim()))
        axes.set(xlim=(-reach, reach), ylim=(len(names) - 0.5, -0.5))
        axes.set_xlabel(f"{who} less R, in margins")
        return figures.data_uri(figure, "png")


def _three_ways(statistics: Mapping[str, Sequence[Row]], who: str) -> str:
    with figures.drawing(9.2, 2.7) as figure:
        panels = figure.subplots(1, len(statistics), squeeze=False)[0]
        for axes, (family, rows) in zip(panels, statistics.items(), strict=True):
            _against_original(axes, rows)
            axes.set(title=FAMILIES[family], xlabel="R less original")
        panels[0].set_ylabel(f"{who} less original")
        return figures.data_uri(figure, "png")


def _against_original(axes: Axes, rows: Sequence[Row]) -> None:
    sides = ("r", "candidate")
    known = [
        row for row in reversed(rows) if all(row[key] is not None for key in (*sides, "original"))
    ]
    x, y = ([(row[side] - row["original"]) / row["unit"] for row in known] for side in sides)
    colours = [figures.VERDICT_COLOURS[row["verdict"]] for row in known]
    low, high = min([0, *x, *y]), max([0, *x, *y])
    limits = (low - (pad := 0.08 * (high - low) or 0.01), high + pad)
    axes.plot(limits, limits, color="#9aa4ad", linewidth=0.8, zorder=0)
    axes.scatter(x, y, s=11, c=colours, alpha=0.65, linewidths=0)
    axes.set(xlim=limits, ylim=limits, aspect="equal")
    axes.locator_params(nbins=4)
