"""The measures as a user calls them: inputs, results and refusals."""

import dataclasses
import json
import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import synthparity as sp
from measures import fault_tables
from synthparity.api.measures import synorig_compare
from synthparity.table.notes import Notes, notes_of, with_notes

REAL, (MADE, *OTHERS) = fault_tables.three_sets()
HOSTILE = "<script>$x^$"
RESULTS = {
    "compare": lambda o, s: sp.compare(o, s, by="sex"),
    "utility_tab": lambda o, s: sp.utility_tab(o, s, list(o)),
    "utility_tables": sp.utility_tables,
    "utility_gen": lambda o, s: sp.utility_gen(o, s, "logit", vars=o.columns, not_synthesised=[]),
    "replicated_uniques": sp.replicated_uniques,
    "disclosure": lambda o, s: sp.disclosure(o, s, o.columns[1:], "sex"),
    "multi_disclosure": lambda o, s: sp.multi_disclosure(o, s, "sex"),
    "sdc": lambda o, s: sp.sdc(o, s, rm_uniques_in_orig=True),
    "synorig_compare": lambda o, s: synorig_compare(o, [one.assign(extra=1) for one in s]),
}


@pytest.mark.parametrize("measure", RESULTS)
def test_a_result_is_frozen_prints_and_converts(measure):
    original, *synthetic = (t.rename(columns={"town": HOSTILE}) for t in (REAL, MADE, *OTHERS))
    before = original.copy()
    result = RESULTS[measure](original, synthetic)
    pd.testing.assert_frame_equal(original, before)
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, dataclasses.fields(result)[0].name, None)
    assert not any(v.flags.writeable for v in vars(result).values() if isinstance(v, np.ndarray))
    stored = json.loads(result.to_json())
    assert (stored["format"], stored["measure"]) == (1, measure)
    assert len(result.to_frame()) > 0
    assert 1 < len(repr(result).splitlines()) < 25
    assert "<script>" not in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)).to_dict() == stored


def test_files_and_frames_score_alike(tmp_path):
    REAL.to_csv(tmp_path / "real.csv", index=False)
    MADE.iloc[:, ::-1].astype({"dose": "float32"}).to_parquet(tmp_path / "made.parquet")
    found = sp.utility_tables(tmp_path / "real.csv", str(tmp_path / "made.parquet"))
    pd.testing.assert_frame_equal(found.tabs, sp.utility_tables(REAL, MADE).tabs)


@pytest.mark.parametrize(
    "disguise",
    [
        lambda copy: copy.astype({"dose": "float32"}),
        lambda copy: copy.astype(str),
        lambda copy: copy.assign(id=copy["id"] + "x"),
        lambda copy: copy.drop(columns="id").iloc[::-1, ::-1],
    ],
)
def test_a_disguised_copy_is_still_a_copy(disguise):
    original = REAL.drop_duplicates().assign(id=lambda t: "P" + t.index.astype(str))
    assert sp.replicated_uniques(original, disguise(original)).percent_of_original == 100


@pytest.mark.parametrize("decimals", [0, 2, 15])
@pytest.mark.parametrize("scale", [1e3, 1e9])
def test_a_copy_that_went_through_single_precision_is_found(decimals, scale):
    original = pd.DataFrame({"pay": (np.geomspace(1, 9, 50) * scale).round(decimals)})
    copy = original.astype("float32").astype(float)
    assert sp.replicated_uniques(original, copy, "pay").percent_of_original == 100


def test_a_result_of_syn_brings_its_codes():
    original = fault_tables.coded()[0]
    made = sp.syn(original, m=2, seed=1, cont_na={"pay": [-8]})
    found = sp.compare(original, made)
    assert found.utility.m == 2
    assert found.tables["pay"].columns[-1] == "miss.-8"


def test_columns_left_out_are_named():
    original = REAL.assign(id=[f"P{i:05}" for i in range(len(REAL))], extra=1.5)
    found = sp.utility_tables(original, original.drop(columns="extra"))
    assert found.vars == tuple(REAL)
    assert [note.split(": ")[1] for note in found.notes] == ["id.", "extra."]


def test_shuffles_depend_on_the_seed_and_not_on_threads(monkeypatch):
    found = []
    for threads, seed in (("1", 0), ("3", 0), ("1", 1)):
        monkeypatch.setenv("SYNTHPARITY_THREADS", threads)
        found.append(sp.utility_gen(REAL, MADE, nperms=6, seed=seed).S_pMSE)
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize("options", [{}, {"tree_method": "ctree"}, {"method": "logit"}])
def test_constant_tables_cannot_be_told_apart(options):
    constant = pd.DataFrame({"site": ["x"] * 40})
    found = sp.utility_gen(constant, constant.head(30), nperms=2, **options)
    assert (found.pMSE, found.SPECKS, found.PO50) == pytest.approx((0, 0, 0), abs=1e-12)


def test_too_many_tables_are_sampled():
    found = sp.utility_tables(REAL, MADE, maxtables=2)
    assert (len(found.tabs), found.n_possible) == (2, 3)
    pd.testing.assert_frame_equal(
        found.tabs, sp.utility_tables(REAL, MADE).tabs.loc[found.tabs.index]
    )


