"""The report of ``release``: the audit's, with the choice among the candidates."""

from collections.abc import Sequence

from synthparity.report import audit, figures
from synthparity.report.audit import Stored

_MARKERS = {"pass": "o", "review": "s", "fail": "D"}


def page(result: Stored) -> str:
    """Render a stored result."""
    numbered = [{**entry, "number": n} for n, entry in enumerate(result["candidates"], 1)]
    placed = [c for c in numbered if None not in (c["membership_auc"], c["utility_loss"])]
    trade_off = placed and _trade_off(placed, result["policy"]["membership_auc"])
    return audit.page(result, "release.html", candidates=numbered, trade_off=trade_off)


def _trade_off(candidates: Sequence[Stored], limit: float) -> str:
    """Plot each candidate's best attack against its loss of utility."""
    with figures.drawing(8.4, 3.9) as figure:
        axes = figure.add_subplot()
        for verdict, marker in _MARKERS.items():
            if own := [c for c in candidates if c["verdict"] == verdict]:
                colour = figures.VERDICT_COLOURS[verdict]
                x, y = ([c[key] for c in own] for key in ("utility_loss", "membership_auc"))
                low, high = zip(*(c["membership_interval"] for c in own), strict=True)
                axes.vlines(x, low, high, color=colour, linewidth=0.8, alpha=0.6)
                axes.scatter(x, y, 30, colour, marker=marker, label=verdict, zorder=3)
        for entry in candidates:
            point = entry["utility_loss"], entry["membership_auc"]
            axes.annotate(str(entry["number"]), point, (6, 4), textcoords="offset points")
            if entry["chosen"]:
                axes.scatter(*point, 150, "none", edgecolors="#1d2329", label="chosen", zorder=4)
        axes.axhline(limit, color="#1d2329", linestyle="--", linewidth=0.8, label="limit on risk")
        axes.set_ylim(bottom=0.49)
        axes.set_xlabel("Loss of utility (0: as a second real sample; 1: at the limits)")
        axes.set_ylabel("Risk: AUC of the best attack")
        figure.legend(loc="outside right upper", frameon=False)
        return figures.data_uri(figure)
