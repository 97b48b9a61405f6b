"""The figure of ``compare_fit``."""

import numpy as np
from matplotlib.figure import Figure

from synthparity.errors import InputError
from synthparity.measures.inference.combining import critical_z
from synthparity.measures.inference.comparing import FitComparison
from synthparity.report.figures import ORIGINAL, SYNTHETIC, NotebookFigure, one_line

_MOST_COEFFICIENTS = 200


def interval_figure(result: FitComparison, in_z: bool, intercept: bool, min_count: int) -> Figure:
    """Draw both intervals of each coefficient, with their overlap in the margin."""
    wanted = ~result.is_intercept | intercept
    at = np.flatnonzero(wanted & (result.support >= min_count))
    if not 0 < len(at) <= _MOST_COEFFICIENTS:
        raise InputError(
            f"The figure would show {len(at)} coefficients, but can show 1 to "
            f"{_MOST_COEFFICIENTS}. Change the model, or use plot(intercept=True)."
        )
    figure = NotebookFigure(figsize=(7.5, 0.34 * len(at) + 1.9), layout="constrained")
    axes, rows = figure.add_subplot(), np.arange(len(at))
    axes.axvline(0, color="grey", linestyle="--", linewidth=0.8)
    unit, reach = result.se_observed[at] if in_z else 1, critical_z(result.ci_level)
    for name, centre, se, shift, colour, marker in (
        ("Original", result.observed, result.se_observed, -0.16, ORIGINAL, "o"),
        ("Synthetic", result.synthetic, result.se_synthetic, 0.16, SYNTHETIC, "^"),
    ):
        spread = reach * se[at] / unit
        axes.errorbar(
            centre[at] / unit, rows + shift, xerr=spread, fmt=marker, ms=4, color=colour, label=name
        )
    axes.set_yticks(rows, [one_line(result.terms[j], 40) for j in at], fontsize=9)
    axes.set_ylim(len(at) - 0.4, -0.6)
    what = "Coefficient in the original's standard errors" if in_z else "Coefficient"
    axes.set_xlabel(f"{what}, with {100 * result.ci_level:g}% interval")
    axes.spines[["top", "right"]].set_visible(False)
    margin = axes.secondary_yaxis("right")
    margin.set_ticks(rows, [f"{overlap:.2f}" for overlap in result.ci_overlap[at]], fontsize=9)
    margin.tick_params(length=0)
    margin.spines[:].set_visible(False)
    margin.set_ylabel("Interval overlap")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    figure.suptitle(one_line(result.model, 85), fontsize=10)
    if hidden := int(wanted.sum()) - len(at):
        note = (
            f"Not shown: {hidden} coefficient(s) that rest on fewer than {min_count} real people."
        )
        figure.supxlabel(note, fontsize=8)
    return figure
