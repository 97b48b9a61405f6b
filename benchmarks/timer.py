"""Times one Python statement on the tables of the working directory, in any environment.

``python timer.py SETUP STATEMENT`` prints each warm run's seconds. The tables are ``d`` (original),
``s`` (synthetic) and ``h`` (holdout).
"""

import sys
import time
import warnings
from pathlib import Path

import pandas as pd

RUNS, BUDGET = 15, 2.0


def read(name: str) -> pd.DataFrame:
    kinds = pd.read_csv("kinds.csv")["kind"]
    types = {j: "category" for j, kind in enumerate(kinds) if kind != "number"}
    table = pd.read_csv(name, dtype=types, keep_default_na=False, na_values="")
    for column in table.columns[kinds == "ordered"]:
        table[column] = table[column].cat.as_ordered()
    return table


def main(setup: str, statement: str) -> None:
    warnings.simplefilter("ignore")
    files = {"d": "original.csv", "s": "synthetic.csv", "h": "holdout.csv"}
    scope = {name: read(file) for name, file in files.items() if Path(file).exists()}
    exec(setup, scope)

    def once() -> float:
        start = time.perf_counter()
        exec(statement, scope)
        return time.perf_counter() - start

    # A first run that is long anyway counts: lazy imports are a small part of it.
    times = [first] if (first := once()) > 4 * BUDGET else []
    while len(times) < RUNS and sum(times) < BUDGET:
        times.append(once())
    print("\nseconds", *times)


if __name__ == "__main__":
    main(*sys.argv[1:])
