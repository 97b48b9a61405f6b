import json
import shutil

import numpy as np
import pandas as pd
import pytest

from synthparity import InputError, embed, reproduce_paper, write_table
from synthparity.cli import run
from synthparity.measures.embedding import Embedding
from synthparity.measures.marginals import ks_test
from synthparity.measures.result import plain
from synthparity.paper import classifiers, columns, published, releases
from synthparity.paper.experiments import cohort_study, wdbc_study
from synthparity.paper.run import Run, findings
from synthparity.paper.spread import spread
from synthparity.report import paper_figures
from synthparity.shipped import REFERENCES
from synthparity.validation import datasets

QUICK = ["--seeds", "2", "--repeats", "2", "--no-umap"]


def run_paper(folder, *arguments):
    assert run(["paper", *QUICK, "--out", str(folder / "out"), *arguments]) == 0
    result = json.loads((folder / "out" / "result.json").read_text())
    return result, (folder / "out" / "report.html").read_text()


def dipp_like(n=300):
    """The simulated cohort as a file would hold it: codes as numbers, and an identifier."""
    frame = datasets.cohort(n).astype(float).rename(columns={"IA2A.0.42": "IAA.0.42"})
    frame.loc[0, "weight"] = 98765
    return frame.iloc[:, ::-1].assign(child=[f"SECRET-{number}" for number in range(n)])


def test_the_command_gives_every_table_from_recorded_outputs(tmp_path, capsys, monkeypatch):
    monkeypatch.delattr(releases, "from_live_r")
    result, page = run_paper(tmp_path)
    wdbc, cohort = result["studies"]
    assert [row["name"] for row in wdbc["table_2"] + cohort["table_2"]] == [
        *("Original", "SynW1", "SynW2", "Original", "SynD1", "SynD2", "SynD3", "SynD4")
    ]
    for study, test_rows, chance in ((wdbc, 171, 0.85), (cohort, 166, 0.6)):
        for row in study["table_2"]:
            assert set(row["engines"]) == (
                {"real"} if row["name"] == "Original" else {"python", "r"}
            )
            for found in row["engines"].values():
                assert np.sum(found["confusion"]) == pytest.approx(test_rows)
                assert found["scores"]["auc"]["median"] > chance
    assert [row["column"] for row in cohort["tests"]] == list(published.TABLE_A2)
    assert len(wdbc["tests"]) == 30
    assert all(row["published"] for row in wdbc["table_2"] + wdbc["table_3"] + wdbc["tests"])
    assert not any(
        row["published"] for row in cohort["table_2"] + cohort["table_3"] + cohort["tests"]
    )
    for engine in wdbc["information"]["engines"].values():
        assert 0.6 < engine["mean_loss"]["median"] < 1
    printed = capsys.readouterr().out
    assert len(result["findings"]) == 5
    assert all(line in printed and line in page for line in result["findings"])
    assert "reproduce nothing" in printed
    assert page.count("<img") == 6


def test_dipp_gets_published_numbers_and_shows_no_person():
    dipp = plain(Run(2, 2, 0, None, False).study(cohort_study(dipp_like(120)), with_r=False))
    assert all(row["published"] for row in dipp["table_2"] + dipp["table_3"] + dipp["tests"])
    assert len(findings(dipp)) == 5
    for secret in ("SECRET", "98765,", "98765.0"):
        assert secret not in json.dumps(dipp)
    assert max(dipp["frequencies"][1]["cuts"]) < 6000


@pytest.mark.slow
def test_the_command_takes_a_dipp_file_without_r(tmp_path):
    write_table(dipp_like(), tmp_path / "dipp.csv")
    result, page = run_paper(tmp_path, "--dipp", str(tmp_path / "dipp.csv"), "--r", "recorded")
    assert set(result["studies"][1]["table_3"][0]["engines"]) == {"python"}
    assert "Only Python ran" in page
    assert "Simulated" not in page


