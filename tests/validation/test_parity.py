"""The differential suite: every built-in case against real R."""

import pytest

from synthparity import validate
from synthparity.validation.cases import all_cases
from validation.recorded import not_passed, trial_of

RECORDED = [name for name, case in all_cases().items() if not case.live_only]
LIVE_SAMPLE = {"cart", "sequence"}


@pytest.mark.parametrize("name", RECORDED)
def test_agrees_with_recorded_r(name):
    outcome = trial_of(name).run()
    assert not_passed(outcome) == []
    assert {check.figures["stage"] for check in outcome.checks} == {"model", "release"}


@pytest.mark.live
@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=() if n in LIVE_SAMPLE else pytest.mark.slow) for n in all_cases()],
)
def test_agrees_with_live_r(name):
    outcome = validate(case=name, r="live")
    assert not_passed(outcome) == []
    assert outcome.result["r"]["source"] == "live"
