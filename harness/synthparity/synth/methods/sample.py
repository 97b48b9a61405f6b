"""``sample``: resample the observed values."""

from dataclasses import dataclass, field

import numpy as np

from synthparity.synth.methods.registry import Task, register_method


@dataclass(frozen=True, eq=False)
class Resample:
    """Draws evenly, with replacement, from ``observed`` (targets, rows)."""

    observed: np.ndarray = field(repr=False)

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Give each row the values of one observed row."""
        return self.observed[:, rng.integers(self.observed.shape[1], size=values.shape[1])]


def fit(task: Task, rng: np.random.Generator) -> Resample:
    """Keep the fitting rows' values."""
    return Resample(task.features.values[list(task.targets)].take(task.fitting_rows(rng), axis=1))


register_method("sample", fit)
