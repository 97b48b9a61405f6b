"""A judging command's result for a terminal, for JUnit readers and as Markdown."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

from synthparity.printable import printable
from synthparity.verdict import worst_first

Result = Mapping[str, Any]

_MOST_LINES = 12


def headline(result: Result) -> str:
    """Give the verdict, with the number of checks of each kind."""
    counts = Counter(check["verdict"] for check in worst_first(result["checks"]))
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    return f"{result['command']}: {result['verdict'].upper()} (checks: {tally or 'none'})"


def summary(result: Result) -> str:
    """Give a few lines: the checks that matter most, the result's ``remarks``, and the verdict."""
    checks = worst_first(result["checks"])
    if len(checks) > _MOST_LINES:
        checks = [check for check in checks if check["verdict"] != "pass"]
    lines = [f"{c['verdict']:<6}  {c['name']}: {c['message']}" for c in checks[:_MOST_LINES]]
    if more := len(checks[_MOST_LINES:]):
        lines.append(f"... and {more} more that do not pass")
    return "\n".join([*lines, *result.get("remarks", ()), headline(result)])


def junit(result: Result) -> str:
    """Give JUnit XML. A ``review`` is a failure too, as its exit status is not zero."""
    checks = result["checks"]
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name=f"synthparity {result['command']}",
        tests=str(len(checks)),
        failures=str(sum(check["verdict"] != "pass" for check in checks)),
        errors="0",
    )
    for check in checks:
        names = {"classname": check["family"], "name": printable(check["name"])}
        case, message = ElementTree.SubElement(suite, "testcase", names), check["message"]
        if check["verdict"] == "pass":
            ElementTree.SubElement(case, "system-out").text = printable(message)
        else:
            why = {"type": check["verdict"], "message": printable(message)}
            ElementTree.SubElement(case, "failure", why).text = why["message"]
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def markdown(result: Result) -> str:
    """Give a table of the checks, worst first."""
    rows = [
        f"| {check['verdict']} | {_literal(check['name'])} | {_literal(check['message'])} |"
        for check in worst_first(result["checks"])
    ]
    remarks = [f"\n{_literal(remark)}" for remark in result.get("remarks", ())]
    head = [f"## {headline(result)}", "", "| Verdict | Check | Finding |", "|---|---|---|"]
    return "\n".join([*head, *rows, *remarks]) + "\n"


def _literal(text: str) -> str:
    """Escape whatever Markdown could read as markup, a link or a mention."""
    escaped = re.sub(r"[\\`*_\[\]|~#!$@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
