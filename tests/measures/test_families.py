"""The four families, against scipy, pandas and scikit-learn, and against what is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats
from sklearn.metrics import mutual_info_score

from synthparity import InputError
from synthparity.measures.families import Accuracy, Correlations, Information, Marginals
from synthparity.measures.marginals import ks_test
from synthparity.table import Table, align, encode

CODES = {"pay": [-8]}
FAMILIES = (Marginals, Correlations, Information)


def people(seed, n=400):
    rng = np.random.default_rng(seed)
    age, ward = rng.normal(50, 12, n), rng.integers(3, size=n)
    pay = np.where(rng.random(n) < 0.1, -8, np.exp(age / 30 + rng.normal(size=n)))
    return pd.DataFrame(
        {
            "age": age,
            "pay": np.where(rng.random(n) < age / 400, np.nan, pay),
            "dose": age / 4 + 5 * ward + rng.normal(size=n),
            "ward": pd.Categorical.from_codes(ward, list("abc")),
            "ill": pd.Categorical.from_codes(
                np.where(rng.random(n) < 0.05, -1, age + 5 * ward > 55), ["no", "yes"]
            ),
        }
    )


REAL, MADE = people(1), people(2, 300)
ORIGINAL, SYNTHETIC = align(encode(REAL), [MADE])
PAY = MADE["pay"].replace(-8, np.nan)


def by_name(family, *arguments):
    keys = [
        (s.name, *s.columns, *([] if s.level is None else [s.level])) for s in family.statistics
    ]
    return dict(zip(keys, family(*arguments), strict=True))


def test_marginals():
    found, pay = by_name(Marginals(ORIGINAL, CODES), SYNTHETIC), PAY.dropna()
    expected = {
        ("ks", "pay"): stats.ks_2samp(REAL["pay"][REAL["pay"] > 0], pay).statistic,
        ("mean", "pay"): pay.mean(),
        ("sd", "pay"): pay.std(),
        ("skewness", "pay"): stats.skew(pay),
        **{(f"q{q}", "pay"): pay.quantile(q / 100) for q in (10, 25, 50, 75, 90)},
        ("code_share", "pay", 0): (MADE["pay"] == -8).mean(),
        ("missing", "pay"): MADE["pay"].isna().mean(),
        ("share", "ill", 1): (MADE["ill"] == "yes").mean(),
        ("missing", "ill"): MADE["ill"].isna().mean(),
    }
    assert {key: found[key] for key in expected} == approx(expected)


def test_a_small_table_gives_away_no_extreme():
    table = encode(pd.DataFrame({"pay": [1.5, 2.5, 3.5, 4.5, 900.5]}))
    found = by_name(Marginals(table), table)
    assert np.isnan([found["q10", "pay"], found["q90", "pay"]]).all()
    assert found["q50", "pay"] == 3.5


def test_correlations():
    found = by_name(Correlations(ORIGINAL, CODES), SYNTHETIC)
    gap = np.select([MADE["pay"] == -8, MADE["pay"].isna()], [1, 2])

    def ratio(values, groups):
        return values.corr(values.groupby(groups).transform("mean"))

    def cramer(first, second):
        return stats.contingency.association(pd.crosstab(first, second))

    expected = {
        ("pearson", "age", "dose"): MADE["age"].corr(MADE["dose"]),
        ("pearson", "age", "pay"): MADE["age"].corr(PAY),
        ("correlation_ratio", "dose", "ward"): ratio(MADE["dose"], MADE["ward"]),
        ("correlation_ratio", "pay", "ill"): ratio(PAY, MADE["ill"].cat.codes),
        ("cramers_v", "ward", "ill"): cramer(MADE["ward"], MADE["ill"].cat.codes),
        ("missing_ratio", "pay", "age"): ratio(MADE["age"], gap),
        ("missing_cramers_v", "pay", "ward"): cramer(gap, MADE["ward"]),
    }
    assert {key: found[key] for key in expected} == approx(expected)


def test_information():
    family = Information(ORIGINAL, CODES, target="ill")
    found, ill = by_name(family, ORIGINAL), REAL["ill"].cat.codes
    expected = {
        ("entropy", "age"): np.log2(10),
        ("raw_entropy", "age"): np.log2(len(REAL)),
        ("entropy", "ill"): stats.entropy(ill.value_counts(), base=2),
        ("mi", "ward", "ill"): mutual_info_score(REAL["ward"], ill) / np.log(2),
        ("mi", "age", "ill"): mutual_info_score(pd.qcut(REAL["age"], 10).cat.codes, ill)
        / np.log(2),
    }
    assert {key: found[key] for key in expected} == approx(expected)


def test_a_bootstrap_loses_raw_entropy_but_not_binned_entropy():
    family, rows = Information(ORIGINAL), np.random.default_rng(0).integers(400, size=400)
    before, after = by_name(family, ORIGINAL), by_name(family, ORIGINAL.take(rows))
    assert before["raw_entropy", "age"] - after["raw_entropy", "age"] == approx(0.83, abs=0.12)
    assert before["entropy", "age"] == approx(after["entropy", "age"], abs=0.05)


@pytest.mark.parametrize(
    ("target", "metric", "chance"), [("ill", "accuracy", 0.5), ("dose", "r2", 0)]
)
def test_accuracy_falls_to_chance_when_the_target_is_shuffled(target, metric, chance):
    family, values = Accuracy(ORIGINAL, SYNTHETIC, target, CODES), ORIGINAL.values.copy()
    np.random.default_rng(0).shuffle(values[ORIGINAL.schema.index(target)])
    assert family.metric == metric
    assert (family(ORIGINAL, 1) > 0.8).all()
    assert (family(Table(ORIGINAL.schema, values), 1) < chance + 0.2).all()
    assert family(ORIGINAL, 1).tolist() == family(ORIGINAL, 1).tolist()


def test_a_reversed_relation_scores_well_on_itself_and_badly_on_real_rows():
    values = ORIGINAL.values.copy()
    values[-1] = 1 - values[-1]
    found = by_name(Accuracy(ORIGINAL, SYNTHETIC, "ill"), Table(ORIGINAL.schema, values), 0)
    for model in ("forest", "boosting"):
        assert found[f"{model}_real", "ill"] < 0.2 < 0.8 < found[f"{model}_own", "ill"]


def test_a_constant_target_is_refused():
    table = encode(REAL.assign(site="x"))
    with pytest.raises(InputError, match=r"`site`.*cannot be predicted"):
        Accuracy(table, table, "site")


@pytest.mark.parametrize("family", FAMILIES)
@given(st.integers(-60, 60), st.integers(0, 99))
def test_units_and_row_order_change_nothing(family, power, seed):
    def in_units(original, synthetic):
        prepared = family(original)
        return prepared(synthetic) / [statistic.unit for statistic in prepared.statistics]

    scale = np.array([2.0**power, 1, 2.0**-power, 1, 1])[:, None]
    original, synthetic = (Table(t.schema, t.values * scale) for t in (ORIGINAL, SYNTHETIC))
    shuffled = synthetic.take(np.random.default_rng(seed).permutation(synthetic.n_rows))
    assert in_units(original, shuffled) == approx(in_units(ORIGINAL, SYNTHETIC), abs=1e-9)


@pytest.mark.parametrize(
    "change",
    [{"age": np.nan}, {"age": 1.0, "ill": "no"}, {"ward": "new"}, {"pay": -8.0, "ill": None}],
)
@pytest.mark.parametrize("rows", [1, 50])
def test_a_degenerate_release_gives_numbers_or_nan(change, rows):
    _, release = align(ORIGINAL, [MADE.head(rows).assign(**change)])
    found = [(prepared := family(ORIGINAL, CODES), prepared(release)) for family in FAMILIES]
    found.append((accuracy := Accuracy(ORIGINAL, SYNTHETIC, "ill", CODES), accuracy(release, 0)))
    for prepared, values in found:
        assert len(values) == len(prepared.statistics)
        assert not np.isinf(values).any()


@pytest.mark.parametrize(("shift", "printed"), [(17, 0.9613699), (36, 0.2048226)])
def test_ks_p_values_are_the_papers(shift, printed):
    distance, p = ks_test(np.arange(569.0), np.arange(569.0) + shift)
    assert (distance, round(p, 7)) == (shift / 569, printed)


@given(*[st.lists(st.integers(0, 9), min_size=1, max_size=60)] * 2)
def test_ks_with_ties(first, second):
    distance, p = ks_test(np.array(first), np.array([*second, np.nan]))
    gaps = [np.mean(np.array(first) <= x) - np.mean(np.array(second) <= x) for x in range(10)]
    assert distance == approx(np.abs(gaps).max())
    size = len(first) * len(second) / len(first + second)
    assert p == approx(stats.kstwobign.sf(size**0.5 * distance), abs=4e-5)
