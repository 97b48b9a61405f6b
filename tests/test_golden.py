"""What a seed produces does not change unnoticed.

After a wanted change, run ``python tests/test_golden.py`` and write the changelog's entry.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from synthparity import syn
from synthparity.validation.cases import all_cases

GOLDEN = Path(__file__).with_name("golden.json")
CHANGELOG = Path(__file__).parents[1] / "CHANGELOG.md"
CASES = {name: case for name, case in all_cases().items() if not case.live_only}
PROTECTED = ("wdbc", "cohort", "cart", "rules", "parametric", "ctree")
RUNS = [*CASES, *(f"{name}, protected" for name in PROTECTED)]


def digest(data):
    return hashlib.sha256(data).hexdigest()[:12]


def output_of(run):
    name, _, protected = run.partition(", ")
    case = CASES[name]
    (table,) = syn(case.load(), case.spec, seed=2027, m=1, protect=bool(protected)).tables
    # Linear algebra rounds differently on different processors.
    return digest(table.to_csv(float_format="%.6g", lineterminator="\n").encode())


@pytest.mark.parametrize("run", RUNS)
def test_a_seed_gives_its_golden_output(run):
    assert output_of(run) == json.loads(GOLDEN.read_text())["outputs"].get(run), __doc__


def test_outputs_do_not_hang_on_the_signs_that_lapack_gives_its_axes(monkeypatch):
    expected, svd, eigh = output_of("parametric-proper"), np.linalg.svd, np.linalg.eigh

    def other_svd(*arguments, **options):
        left, values, right = svd(*arguments, **options)
        return -left, values, -right

    monkeypatch.setattr(np.linalg, "svd", other_svd)
    monkeypatch.setattr(np.linalg, "eigh", lambda x: (eigh(x)[0], -eigh(x)[1]))
    assert output_of("parametric-proper") == expected


def test_the_changelog_names_these_outputs():
    assert digest(GOLDEN.read_text().encode()) in CHANGELOG.read_text(), __doc__


if __name__ == "__main__":
    text = json.dumps({"format": 1, "outputs": {run: output_of(run) for run in RUNS}}, indent=1)
    GOLDEN.write_text(text + "\n")
    raise SystemExit(f"Name `{digest(GOLDEN.read_text().encode())}` in CHANGELOG.md.")
