"""The outcome of comparing one fitted model with R's."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from synthparity.synth.methods import Fitted, Task


@dataclass(frozen=True, eq=False)
class Pair:
    """One step as both engines fitted it. ``scales`` are the units that R saw, by column."""

    task: Task
    fitted: Fitted
    r_fit: Mapping[str, np.ndarray]
    scales: Mapping[str, float]


@dataclass(frozen=True)
class Agreement:
    """``counts`` tallies what was compared, by outcome; each of ``problems`` is a disagreement.

    A model is not ``compared`` where a known difference makes it another one than R's.
    """

    counts: Mapping[str, int] = field(default_factory=dict)
    problems: tuple[str, ...] = ()
    compared: bool = True
