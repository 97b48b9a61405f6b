"""Models that tell one table's rows from another's, each giving in-sample propensity scores."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from synthparity.errors import InputError
from synthparity.fitting.features import Features
from synthparity.fitting.tree import Tree

_ALIASED = 1e-11  # Of a column's sum of squares, the share that the others may leave unexplained.
_CONVERGED = 1e-8
_LARGEST_LOGIT = 30


@dataclass(frozen=True, eq=False)
class Fit:
    """Groups of rows that share a score, with how many of them have each label."""

    zeros: np.ndarray
    ones: np.ndarray
    score: np.ndarray
    converged: bool = True


def tree_fit(tree: Tree, features: Features, label: np.ndarray) -> Fit:
    """Score each leaf by its share of ones."""
    leaf = tree.route(features.values)
    sizes, ones = np.bincount(leaf), np.bincount(leaf, label)
    sizes, ones = sizes[sizes > 0], ones[sizes > 0]
    return Fit(sizes - ones, ones, ones / sizes)


def logit_basis(
    features: Features, variables: Sequence[int], maxorder: int, max_params: int
) -> np.ndarray:
    """Give an orthonormal basis (rank, rows) of the design with interactions up to ``maxorder``."""
    from scipy.linalg import lapack, solve_triangular

    present = {v: np.unique(features.values[v]) for v in variables if features.n_levels[v]}
    widths = [len(present[v]) - 1 if v in present else 1 for v in variables]
    per_order = np.ones(1)
    for width in widths:
        per_order = np.convolve(per_order, [1, width])[: maxorder + 2]
    if (size := per_order.sum()) > max_params:
        raise InputError(
            f"The logit model would have {size:,.0f} parameters, more than `max_params`. Use "
            "method='cart' or maxorder=0, name fewer `vars`, or raise `max_params`."
        )
    blocks = [
        features.values[v] == present[v][1:, None] if v in present else _scaled(features.values[v])
        for v in variables
    ]
    columns = [np.ones((1, features.n_rows))]
    for order in range(1, min(maxorder + 1, len(blocks)) + 1):
        for first, *others in combinations(blocks, order):
            for block in others:
                first = (first[:, None] * block).reshape(-1, features.n_rows)
            columns.append(first)
    design = np.concatenate(columns)
    products = design @ design.T
    norms = np.sqrt(np.where(products.diagonal() > 0, products.diagonal(), 1))
    factor, pivots, rank, _ = lapack.dpstrf(products / np.outer(norms, norms), _ALIASED, lower=1)
    kept = pivots[:rank] - 1
    inverse = solve_triangular(factor[:rank, :rank], np.diag(1 / norms[kept]), lower=True)
    return inverse @ design[kept]


def logit_fitter(basis: np.ndarray, maxit: int) -> Callable[[np.ndarray], Fit]:
    """Prepare unpenalised logistic fits that start and stop as R's ``glm`` does.

    Following its steps keeps the scores equal to R's even where the classes can be separated, and
    the coefficients therefore have no limit.
    """
    from scipy.linalg import LinAlgError, cho_factor, cho_solve, pinvh
    from scipy.special import expit

    def fit(label: np.ndarray) -> Fit:
        sign = 2 * label - 1
        logit, deviance = sign * math.log(3), 2 * len(label) * math.log(4 / 3)
        offset, coefficients = logit, np.zeros(len(basis))  # The start lies outside the model.
        for _ in range(maxit):
            held = np.clip(logit, -_LARGEST_LOGIT, _LARGEST_LOGIT)
            weight = expit(held) * expit(-held)
            weighted = basis * np.sqrt(weight)
            curvature = weighted @ weighted.T
            slope = basis @ (weight * offset + sign * expit(-sign * held))
            try:
                step = cho_solve(cho_factor(curvature), slope)
            except LinAlgError:
                step = pinvh(curvature) @ slope
            for _ in range(30):  # Unlike R, halve a step that overshoots.
                logit = (coefficients + step) @ basis
                reached = 2 * np.logaddexp(0, -sign * logit).sum()
                if offset.any() or reached <= deviance * (1 + _CONVERGED):
                    break
                step /= 2
            converged = abs(reached - deviance) < _CONVERGED * (reached + 0.1)
            coefficients, deviance, offset = coefficients + step, reached, np.zeros(len(label))
            if converged:
                break
        # Rounding error must not rank rows that the model cannot tell apart.
        order = np.argsort(logit)
        starts = np.flatnonzero(np.diff(logit[order], prepend=-np.inf) > 1e-11)
        ones = np.add.reduceat(label[order], starts)
        zeros = np.diff(starts, append=len(label)) - ones
        return Fit(zeros, ones, expit(logit[order[starts]]), bool(converged))

    return fit


def _scaled(values: np.ndarray) -> np.ndarray:
    """Centre a number, and bring it within -1 and 1, so that its products lose no digits."""
    centred = values - np.median(values)
    return centred[None] / np.abs(centred).max()
