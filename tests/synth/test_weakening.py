"""The note on relations that a regression method flattens."""

import numpy as np
import pandas as pd
import pytest

from synthparity import Synthesizer, syn
from synthparity.api import weakening
from synthparity.cli import run

NOTE = "These relations are much weaker than in the original: "


def skewed(rows=1500):
    """Simulate a marker that follows a very skewed dose closely, but far from linearly."""
    rng = np.random.default_rng(0)
    hidden, noise, other = rng.normal(size=(3, rows))
    return pd.DataFrame({"dose": np.exp(4 * hidden), "other": other, "marker": hidden + noise / 9})


def notes(plan):
    return [note for note in plan.notes if note.startswith(NOTE)]


@pytest.mark.parametrize("arguments", [{}, {"protect": False}, {"m": 3}, {"k": 400}])
def test_a_flattened_relation_is_named_without_a_figure(arguments):
    original = skewed()
    made = syn(original, method="normrank", seed=1, **arguments)
    real, drawn = (t.corr("spearman").loc["dose", "marker"] for t in (original, made.tables[0]))
    assert real - drawn > 0.4
    (note,) = notes(made.plan)
    assert note.startswith(NOTE + "dose with marker. ")
    assert not any(map(str.isdigit, note))


def test_labels_that_protection_renumbers_are_not_taken_for_a_loss():
    original = skewed()
    ward = np.where(original["other"] > 0, "b", "c")
    original.insert(2, "ward", ["a", *ward[1:]])
    method = {"dose": "sample", "other": "sample", "ward": "polyreg", "marker": "normrank"}
    (note,) = notes(syn(original, method=method, seed=1).plan)
    assert note.startswith(NOTE + "dose with marker. ")


@pytest.mark.parametrize("rows", [12, 60, 2000])
@pytest.mark.parametrize("k", [1, 30, None])
def test_sampling_noise_gives_no_note(rows, k):
    rng = np.random.default_rng(rows)
    original = pd.DataFrame(rng.normal(size=(rows, 6)) + rng.normal(size=(rows, 1)))
    original["flag"] = original[0] + rng.normal(size=rows) > 1
    for seed in range(3):
        assert not notes(syn(original, method="parametric", k=k, seed=seed).plan)


def test_a_column_that_is_sampled_on_purpose_is_not_named():
    method = {"dose": "sample", "marker": "sample", "other": "norm"}
    made = syn(skewed(), method=method, visit_sequence=list(method), seed=1)
    assert not notes(made.plan)


def test_the_check_reads_few_rows_and_none_for_trees(monkeypatch):
    sizes, correlations = [], weakening.correlations
    monkeypatch.setattr(
        weakening, "correlations", lambda terms: sizes.append(terms.shape[1]) or correlations(terms)
    )
    syn(skewed(), seed=1)
    assert not sizes
    syn(skewed(), method="normrank", m=2, seed=1)
    assert sizes == [1000, 1000]


def test_a_new_fit_forgets_the_note():
    fitted = Synthesizer(method="normrank", seed=1).fit(skewed())
    fitted.sample()
    assert notes(fitted.plan)
    assert not notes(fitted.fit(skewed()[["dose", "other"]]).plan)


def test_synth_prints_the_note(tmp_path, capsys):
    data, out = tmp_path / "data.csv", tmp_path / "out.csv"
    skewed().to_csv(data, index=False)
    assert run(["synth", str(data), "--out", str(out), "--method", "normrank", "--seed", "1"]) == 0
    assert NOTE + "dose with marker" in capsys.readouterr().out
