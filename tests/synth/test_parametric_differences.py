"""Each known difference of the regression, group and table methods: our result, and R's fault."""

import numpy as np
import pandas as pd
import pytest

from synth import parametric_tables as tables
from synth.parametric_tables import correlation, in_r, ours
from synthparity import Spec, syn
from synthparity.errors import InputError, RError
from synthparity.rbridge import evaluate, fit_r
from synthparity.table import encode

live = pytest.mark.live
TRANSFORMS = ["lognorm", "sqrtnorm", "cubertnorm"]


def syn_in_r(table, arguments):
    code = f"synthpop::syn(d, seed = 1, print.flag = FALSE, {arguments})$syn"
    return evaluate(code, d=encode(table))


@pytest.mark.parametrize("method", ["catall", "ipf"])
@pytest.mark.parametrize(
    ("option", "value"),
    [("epsilon", 0.01), ("delta", 0.05), ("noisetype", "Laplace"), ("rand", False)],
)
def test_a4_c7_c8_privacy_options_are_refused_by_name(method, option, value):
    with pytest.raises(InputError, match=f"no differential privacy.*`{option}`"):
        ours(tables.factors(), method, options={method: {option: value}})


@live
def test_a4_r_ignores_an_epsilon_alone():
    plain = syn_in_r(tables.factors(), "method = 'catall'")
    assert syn_in_r(tables.factors(), "method = 'catall', catall.epsilon = 0.01") == plain


@live
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("method = 'ipf', ipf.epsilon = 1", "margins"),
        (
            "method = 'catall', catall.epsilon = 1, catall.noisetype = 'Laplace', "
            "catall.rand = FALSE",
            "fit",
        ),
    ],
)
def test_c7_c8_r_stops_on_privacy_options(arguments, message):
    with pytest.raises(RError, match=f"'{message}' not found"):
        syn_in_r(tables.factors(), arguments)


@pytest.mark.parametrize("zeros", [1, 200])
def test_b3_lognorm_keeps_the_mean_and_the_zeros(zeros):
    table = tables.incomes(zeros)
    y = ours(table, "lognorm", k=10_000)["y"]
    assert y.mean() == pytest.approx(table["y"].mean(), rel=0.03)
    assert (y == 0).mean() == pytest.approx(zeros / tables.N, abs=0.02)


@live
def test_b3_r_loses_the_mean_and_the_zeros():
    assert in_r(tables.incomes(1), "lognorm")["y"].mean() < tables.incomes(1)["y"].mean() / 10
    assert in_r(tables.incomes(200), "lognorm")["y"].min() > 0


@pytest.mark.parametrize("method", TRANSFORMS)
def test_b4_whole_numbers_stay_whole(method):
    y = ours(tables.counts(), method)["y"]
    assert (y % 1 == 0).all()
    assert y.mean() == pytest.approx(tables.counts()["y"].mean(), rel=0.1)


@live
@pytest.mark.parametrize("method", TRANSFORMS)
def test_b4_r_gives_fractions(method):
    assert (in_r(tables.counts(), method)["y"] % 1 == 0).mean() < 0.01


def test_b5_two_decimals_stay_two():
    y = ours(tables.two_decimals(), "norm")["y"]
    assert (y == y.round(2)).all()
    assert (y != y.round(1)).mean() > 0.8


@live
def test_b5_r_gives_more_decimals():
    y = in_r(tables.two_decimals(), "norm")["y"]
    assert (y == y.round(2)).mean() < 0.01


def from_own_group(release):
    group, y = np.asarray(release["x"], float), np.asarray(release["y"])
    return (y == 10 * group)[group < 40].mean()


@pytest.mark.parametrize("method", ["nested.x", "satcat"])
def test_b9_a_lone_donor_gives_its_own_value(method):
    assert from_own_group(ours(tables.lone_donors(), ["sample", method])) == 1


@live
@pytest.mark.parametrize("method", ["nested.x", "satcat"])
def test_b9_r_draws_from_other_groups(method):
    assert from_own_group(in_r(tables.lone_donors(), ["sample", method], k=1000)) < 0.3


def test_b12_proper_polr_keeps_the_relation_with_one_predictor():
    release = ours(tables.grades(), ["sample", "polr"], proper=True)
    assert correlation(release) == pytest.approx(correlation(tables.grades()), abs=0.06)


@live
def test_b12_r_loses_the_relation():
    assert abs(correlation(in_r(tables.grades(), ["sample", "polr"], proper=True))) < 0.2


@pytest.mark.parametrize("method", ["parametric", "norm"])
@pytest.mark.parametrize("order", [["x", "y"], ["y", "x"]])
def test_c4_dates_are_modelled_as_numbers(method, order):
    table = tables.dates()
    release = ours(table, method, visit_sequence=order)
    assert release["y"].dtype == table["y"].dtype
    assert (release["y"] == release["y"].dt.normalize()).all()
    assert correlation(release.assign(y=release["y"].astype("int64"))) == pytest.approx(
        0.8, abs=0.05
    )


@live
def test_c4_r_stops_on_dates():
    code = "d[[2]] <- as.Date(d[[2]]); synthpop::syn(d, method = m, print.flag = FALSE)$m"
    assert evaluate(code, d=encode(tables.dates()), m="cart") == 1
    with pytest.raises(RError):
        evaluate(code, d=encode(tables.dates()), m="parametric")


