"""The tree and forest methods as a user meets them."""

import numpy as np
import pandas as pd
import pytest

from synth.parametric_tables import correlation, ours, two_decimals
from synthparity.errors import InputError
from synthparity.rbridge import fit_r
from synthparity.spec import Spec
from synthparity.synth.engine import fit_python
from synthparity.synth.methods import forests
from synthparity.table import encode
from synthparity.validation.case import Case
from synthparity.validation.cases.trees import follow_up
from synthparity.validation.datasets import clinic
from synthparity.validation.model_level import check_fits
from synthparity.validation.reference import run_live

FEW_TREES = {"ranger_num_trees": 10}
METHODS = ["cart", "ctree", "rf", "bag", "ranger"]


@pytest.mark.parametrize("proper", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_a_mixed_table_keeps_its_types_values_and_relations(method, proper):
    table = clinic()
    made = ours(table, method, proper=proper, k=3000, cont_na={"cost": -8}, **FEW_TREES)
    assert made.dtypes.equals(table.dtypes)
    assert all(made[name].isin(table[name]).all() for name in table)
    for pair in (("age", "severity"), ("severity", "cost")):
        # As in R, trees that try one predictor at random weaken a relation.
        least = 0.3 if method in ("rf", "ranger") else 0.6
        assert least < correlation(made, *pair) / correlation(table, *pair) < 1.3


@pytest.mark.parametrize("method", METHODS)
def test_smoothing_moves_values_off_the_real_ones(method):
    table = two_decimals()
    made = ours(table, method, smoothing={"y": "density"}, **FEW_TREES)
    assert made["y"].isin(table["y"]).mean() < 0.5
    assert correlation(made) > 0.65


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rows", [2, 3, 7])
def test_a_tiny_table_works(method, rows):
    table = clinic().head(rows)
    made = ours(table, method, k=20, **FEW_TREES)
    assert made["cost"].isin(table["cost"]).all()


@pytest.mark.parametrize("method", ["rf", "ranger"])
def test_a_seed_fixes_a_forest_whatever_the_threads_and_the_trees_kept(method, monkeypatch):
    made = []
    for threads, kept_rows in (("1", 10**7), ("3", 0), ("2", 12_000)):
        monkeypatch.setenv("SYNTHPARITY_THREADS", threads)
        monkeypatch.setattr(forests, "_KEPT_ROWS", kept_rows)
        made.append(ours(clinic(), method, **FEW_TREES))
    assert made[0].equals(made[1])
    assert made[0].equals(made[2])


def test_a_donor_is_drawn_evenly_from_the_pooled_leaves():
    table = encode(two_decimals().head(60))
    task = fit_python(table, Spec(method="rf")).program.steps[-1].task
    fitted, row = forests.fit_rf(task, np.random.default_rng(0)), table.values[:, :1]
    pool = table["y"][np.concatenate([tree.rows_of(tree.route(row)[0]) for tree in fitted.kept])]
    drawn = fitted.draw(row.repeat(100_000, axis=1), np.random.default_rng(1))
    (values, counts), (found, times) = (np.unique(y, return_counts=True) for y in (pool, drawn))
    assert found.tolist() == values.tolist()
    assert times / len(drawn) == pytest.approx(counts / len(pool), abs=0.005)


@pytest.mark.parametrize("proper", [False, True])
def test_survctree_takes_time_and_event_from_one_donor(proper):
    table = follow_up()
    made = ours(table, {"months": "survctree"}, event={"months": "relapsed"}, proper=proper)
    pairs = [set(zip(t["months"], t["relapsed"], strict=True)) for t in (made, table)]
    assert pairs[0] <= pairs[1]
    assert correlation(made, "age", "months") < -0.2


@pytest.mark.parametrize(
    "option",
    ["rf_ntree", "bag_mtry", "ranger_num_trees", "ranger_sample_fraction", "ctree_minbucket"],
)
def test_a_bad_option_is_refused_by_name(option):
    method, name = option.split("_", 1)
    with pytest.raises(InputError, match=name):
        ours(clinic(), method, **{option: 0})


@pytest.mark.live
def test_ctree_on_ordered_predictors_splits_as_party_does():
    def graded():
        table = clinic()
        grades = {name: pd.qcut(table[name], 5, labels=False) for name in ("age", "cost")}
        return table[["severity"]].assign(
            **{name: pd.Categorical(codes, ordered=True) for name, codes in grades.items()},
            ward=table["ward"],
        )

    case = Case("graded", "ordered predictors", graded, Spec(method="ctree"))
    (check,) = check_fits(fit_python(case.original, case.engine_spec), run_live(case, count=1))
    assert check.verdict == "pass"
    assert check.figures["counts"]["identical splits"] >= 6


@pytest.mark.live
@pytest.mark.parametrize("method", ["rf", "bag", "ranger"])
@pytest.mark.parametrize("target", ["bmi", "smoker", "outcome"])
def test_a_row_gets_its_own_value_back_as_often_as_in_r(method, target):
    """This share follows the sizes of the leaves closely, and is what a forest gives away."""
    predictors = ["age", "ward", "cost"]
    table = encode(clinic().dropna()[[*predictors, target]])
    spec = Spec(method={**dict.fromkeys(predictors, ""), target: method}, **FEW_TREES)

    def share(engine, count):
        model, seeds = engine(table, spec), np.random.SeedSequence(0).spawn(count)
        return np.mean([model.release(s)(table.n_rows)[target] == table[target] for s in seeds])

    assert share(fit_python, 100) == pytest.approx(share(fit_r, 12), abs=0.03)
