"""What a synthesizer looks like to the layers above, whether it runs in Python or in R."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from synthparity.spec.model import Spec
from synthparity.spec.plan import Plan
from synthparity.table import Table

Draw = Callable[[int], Table]
"""Gives the next so many rows of one release."""


class Model(Protocol):
    """A synthesizer fitted to one original. It holds real data."""

    @property
    def plan(self) -> Plan:
        """What is done to each column."""

    def release(self, seed: np.random.SeedSequence) -> Draw:
        """Start one release. The same seed and the same calls give the same rows."""


class Engine(Protocol):
    """Fits the faithful, unprotected model that a Spec describes.

    It ignores the Spec's ``m``, ``k``, ``seed`` and ``protect``, which concern its caller.
    """

    def __call__(self, original: Table, spec: Spec) -> Model:
        """Fit the model."""
