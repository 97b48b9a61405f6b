"""Prints docs/parity.md from the result.json of ``synthparity validate --all``."""

import json
import sys
from collections import Counter
from pathlib import Path

HEAD = """\
# Parity with R

The result of `synthparity validate --all` against {source} R {R} with synthpop {synthpop},
printed by `python benchmarks/parity_table.py validation/result.json`. [Validation](validation.md)
gives the method. A gap of 1 is the margin. Where a fit is random or there is none, the model level
compares the plan alone.

| Case | Covers | Verdict | Models compared | Statistics | Largest gap |
|---|---|---|---|---|---|"""


def main(path: str) -> None:
    result = json.loads(Path(path).read_text("utf-8"))
    print(HEAD.format(source=result["r"]["source"], **result["r"]["versions"]))
    checks = {check["name"]: check for check in result["checks"]}
    for case in result["cases"]:
        fits = checks.get(f"{case['name']}/fits", {})
        statistics = sum(map(len, case["statistics"].values()))
        cells = (f"`{case['name']}`", case["description"], case["verdict"], fits.get("models", ""))
        print("|", " | ".join(map(str, cells)), f"| {statistics} | {case['largest_gap']:.2f} |")
    measures = Counter(c["verdict"] for c in result["checks"] if c.get("stage") == "measure")
    tally = ", ".join(f"{count} {verdict}" for verdict, count in measures.items())
    print(f"\nThe measure level has {measures.total()} checks: {tally}.")


if __name__ == "__main__":
    main(sys.argv[1])
