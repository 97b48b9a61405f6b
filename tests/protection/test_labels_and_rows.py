import pickle

import numpy as np
import pandas as pd
import pytest

from synthparity import InputError, Synthesizer, read_table, syn, write_table
from synthparity.table.notes import Notes, with_notes
from synthparity.table.rarity import POOLED_LABEL

N = 500


def people(**more):
    rng = np.random.default_rng(0)
    table = {"age": rng.integers(20, 60, N), "income": rng.lognormal(8, 1, N).round(2)}
    return pd.DataFrame({**table, "sex": rng.choice(["f", "m"], N), **more})


def towns(*rare):
    return [*rare, *np.resize(["Leeds", "York"], N - len(rare))]


IDENTIFIERS = {
    "text": [f"P{n:05}" for n in range(N)],
    "categories": pd.Categorical([f"P{n:05}" for n in range(N)]),
    "earlier stand-ins": [f"syn-{n + 1}" for n in range(N)],
    "numbers": np.arange(N),
    "negative numbers": -np.arange(N),
    "unsigned": np.arange(N, dtype="uint16"),
    "float32": np.arange(N, dtype="float32"),
    "huge": np.arange(N, dtype="uint64") + 2**63,
    "e-mail": [f"p{n % 50}@example.org" for n in range(N)],
    "free text": [f"seen on ward {n} after a fall" for n in range(N)],
}


@pytest.mark.parametrize("form", IDENTIFIERS)
def test_a5_identifiers_are_replaced_by_distinct_stand_ins(form):
    original = people(id=IDENTIFIERS[form])
    result = syn(original, seed=1)
    ids = result.tables[0]["id"]
    assert ids.is_unique
    assert set(ids.tolist()).isdisjoint(original["id"].tolist())
    assert result.plan["id"].method == "stand-in"
    assert not result.plan.predictor_matrix["id"].any()


def test_stand_ins_stay_distinct_across_chunks():
    assert syn(people(id=np.arange(N)), k=100_010, seed=1).tables[0]["id"].is_unique


def test_a6_the_index_is_fresh():
    release = syn(people().set_axis(IDENTIFIERS["text"]).rename_axis("nhs"), seed=1).tables[0]
    pd.testing.assert_index_equal(release.index, pd.RangeIndex(N))


def test_a7_no_real_identifier_stays_among_the_categories():
    ids = syn(people(id=IDENTIFIERS["categories"]), k=10, seed=1).tables[0]["id"]
    assert set(ids.cat.categories) == set(ids) == {f"syn-{n}" for n in range(1, 11)}


def test_a8_a_real_column_passes_only_when_named():
    original = people(id=IDENTIFIERS["text"])
    with pytest.raises(InputError, match=r"`sex` is not synthesized.*`keep`"):
        syn(original, visit_sequence=["age", "income"])
    omitted = syn(original, visit_sequence=["age", "income", "sex"], seed=1).tables[0]
    assert not omitted["id"].isin(original["id"]).any()
    result = syn(original, keep=["id", "income"], seed=1)
    pd.testing.assert_frame_equal(result.tables[0][["income", "id"]], original[["income", "id"]])
    assert "id" not in result.plan["age"].predictors
    assert "income, id: named in `keep`" in result.plan.changes()


def test_a10_the_result_holds_no_real_value():
    original = people(id=IDENTIFIERS["text"], town=pd.Categorical(towns("Muckle Flugga")))
    original.attrs["source"] = "ward P00007"
    stored = pickle.dumps(syn(original, seed=1))
    assert b"Leeds" in stored
    assert b"P00007" not in stored
    assert b"Muckle" not in stored
    assert original["income"].max().tobytes() not in stored


def test_rare_labels_are_pooled_and_reported():
    result = syn(people(town=towns("Unst", "Unst", "Yell", *["Hull"] * 3)), k=10 * N, seed=1)
    assert set(result.tables[0]["town"]) == {"Leeds", "York", "Hull", POOLED_LABEL}
    assert f"pooled as {POOLED_LABEL}" in result.plan.changes()


