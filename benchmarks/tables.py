"""Simulated tables for timing."""

import numpy as np
import pandas as pd


def mixed(rows: int, columns: int = 20, seed: int = 0) -> pd.DataFrame:
    """Give dependent columns, alternately numbers and factors of 2 to 8 levels."""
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
