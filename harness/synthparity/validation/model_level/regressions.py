"""Our regressions against R's, by what each predicts for the original rows."""

import numpy as np
from scipy.special import expit

from synthparity.fitting.design import centred
from synthparity.synth.methods.linear import R_RIDGE, Matching, Normal, Transformed
from synthparity.synth.methods.logistic import Classes, Counts
from synthparity.synth.methods.regressors import Linear
from synthparity.synth.screening import Screen
from synthparity.validation.model_level.agreement import Agreement, Pair

METHODS = (
    *("norm", "normrank", "lognorm", "sqrtnorm", "cubertnorm", "pmm"),
    *("logreg", "polyreg", "polr"),
)
MEANS = 1e-6  # In residual standard deviations
LOGIT_PROBABILITIES = 1e-6
# multinom and polr stop once a step gains less than 1e-8 of the deviance, short of the optimum.
CLASS_PROBABILITIES = 5e-3


def compare(pair: Pair) -> Agreement:
    """Compare fitted means or probabilities, unless a known difference changes the model."""
    fitted, task = pair.fitted, pair.task
    values = task.features.values[:, task.row_numbers]
    if isinstance(fitted, Transformed) and fitted.is_ordinary:
        return _not_compared("one value has its own model (B3, P5)")
    assert isinstance(fitted, Transformed | Matching | Classes | Counts)
    linear = fitted.linear if isinstance(fitted, Classes | Counts) else fitted.normal.estimate
    x = linear.design.matrix(values)
    if Screen(centred(np.vstack([x, values[task.target]])))(len(x), range(len(x)))[1]:
        return _not_compared("R drops a predictor that matters (P2)")
    if isinstance(fitted, Classes) and "probabilities" in pair.r_fit:
        return _compare_classes(fitted.link(linear(values)), pair.r_fit["probabilities"])
    if (terms := len(pair.r_fit["coefficients"])) != len(x) + 1:
        return Agreement(problems=(f"R's model has {terms} terms, Python's {len(x) + 1}",))
    theirs = _in_our_units(pair, linear)
    if not isinstance(fitted, Classes | Counts):
        return _compare_normal(pair, fitted.normal, np.vstack([np.ones(x.shape[1]), x]), theirs)
    log_odds = theirs[0] + theirs[1:] @ (x - x.mean(axis=1, keepdims=True))
    gap = np.abs(expit(linear(values)) - expit(log_odds)).max()
    return _judge("probabilities", gap, LOGIT_PROBABILITIES)


def _not_compared(why: str) -> Agreement:
    return Agreement({f"more not compared, as {why}": 1}, compared=False)


def _in_our_units(pair: Pair, linear: Linear) -> np.ndarray:
    variables = (pair.task.variables[j] for j in linear.design.variables)
    scales = [1 if v.n_levels else pair.scales.get(v.column.name, 1) for v in variables]
    return pair.r_fit["coefficients"] * [1, *scales]


def _compare_classes(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    if len(theirs) == 1:
        theirs = np.vstack([1 - theirs, theirs])
    if len(theirs) != len(ours):
        return Agreement(problems=(f"R's model has {len(theirs)} classes, Python's {len(ours)}",))
    gap = np.abs(ours - theirs[:, : ours.shape[1]]).max()
    return _judge("probabilities", gap, CLASS_PROBABILITIES)


def _compare_normal(pair: Pair, normal: Normal, x: np.ndarray, theirs: np.ndarray) -> Agreement:
    ours, sigma, theirs = normal.estimate.coefficients @ x, normal.sigma, theirs @ x
    x = x / np.linalg.norm(x, axis=1, keepdims=True)
    ridge = R_RIDGE if pair.task.options.ridge is None else pair.task.options.ridge

    def with_ridge(y: np.ndarray) -> np.ndarray:
        return np.linalg.solve(x @ x.T + ridge * np.eye(len(x)), x @ y) @ x

    outcome = "fitted means"
    if normal.ridge != ridge:
        outcome = "fitted means once given R's ridge (P1)"
        ours, exact = with_ridge(ours), ours
        sigma = np.sqrt(sigma**2 + np.sum((ours - exact) ** 2) / (len(ours) - len(x) - 1))
    if pair.task.variables[pair.task.target].column.name in pair.scales:
        # R's response is then a multiple of ours or, as a logarithm, ours plus a constant.
        both = np.column_stack([ours, with_ridge(np.ones(len(ours)))])
        weights = np.linalg.lstsq(both, theirs)[0]
        gap = np.abs(both @ weights - theirs).max() / pair.r_fit["sigma"][0]
        return _judge(f"{outcome} up to their units (B1)", gap, MEANS)
    gap = max(np.abs(ours - theirs).max(), abs(sigma - pair.r_fit["sigma"][0]))
    return _judge(outcome, gap / sigma, MEANS)


def _judge(what: str, gap: float, tolerance: float) -> Agreement:
    if gap <= tolerance:
        return Agreement({f"with equal {what}": 1})
    return Agreement(problems=(f"the {what} differ from R's by up to {gap:.3g}",))
