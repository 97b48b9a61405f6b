"""The columns that a regression method uses: dummies, screened as synthpop screens them."""

from dataclasses import dataclass, field

import numpy as np

from synthparity.errors import InputError
from synthparity.fitting.design import Basis, Centred, Design, centred, main_effects
from synthparity.synth.methods.registry import Task
from synthparity.synth.screening import Screen

_MOST_COLUMNS = 1000
_CLEAR_RELATION = 25  # A squared t statistic


@dataclass(frozen=True, eq=False)
class Linear:
    """Linear predictors. The last axis of ``coefficients`` starts with the intercept."""

    design: Design
    coefficients: np.ndarray = field(repr=False)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Give their values for each row of ``values`` (variables, rows)."""
        return self.design.times(self.coefficients[..., 1:], values) + self.coefficients[..., :1]


def regressors(task: Task, rows: np.ndarray, responses: np.ndarray) -> tuple[Design, Centred]:
    """Give the design and its columns on ``rows``, to predict ``responses`` (any number, rows).

    R's screen drops a predictor that is nearly a combination of others, or that matches the
    response. Here one stays if the response clearly depends on it (P2).
    """
    features = task.features
    values = features.values if len(rows) == features.n_rows else features.values.take(rows, axis=1)
    # R's order: what it holds as numbers, which includes a complete logical, and then dummies.
    in_order = sorted(task.predictors, key=lambda j: not _is_number_in_r(task, j))
    design = main_effects(features.n_levels, in_order)
    if len(design) > _MOST_COLUMNS:
        widest = task.variables[max(in_order, key=features.n_levels.__getitem__)].name
        raise InputError(
            f"The regression for `{task.variables[task.target].name}` would have {len(design)} "
            f"terms, more than {_MOST_COLUMNS}. Group the categories of `{widest}`, give fewer "
            "predictors in `predictor_matrix`, or use cart."
        )
    x = centred(values, design)
    kept, dropped = Screen(x)(None, range(len(x)))
    if dropped:
        needed = _needed(x.take(kept + dropped).into_basis(), responses)[len(kept) :]
        kept = sorted(kept + [j for j, is_needed in zip(dropped, needed, strict=True) if is_needed])
    return (design, x) if len(kept) == len(x) else (design.take(kept), x.take(kept))


def _is_number_in_r(task: Task, variable: int) -> bool:
    found = task.variables[variable]
    return not found.n_levels or (found.column.kind == "logical" and found.n_levels == 2)


def _needed(basis: Basis, responses: np.ndarray) -> np.ndarray:
    """Tell which columns explain some response beyond what the earlier ones do."""
    needed = np.zeros(len(basis.aliased), bool)
    if (freedom := responses.shape[1] - basis.rank) > 0:
        effects = responses @ basis.vectors.T
        variance = ((responses - effects @ basis.vectors) ** 2).sum(axis=1, keepdims=True) / freedom
        needed[~basis.aliased] = (effects**2 > _CLEAR_RELATION * variance).any(axis=0)
    return needed[1:]
