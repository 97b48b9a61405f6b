"""The tables that the benchmark times. ``python tables.py NAME FOLDER`` writes one."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd


def mixed(rows: int, columns: int = 20, seed: int = 0) -> pd.DataFrame:
    """Simulate dependent columns, alternately numbers and factors of 2 to 8 levels."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(4, rows))
    table = {}
    for j in range(columns):
        signal = rng.normal(size=4) @ hidden / 2 + rng.normal(size=rows)
        if j % 2 == 0:
            table[f"x{j}"] = np.round(50 + 10 * signal, 2)
        else:
            levels = 2 + (j // 2) % 7
            codes = rng.permutation(levels)[pd.qcut(signal, levels, labels=False)]
            table[f"f{j}"] = pd.Categorical.from_codes(codes, list("abcdefgh"[:levels]))
    return pd.DataFrame(table)


def _positive(rows: int) -> pd.DataFrame:
    table = mixed(rows)
    return table.assign(**{name: (table[name] + 100).round(2) for name in table.columns[::2]})


def _ordered(rows: int) -> pd.DataFrame:
    table = mixed(rows)
    return table.assign(**{name: table[name].cat.as_ordered() for name in table.columns[1::2]})


def _gappy(rows: int) -> pd.DataFrame:
    return mixed(rows).mask(np.random.default_rng(1).random((rows, 20)) < 0.15)


def _factors_first(rows: int) -> pd.DataFrame:
    table = mixed(rows)
    return table[[*table.columns[1::2], *table.columns[::2]]]


def _survival(rows: int) -> pd.DataFrame:
    table = _positive(rows)
    return table.assign(event=(table.pop("f15") == "a").astype(int), time=table.pop("x18"))


def _levels(rows: int, levels: int, columns: int = 20) -> pd.DataFrame:
    table = mixed(rows, columns)
    codes = np.random.default_rng(2).permutation(levels)[pd.qcut(table["x0"], levels, labels=False)]
    return table.assign(x0=pd.Categorical.from_codes(codes, [f"g{n}" for n in range(levels)]))


def _wdbc() -> pd.DataFrame:
    from synthparity.validation.datasets import wdbc

    return wdbc().rename(columns=lambda name: name.replace(" ", "_"))


def _wdbc_grouped() -> pd.DataFrame:
    """Give WDBC with its first four numbers in quartiles, for the methods of factors."""
    table = _wdbc()
    groups = {name: pd.qcut(table.pop(name), 4, list("abcd")) for name in table.columns[1:5]}
    return pd.DataFrame(groups).astype(str).join(table)


def _sd2011() -> pd.DataFrame:
    from synthparity.rbridge import package_data

    return package_data("SD2011")


def _randhie() -> pd.DataFrame:
    from statsmodels.datasets import randhie

    return randhie.load_pandas().data


_SIMULATED: dict[str, Callable[..., pd.DataFrame]] = {
    "mixed": mixed,
    "positive": _positive,
    "ordered": _ordered,
    "gappy": _gappy,
    "factors-first": _factors_first,
    "survival": _survival,
    "levels": _levels,
    "numeric": lambda rows: mixed(rows, 40).iloc[:, ::2],
    "categorical": lambda rows: mixed(rows, 40).iloc[:, 1::2],
}
_REAL = {
    "wdbc": _wdbc,
    "wdbc-grouped": _wdbc_grouped,
    "wdbc-numbers": lambda: _wdbc().select_dtypes("number"),
    "sd2011": _sd2011,
    "randhie": _randhie,
}


def write(name: str, folder: Path) -> None:
    """Write ``original.csv``, and ``kinds.csv`` so that every side reads the same types.

    ``name`` is a real table's, a file's, or a simulation's with its arguments: ``mixed:1000:20``.
    ``pair:ROWS:COLUMNS[:LEVELS]`` also writes a holdout and a synthetic table.
    """
    from synthparity import read_table, syn

    kind, *sizes = name.split(":")
    if kind == "pair":
        rows, columns, *levels = map(int, sizes)
        both = _levels(2 * rows, levels[0], columns) if levels else mixed(2 * rows, columns)
        table = both[:rows]
        both[rows:].to_csv(folder / "holdout.csv", index=False)
        syn(table, seed=1).tables[0].to_csv(folder / "synthetic.csv", index=False)
    elif kind in _SIMULATED:
        table = _SIMULATED[kind](*map(int, sizes))
    else:
        table = _REAL[name]() if name in _REAL else read_table(name)
    table.to_csv(folder / "original.csv", index=False)
    kinds = [_kind(table[name]) for name in table]
    pd.DataFrame({"kind": kinds}).to_csv(folder / "kinds.csv", index=False)


def _kind(column: pd.Series) -> str:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "ordered" if column.cat.ordered else "factor"
    return "number" if column.dtype.kind in "iuf" else "factor"


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]))
