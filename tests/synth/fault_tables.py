"""Tables on which R synthpop goes wrong whatever the method."""

import numpy as np
import pandas as pd

N = 500


def _normal(count):
    return np.random.default_rng(0).normal(size=(count, N))


def related(names="xyz"):
    """The last two columns correlate at 0.97."""
    *others, signal, noise = _normal(len(names))
    return pd.DataFrame(dict(zip(names, [*others, signal, signal + noise / 4], strict=True)))


def infinite():
    return related().assign(y=lambda t: t["y"].mask(t.index == 0, np.inf))


def tiny():
    return related().assign(y=lambda t: t["y"] * 1e-8)


def flag():
    return related().assign(y=lambda t: np.where(t["y"] > 0, 1, np.nan))


def shared_outlier():
    x, y = np.random.default_rng(0).random((2, N))
    x[0] = y[0] = 1e6
    return pd.DataFrame({"x": x, "y": y})


def two_decimals():
    return (50 + 8 * related("abc")).round(2)


def multiple():
    return related("abc").assign(d=lambda t: 2 * t["c"])


def multiple_with_gaps():
    return multiple().assign(d=lambda t: t["d"].mask(t["a"] > 0.8))


def two_shared_rows():
    a, b, c = _normal(3)
    b[251:], c[:249] = np.nan, np.nan
    return pd.DataFrame({"a": a, "b": b, "c": c})


def answers():
    """``job`` is sometimes missing, ``age`` too, and ``paid`` is unrelated to both."""
    a, b, c, d = _normal(4)
    return pd.DataFrame(
        {
            "size": (10 + 2 * d).round(),
            "age": np.where(np.arange(N) < 10, np.nan, (40 + 10 * a).round()),
            "job": pd.Categorical(np.select([b < -1, b < 0], [None, "care"], "trade")),
            "paid": pd.Categorical(np.where(c > 0, "yes", "no")),
        }
    )


def skipped():
    """``visits`` is 0 for the young and 1 for everyone else."""
    table = answers()[["size", "paid"]]
    return table.assign(visits=pd.Categorical((table["size"] >= 9).astype(int)))


def skipped_predictor():
    """``b`` is asked only where ``a`` is positive, and there it all but decides ``c``."""
    table = related("abc")
    return table.assign(b=table["b"].mask(table["a"] < 0))


def near_copy():
    """Where both are present ``c`` is almost ``b``, but the code -8 hides that from R at first."""
    a, b, noise = _normal(3)
    return pd.DataFrame({"a": a, "b": b, "c": np.where(a > 1, -8, b + noise / 1000)})


def survival():
    table = related("abc")
    time = np.exp(table["c"]).mask(table["a"] > 0)
    return table[["a", "b"]].assign(time=time, died=(_normal(4)[3] > 0).astype(int))


def dated(gaps):
    table = related("abc")
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta((100 * table["c"]).round(), "D")
    return table.assign(c=days.mask(table.index < gaps))
