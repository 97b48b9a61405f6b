"""The measure level of `validate`: it passes, it can fail, and it refuses stale references."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from synthparity import InputError
from synthparity.measures import propensity, tabular
from synthparity.validation import measure_level, store
from synthparity.validation.measure_level.pairs import PAIRS

RECORDED = Path(__file__).parents[2] / "reference_outputs" / "measures"


@pytest.fixture(scope="module")
def recorded():
    pairs, figures = measure_level.recorded(RECORDED)
    return {name: PAIRS[name].measured(tables) for name, tables in pairs.items()}, figures


def failures(checks):
    return {check.name: check.message for check in checks if check.verdict != "pass"}


def test_every_statistic_equals_recorded_r():
    checks = measure_level.checks(False, RECORDED)
    assert failures(checks) == {}
    assert len({check.name for check in checks}) == len(measure_level.TRIALS)
    for item in json.loads(json.dumps([check.to_dict() for check in checks], allow_nan=False)):
        assert (item["family"], item["stage"], item["r_source"]) == (
            "measures",
            "measure",
            "recorded",
        )


@pytest.mark.live
def test_every_statistic_equals_a_fresh_recording(tmp_path):
    measure_level.record(tmp_path / "measures")
    assert failures(measure_level.checks(False, tmp_path / "measures")) == {}


@pytest.mark.live
def test_a_live_run_needs_no_recording(tmp_path, monkeypatch):
    monkeypatch.setattr(measure_level, "TRIALS", measure_level.TRIALS[:3])
    checks = measure_level.checks(True, tmp_path)
    assert [(check.verdict, check.figures["r_source"]) for check in checks] == [
        ("pass", "live")
    ] * 3


@pytest.mark.live
@pytest.mark.parametrize("tree_method", ["rpart", "ctree"])
def test_the_null_from_shuffled_labels_is_r_s(recorded, tree_method):
    from synthparity.rbridge import evaluate

    tables = recorded[0]["one"]
    theirs = evaluate(
        "set.seed(1); utils::capture.output(u <- synthpop::utility.gen("
        "measures_object(o, s, list(v00004 = -8), NULL), o, tree.method = tree, nperms = 60))\n"
        "u$pMSE / u$S_pMSE",
        o=tables.original,
        s=list(tables.synthetic),
        tree=tree_method,
    )
    ours = propensity.utility_gen(tables, model=propensity.Model("cart", tree_method), nperms=300)
    # One shuffle varies by about a tenth, so the two means differ by 1.5% in SD.
    assert ours.null_pMSE == pytest.approx(theirs, rel=0.05)


def test_a_slightly_wrong_statistic_fails_by_name(recorded, monkeypatch):
    right = tabular.table_statistics
    monkeypatch.setattr(
        tabular, "table_statistics", lambda *a: [right(*a)[0] * (1 + 1e-7), *right(*a)[1:]]
    )
    trial = next(trial for trial in measure_level.TRIALS if trial.measure == "utility_tab")
    check = trial.judge(recorded[0][trial.pair], recorded[1][trial.name], "recorded")
    assert (check.verdict, check.message) == ("fail", "`utility_tab` differs from R's in VW.")


@pytest.mark.parametrize(
    "theirs", [{}, {"VW": [np.nan]}, {"VW": [1.0, 2.0]}, {"unheard_of": [1.0]}]
)
def test_figures_that_cannot_be_compared_fail(recorded, theirs):
    trial = next(trial for trial in measure_level.TRIALS if trial.measure == "utility_tab")
    assert trial.judge(recorded[0][trial.pair], theirs, "recorded").verdict == "fail"


def test_stale_or_damaged_references_are_refused(tmp_path, monkeypatch):
    folder = tmp_path / "measures"
    with pytest.raises(InputError, match="no recorded R outputs"):
        measure_level.checks(False, folder)
    shutil.copytree(RECORDED, folder)
    store.write_tables(folder / "one.parquet", PAIRS["one"].simulate()[::-1])
    with pytest.raises(InputError, match="another input"):
        measure_level.checks(False, folder)
    (folder / "figures.json").write_text("{")
    with pytest.raises(InputError, match="damaged"):
        measure_level.checks(False, folder)
    monkeypatch.setattr(measure_level, "TRIALS", measure_level.TRIALS[1:])
    with pytest.raises(InputError, match="another spec"):
        measure_level.checks(False, RECORDED)