@pytest.mark.parametrize(("tables", "width"), [("oneway", 1), ("twoway", 2), ("threeway", 3)])
def test_the_sample_of_tables_is_of_their_ranks(tables, width):
    frame = pd.DataFrame(np.eye(7), columns=list("abcdefg"))
    every = list(combinations(frame, width))
    ranks = np.random.default_rng(0).choice(len(every), len(every) - 1, replace=False)
    found = sp.utility_tables(frame, frame, tables, maxtables=len(ranks))
    assert found.combinations == tuple(every[rank] for rank in sorted(ranks))


def test_sdc_keeps_the_labels_and_codes_of_renamed_columns():
    note = Notes("Monthly pay", missing=(-8,))
    table = with_notes(pd.DataFrame({"pay": [-8, 100, 500]}), {"pay": note})
    assert notes_of(sp.sdc(table, table, prefix="s_").tables[0]) == {"s_pay": note}


def test_sdc_clips_and_labels_but_spares_codes_and_types():
    days = pd.to_datetime(["1950-01-01", None, "2001-05-06", "2030-01-01"])
    table = pd.DataFrame({"pay": [-8, 1, 500, 999], "born": days}, index=list("wxyz"))
    limits = {"pay": (10, 100), "born": ("1960-01-01", None)}
    options = {"recode_exclude": {"pay": 999}, "cont_na": {"pay": -8}, "label": "false"}
    (found,) = sp.sdc(table, table, bottom_top_coding=limits, prefix="s_", **options).tables
    born = pd.Series(days).clip(lower=pd.Timestamp("1960-01-01"))
    expected = pd.DataFrame({"flag": "false", "s_pay": [-8, 10, 100, 999], "s_born": born})
    pd.testing.assert_frame_equal(found, expected)


def test_synorig_compare_lists_each_mismatch_without_labels():
    assert synorig_compare(REAL, MADE).unchanged
    made = MADE.rename(columns={"sex": " sex"}).assign(town=["secret", None] * 100, extra=1)
    found = synorig_compare(REAL.assign(lost=1), [made, MADE.assign(dose="secret", lost=1.0)])
    assert found.to_frame().drop(columns="finding").to_numpy().tolist() == [
        *([1, name, False] for name in ("sex", "town", "town", "lost", "extra")),
        [2, "dose", True],
        [2, "lost", False],
    ]
    assert found.needsfix
    assert "secret" not in found.to_json()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sp.compare(REAL, MADE, "does"), "Did you mean `dose`"),
        (lambda: sp.compare(REAL, MADE, stat="count"), "Did you mean `counts`"),
        (lambda: sp.compare([MADE], REAL), "comes first"),
        (lambda: sp.compare(REAL, []), "no synthetic table"),
        (lambda: sp.compare(REAL, MADE.head(0)), "no rows"),
        (lambda: sp.compare(REAL, MADE.add_prefix("x")), "share no column"),
        (lambda: sp.compare(REAL, MADE.assign(dose=np.inf)), "`dose`"),
        (lambda: sp.compare(REAL, MADE, cont_na={"pay": -8}), "`pay`"),
        (lambda: sp.utility_tab(REAL, MADE, ["sex", "sex"]), "twice"),
        (lambda: sp.utility_tab(REAL, MADE, "dose", ngroups=1), "`ngroups`"),
        (lambda: sp.utility_tab(REAL, MADE, "dose", max_table=None), "`max_table`"),
        (lambda: sp.utility_tab(REAL, MADE.drop(columns="sex"), "sex"), "lacks"),
        (lambda: sp.utility_tables(REAL, MADE, vars="sex"), "2 columns or more"),
        (lambda: sp.utility_tables(REAL, MADE).plot(max_scale=-1), "`max_scale`"),
        (lambda: sp.utility_gen(REAL, MADE, "logit", max_params=3), "10 parameters"),
        (lambda: sp.utility_gen(REAL, MADE, resamp_method="pairs"), "two syntheses"),
        (lambda: sp.utility_gen(REAL, OTHERS, resamp_method="pairs", k_syn=True), "`k_syn`"),
        (lambda: sp.utility_gen(REAL, MADE, resamp_method="perm", not_synthesised="sex"), "real"),
        (lambda: sp.disclosure(REAL, MADE, "sex", "sex"), "both a key and a target"),
        (lambda: sp.disclosure(REAL, MADE, [], "sex"), "`keys`"),
        (lambda: sp.disclosure(REAL, MADE, "sex", "town", not_targetlev="z"), "not a category"),
        (lambda: sp.disclosure(REAL, MADE, "sex", "town", exclude=["sex"]), "`exclude`"),
        (lambda: sp.multi_disclosure(REAL, MADE, list(REAL)), "no target"),
        (lambda: sp.sdc(REAL, MADE, smooth_vars="sex"), "has categories"),
        (lambda: sp.sdc(REAL, MADE, bottom_top_coding={"dose": (9, 1)}), "rising pair"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(sp.InputError, match=message):
        call()


def test_sdc_smooths_values_but_keeps_their_order_and_mean():
    real = pd.DataFrame({"pay": np.random.default_rng(0).lognormal(7, 0.5, 400).round(2)})
    (smoothed,) = sp.sdc(real, real, smooth_vars="pay").tables
    assert smoothed["pay"].isin(real["pay"]).mean() < 0.1
    assert smoothed["pay"].corr(real["pay"], method="spearman") > 0.999
    assert smoothed["pay"].mean() == pytest.approx(real["pay"].mean(), rel=0.01)
