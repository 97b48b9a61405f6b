"""A small simulated table with a column of each sort that files hold."""

import numpy as np
import pandas as pd


def clinic(n=60):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "ward": rng.choice(["007", "012", "110"], n),
            "drug": rng.choice(["None", "Zoë's mix", "two a day"], n),
            "age": rng.integers(18, 90, n),
            "weight": np.where(rng.random(n) < 0.2, np.nan, rng.normal(80, 9, n).round(1)),
            "seen": np.datetime64("2020-01-01", "us") + rng.integers(0, 900, n).astype("m8[D]"),
            "smokes": rng.random(n) < 0.5,
        }
    )


def saved(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def same_cells(left, right):
    assert left.dtype == right.dtype
    assert left.isna().tolist() == right.isna().tolist()
    assert left.dropna().tolist() == right.dropna().tolist()
