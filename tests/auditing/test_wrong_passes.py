"""Ways in which a release might pass without having earned it."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from auditing.clinic import check, clinic, judged, measurements, not_passed
from synthparity import Policy, audit, syn, write_table

REAL, HOLDOUT, GOOD = clinic(), clinic(seed=1), clinic(seed=2)
NAMED = clinic(ids=True)


def test_without_outsiders_the_best_verdict_is_review():
    outcome = judged(GOOD, holdout=None, target="died")
    assert outcome.verdict == "review"
    assert check(outcome, "membership").message.startswith("Not computed")
    assert check(outcome, "accuracy").figures["value"] is None


UNSOUND = {
    "the original": (lambda: REAL, "overlaps"),
    "a tenth overlaps": (lambda: pd.concat([HOLDOUT, REAL[:150]]), "overlaps"),
    "rounded overlap": (lambda: REAL[:500].round({"marker": 2, "cost": 0}), "overlaps"),
    "older people": (lambda: HOLDOUT[HOLDOUT["age"] > 48], "differs"),
    "other dependence": (lambda: HOLDOUT.assign(marker=GOOD["marker"]), "differs"),
}


@pytest.mark.parametrize("fault", UNSOUND)
def test_an_unsound_holdout_is_set_aside(fault):
    make, words = UNSOUND[fault]
    outcome = judged(GOOD, holdout=make(), policy=Policy(marginal_share=1, near_copies=1))
    assert words in check(outcome, "holdout").message
    assert not_passed(outcome)["membership"] == "review"


def test_a_holdout_of_the_same_people_is_set_aside():
    outcome = judged(
        GOOD, NAMED, holdout=HOLDOUT.assign(patient_id=NAMED["patient_id"][::-1].array)
    )
    assert "also in the original" in check(outcome, "holdout").message


def test_a_holdout_that_fed_the_synthesizer_is_set_aside():
    release = syn(pd.concat([REAL, HOLDOUT]), protect=False, k=1500, seed=1).tables
    assert "saw it" in check(judged(release), "holdout").message


def test_people_with_several_rows_do_not_make_a_holdout_look_different():
    def visits(seed):
        people = clinic(500, seed, ids=True)
        cost = np.random.default_rng(seed).lognormal(8, 1, 3000).round(2)
        return people.loc[people.index.repeat(6)].assign(cost=cost).reset_index(drop=True)

    outcome = audit(visits(0), visits(2).drop(columns="patient_id"), visits(1))
    assert check(outcome, "holdout").verdict == "pass"


@pytest.mark.parametrize("rows", [1, 5, 40])
def test_a_tiny_release_or_holdout_does_not_pass(rows):
    assert judged(GOOD[:rows], target="died").verdict != "pass"
    assert judged(GOOD, holdout=HOLDOUT[:rows], target="died").verdict == "review"


def test_a_tiny_release_of_real_rows_fails():
    assert check(judged(REAL[10:13]), "exact_copies").verdict == "fail"


def test_one_bad_file_fails_among_good_ones():
    outcome = judged([GOOD, GOOD.assign(sex=REAL["sex"]), clinic(seed=3)])
    assert check(outcome, "passed_through").verdict == "fail"
    assert check(outcome, "passed_through").figures["release"] == 2


def test_copies_dealt_out_over_files_add_up():
    files = [
        pd.concat([clinic(500, 2 + at), REAL[[at == row for row in range(1500)]]])
        for at in range(6)
    ]
    files = [file.reset_index(drop=True) for file in files]
    assert check(judged(files[0]), "exact_copies").verdict == "pass"
    assert check(judged(files), "exact_copies").verdict == "fail"


def test_near_copies_cannot_hide_among_many_rows():
    real = measurements(300, 8, 0)
    release = pd.concat([measurements(30_000, 8, 1), real[:150] + 0.01], ignore_index=True)
    assert check(audit(real, release), "near_copies").verdict != "pass"


def with_attrs(**attrs):
    table = GOOD.copy()
    table.attrs = attrs
    return table


HIDDEN = {
    "harmless column": (lambda: GOOD.assign(batch=1), "review"),
    "real column renamed": (lambda: GOOD.assign(extra=REAL["cost"]), "review"),
    "identifiers renamed": (lambda: GOOD.assign(donor=NAMED["patient_id"]), "fail"),
    "respelt": (lambda: GOOD.assign(patient_id=NAMED["patient_id"].str.lower()), "fail"),
    "quoted": (lambda: GOOD.assign(ward=["see NHS000012X", *GOOD["ward"][1:]]), "fail"),
    "categories": (
        lambda: GOOD.assign(patient_id=pd.Categorical([None] * 1500, NAMED["patient_id"])),
        "fail",
    ),
    "index": (lambda: GOOD.set_axis(NAMED["patient_id"].array), "fail"),
    "metadata": (lambda: with_attrs(tool="mine"), "review"),
    "identifier in metadata": (lambda: with_attrs(example={"id": "NHS000012X"}), "fail"),
}


@pytest.mark.parametrize("leak", HIDDEN)
def test_what_lies_outside_the_compared_cells_is_judged(leak):
    make, verdict = HIDDEN[leak]
    assert not_passed(judged(make(), NAMED)) == {"hidden_content": verdict}


def test_an_index_counts_only_if_it_points_at_the_source_rows():
    mixed = GOOD.sample(frac=1, random_state=0)
    assert check(judged(mixed), "hidden_content").verdict == "pass"
    sourced = mixed.assign(age=REAL["age"], pressure=REAL["pressure"])
    assert "which real row" in check(judged(sourced), "hidden_content").message


def test_an_unused_rare_label_needs_review_unless_the_list_is_a_codebook():
    real = REAL.assign(ward=["kuru", *REAL["ward"][1:]])
    for more, verdict in (([], "review"), (["nobody's"], "pass")):
        listed = pd.Categorical(GOOD["ward"], [*real["ward"].unique(), *more])
        assert check(judged(GOOD.assign(ward=listed), real), "hidden_content").verdict == verdict


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx", "sav", "dta"])
def test_our_own_files_carry_nothing(kind, tmp_path):
    write_table(GOOD[:300], path := tmp_path / f"release.{kind}")
    assert check(judged(path, NAMED), "hidden_content").verdict == "pass"


def test_the_rest_of_a_file_is_searched(tmp_path):
    import xlsxwriter

    small, paths = GOOD[["age", "cost"]][:50], [tmp_path / n for n in ("a.parquet", "b.parquet")]
    small.set_axis(NAMED["patient_id"][:50].array).to_parquet(paths[0])
    table = pa.Table.from_pandas(small).replace_schema_metadata({"from": "NHS000012X"})
    pq.write_table(table, paths[1])
    with xlsxwriter.Workbook(workbook := tmp_path / "c.xlsx") as book:
        shown, hidden = book.add_worksheet(), book.add_worksheet()
        for at, name in enumerate(small):
            shown.write_column(0, at, [name, *small[name]])
        hidden.write_column(0, 0, NAMED["patient_id"][:9])
        hidden.hide()
    for path in (*paths, workbook):
        outcome = audit(NAMED[["patient_id", "age", "cost"]], path)
        assert check(outcome, "hidden_content").verdict == "fail"


def test_a_lax_policy_is_named_beside_the_verdict_and_spares_no_distinctive_copy():
    real, lax = (
        measurements(200, 30, 0),
        Policy(exact_copies=999, near_copies=1, chance_multiple=99),
    )
    outcome = audit(real, real[::-1].reset_index(drop=True), policy=lax)
    assert check(outcome, "exact_copies").verdict == "fail"
    for text in (repr(outcome), outcome.to_markdown(), outcome.to_html()):
        assert "laxer than the default" in text
    assert "laxer" not in repr(audit(real, real, policy=Policy(membership_auc=0.55)))


def test_a_spec_stands_in_for_a_holdout_only_if_it_remakes_the_release(tmp_path):
    real = clinic(400, ids=True)
    made = syn(real, protect=False, seed=5)
    write_table(made.tables[0], path := tmp_path / "release.csv")
    rerun = audit(real, path, spec=made.spec)
    assert rerun.result["outsiders"] == "reruns"
    assert check(rerun, "membership").verdict == "fail"
    for other in (made.spec.changed(seed=6), made.spec.changed(protect=True)):
        outcome = audit(real, path, spec=other)
        assert check(outcome, "membership").figures["value"] is None
        assert "were not rerun" in repr(outcome)
