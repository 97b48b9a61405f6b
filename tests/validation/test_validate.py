"""`validate` and `record` as a user meets them."""

import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from synthparity import InputError, Spec, record, syn, validate
from synthparity.cli import run
from synthparity.shipped import REFERENCES
from synthparity.testing import assert_parity, assert_passes
from synthparity.validation import datasets, reference
from synthparity.validation.cases import find_case

MARKUP = "<script>alert(1)</script>"


def resampled(original, seed):
    """What the case `sample` asks for, written without the package."""
    rng = np.random.default_rng(seed)
    return original.apply(lambda c: c.sample(frac=1, replace=True, random_state=rng).array)


def older(original, seed):
    return resampled(original, seed).assign(age=lambda table: table["age"] + 3)


def test_the_command_writes_every_output_and_says_that_r_was_recorded(tmp_path, capsys):
    files = ["--junit", str(tmp_path / "j.xml"), "--markdown", str(tmp_path / "s.md")]
    assert run(["validate", "--case", "sample", "--out", str(tmp_path / "out"), *files]) == 0
    result = json.loads((tmp_path / "out" / "result.json").read_text())
    assert (result["format"], result["verdict"], result["r"]["source"]) == (1, "pass", "recorded")
    assert all({"name", "family", "verdict"} <= set(check) for check in result["checks"])
    printed = capsys.readouterr()
    assert "Outputs recorded from R 4.5.3 with synthpop 1.9-2" in printed.out
    assert "Not run: model accuracies need a target" in printed.out
    assert printed.err == ""
    page = (tmp_path / "out" / "report.html").read_text()
    assert "data:image/png" in page
    assert "://" not in page
    cases = ElementTree.parse(tmp_path / "j.xml").findall(".//testcase")
    assert [case.get("name") for case in cases] == [check["name"] for check in result["checks"]]
    assert (tmp_path / "s.md").read_text().startswith("## validate: PASS")


def test_an_independent_port_passes():
    outcome = assert_parity(resampled, case="sample", replicates=100)
    assert {check.figures["stage"] for check in outcome.checks} == {"release"}


def test_a_failure_names_the_column_and_the_statistic():
    with pytest.raises(AssertionError, match=r"fail +sample/marginals: .* of `age`, \+\d"):
        assert_parity(older, case="sample", replicates=40)


def test_a_review_fails_an_assertion_unless_it_is_accepted_by_name():
    outcome = validate(case="sample", replicates=4)
    undecided = [check.name for check in outcome.checks if check.verdict == "review"]
    with pytest.raises(AssertionError, match="review"):
        assert_passes(outcome, accept_review=undecided[1:])
    assert assert_passes(outcome, accept_review=undecided) is outcome
    with pytest.raises(InputError, match="Unknown check"):
        assert_passes(outcome, accept_review=["nothing"])
    with pytest.raises(TypeError, match="no truth value"):
        bool(outcome)


def test_a_candidate_is_found_in_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "copying_port.py").write_text("def run(original, seed): return original")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "elsewhere")
    command = ["validate", "--case", "sample", "--replicates", "20"]
    status = run([*command, "--candidate", "copying_port:run", "--junit", "j.xml"])
    assert status == 1
    assert ElementTree.parse("j.xml").find(".//failure").get("type") == "fail"


@pytest.mark.parametrize(
    ("candidate", "message"),
    [
        (lambda original, seed: original.iloc[:5], "returned 5 rows"),
        (lambda original, seed: original.drop(columns="bmi"), "does not match"),
        (lambda original, seed: original.assign(ward="Z"), "invents categories in `ward`"),
        (lambda original, seed: None, "not a DataFrame"),
        (lambda original, seed: int("a secret"), "raised ValueError"),
    ],
)
def test_a_broken_candidate_fails_with_its_cause(candidate, message):
    outcome = validate(case="sample", candidate=candidate)
    assert outcome.verdict == "fail"
    assert message in outcome.checks[0].message
    assert "secret" not in outcome.to_json()


def test_a_candidate_may_take_the_spec():
    seen = []

    def candidate(original, seed, spec):
        seen.append(spec.method)
        return resampled(original, seed)

    validate(case="sample", candidate=candidate, replicates=2)
    assert set(seen) == {"sample"}


def test_a_candidate_leaves_dropped_columns_out():
    def candidate(original, seed, spec):
        return syn(original, spec, seed=seed).tables[0]

    assert_parity(candidate, case="dropped")


def test_a_reference_for_another_spec_or_table_is_refused():
    with pytest.raises(InputError, match="recorded for another spec"):
        validate(case="cart", spec=Spec(cart_minbucket=6), r="recorded")
    case = replace(find_case("cart"), load=lambda: datasets.clinic().replace({"age": {40: 41}}))
    with pytest.raises(InputError, match="recorded for another input"):
        reference.load(case, REFERENCES / "cart")


@pytest.mark.parametrize("file", ["manifest.json", "models.json", "releases.parquet"])
@pytest.mark.parametrize("content", ["", "{}", None])
def test_a_damaged_reference_is_refused(tmp_path, file, content):
    path = shutil.copytree(REFERENCES / "sample", tmp_path / "sample") / file
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(InputError, match=r"synthparity record|format"):
        validate(case="sample", references=tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv"),
        (["--case", "wbdc"], "Did you mean `wdbc`"),
        (["--target", "diagnosiss"], "Did you mean `diagnosis`"),
        (["--replicate", "3"], "--replicate"),
        (["--candidate", "nowhere:run"], "Cannot load the candidate"),
        (["few.csv"], "at least 30"),
        (["clinic.csv"], "R is switched off"),
        (["--r", "live"], "R is switched off"),
        (["clinic.csv", "--r", "recorded"], "No R outputs are recorded"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SYNTHPARITY_NO_R", "1")
    datasets.clinic().to_csv("clinic.csv", index=False)
    datasets.clinic(12).to_csv("few.csv", index=False)
    assert run(["validate", *arguments]) == 2
    error = capsys.readouterr().err
    assert message in " ".join(error.split())
    assert error.count("error:") == 1
    assert not (tmp_path / "validation").exists()


@pytest.mark.live
def test_an_own_table_is_recorded_then_validated_without_r(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = datasets.clinic(150)[["age", "ward", "bmi", "smoker"]].astype({"ward": str})
    table.loc[0, "ward"], table.loc[1, "age"] = "Rarest ward", 987654
    table["ward"] = table["ward"].replace("A", MARKUP)
    table["patient"] = [f"P-{n:05}-Q" for n in range(150)]
    table.rename(columns={"bmi": "<b>bmi</b>"}).to_csv("own.csv", index=False)
    assert run(["record", "own.csv", "--out", "references"]) == 0
    assert "as confidential as the table" in capsys.readouterr().out
    monkeypatch.setenv("SYNTHPARITY_NO_R", "1")
    assert run(["validate", "own.csv", "--references", "references"]) == 0
    result, page = (
        (tmp_path / "validation" / f).read_text() for f in ("result.json", "report.html")
    )
    assert "&lt;b&gt;bmi" in page
    assert not any(text in page for text in (MARKUP, "<b>bmi"))
    assert not any(text in result + page for text in ("Rarest", "987654", "987,654", "P-0"))
    pd.read_csv("own.csv").iloc[1:].to_csv("own.csv", index=False)
    assert run(["validate", "own.csv", "--references", "references"]) == 2


def test_record_without_r_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHPARITY_NO_R", "1")
    with pytest.raises(InputError, match="R is switched off"):
        record(tmp_path / "out", case="sample")
    assert list(tmp_path.iterdir()) == []
