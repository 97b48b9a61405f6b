"""The regressions against their definitions, and against R's own fitting functions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from synthparity.fitting.class_regression import (
    multinomial,
    multinomial_probabilities,
    ordered_probabilities,
    proportional_odds,
)
from synthparity.fitting.design import NUMBER, main_effects, orthonormal
from synthparity.fitting.regression import least_squares, logit
from synthparity.rbridge import evaluate

seeds = st.integers(0, 10_000)


def simulated(seed, rows=200, columns=3, classes=4):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(columns, rows)) + rng.normal(size=rows)
    latent = rng.normal(size=columns) @ x / columns**0.5 + rng.logistic(size=rows)
    y = np.argsort(np.argsort(latent)) * classes // rows
    return x + 2, y, rng.integers(1, 4, rows).astype(float)


def with_ones(x):
    return np.vstack([np.ones(x.shape[1]), x])


def test_a_factor_has_a_dummy_for_every_level_but_its_first():
    design = main_effects(np.array([3, 0, 1]), [1, 0])
    assert design.levels.tolist() == [NUMBER, 1, 2]
    values = np.array([[0.0, 1, 2], [5, 6, 7], [0, 0, 0]])
    assert design.matrix(values).tolist() == [[5, 6, 7], [0, 1, 0], [0, 0, 1]]


@given(seeds, st.sets(st.integers(0, 5)), st.sampled_from([(), (3,)]))
def test_looking_up_slopes_equals_the_product_with_any_part_of_the_design(seed, kept, classes):
    rng = np.random.default_rng(seed)
    design = main_effects(np.array([5, 0, 2]), [1, 0, 2]).take(sorted(kept))
    values = np.array([rng.integers(5, size=40), rng.normal(size=40), rng.integers(2, size=40)])
    slopes = rng.normal(size=(*classes, len(design)))
    assert np.allclose(design.times(slopes, values), slopes @ design.matrix(values))


@given(seeds, st.booleans())
def test_the_later_of_aliased_columns_is_dropped(seed, intercept):
    a, b, c = simulated(seed)[0]
    x = np.array([a, 0 * a, b, 1e6 * (a - 3 * b), c, 0 * a + 0.1])
    basis = orthonormal(x, intercept=intercept)
    assert basis.aliased[-6:].tolist() == [False, True, False, True, False, intercept]
    assert np.allclose(basis.vectors @ basis.vectors.T, np.eye(4))
    assert np.allclose(basis.to_columns.T @ (with_ones(x) if intercept else x), basis.vectors)


@given(seeds, st.sampled_from([1e-200, 1e-9, 1e9, 1e200]))
def test_fits_do_not_depend_on_units_or_origin(seed, unit):
    x, y, weights = simulated(seed)
    pairs = (least_squares, y), (logit, y // 2), (multinomial, y), (proportional_odds, y)
    for fit, response in pairs:
        plain, moved = (fit(orthonormal(z), response, weights) for z in (x, (x + 1e6) * unit))
        assert np.allclose(plain.linear, moved.linear, atol=1e-6)


@pytest.mark.parametrize(("rows", "columns", "classes"), [(200, 3, 2), (200, 3, 4), (2000, 25, 8)])
def test_multinomial_residuals_are_orthogonal_to_the_design(rows, columns, classes):
    x, y, weights = simulated(1, rows, columns, classes)
    fit = multinomial(orthonormal(x), y, weights)
    residuals = np.eye(classes)[y].T - multinomial_probabilities(fit.coefficients @ with_ones(x))
    assert fit.converged
    assert np.abs(residuals * weights @ with_ones(x).T).max() < 1e-3


@given(seeds)
def test_with_two_classes_the_three_logits_agree(seed):
    x, y, weights = simulated(seed, classes=2)
    basis = orthonormal(x)
    ones = expit(logit(basis, y, weights).linear)
    assert np.allclose(multinomial_probabilities(multinomial(basis, y, weights).linear)[1], ones)
    *slopes, cut = proportional_odds(basis, y, weights).coefficients
    assert np.allclose(ordered_probabilities(slopes @ x, np.array([cut]))[1], ones)


@pytest.mark.parametrize("rows", [60, 3000])
def test_separated_classes_are_fitted_almost_exactly(rows):
    x = simulated(2, rows, 20)[0]
    y = np.argsort(np.argsort(x[0])) * 6 // rows
    for fit, response in (logit, y // 3), (multinomial, y), (proportional_odds, y):
        assert fit(orthonormal(x), response).deviance < 1e-3


@pytest.mark.live
@pytest.mark.parametrize(
    ("fit", "classes", "code", "tolerance"),
    [
        (least_squares, 50, "lm(y ~ x, weights = w)", 1e-10),
        (logit, 2, "glm(y ~ x, binomial, weights = w)", 1e-10),
        (
            multinomial,
            4,
            "nnet::multinom(factor(y) ~ x, weights = w, reltol = 1e-14, Hess = TRUE)",
            1e-5,
        ),
        (proportional_odds, 4, "MASS::polr(factor(y) ~ x, weights = w, Hess = TRUE)", 1e-3),
    ],
)
def test_coefficients_covariance_and_deviance_are_rs(fit, classes, code, tolerance):
    x, y, weights = simulated(3, classes=classes)
    r = evaluate(
        f"f <- {code}; list(b = c(t(coef(f)), f$zeta), v = vcov(f), d = deviance(f))",
        x=x.T,
        y=y,
        w=weights,
    )
    ours = fit(orthonormal(x), y, weights, covariance=True)
    assert np.allclose(ours.coefficients.ravel(), r["b"], rtol=0, atol=tolerance)
    assert np.allclose(ours.covariance, r["v"], rtol=0, atol=tolerance)
    assert ours.deviance == pytest.approx(r["d"], rel=tolerance)