def test_c5_pmm_works_without_proper():
    release = ours(tables.two_decimals(), "pmm")
    assert release["y"].isin(tables.two_decimals()["y"]).all()
    assert correlation(release) == pytest.approx(0.8, abs=0.05)


@live
def test_c5_r_stops_without_proper():
    assert correlation(in_r(tables.two_decimals(), "pmm", proper=True)) > 0.7
    with pytest.raises(RError):
        in_r(tables.two_decimals(), "pmm")


def test_c9_norm_takes_a_ten_thousandth():
    assert correlation(ours(tables.with_a_ten_thousandth(), "norm")) > 0.7


@live
def test_c9_r_stops_on_a_ten_thousandth():
    with pytest.raises(RError, match="subscript out of bounds"):
        in_r(tables.with_a_ten_thousandth(), "norm")


def two_classes():
    return tables.grades().assign(z=lambda table: np.arange(tables.N) % 3 == 0)


@pytest.mark.parametrize("proper", [False, True])
@pytest.mark.parametrize(
    ("table", "method"),
    [
        (two_classes, "parametric"),
        *((tables.counts, method) for method in ["norm", "pmm", *TRANSFORMS]),
        *((tables.factors, method) for method in ["polyreg", "satcat", "catall", "ipf"]),
    ],
)
def test_c15_one_row_can_be_drawn(table, method, proper):
    release = ours(table(), method, k=1, proper=proper)
    assert release.shape == (1, table().shape[1])
    assert release.notna().all(axis=None)


@live
def test_c15_r_stops_on_one_row():
    assert in_r(two_classes(), "parametric", k=20).n_rows == 20
    with pytest.raises(RError):
        in_r(two_classes(), "parametric", k=1)


@pytest.mark.parametrize("method", ["norm", "normrank", "pmm"])
def test_p1_a_predictor_far_from_zero_keeps_its_relation(method):
    release = ours(tables.years(), method)
    assert correlation(release) == pytest.approx(correlation(tables.years()), abs=0.05)


@live
def test_p1_rs_ridge_flattens_the_relation():
    assert correlation(in_r(tables.years(), "normrank")) < 0.2


def with_gap(release):
    return pd.DataFrame({"x": release["total"] - release["a"] - release["b"], "y": release["y"]})


def test_p2_a_relation_with_a_small_difference_is_kept():
    release = ours(tables.near_twins(), "norm")
    assert correlation(with_gap(release)) == pytest.approx(0.89, abs=0.04)


@pytest.mark.parametrize("method", ["logreg", "polyreg", "polr"])
def test_p2_a_dummy_that_matches_the_response_is_kept(method):
    release = ours(tables.matching_dummy(), ["sample", method])
    assert ((release["x"] == 1) == (release["y"] == 1)).mean() > 0.98


@live
def test_p2_r_drops_both():
    assert abs(correlation(with_gap(in_r(tables.near_twins(), "norm")))) < 0.2
    release = in_r(tables.matching_dummy(), ["sample", "logreg"])
    assert ((release["x"] == 1) == (release["y"] == 1)).mean() < 0.85


def more_predictors_than_rows():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(12, 16))).add_prefix("v")


@pytest.mark.parametrize("proper", [False, True])
def test_p3_a_regression_on_few_rows_keeps_its_noise(proper):
    table = more_predictors_than_rows()
    release = ours(table, "norm", k=500, proper=proper)
    assert np.linalg.matrix_rank(release.to_numpy(), tol=0.1) == 16
    assert release.std().max() < 20


@live
def test_p3_r_gives_empty_columns_on_few_rows():
    assert np.isnan(in_r(more_predictors_than_rows(), "norm")["v15"]).all()


def test_p4_proper_satcat_has_a_donor_in_every_group():
    release = ours(tables.rare_groups(), "satcat", proper=True, k=2000)
    assert (release["x"].cat.codes % 3 == release["y"].cat.codes).all()


@live
def test_p4_r_stops_where_the_bootstrap_misses_a_group():
    with pytest.raises(RError, match="no records in original"):
        in_r(tables.rare_groups(), "satcat", proper=True, k=2000)


@pytest.mark.parametrize("proper", [False, True])
def test_p5_normrank_keeps_the_few_values_beside_a_common_one(proper):
    table = tables.mostly_zero()
    release = ours(table, "normrank", k=10_000, proper=proper)
    assert release[["y", "z"]].mean().tolist() == pytest.approx(
        table[["y", "z"]].mean().tolist(), rel=0.35
    )
    assert release["z"].isin(table["z"]).all()
    assert correlation(release) == pytest.approx(correlation(table), abs=0.08)


@live
def test_p5_r_loses_them():
    table = tables.mostly_zero()
    assert in_r(table, "normrank", k=5000)["y"].mean() < table["y"].mean() / 10


def contradicted(release):
    return (np.asarray(release["x"], int) % 2 != np.asarray(release["y"], int)).mean()


def test_p6_proper_logreg_keeps_to_a_certain_relation():
    table, methods = tables.separated_by_a_level(), ["sample", "logreg"]
    made = syn(table, method=methods, proper=True, m=60, seed=1, protect=False)
    assert max(map(contradicted, made.tables)) < 0.07


@live
def test_p6_r_can_contradict_it():
    model = fit_r(
        encode(tables.separated_by_a_level()), Spec(method=["sample", "logreg"], proper=True)
    )
    assert any(contradicted(model.run(seed, None)) > 0.07 for seed in range(1, 61))
