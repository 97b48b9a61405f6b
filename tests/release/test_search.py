"""The parts of the search: its rows, its candidates, its constraints and its ranking."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from release.clinic import clinic
from synthparity import Spec, release, syn
from synthparity.api import release_trials, reruns
from synthparity.api.gathering import encoded
from synthparity.auditing.evidence import Evidence
from synthparity.auditing.relations import Cells, Implication, Order, Sum, find_relations
from synthparity.auditing.release.candidates import Candidate, Choices
from synthparity.auditing.release.choice import Tried, finalists
from synthparity.auditing.release.constraints import enforcing
from synthparity.measures.prediction import Task
from synthparity.spec.requirements import Requirements
from synthparity.table import encode
from synthparity.verdict import Check


def test_the_audits_outsiders_take_no_part_in_the_search(monkeypatch):
    original, searched, outsiders = clinic(5000), [], []
    bench, rerun = release_trials.Bench.__call__, reruns.rerun

    def search(self, spec):
        searched.extend(self.frame.index)
        return bench(self, spec)

    def audited(frame, spec, evidence, members, outside, seed):
        outsiders.extend(outside)
        return rerun(frame, spec, evidence, members, outside, seed)

    monkeypatch.setattr(release_trials.Bench, "__call__", search)
    monkeypatch.setattr(reruns, "rerun", audited)
    spec = Spec(method="cart", cart_minbucket=20, smoothing="", visit_sequence=list(original))
    assert release(original, spec, seed=1).result["search"]["reserved"]
    assert min(len(searched), len(outsiders)) >= 2000
    assert set(searched).isdisjoint(outsiders)


def test_a_person_is_searched_with_all_their_rows_or_none():
    visits = clinic(12_000).assign(patient_id=np.arange(12_000) // 2)
    table = encode(visits)
    rows, reserved = release_trials.rows_to_search(Evidence(table, (table,)))
    assert reserved
    assert set(visits["patient_id"].iloc[rows].value_counts()) == {2}


def test_a_candidate_can_be_judged_in_another_process():
    original = clinic(300)
    bench = release_trials.Bench(original, encode(original), 1.0)
    sent = pickle.loads(pickle.dumps(bench))
    assert sent(Spec(seed=1)) == bench(Spec(seed=1))


def test_a_later_candidate_reuses_the_real_models_and_is_judged_alike(monkeypatch):
    original, fits, predict = clinic(300), [], Task.predict
    monkeypatch.setattr(Task, "predict", lambda *a, **k: fits.append(1) or predict(*a, **k))
    used, fresh = (
        release_trials.Bench(original, encode(original), 1.0, {"target": "ill"}) for _ in range(2)
    )
    spec = Spec(seed=2, cart_minbucket=20)
    expected, alone = fresh(spec), len(fits)
    used(Spec(seed=1))
    fits.clear()
    assert used(spec) == expected
    assert len(fits) == alone / 2 > 0


def test_the_owners_settings_are_never_overruled():
    table, other = encode(clinic(300)), Candidate("ctree", 40, smoothed=True, reordered=True)
    free = Choices(table, Spec(), "ill").spec_of(other)
    assert (free.method, free.options) == ("ctree", {"ctree": {"minbucket": 40}})
    assert free.visit_sequence[0] == "ill"
    assert set(free.smoothing) == {"age", "admitted", "left"}
    spec = Spec(method="cart", cart_minbucket=7, smoothing="", visit_sequence=table.schema.names)
    assert Choices(table, spec, "ill").spec_of(other) == spec


def test_only_a_target_of_a_few_large_classes_gives_strata():
    table, apart = encode(clinic(400)), Candidate(stratified=True)
    assert Choices(table, Spec(), "ill").spec_of(apart).strata == ("ill",)
    assert not Choices(table, Spec(), "town").spec_of(apart).strata
    assert Choices(table, Spec(strata="town"), "ill").spec_of(apart).strata == ("town",)


def survey(names=("a b", "total", "smokes", "packs"), labels=('say "no"', "yes")):
    rng, n = np.random.default_rng(0), 400
    part, rest = rng.integers(0, 500, (2, n))
    smokes, age = rng.integers(2, size=n), rng.integers(10, 40, n)
    table = {
        names[0]: part,
        names[1]: part + rest + 7,
        "rest": rest,
        names[2]: np.array(labels)[smokes],
        names[3]: np.where(smokes, rng.integers(1, 40, n), -8),
        "age": age,
        "pay": np.where(age < 18, np.nan, rng.normal(1000, 99, n).round()),
    }
    return pd.DataFrame(table), {names[3]: (-8,)}


def test_orders_sums_and_skips_hold_once_enforced():
    original, codes = survey()
    table = encode(original)
    relations = find_relations(table, codes)
    assert {type(relation) for relation in relations} == {Order, Sum, Implication}

    def broken(spec):
        made = Cells(encoded(table, syn(original, spec, seed=1).tables)[1], codes)
        return {type(relation) for relation in relations if relation.test(made)[1].any()}

    spec = Spec(method="sample", cont_na=codes)
    assert broken(spec) == {Order, Sum, Implication}
    for relation in relations:
        spec = enforcing(spec, relation, table)
    assert broken(spec) == set()


def test_a_date_is_computed_from_a_stay_and_not_the_stay_from_two_dates():
    original = clinic(300)
    original["stay"] = (original["left"] - original["admitted"]).dt.days
    table = encode(original)
    total = Sum("stay", ("left",), ("admitted",), 0.0, 0.0)
    assert enforcing(Spec(), total, table).method["stay"].startswith("~")
    made = syn(original, enforcing(Spec(), total, table, reorder=True), seed=1).tables[0]
    assert ((made["left"] - made["admitted"]).dt.days == made["stay"]).all()
    assert made["stay"].between(0, 59).all()


def test_an_order_leaves_the_earlier_columns_distribution_alone():
    first, second = np.sort(np.random.default_rng(0).integers(0, 20, (2, 2000)), axis=0)
    original = pd.DataFrame({"first": first, "second": second})
    arguments = {"method": "sample", "k": 10_000, "seed": 1}
    loose = syn(original, **arguments).tables[0].query("first <= second")
    made = syn(original, constraints="first <= second", redraw="cell", **arguments).tables[0]
    assert first.mean() - loose["first"].mean() > 0.5
    assert abs(first.mean() - made["first"].mean()) < 0.2


TEXT = st.text(st.sampled_from("aZ `\"'\\|&!()~é.-"), min_size=1, max_size=6).map("x{}y".format)


@given(st.lists(TEXT, min_size=6, max_size=6, unique_by=lambda text: text.lower().replace(" ", "")))
def test_a_constraint_means_its_relation_whatever_the_names(texts):
    original, codes = survey(texts[:4], texts[4:])
    table = encode(original)
    shuffled = type(table)(table.schema, np.random.default_rng(0).permuted(table.values, axis=1))
    relations = [r for r in find_relations(table, codes) if not isinstance(r, Sum)]
    assert len(relations) > 3
    for relation in relations:
        spec = enforcing(Spec(cont_na=codes), relation, table)
        met = Requirements(spec, table.schema).met(shuffled)
        assert (met != relation.test(Cells(shuffled, codes))[1]).all()


def tried(name, auc, loss, utility="pass"):
    risk = "pass" if auc + 0.015 <= 0.6 else "review"
    attack = {"value": auc, "interval": [auc - 0.015, auc + 0.015], "limit": 0.6}
    checks = [
        Check("membership", "disclosure", risk, "", attack),
        Check("marginals", "utility", utility, "", {"value": loss, "yardstick": 0, "limit": 1}),
    ]
    return Tried(Candidate(), name, Spec(), checks)


@pytest.mark.parametrize("turn", range(3))
def test_finalists_are_the_clear_the_narrow_and_the_doubted_in_that_order(turn):
    entries = [
        tried("risky", 0.59, 0.0),
        tried("narrow", 0.58, 0.1),
        tried("doubted", 0.55, 0.2, "review"),
        tried("clear", 0.56, 0.3),
        tried("coarser", 0.52, 0.4),
        tried("useless", 0.50, 2.0, "fail"),
    ]
    ranked = sorted(entries[2 * turn :] + entries[: 2 * turn], key=Tried.rank)
    assert [entry.name for entry in finalists(ranked)] == ["clear", "coarser", "narrow", "doubted"]
