"""The regression, group and table methods against their definitions, and on awkward tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synth import parametric_tables as tables
from synth.parametric_tables import correlation, ours
from synthparity import Spec
from synthparity.errors import InputError
from synthparity.rbridge import fit_r
from synthparity.rbridge.crosstab_options import crosstab_options
from synthparity.synth.engine import fit_python
from synthparity.synth.methods.linear import Matching
from synthparity.table import encode
from synthparity.validation.cases.regressions import doses, laboratory
from synthparity.validation.cases.tables import census
from synthparity.validation.model_level import regressions
from synthparity.validation.model_level import tables as table_level
from synthparity.validation.model_level.agreement import Pair

LINEAR = ["norm", "normrank", "lognorm", "sqrtnorm", "cubertnorm", "pmm"]
LOGISTIC = ["logreg", "polyreg", "polr"]


def last_fit(table, method, **arguments):
    model = fit_python(encode(table), Spec(method=method, **arguments))
    step = model.program.steps[-1]
    return step, model.fits[step]


class FirstVariable:
    @staticmethod
    def mean(values):
        return values[0]


@given(st.lists(st.integers(0, 8), min_size=1, max_size=12), st.integers(-4, 20), st.integers(1, 5))
def test_pmm_draws_evenly_among_the_nearest_with_ties_at_random(means, twice_wanted, donors):
    means, draws = np.array([0, 8, *means], float), 4000
    distance = np.abs(means - twice_wanted / 2)
    places = min(donors, len(means))
    last = np.sort(distance)[places - 1]
    nearer, tied = distance < last, distance == last
    expected = (nearer + tied * (places - nearer.sum()) / tied.sum()) / places
    matching = Matching(FirstVariable, means, np.arange(len(means)), donors)
    drawn = matching.draw(np.full((1, draws), twice_wanted / 2), np.random.default_rng(0))
    shares = np.bincount(drawn, minlength=len(means)) / draws
    assert (np.abs(shares - expected) <= 5 * np.sqrt(expected * (1 - expected) / draws)).all()


def test_pmm_without_proper_matches_on_the_least_squares_means():
    table = laboratory()[["site", "pulse", "area", "enzyme"]]
    release = ours(table, "pmm", options={"pmm": {"ridge": 0}})
    real, new = (pd.get_dummies(t.drop(columns="enzyme")).to_numpy(float) for t in (table, release))
    slopes = np.linalg.lstsq(real, table["enzyme"])[0]
    distance = np.abs((new @ slopes)[:, None] - real @ slopes)
    nearest = table["enzyme"].to_numpy()[np.argsort(distance, axis=1)[:, :3]]
    is_donor = nearest == release[["enzyme"]].to_numpy()
    assert is_donor.any(axis=1).all()
    assert is_donor.mean(axis=0).min() > 0.2


@pytest.mark.live
def test_pmm_estimates_rs_coefficients():
    table = laboratory()[["age", "pulse", "stay"]]
    theirs = fit_r(encode(table), Spec(method="pmm", proper=True)).fits()["stay"]
    estimate = last_fit(table, "pmm")[1].normal.estimate
    assert np.allclose(estimate.coefficients, theirs["coefficients"], rtol=1e-8, atol=0)


@pytest.mark.live
@pytest.mark.parametrize("method", ["norm", "lognorm"])
def test_the_model_level_sees_through_rescaling_and_the_ridge(method):
    table = tables.years().assign(y=lambda table: table["y"] / 1e5)
    r = fit_r(encode(table), Spec(method=method))
    step, fitted = last_fit(table, method)
    found = regressions.compare(Pair(step.task, fitted, r.fits()["y"], r.scales))
    assert not found.problems
    assert all(known in next(iter(found.counts)) for known in ("P1", "B1"))


@pytest.mark.live
@pytest.mark.parametrize(
    ("table", "method", "compare"),
    [
        (tables.counts, "sqrtnorm", regressions.compare),
        (lambda: tables.related(lambda signal: signal > 0), "logreg", regressions.compare),
        (tables.grades, "polyreg", regressions.compare),
        (tables.grades, "polr", regressions.compare),
        (tables.factors, "catall", table_level.compare),
        (tables.factors, "ipf", table_level.compare),
    ],
)
def test_the_model_level_notices_one_changed_row(table, method, compare):
    table, changed = table(), table()
    methods = method if compare is table_level.compare else ["sample", method]
    (r_fit,) = fit_r(encode(table), Spec(method=methods)).fits().values()
    last = table.columns[-1]
    changed.loc[table.iloc[:, 0].argsort().iloc[0], last] = table[last].sort_values().iloc[-1]
    for original, agrees in (table, True), (changed, False):
        step, fitted = last_fit(original, methods)
        assert (not compare(Pair(step.task, fitted, r_fit, {})).problems) == agrees


@pytest.mark.parametrize("method", LINEAR)
@pytest.mark.parametrize("unit", [2.0**-500, 2.0**500])
def test_linear_methods_do_not_depend_on_a_predictors_units(method, unit):
    table = tables.counts()
    rescaled = ours(table.assign(x=table["x"] * unit), method, proper=True)
    assert rescaled["y"].equals(ours(table, method, proper=True)["y"])


@pytest.mark.parametrize("method", ["lognorm", "sqrtnorm"])
def test_negative_values_are_refused_by_column(method):
    with pytest.raises(InputError, match=r"`y` has negative values.*cubertnorm"):
        ours(tables.related(lambda signal: signal), method)


def test_lognorm_does_not_round_a_positive_column_to_zero():
    table = tables.related(lambda signal: np.ceil(np.exp(signal)))
    assert ours(table, "lognorm")["y"].min() == 1


@pytest.mark.parametrize("proper", [False, True])
@pytest.mark.parametrize("method", LOGISTIC)
def test_separated_classes_keep_their_relation(method, proper):
    table = tables.counts()
    table["y"] = pd.qcut(table["x"], 2 if method == "logreg" else 4)
    release = ours(table, ["sample", method], proper=proper)
    assert correlation(release) == pytest.approx(correlation(table), abs=0.04)


@pytest.mark.parametrize("proper", [False, True])
@pytest.mark.parametrize("method", ["norm", "pmm", *LOGISTIC])
def test_sparse_and_collinear_predictors_leave_the_relation(method, proper):
    table = tables.two_decimals()
    if method in LOGISTIC:
        table["y"] = pd.qcut(table["y"], 2 if method == "logreg" else 3)
    sparse = np.maximum(np.arange(tables.N) - (tables.N - 12), 0)
    table.insert(1, "sparse", pd.Categorical(sparse, categories=range(-2, 15)))
    table.insert(2, "coarser", pd.Categorical(sparse > 5))
    table.insert(3, "sum", table["x"] + sparse)
    methods = ["sample", "polyreg", "logreg", "norm", method]
    release = ours(table, methods, proper=proper, k=4000)
    assert correlation(release) == pytest.approx(correlation(table), abs=0.08)
    assert release["sparse"].isin(sparse).all()


@given(st.integers(0, 10_000), st.integers(2, 25), st.sampled_from(LINEAR), st.booleans())
def test_tiny_tables_with_gaps_give_valid_releases(seed, n, method, proper):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({f"c{j}": rng.integers(rng.integers(1, 6), size=n) for j in range(6)})
    table = table.mask(rng.random(table.shape) < rng.random(6) ** 3).astype(float)
    kinds = {"c0": "category", "c2": pd.CategoricalDtype(range(5), True), "c4": "category"}
    table = table.astype(kinds)
    release = ours(table, "parametric", default_method=[method, *LOGISTIC], proper=proper, k=50)
    for name in table:
        assert table[name].isna().any() or release[name].notna().all()
        assert name not in kinds or release[name].dropna().isin(table[name]).all()
    assert np.isfinite(release[["c1", "c3", "c5"]].fillna(0)).all(axis=None)


def test_a_count_stays_within_its_denominator_even_of_zero():
    table = doses()[["age", "prescribed", "taken"]]
    table.loc[:20, ["prescribed", "taken"]] = 0
    release = ours(table, ["sample", "norm", "logreg"], denom={"taken": "prescribed"}, k=5000)
    assert release["taken"].between(0, release["prescribed"].clip(lower=0)).all()
    real, new = (t["taken"].sum() / t["prescribed"].clip(lower=0).sum() for t in (table, release))
    assert new == pytest.approx(real, abs=0.02)


def test_too_many_coefficients_are_refused_with_the_remedy():
    with pytest.raises(InputError, match=r"`y` would have 12 coefficients.*polyreg_MaxNWts"):
        ours(tables.grades(), ["sample", "polyreg"], polyreg_MaxNWts=11)


def test_satcat_gives_only_real_combinations():
    table = census().drop(columns="rent")
    release = ours(table, "satcat", k=3000)
    assert len(pd.concat([table, release]).drop_duplicates()) == len(table.drop_duplicates())


def test_satcat_refuses_a_combination_without_donors():
    with pytest.raises(InputError, match=r"`c` has no donor.*`a`, `b`"):
        ours(tables.factors(), ["sample", "sample", "satcat"])


@pytest.mark.parametrize("method", ["catall", "ipf"])
def test_structural_zeros_stay_empty_and_other_cells_do_not(method):
    table = census()[["sex", "age", "marital"]]
    zeros = {"age_marital": {"age": "child", "marital": ["married", None]}}
    options = {method: {"structzero": zeros, "priorn": 500}}
    cells = ours(table, method, options=options, k=5000).drop_duplicates()
    assert (cells.loc[cells["age"] == "child", "marital"] == "single").all()
    assert len(cells) == 2 * (3 * 3 - 2)


@pytest.mark.parametrize("method", ["catall", "ipf"])
@pytest.mark.parametrize(
    ("zeros", "message"),
    [
        ({"sex": ["female", "male"]}, "leaves no cell"),
        ({"sex": "other"}, "not a category of `sex`"),
        ({"sx": "male"}, "Did you mean `sex`"),
    ],
)
def test_mistaken_structural_zeros_are_refused(method, zeros, message):
    with pytest.raises(InputError, match=message):
        ours(census()[["sex", "age"]], method, options={method: {"structzero": zeros}})


@given(st.integers(0, 10_000))
def test_ipf_meets_its_margins(seed):
    codes = np.random.default_rng(seed).integers(3, size=(40, 4))
    table = pd.DataFrame(codes, columns=list("abcd")).astype(pd.CategoricalDtype(range(3)))
    options = {"priorn": 9, "gmargins": None, "othmargins": [["c", "a"], ["b", "c"], ["a", "b"]]}
    shares = last_fit(table, "ipf", options={"ipf": options})[1].shares
    for pair, summed in (("ab", (2, 3)), ("ac", (1, 3)), ("bc", (0, 3))):
        counts = pd.crosstab(table[pair[0]], table[pair[1]], dropna=False)
        assert np.allclose(49 * shares.sum(axis=summed), counts + 1, atol=0.02)
    assert np.allclose(49 * shares.sum(axis=(0, 1, 2)), np.bincount(codes[:, 3]) + 3)


def test_catall_needs_no_table_but_ipf_refuses_a_huge_one():
    table = pd.DataFrame(np.random.default_rng(0).integers(9, size=(200, 30))).astype("category")
    assert ours(table, "catall", catall_priorn=200).shape == table.shape
    with pytest.raises(InputError, match="ipf_maxtable"):
        ours(table, "ipf")


def test_r_gets_positions_in_place_of_names_and_labels():
    zeros = [{"age": "child", "marital": ["married", None]}, {"age": "senior", "marital": "single"}]
    options = {"structzero": zeros, "othmargins": [["sex", "age"]], "max_its": 9}
    sent = crosstab_options("ipf", options, encode(census()).schema, ["marital", "age", "sex"])
    np.testing.assert_equal(
        sent,
        {
            "ipf.structzero": {
                "v00001_v00002": {"v00001": [1], "v00002": [2, 3]},
                "v00002_v00001": {"v00002": [1], "v00001": [3]},
            },
            "ipf.othmargins": [[2, 3]],
            "ipf.max.its": 9,
        },
    )
