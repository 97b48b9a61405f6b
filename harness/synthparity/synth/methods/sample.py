"""``sample``: resample the observed values."""

from dataclasses import dataclass, field

import numpy as np

from synthparity.synth.methods.registry import Task, register_method


@dataclass(frozen=True, eq=False)
class Resample:
    """Draws evenly, with replacement, from the ``observed`` values of each target."""

    observed: tuple[np.ndarray, ...] = field(repr=False)

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Give each row the values of one observed row."""
        donors = rng.integers(len(self.observed[0]), size=values.shape[1])
        drawn = [cells.take(donors) for cells in self.observed]
        return drawn[0] if len(drawn) == 1 else np.array(drawn)


def fit(task: Task, rng: np.random.Generator) -> Resample:
    """Keep the fitting rows' values."""
    rows = slice(None) if task.rows is None and not task.proper else task.fitting_rows(rng)
    return Resample(tuple(task.features.values[target, rows] for target in task.targets))


register_method("sample", fit)
