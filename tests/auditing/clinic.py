"""A simulated clinic, from which any number of independent real samples can be drawn."""

import numpy as np
import pandas as pd

from synthparity import audit


def clinic(rows=1500, seed=0, ids=False):
    rng = np.random.default_rng(seed)
    frailty = rng.normal(size=rows)
    age = np.clip(55 + 9 * frailty + rng.normal(0, 9, rows), 18, 95).round().astype(int)
    admitted = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 700, rows), "D")
    smokes = rng.random(rows) < 0.3
    table = pd.DataFrame(
        {
            "age": age,
            "sex": rng.choice(["F", "M"], rows),
            "ward": rng.choice(["north", "south", "east", "burns"], rows, p=[0.5, 0.3, 0.18, 0.02]),
            "pressure": (130 + 12 * frailty + rng.normal(0, 8, rows)).round(1),
            "marker": np.exp(frailty / 2 + rng.normal(0, 0.4, rows)).round(4),
            "cost": rng.lognormal(8, 1, rows).round(2),
            "admitted": admitted,
            "left": admitted + pd.to_timedelta(rng.integers(0, 200, rows), "D"),
            "smokes": np.where(smokes, "yes", "no"),
            "packs": np.where(smokes, rng.integers(1, 40, rows), np.nan),
            "died": np.where(frailty + rng.normal(0, 0.5, rows) > 0.4, "yes", "no"),
        }
    )
    if ids:
        table.insert(0, "patient_id", [f"NHS{seed}{row:05}X" for row in range(rows)])
    return table


def measurements(rows, columns, seed):
    """Many precise, correlated measurements, so that every row is unlike any other."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, 1)) + rng.normal(size=(rows, columns))
    return pd.DataFrame(values.round(5)).add_prefix("x")


def judged(release, original=None, **arguments):
    """Audit a release of the clinic, with a sound holdout unless another is given."""
    original = clinic() if original is None else original
    arguments.setdefault("holdout", clinic(seed=1, ids="patient_id" in original))
    return audit(original, release, **arguments)


def check(outcome, name):
    (found,) = (each for each in outcome.checks if each.name == name)
    return found


def not_passed(outcome):
    return {each.name: each.verdict for each in outcome.checks if each.verdict != "pass"}
