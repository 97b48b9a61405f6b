import json
import shutil
from importlib import import_module
from pathlib import Path

import pytest

from synthparity import drift
from synthparity.cli import run
from synthparity.shipped import REFERENCES
from synthparity.validation import store
from synthparity.validation.cases import find_case
from synthparity.validation.drift import between


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(REFERENCES / "sequence", tmp_path / "references" / "sequence")


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def change_one_cell(folder):
    tables = store.read_tables(folder / "releases.parquet", find_case("sequence").original.schema)
    tables[3].values[0, 5] += 1
    store.write_tables(folder / "releases.parquet", tables)


def test_a_new_version_that_changes_nothing_passes_and_is_named(copy):
    edit(copy / "manifest.json", lambda manifest: manifest["versions"].update(rpart="0.1"))
    check = between(copy, REFERENCES / "sequence").check()
    assert check.verdict == "pass"
    assert "rpart 0.1 to 4." in check.message


def test_one_changed_cell_fails(copy):
    change_one_cell(copy)
    check = between(copy, REFERENCES / "sequence").check()
    assert check.verdict == "fail"
    assert check.message == "releases.parquet: 1 of 320,000 cells differ. No version changed."


def test_a_changed_model_is_named(copy):
    edit(copy / "models.json", lambda models: models["fits"]["age"]["leaf"].reverse())
    assert between(copy, REFERENCES / "sequence").differences == (
        "models.json: `fits/age/leaf` differs",
    )


def test_lost_and_damaged_files_fail(copy):
    (copy / "models.json").unlink()
    (copy / "releases.parquet").write_text("not Parquet")
    assert between(copy, REFERENCES / "sequence").differences == (
        "models.json: not recorded",
        "releases.parquet: damaged",
    )
    assert between(copy / "nowhere", copy).check().verdict == "fail"


@pytest.mark.live
def test_live_r_remakes_the_recorded_outputs(tmp_path):
    assert run(["drift", "--case", "sample", "--out", str(tmp_path)]) == 0
    assert "still hold" in (tmp_path / "report.html").read_text()


@pytest.mark.live
def test_on_another_platform_parity_decides(copy):
    change_one_cell(copy)
    edit(copy / "manifest.json", lambda manifest: manifest["versions"].update(platform="other"))
    outcome = drift(case="sequence", references=copy.parent)
    assert outcome.verdict == "pass"
    assert "sequence/marginals" in [check.name for check in outcome.checks]
    assert "cells differ" in outcome.result["remarks"][0]


@pytest.fixture
def paper(tmp_path, monkeypatch):
    """A copy of the paper's recordings. Remaking them takes minutes, so they are copied again."""

    def shipped(out, *_, **__):
        return (shutil.copytree(REFERENCES / "paper", Path(out, "paper")).name,)

    monkeypatch.setattr(import_module("synthparity.api.drift"), "record", shipped)
    shipped(tmp_path)
    return tmp_path / "paper"


def test_each_of_the_papers_experiments_is_compared(paper):
    (paper / "SynD3" / "releases.parquet").write_text("not Parquet")
    checks = drift(case="paper", references=paper.parent).checks
    assert {check.name: check.verdict for check in checks} == {
        "paper/SynD2": "pass",
        "paper/SynD3": "fail",
        "paper/SynD4": "pass",
        "paper/SynW2": "pass",
    }


def test_on_another_platform_the_papers_outputs_alone_give_review(paper):
    manifest = paper / "SynD3" / "manifest.json"
    edit(manifest, lambda content: content["versions"].update(platform="other"))
    edit(manifest, lambda content: content.update(seeds=None))
    outcome = drift(case="paper", references=paper.parent)
    assert outcome.verdict == "review"
    assert "`seeds` differs" in outcome.checks[-1].message
