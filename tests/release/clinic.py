"""A simulated table with what a release must handle: identifiers, rare labels and relations."""

import numpy as np
import pandas as pd

MARKUP = "<img src=x onerror=alert(1)>"
RARE = "Muckle Flugga"


def clinic(n=2500, seed=0):
    rng = np.random.default_rng(seed)
    age = rng.integers(18, 90, n)
    admitted = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 3000, n), "D")
    return pd.DataFrame(
        {
            "patient_id": [f"P{7000000 + 13 * row}" for row in range(n)],
            "age": age,
            "town": [RARE, *rng.choice(["Leeds", "York", MARKUP], n - 1)],
            "admitted": admitted,
            "left": admitted + pd.to_timedelta(rng.integers(0, 60, n), "D"),
            "ill": np.where(rng.random(n) < age / 120, "yes", "no"),
        }
    )
