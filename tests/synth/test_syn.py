"""``syn``, ``Synthesizer`` and ``synth`` with the arguments that every method takes."""

import tracemalloc
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synthparity import InputError, Spec, Synthesizer, read_table, register_method, syn, write_table
from synthparity.api import synthesis
from synthparity.cli import run
from synthparity.rbridge import evaluate
from synthparity.settings import Settings
from synthparity.synth.methods import registry
from synthparity.validation.cases.controls import households
from synthparity.validation.datasets import clinic


def raw(table, **arguments):
    return syn(table, **{"seed": 1, "protect": False, **arguments})


@pytest.fixture
def data(tmp_path):
    write_table(households(), tmp_path / "real.csv")
    return tmp_path / "real.csv"


@pytest.mark.parametrize("protect", [False, True])
@pytest.mark.parametrize("method", ["sample", "cart", "parametric"])
def test_types_and_precision_are_kept(method, protect):
    table = clinic().assign(
        small=lambda t: t["age"].astype("int8") // 2 + t["smoker"],
        counted=lambda t: t["bmi"].round().astype("Int32") % 7,
        single=lambda t: (t["age"] % 11 / 4).astype("float32"),
        text=lambda t: t["outcome"].astype("string").str[1],
        day=lambda t: pd.Timestamp("2020-01-01") + pd.to_timedelta(t["age"] ** 2 % 300, "D"),
    )
    before = table.copy()
    (release,) = raw(table, method=method, protect=protect).tables
    assert release.dtypes.equals(table.dtypes)
    assert release["bmi"].equals(release["bmi"].round(1))
    assert release["day"].equals(release["day"].dt.normalize())
    assert table.equals(before)


def test_m_tables_of_k_rows_differ_and_the_first_does_not_depend_on_m():
    first, second, third = raw(clinic(), m=3, k=50).tables
    assert len(first) == len(second) == len(third) == 50
    assert not first.equals(second)
    assert not second.equals(third)
    assert first.equals(raw(clinic(), k=50).tables[0])


def test_a_seed_repeats_through_every_entrance():
    result = syn(clinic(), m=2)
    assert result.spec.seed > 2**64
    assert str(result.spec.seed) not in repr(result) + repr(result.spec)
    assert Synthesizer(result.spec).fit(clinic()).sample(number=1).equals(result.tables[1])
    assert not syn(clinic()).tables[0].equals(result.tables[0])


@pytest.mark.parametrize(
    "arguments", [{}, {"proper": True}, {"method": "parametric"}, {"strata": "smoker"}]
)
def test_a_seed_gives_the_same_tables_at_any_thread_count(monkeypatch, arguments):
    runs = []
    for threads in "1", "4":
        monkeypatch.setenv("SYNTHPARITY_THREADS", threads)
        runs.append(pd.concat(syn(clinic(), m=2, seed=7, **arguments).tables))
    assert runs[0].equals(runs[1])


def test_proper_doubles_the_variance_of_a_mean():
    table = clinic()[["age", "bmi"]]
    plain, proper = (
        np.var([t["age"].mean() for t in raw(table, m=300, proper=proper).tables])
        for proper in (False, True)
    )
    assert plain == pytest.approx(table["age"].var() / len(table), rel=0.25)
    assert proper / plain == pytest.approx(2, rel=0.3)


@given(st.permutations(list(clinic().columns)))
def test_each_column_is_predicted_by_those_visited_before_it(order):
    result = raw(clinic(60), visit_sequence=order)
    assert list(result.tables[0]) == list(clinic(60))
    assert result.plan.visit_sequence == tuple(order)
    for turn, name in enumerate(order):
        assert set(result.plan[name].predictors) == set(order[:turn])


def test_a_predictor_matrix_decides_which_relations_survive():
    table = households()[["sex", "height", "weight"]]
    whole = raw(table, k=3000)
    matrix = whole.plan.predictor_matrix
    matrix.loc["weight"], matrix.loc["height", "weight"] = 0, 1
    cut = raw(table, k=3000, predictor_matrix=matrix)
    with_it, without = (r.tables[0]["height"].corr(r.tables[0]["weight"]) for r in (whole, cut))
    assert with_it > 0.5 > 0.1 > abs(without)
    assert "cannot use weight, synthesized later" in str(cut.plan)


def test_cont_na_keeps_a_code_out_of_the_model():
    table = clinic()[["smoker", "cost"]]
    release = raw(table, method="lognorm", cont_na={"cost": -8}, k=5000).tables[0]
    real, new = ((t["cost"] == -8).groupby(t["smoker"]).mean() for t in (table, release))
    assert np.allclose(new, real, atol=0.04)
    assert (release["cost"][release["cost"] != -8] > 0).all()


class ShiftOptions(Settings):
    by: float = 0


@dataclass
class Shifted:
    predictor: int
    by: float

    def draw(self, values, rng):
        return values[self.predictor] + self.by


