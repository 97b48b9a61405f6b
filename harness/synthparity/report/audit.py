"""The report of ``audit``."""

from collections.abc import Mapping
from typing import Any

from synthparity.auditing.policy import Policy
from synthparity.report import audit_figures
from synthparity.report.page import render
from synthparity.verdict import worst, worst_first

Stored = Mapping[str, Any]

FAMILIES = {
    "disclosure": "Is it safe?",
    "validity": "Is it valid?",
    "utility": "Is it useful?",
    "baseline": "Is it as good as before?",
}


def page(result: Stored, template: str = "audit.html", **more: Any) -> str:
    """Render a stored result, by this template or one that extends it."""
    checks = [
        {**check, "title": _title(check["name"]), "gauge": _gauge(check)}
        for check in worst_first(result["checks"])
    ]
    families = [
        {"question": question, "checks": own, "verdict": worst(c["verdict"] for c in own)}
        for family, question in FAMILIES.items()
        if (own := [check for check in checks if check["family"] == family])
    ]
    pairs, umap = result["correlation_pairs"], result["umap"]
    context = {
        "checks": checks,
        "by_name": {check["name"]: check for check in checks},
        "families": worst_first(families),
        "settings": Policy.model_fields,
        "correlations": pairs["worst"] and audit_figures.correlations(*pairs["points"]),
        "umap": umap and audit_figures.density_map(umap["density"]),
    }
    return render(template, result=result, **{**context, **more})


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _gauge(check: Stored) -> dict[str, float] | None:
    """Place the figure, its interval, the yardstick and the limit on a scale from 0 to 100."""
    if check["value"] is None or not check["limit"]:
        return None
    origin = 0.5 if check["figure"].startswith("AUC") else 0.0
    low, high = check["interval"]
    marks = {key: check[key] for key in ("value", "yardstick", "limit")} | {
        "low": low,
        "high": high,
    }
    span = max(1.5 * (check["limit"] - origin), 1.05 * (high - origin)) or 1
    return {key: round(max(100 * (x - origin) / span, 0), 1) for key, x in marks.items()}
