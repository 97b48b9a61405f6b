"""The page of ``synthparity paper``."""

from collections.abc import Mapping
from typing import Any

from synthparity.paper.run import ENGINES, SCORES
from synthparity.report import paper_figures as figures
from synthparity.report.page import render

_COHORT = {
    "tests": "A2",
    "correlations": "2",
    "frequencies": "4",
    "umap": "6 and 7",
    "entropy": "A1",
}
_WDBC = {"tests": "A3", "correlations": "3", "frequencies": "5", "umap": "8 and 9", "entropy": "A2"}


def page(result: Mapping[str, Any]) -> str:
    """Render ``result.json``."""
    parts = [
        {
            "study": study,
            "numbers": _WDBC if study["source"] == "wdbc" else _COHORT,
            "correlations": figures.correlations(study["correlations"]),
            "frequencies": study["frequencies"] and figures.frequencies(study["frequencies"]),
            "umap": study["umap"]
            and figures.umap(study["umap"], study["target"], study["classes"]),
            "entropy": figures.entropy(study["information"]),
        }
        for study in result["studies"]
    ]
    return render("paper.html", result=result, parts=parts, engines=ENGINES, scores=SCORES)
