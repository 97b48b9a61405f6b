"""The audit's parts against brute force, and the whole on arbitrary small tables."""

import json
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synthparity import InputError, audit
from synthparity.auditing.judging import Gap, Question
from synthparity.auditing.relations import Cells, Sum, find_relations
from synthparity.measures.associations import correlations
from synthparity.measures.membership import auc
from synthparity.measures.nearest import Index
from synthparity.table import encode

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(1, 700), st.integers(1, 20), st.sampled_from([0.3, 4, np.inf]))
def test_the_index_finds_what_brute_force_finds(seed, rows, columns, within):
    rng = np.random.default_rng(seed)
    points, queries = (
        (rng.integers(-16, 16, (n, columns)) / 8).astype(np.float32) for n in (rows, 30)
    )
    skipped = rng.integers(rows, size=30)
    every = np.minimum(np.abs(queries[:, None] - points), 1).sum(axis=2)
    every[np.arange(30), skipped] = np.inf
    best = np.where(every.min(axis=1) <= within, every.min(axis=1), np.inf)
    distances, found = Index(points).nearest(queries, within, [skipped])
    assert np.array_equal(distances, best)
    assert np.array_equal(every[np.arange(30), found][found >= 0], best[np.isfinite(best)])


@given(seeds, st.integers(1, 40), st.sampled_from([0.01, 1, 3000]))
def test_the_sketch_hides_no_nearer_point_at_any_scale(seed, columns, scale):
    points = np.random.default_rng(seed).normal(0, scale, (300, columns)).astype(np.float32)
    every = np.minimum(np.abs(points[:, None] - points), 1).cumsum(axis=2)[..., -1]
    np.fill_diagonal(every, np.inf)
    distances, _ = Index(points).nearest(points, skipping=[np.arange(300)])
    assert np.array_equal(distances, every.min(axis=1))


@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=30).map(np.array)] * 2)
def test_auc_counts_ties_as_half(first, second):
    wins = np.sign(first[:, None] - second).mean() / 2 + 0.5
    assert auc(first, second)[0] == pytest.approx(wins)


def test_a_correlations_variance_is_that_of_repeated_samples():
    rng = np.random.default_rng(0)
    x = rng.random((1000, 400)) < 0.2
    y = x + rng.exponential(size=x.shape)
    found = np.array([correlations(np.array(pair)) for pair in zip(x, y, strict=True)])[..., 0, 1]
    assert found[:, 0].var() == pytest.approx(found[:, 1].mean() / 400, rel=0.15)


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 0.2)), min_size=1), st.floats(0, 0.5))
def test_a_larger_effect_never_earns_a_better_verdict(pairs, more):
    question, order = Question("q", "utility", "figure", "remedy"), ["pass", "review", "fail"]
    before, after = (
        question.judge([Gap(size + added, error, "") for size, error in pairs], 0.1).verdict
        for added in (0, more)
    )
    assert order.index(after) >= order.index(before)


@given(seeds)
@settings(max_examples=10)
def test_planted_relations_are_found_and_hold(seed):
    rng = np.random.default_rng(seed)
    a, b, town = rng.integers(0, 90, 400), rng.integers(0, 90, 400), rng.integers(0, 6, 400)
    columns = {"a": a, "b": b, "total": a + b, "asked": np.where(town > 2, rng.random(400), np.nan)}
    table = encode(
        pd.DataFrame({**columns, "town": np.array([*"uvwxyz"])[town], "north": town % 2 == 0})
    )
    found = find_relations(table)
    bound = {frozenset(relation.columns) for relation in found}
    for names in (("a", "b", "total"), ("a", "total"), ("town", "north"), ("town", "asked")):
        assert frozenset(names) in bound
    assert not any(relation.test(Cells(table))[1].any() for relation in found)


@pytest.mark.parametrize("order", list(permutations(["admitted", "discharged", "stay"])))
def test_a_short_stay_is_found_to_be_the_difference_of_its_dates(order):
    rng = np.random.default_rng(0)
    start, severity = rng.integers(15_000, 19_000, 500), rng.integers(0, 5, 500)
    stay = rng.poisson(1 + 2 * severity)
    days = {"admitted": start, "discharged": start + stay}
    columns = {"stay": stay, **{name: pd.to_datetime(x, unit="D") for name, x in days.items()}}
    others = {"hours": 24 * stay, "minutes": 1440 * stay}
    table = encode(pd.DataFrame({"severity": severity, **{n: columns[n] for n in order}, **others}))
    sums = [set(found.columns) for found in find_relations(table) if isinstance(found, Sum)]
    assert sums == [set(order)]


def _column(kind, rows, rng):
    return {
        "number": lambda: rng.normal(size=rows) * 10.0 ** rng.integers(-8, 12),
        "count": lambda: rng.poisson(0.3, rows),
        "label": lambda: rng.choice(["a", "b", "c", None], rows, p=[0.7, 0.2, 0.02, 0.08]),
        "flag": lambda: rng.random(rows) < 0.5,
        "date": lambda: pd.to_datetime(rng.integers(0, 9000, rows), unit="D"),
        "constant": lambda: np.ones(rows),
        "empty": lambda: np.full(rows, np.nan),
        "sparse": lambda: np.where(rng.random(rows) < 0.05, rng.random(rows), np.nan),
    }[kind]()


KINDS = st.sampled_from(["number", "count", "label", "flag", "date", "constant", "empty", "sparse"])
SIZES = st.sampled_from([1, 2, 3, 12, 45, 130])


@given(seeds, st.lists(KINDS, min_size=1, max_size=4), SIZES, SIZES, SIZES, st.booleans())
def test_any_small_table_gets_a_result(seed, kinds, n, k, held, with_target):
    rng = np.random.default_rng(seed)
    tables = [
        pd.DataFrame({f"c{at}": _column(kind, rows, rng) for at, kind in enumerate(kinds)})
        for rows in (n, k, held)
    ]
    try:
        outcome = audit(*tables, target="c0" if with_target else None)
    except InputError as error:
        assert "predict" in str(error)  # noqa: PT017
        return
    assert json.loads(outcome.to_json())["verdict"] in ("review", "fail") or min(n, k, held) > 12
    assert "nan" not in repr(outcome).split()
    assert "Audit" in outcome.to_html()
