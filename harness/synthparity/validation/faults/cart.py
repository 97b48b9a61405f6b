"""Mistakes that ports of synthpop's cart make."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from synthparity.fitting.tree import CHILD
from synthparity.spec import Draw, Engine, Model, Plan, Spec
from synthparity.synth.engine import fit_python
from synthparity.synth.methods import Fitted, Task
from synthparity.synth.methods.cart import TreeDonors
from synthparity.table import Table
from synthparity.validation.fault import Fault, damaged, misconfigured, refitted


def _with_trees(swap: Callable[[Task, TreeDonors], Fitted]) -> Engine:
    return refitted(lambda task, fit: swap(task, fit) if isinstance(fit, TreeDonors) else fit)


def _leaf_means(task: Task, fitted: TreeDonors) -> Fitted:
    if not fitted.numeric:
        return fitted
    means = fitted.observed.copy()
    for leaf in np.flatnonzero(fitted.tree.nodes[:, CHILD] == 0):
        rows = fitted.tree.rows_of(int(leaf))
        means[rows] = means[rows].mean()
    return replace(fitted, observed=means)


class _OneHotTree:
    """Donors from the leaves of a scikit-learn tree, set as near to rpart as it can be."""

    def __init__(self, task: Task, _: TreeDonors) -> None:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        self._task, features, size = task, task.features, task.options.minbucket
        kind = DecisionTreeClassifier if features.n_levels[task.target] else DecisionTreeRegressor
        real = features.values[:, task.row_numbers]
        self._tree = kind(min_samples_leaf=size, min_samples_split=3 * size, random_state=0)
        leaves = self._tree.fit(self._design(real), real[task.target]).apply(self._design(real))
        order = np.argsort(leaves, kind="stable")
        self._leaves, self._donors = leaves[order], real[task.target, order]

    def _design(self, values: np.ndarray) -> np.ndarray:
        levels = self._task.features.n_levels
        return np.column_stack(
            [
                values[j, :, None] == np.arange(levels[j]) if levels[j] else values[j]
                for j in self._task.predictors
            ]
        ).astype(np.float32)

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        leaves = self._tree.apply(self._design(values))
        first, last = (np.searchsorted(self._leaves, leaves, side) for side in ("left", "right"))
        return self._donors[rng.integers(first, last)]


def _dropped_predictor(original: Table, spec: Spec) -> Model:
    names = original.schema.names
    used = {name: [n for n in names[:j] if n != names[2]] for j, name in enumerate(names)}
    return fit_python(original, spec.changed(predictor_matrix=used))


def _reversed_order(original: Table, spec: Spec) -> Model:
    return fit_python(original, spec.changed(visit_sequence=original.schema.names[::-1]))


def _independent_gaps(original: Table, release: Table, rng: np.random.Generator) -> Table:
    values = release.values.copy()
    for column in values:
        missing = np.isnan(column)
        column[missing] = rng.choice(column[~missing], missing.sum())
        column[rng.permutation(missing)] = np.nan
    return Table(release.schema, values)


def _bootstrap(original: Table, release: Table, rng: np.random.Generator) -> Table:
    return original.take(rng.integers(original.n_rows, size=release.n_rows))


@dataclass(frozen=True)
class _DeafToSeeds:
    """Gives one release for every seed."""

    inner: Model

    @property
    def plan(self) -> Plan:
        return self.inner.plan

    def release(self, seed: np.random.SeedSequence) -> Draw:
        return self.inner.release(np.random.SeedSequence(0))


FAULTS = (
    *(
        Fault(
            f"minbucket-{n}",
            f"leaves of {n} rows in place of 5",
            "wdbc",
            misconfigured(cart_minbucket=n),
        )
        for n in (4, 7, 10)
    ),
    Fault("pruned", "rpart's own cp of 0.01", "wdbc", misconfigured(cart_cp=0.01)),
    Fault("dropped-predictor", "the third column predicts nothing", "wdbc", _dropped_predictor),
    Fault("leaf-means", "leaf means in place of donors", "wdbc", _with_trees(_leaf_means)),
    Fault("reversed-order", "columns visited from the last", "wdbc", _reversed_order),
    Fault("verbatim-copy", "the original itself", "wdbc", damaged(lambda original, *_: original)),
    Fault("bootstrap", "real rows, resampled", "wdbc", damaged(_bootstrap)),
    Fault("one-hot", "scikit-learn trees on one-hot factors", "anes96", _with_trees(_OneHotTree)),
    Fault(
        "independent-gaps",
        "missing values drawn independently",
        "cohort",
        damaged(_independent_gaps),
    ),
    # Under cart, donors keep the codes intact, which moves the releases by only about a margin.
    Fault(
        "ignored-codes",
        "`cont_na` codes modelled as numbers",
        "parametric",
        misconfigured(cont_na={}),
    ),
    Fault(
        "unasked-proper", "`proper` though it was not asked for", "cart", misconfigured(proper=True)
    ),
    Fault("ignored-proper", "`proper` has no effect", "cart-proper", misconfigured(proper=False)),
    Fault("modelled-sample", "cart in place of sample", "sample", misconfigured(method="cart")),
    Fault(
        "ignored-matrix",
        "`predictor_matrix` has no effect",
        "sequence",
        misconfigured(predictor_matrix=None),
    ),
    Fault(
        "ignored-seed",
        "one release for every seed",
        "cart",
        lambda *given: _DeafToSeeds(fit_python(*given)),
    ),
)