def test_dipp_is_mapped_as_a_density_and_public_data_as_points(monkeypatch):
    def on_a_line(tables, leave_out, seed):
        rows = tuple(np.arange(size) for size in tables.sizes)
        return Embedding(tuple(np.outer(own / len(own), [1, 1]) for own in rows), rows, ())

    monkeypatch.setattr(columns, "embed", on_a_line)
    for study, keys in (
        (cohort_study(dipp_like()), {"table", "density"}),
        (wdbc_study(), {"table", "points", "classes"}),
    ):
        panels = columns.umap(study, {"python": [study.original]}, 0)
        assert [set(panel) for panel in panels] == [keys, keys]
        assert paper_figures.umap(panels, "y", ["0", "1"]).startswith("data:image/png")


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (lambda f: f.drop(columns="length"), "lacks 1 of the 30 columns.*length"),
        (lambda f: f[:50], "at least 100 rows"),
        (lambda f: f.assign(POS_antibodies=np.arange(300) % 3), "`POS_antibodies` must have two"),
        (lambda f: f.assign(length="SECRET"), "`length` cannot be numeric"),
    ],
)
def test_a_file_that_is_not_dipp_is_refused(frame, message):
    with pytest.raises(InputError, match=message):
        reproduce_paper(frame(dipp_like()))


def test_recorded_outputs_must_suffice_and_match(tmp_path):
    study = wdbc_study()
    with pytest.raises(InputError, match="recorded for 20 seeds"):
        releases.from_recorded_r(study, study.experiments[0], 21, REFERENCES)
    shutil.copytree(REFERENCES / "paper" / "SynD4", tmp_path / "paper" / "SynW2")
    with pytest.raises(InputError, match="recorded for another"):
        releases.from_recorded_r(study, study.experiments[1], 2, tmp_path)


def test_synw2_is_made_from_its_own_training_rows_alone():
    study = wdbc_study()
    experiment = study.experiments[1]
    for made in (
        releases.from_python(study, experiment, 1, 0),
        releases.from_recorded_r(study, experiment, releases.RECORDED_SEEDS, REFERENCES),
    ):
        for number, release in enumerate(made):
            train, test = study.split(number)
            assert (release.n_rows, test.n_rows) == (398, 171)
            assert np.isin(release["mean area"], train["mean area"]).all()


def test_the_published_wdbc_scores_follow_from_their_confusion_matrices():
    for name, (_, *printed) in published.TABLE_2["wdbc"].items():
        found = classifiers.printed_scores("wdbc", name)
        keys = ("f1_negative", "f1_positive", "balanced_accuracy")
        assert [found[key] for key in keys] == pytest.approx(printed, abs=0.005)


def test_every_published_ks_p_is_ours_for_some_whole_distance():
    rows = np.arange(569.0)
    ours = np.array([ks_test(rows, rows + shift)[1] for shift in range(60)])
    assert max(np.abs(ours - p).min() for p in published.TABLE_A3) < 1e-7


def test_a_score_outside_the_spread_is_named():
    printed = {"accuracy": 0.99, "f1_negative": 0.93, "f1_positive": 0.5}
    scores = {key: spread(np.linspace(0.9, 0.94, 41), value) for key, value in printed.items()}
    row = {"name": "SynW1", "published": printed, "engines": {"r": {"scores": scores}}}
    assert findings({"source": "wdbc", "table_2": [row]}) == [
        "WDBC, SynW1 (R): 1 of 3 published scores lie within our spread; accuracy 0.990 is above "
        "our 0.901 to 0.939 (0% of fits reach it); F1 (positive) 0.500 is below our 0.901 to 0.939 "
        "(100% of fits reach it)."
    ]


@pytest.mark.live
@pytest.mark.parametrize("name", ["SynW1", "SynW2", "SynD2"])
def test_live_r_still_makes_the_recorded_releases(name):
    study = wdbc_study() if name.startswith("SynW") else cohort_study()
    (experiment,) = (each for each in study.experiments if each.name == name)
    recorded = releases.from_recorded_r(study, experiment, 1, REFERENCES)
    for live, stored in zip(releases.from_live_r(study, experiment, 1), recorded, strict=True):
        np.testing.assert_array_equal(live.values, stored.values)


@pytest.mark.slow
def test_umap_mixes_a_faithful_table_and_parts_a_shifted_one():
    from sklearn.neighbors import KNeighborsClassifier

    rng = np.random.default_rng(0)
    real, faithful = (pd.DataFrame(rng.normal(size=(300, 4))) for _ in range(2))
    found = embed(real, [faithful, faithful + 3])

    def told_apart(other):
        points, table = np.vstack([found.points[0], found.points[other]]), np.arange(600) >= 300
        model = KNeighborsClassifier(15).fit(points[::2], table[::2])
        return model.score(points[1::2], table[1::2])

    assert told_apart(1) < 0.6
    assert told_apart(2) > 0.95
