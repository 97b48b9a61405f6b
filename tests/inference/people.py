"""Simulated people for the tests of inference, and a way to fit them in live R."""

import numpy as np
import pandas as pd


def people(n=400, seed=0, slope=0.5):
    rng = np.random.default_rng(seed)
    age, town = rng.integers(20, 80, n), rng.integers(3, size=n)
    smokes = rng.random(n) < 0.2 + age / 200
    grade = np.digitize(age / 30 + rng.logistic(size=n), [0.5, 1.5, 2.5])
    return pd.DataFrame(
        {
            "age": age,
            "town": pd.Categorical.from_codes(town, ["north", "east", "west"]),
            "smokes": smokes,
            "grade": pd.Categorical.from_codes(grade, ["d", "c", "b", "a"], ordered=True),
            "visits": rng.poisson(1 + age / 40),
            "income": np.round(np.exp(rng.normal(10, 0.4, n))),
            "pulse": np.round(50 + slope * age + 4 * town + 3 * smokes + rng.normal(0, 5, n), 1),
        }
    )


_AS_SYNDS = """
named <- function(columns) list2DF(Map(function(cells, kind, labels) {
  if (kind == "logical") cells == 1
  else if (kind == "number") cells
  else factor(labels[cells + 1], labels, ordered = kind == "ordered")
}, columns, kinds, labels))
original <- named(original)
tables <- lapply(tables, named)
object <- measures_object(original, tables, codes, NULL)
object$proper <- FALSE
"""


def in_r(code, original, tables=None, codes=None):
    """Run ``code``, which sees ``original`` and a synthesis ``object`` under their own names."""
    from synthparity.rbridge import evaluate

    def columns(frame):
        return {
            name: (cells.cat.codes if cells.dtype == "category" else cells).to_numpy(float)
            for name, cells in frame.items()
        }

    def kind(cells):
        if cells.dtype == "category":
            return "ordered" if cells.cat.ordered else "factor"
        return "logical" if cells.dtype == bool else "number"

    return evaluate(
        _AS_SYNDS + code,
        original=columns(original),
        tables=[columns(table) for table in tables or [original]],
        codes=codes,
        kinds=[kind(cells) for _, cells in original.items()],
        labels={
            n: list(c.cat.categories) if c.dtype == "category" else "" for n, c in original.items()
        },
    )
