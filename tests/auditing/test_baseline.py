"""The gate against an accepted release."""

import json

import pytest

from auditing.clinic import check, clinic, judged
from synthparity import InputError, syn
from synthparity.auditing.baseline import against, read_baseline
from synthparity.auditing.judging import Gap, Question
from synthparity.verdict import result_of

REAL = clinic()
FIRST, *RESEEDED = syn(REAL, m=25, seed=1).tables


@pytest.fixture(scope="module")
def accepted():
    return judged(FIRST)


def test_it_is_quiet_for_twenty_reseeded_releases(accepted):
    gates = [check(judged(table, baseline=accepted), "baseline") for table in RESEEDED[:20]]
    assert [gate.message for gate in gates if gate.verdict != "pass"] == []


def test_it_names_a_drift_that_the_policy_would_allow(accepted, tmp_path):
    accepted.save(tmp_path)
    drifted = RESEEDED[0].assign(cost=RESEEDED[0]["cost"] * 1.4)
    lax = tmp_path / "policy.toml"
    lax.write_text("marginal_share = 0.3")
    outcome = judged(drifted, baseline=tmp_path / "result.json", policy=lax)
    assert check(outcome, "marginals").verdict == "pass"
    assert check(outcome, "baseline").verdict == "fail"
    assert "`marginals` in `cost` rose" in check(outcome, "baseline").message


def test_several_releases_store_their_spread():
    accepted = judged(RESEEDED[19:])
    assert check(accepted, "marginals").figures["spread"] > 0
    assert check(judged(FIRST, baseline=accepted), "baseline").verdict == "pass"
    worse = syn(REAL, method="sample", seed=1).tables
    assert "`correlations`" in check(judged(worse, baseline=accepted), "baseline").message


def test_a_better_release_passes_the_gate():
    poor = judged(syn(REAL, method="sample", seed=1).tables)
    moved = check(judged(FIRST, baseline=poor), "baseline").figures.get("moved", [])
    assert not {"correlations", "propensity", "relations"} & {move["check"] for move in moved}


def test_leaving_out_the_holdout_does_not_pass_the_gate(accepted):
    gate = check(judged(FIRST, holdout=None, baseline=accepted), "baseline")
    assert gate.verdict == "review"
    assert "`membership`" in gate.message


def test_a_baseline_of_other_questions_is_refused(accepted):
    with pytest.raises(InputError, match="no target"):
        judged(FIRST, target="died", baseline=accepted)
    with pytest.raises(InputError, match="other columns"):
        judged(FIRST.add_prefix("x"), REAL.add_prefix("x"), holdout=None, baseline=accepted)


DAMAGE = {
    "later format": lambda result: {**result, "format": 2},
    "validation": lambda result: {**result, "command": "validate"},
    "no checks": lambda result: {**result, "checks": []},
    "a list": lambda result: [result],
    "endless error": lambda r: {**r, "checks": [{**r["checks"][0], "error": float("inf")}]},
    "lost figure": lambda r: {**r, "checks": [{**r["checks"][0], "value": None}]},
    "text for a figure": lambda r: {**r, "checks": [{**r["checks"][0], "value": "low"}]},
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_baseline_is_refused(accepted, damage, tmp_path):
    (path := tmp_path / "result.json").write_text(json.dumps(DAMAGE[damage](accepted.result)))
    with pytest.raises(InputError, match="not an audit's result"):
        judged(FIRST, baseline=path)


def test_a_figure_keeps_its_scale_when_its_verdict_changes():
    question = Question("relations", "validity", "share", "remedy")
    before, after = (question.judge([Gap(size, 0.03, "", slack=25)], 0.01) for size in (0.05, 0.13))
    assert (before.verdict, after.verdict) == ("pass", "fail")
    about = {"columns": [], "target": None, "keys": [], "rows": {"releases": [1500]}}
    stored = read_baseline(result_of("audit", 1, [before], **about))
    assert against(stored, [after]).verdict == "pass"