def test_a_pool_of_two_people_would_be_a_rare_label_itself():
    original = people(
        town=pd.Categorical(towns("Unst", "Yell"), ["Leeds", "Rum", "Unst", "Yell", "York"])
    )
    assert list(syn(original, seed=1).tables[0]["town"].cat.categories) == ["Leeds", "York"]


def test_a_rare_ordered_level_joins_its_neighbour():
    stage = pd.Categorical.from_codes([3, *np.resize([0, 1, 2], N - 1)], list("abcd"), ordered=True)
    release = syn(people(stage=stage), seed=1).tables[0]["stage"]
    assert release.dtype == pd.CategoricalDtype(list("abc"), ordered=True)


def test_a_flag_of_one_person_is_suppressed():
    flag = syn(people(flag=np.arange(N) == 3), k=10 * N, seed=1).tables[0]["flag"]
    assert flag.dtype == bool
    assert not flag.any()


@pytest.mark.parametrize("suffix", ["parquet", "sav", "dta"])
def test_file_metadata_carries_no_rare_label(tmp_path, suffix):
    original = people(town=pd.Categorical(towns("Unst", "Yell", "Fetlar")))
    original.loc[0, "age"] = 40
    original.loc[1:, "age"] = original["age"].replace(40, 41)
    labels = ((1, "Fetlar"), (2, "Leeds"), (3, "Unst"), (4, "Yell"), (5, "York"))
    notes = {"town": Notes(value_labels=labels), "age": Notes(value_labels=((40, "Mayor"),))}
    path = tmp_path / f"release.{suffix}"
    write_table(syn(with_notes(original, notes), k=10 * N, seed=1).tables[0], path)
    assert POOLED_LABEL in set(read_table(path)["town"])
    everything = path.read_bytes() + pickle.dumps(read_table(path))
    assert not [word for word in (b"Unst", b"Yell", b"Fetlar", b"Mayor") if word in everything]


def wide(n=300):
    rng = np.random.default_rng(0)
    return pd.DataFrame({f"q{j}": rng.choice(list("abcde"), n) for j in range(9)})


@pytest.mark.parametrize("keep", [(), ("group",)])
def test_improbable_copies_are_redrawn_and_the_row_count_stays(keep):
    original = wide().assign(group=np.arange(300) % 2)
    arguments = {"cart_minbucket": 2, "keep": keep, "seed": 1, "m": 3}
    raw, safe = (syn(original, protect=protect, **arguments) for protect in (False, True))
    # Someone who differs from another in one answer could be matched by chance.
    cells = wide().to_numpy()
    isolated = original[((cells[:, None] != cells).sum(axis=2) <= 1).sum(axis=1) == 1]
    assert len(isolated) > 290
    assert len(pd.concat(raw.tables).merge(isolated)) > 5
    assert len(pd.concat(safe.tables).merge(isolated)) == 0
    assert [len(table) for table in safe.tables] == [300] * 3
    assert "copied a unique real row" in safe.plan.changes()
    pd.testing.assert_frame_equal(safe.tables[0], syn(original, **arguments).tables[0])


def test_a_model_that_can_only_copy_is_refused():
    rng = np.random.default_rng(0)
    original = pd.DataFrame(rng.normal(size=(200, 12)))
    fitted = Synthesizer(options={"cart": {"minbucket": 1, "minsplit": 2}}).fit(original)
    with pytest.raises(InputError, match="copies of unique real rows"):
        fitted.sample(seed=1)


@pytest.mark.live
def test_r_as_the_engine_is_protected_alike():
    original = people(id=IDENTIFIERS["text"], town=towns("Unst", "Yell", "Fetlar"))
    original.loc[5, "age"] = -9
    raw = syn(original.drop(columns="id"), engine="r", protect=False, seed=1).tables[0]
    safe = syn(original, engine="r", cont_na={"age": -9}, seed=1).tables[0]
    assert raw["income"].isin(original["income"]).all()
    assert safe["income"].isin(original["income"]).mean() < 0.02
    assert not safe["id"].isin(original["id"]).any()
    assert set(safe["town"]) <= {"Leeds", "York", POOLED_LABEL}
