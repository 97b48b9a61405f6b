"""The report of ``audit``."""

from collections.abc import Mapping
from typing import Any

from synthparity.report.page import render
from synthparity.verdict import worst_first


def page(result: Mapping[str, Any]) -> str:
    """Render a stored result."""
    return render("audit.html", result=result, checks=worst_first(result["checks"]))