def test_a_users_method_works_like_ours(monkeypatch):
    def fit(task, rng):
        return Shifted(task.predictors[0], task.options.by)

    registry.find_method("sample"), registry.find_method("logreg")
    monkeypatch.setattr(registry, "_METHODS", dict(registry._METHODS))
    register_method("shift", fit, options=ShiftOptions)
    result = raw(clinic()[["age", "bmi"]], method="shift", options={"shift": {"by": 0.5}})
    release = result.tables[0]
    assert result.plan["bmi"].method == "shift"
    assert 0 < release["bmi"].isna().mean() < 0.3
    assert ((release["bmi"] - release["age"]).dropna() == 0.5).all()
    with pytest.raises(InputError, match="Unknown setting `bye`"):
        raw(clinic(), options={"shift": {"bye": 1}})
    with pytest.raises(InputError, match="one level number from 0 to 7 for each row of `ward`"):
        raw(clinic(), method={"ward": "shift"})
    with pytest.raises(InputError, match="built-in"):
        register_method("cart", fit)


def test_sampling_needs_a_fit():
    with pytest.raises(InputError, match="fit"):
        Synthesizer().sample()


SPEC_FILE = """
m = 2
constraints = ["left >= joined"]
strata = ["sex"]
minstratumsize = 50
cart_minbucket = 8
method = { bmi = "~I(weight / (height / 100)^2)", height = "norm" }
cont_na = { pay = [-8] }
semicont = { hours = [0] }
smoothing = { weight = "spline" }
rules = { job = ["age < 18"], marital = ["age < 18"] }
rvalues = { job = [nan], marital = ["single"] }
"""


@pytest.mark.parametrize("engine", ["python", pytest.param("r", marks=pytest.mark.live)])
def test_synth_follows_a_spec_file(data, capsys, engine):
    spec, out = data.with_name("spec.toml"), data.with_name("out.csv")
    spec.write_text(SPEC_FILE)
    given = ["--spec", str(spec), "--seed", "3", "--rows", "500", "--engine", engine, "--plan"]
    assert run(["synth", str(data), "--out", str(out), *given]) == 0
    assert "Every row meets the constraint left >= joined" in capsys.readouterr().out
    for name in "out_1.csv", "out_2.csv":
        release = read_table(data.with_name(name))
        children = release[release["age"] < 18]
        assert len(release) == 500
        assert len(children) > 10
        assert children["job"].isna().all()
        assert (children["marital"] == "single").all()
        assert (release["left"] >= release["joined"]).all()
        assert np.allclose(
            release["bmi"], release["weight"] / release["height"] ** 2 * 1e4, atol=0.051
        )


@pytest.mark.parametrize("engine", ["python", "r"])
@pytest.mark.parametrize(
    ("spec", "arguments", "message"),
    [
        ("", ["--method", "crat"], "Did you mean `cart`"),
        ("", ["--rows", "0"], "`k`"),
        ("", ["--method", "norm"], "for numbers"),
        ("visit_sequense = []", [], "Did you mean `visit_sequence`"),
        ("cart_minbukket = 3", [], "Did you mean `minbucket`"),
        ("cont_na = { pey = [-8] }", [], "Did you mean `pay`"),
        ('rules = { sex = ["age < 18"] }\nrvalues = { sex = ["male"] }', [], "Move `age` before"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(data, capsys, spec, arguments, message, engine):
    data.with_name("spec.toml").write_text(spec)
    given = ["--spec", str(data.with_name("spec.toml")), "--engine", engine, *arguments]
    assert run(["synth", str(data), "--out", str(data.with_name("out.csv")), *given]) == 2
    said = capsys.readouterr()
    assert said.err.count("error:") == 1
    assert message in " ".join(said.err.split())
    assert sorted(path.name for path in data.parent.iterdir()) == ["real.csv", "spec.toml"]


@pytest.mark.parametrize(
    ("source", "target"), [("absent.csv", "out.csv"), ("real.csv", "real.csv"), ("real.csv", "o.x")]
)
def test_bad_paths_get_status_2_and_change_nothing(data, source, target):
    before = data.read_bytes()
    assert run(["synth", str(data.with_name(source)), "--out", str(data.with_name(target))]) == 2
    assert [path.read_bytes() for path in data.parent.iterdir()] == [before]


@given(st.integers(1, 700))
def test_chunks_are_the_sample_in_even_parts(k):
    fitted = Synthesizer(Spec(protect=False)).fit(clinic(50)[["age", "ward"]])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(synthesis, "_CHUNK_ROWS", 100)
        chunks, whole = list(fitted.chunks(k, 1)), fitted.sample(k, 1)
    sizes = [len(chunk) for chunk in chunks]
    assert sum(sizes) == k
    assert max(sizes) <= min(100, min(sizes) + 1)
    assert pd.concat(chunks, ignore_index=True).equals(whole)


def test_the_memory_of_synth_does_not_grow_with_the_rows(data, monkeypatch):
    monkeypatch.setattr(synthesis, "_CHUNK_ROWS", 5000)
    peaks = []
    for rows in 10, 15_000, 150_000:
        tracemalloc.start()
        out = data.with_name(f"{rows}.parquet")
        assert run(["synth", str(data), "--out", str(out), "--rows", str(rows)]) == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert len(read_table(out)) == 150_000
    assert peaks[2] < 1.3 * peaks[1]


@pytest.mark.live
def test_the_page_for_r_users_maps_every_argument():
    page = (Path(__file__).parents[2] / "docs" / "from-r.md").read_text("utf-8")
    mapped = " ".join(line.split("|")[1] for line in page.splitlines() if line.startswith("|"))
    arguments = evaluate("union(names(formals(syn)), names(formals(syn.strata)))")
    assert [name for name in arguments if f"`{name}`" not in mapped] == []
