"""Kraskov's second estimator, on distributions whose mutual information is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from scipy.special import digamma

from synthparity import InputError
from synthparity.measures.families import kraskov_mi
from synthparity.table import encode

N = 2000


def estimate(make, x=("x",), y=("y",)):
    """Average five samples, which leaves a standard error of about 0.01."""
    tables = [encode(pd.DataFrame(make(np.random.default_rng(seed)))) for seed in range(5)]
    return np.mean([kraskov_mi(table, x, y) for table in tables])


def known(value):
    return pytest.approx(value, abs=0.03)


@pytest.mark.parametrize("r", [0, 0.5, 0.9])
def test_two_normals(r):
    def make(rng):
        x = rng.normal(size=N)
        return {"x": 1e6 * x, "y": r * x + (1 - r * r) ** 0.5 * rng.normal(size=N)}

    assert estimate(make) == known(-np.log(1 - r * r) / 2)


def test_several_columns_together():
    def make(rng):
        a, b, noise = rng.normal(size=(3, N))
        return {"a": a, "b": b, "y": a + b + noise}

    assert estimate(make, x=("a", "b")) == known(np.log(3) / 2)


def test_a_number_and_a_class():
    def make(rng):
        y = rng.random(N) < 0.5
        return {"x": rng.normal(2.0 * y), "y": y}

    mixture = integrate.quad(
        lambda x: -(p := (stats.norm.pdf(x) + stats.norm.pdf(x, 2)) / 2) * np.log(p), -9, 11
    )[0]
    assert estimate(make) == known(mixture - stats.norm.entropy())


@pytest.mark.parametrize("flipped", [0, 0.1, 0.5])
def test_two_factors(flipped):
    def make(rng):
        x = rng.random(N) < 0.5
        return {"x": x, "y": x ^ (rng.random(N) < flipped)}

    assert estimate(make) == known(np.log(2) - stats.entropy([flipped, 1 - flipped]))


def test_gaps_carry_information():
    def make(rng):
        y = rng.random(N) < 0.5
        return {"x": np.where(y, np.nan, rng.normal(size=N)), "y": y}

    assert estimate(make) == known(np.log(2))


def test_it_is_the_published_formula():
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(size=(80, 2)).cumsum(1), columns=["x", "y"]
    )
    scaled = (frame / frame.std()).to_numpy().T
    apart = np.abs(scaled[:, :, None] - scaled[:, None]) + np.diag([np.inf] * 80)
    nearest = np.argsort(apart.max(axis=0))[None, :, :3]
    counts = (apart <= np.take_along_axis(apart, nearest, 2).max(2, keepdims=True)).sum(2)
    expected = digamma(3) - 1 / 3 - digamma(counts).sum(0).mean() + digamma(80)
    assert kraskov_mi(encode(frame), ["x"], ["y"]) == pytest.approx(expected)


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="more rows"):
        kraskov_mi(encode(pd.DataFrame({"x": [1.5, 2], "y": [3.5, 1]})), ["x"], ["y"])
