"""Tables that show how the regression, group and table methods differ from R's."""

import numpy as np
import pandas as pd

from synthparity import Spec, syn
from synthparity.rbridge import fit_r
from synthparity.table import encode

N = 1000


def ours(table, method, **arguments):
    return syn(table, method=method, **{"seed": 1, "protect": False, **arguments}).tables[0]


def in_r(table, method, k=None, **arguments):
    """Give the encoded release of real R."""
    return fit_r(encode(table), Spec(method=method, **arguments)).run(1, k)


def related(y):
    """Give a normal ``x``, and ``y(signal)`` for a signal whose correlation with it is 0.8."""
    x, noise = np.random.default_rng(0).normal(size=(2, N))
    return pd.DataFrame({"x": x, "y": y(0.8 * x + 0.6 * noise)})


def correlation(table, first="x", second="y"):
    columns = (pd.Series(table[name]) for name in (first, second))
    return np.corrcoef([c.cat.codes if c.dtype == "category" else c for c in columns])[0, 1]


def incomes(zeros):
    table = related(lambda signal: np.exp(10 + signal / 2).round())
    table.loc[table["x"].nsmallest(zeros).index, "y"] = 0
    return table


def counts():
    return related(lambda signal: np.exp(2 + signal / 2).round())


def two_decimals():
    return related(lambda signal: (50 + 8 * signal).round(2))


def with_a_ten_thousandth():
    table = two_decimals()
    table.loc[0, "y"] = 0.0001
    return table


def grades():
    return related(lambda signal: pd.qcut(signal, 4, labels=list("abcd")))


def dates():
    return related(
        lambda signal: pd.Timestamp("2020-01-01") + pd.to_timedelta((100 * signal).round(), "D")
    )


def lone_donors():
    """Forty groups of one person, whose ``y`` is ten times the group's number."""
    group = np.append(np.arange(40), np.full(60, 40))
    y = 10.0 * group + (group == 40) * np.arange(100) ** 2
    return pd.DataFrame({"x": pd.Categorical(group), "y": y})


def rare_groups():
    """Groups of two, some of which any bootstrap misses."""
    group = np.arange(100) // 2
    return pd.DataFrame({"x": pd.Categorical(group), "y": pd.Categorical(group % 3)})


def years():
    """``x`` is far from 0 for its spread, as a calendar year is."""
    table = two_decimals()
    return table.assign(x=(2020 + 2 * table["x"]).round())


def near_twins():
    """``y`` depends on the small difference of two predictors."""
    a, gap, noise = np.random.default_rng(0).normal(size=(3, N))
    b = np.random.default_rng(1).normal(size=N)
    return pd.DataFrame({"a": a, "b": b, "total": a + b + gap / 1000, "y": gap + noise / 2})


def matching_dummy():
    """``y`` says whether ``x`` is at its second level."""
    x = np.random.default_rng(0).integers(4, size=N)
    return pd.DataFrame({"x": pd.Categorical(x), "y": pd.Categorical((x == 1).astype(int))})


def mostly_zero():
    """``y`` is a flag held as a number, and ``z`` an amount that few people have."""
    table = related(lambda signal: (signal > 1.5).astype(int))
    return table.assign(z=np.roll(table["y"], 1) * (100 + np.arange(N) // 10))


def separated_by_a_level():
    """``y`` is certain at every level of ``x``."""
    x = np.arange(400) % 8
    return pd.DataFrame({"x": pd.Categorical(x), "y": pd.Categorical(x % 2)})


def factors():
    a, b, c = np.random.default_rng(0).integers(3, size=(3, 300))
    return pd.DataFrame({"a": a, "b": (a + (b == 0)) % 3, "c": np.minimum(a, c)}).astype("category")
