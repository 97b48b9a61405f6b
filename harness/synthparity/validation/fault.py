"""A planted fault: a synthesizer that is wrong in one known way, which validation must catch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from synthparity.spec import Draw, Engine, Model, Plan, Spec
from synthparity.synth.engine import fit_python
from synthparity.synth.methods import Fitted, Task
from synthparity.table import Table

Damage = Callable[[Table, Table, np.random.Generator], Table]
"""Takes the original, a faithful release and a generator, and gives the faulty release."""


@dataclass(frozen=True)
class Fault:
    """``engine`` must fail the release level of the built-in case named ``case``."""

    name: str
    description: str
    case: str
    engine: Engine


def misconfigured(**changes: Any) -> Engine:
    """Give our engine, with settings that the Spec did not ask for."""
    return lambda original, spec: fit_python(original, spec.changed(**changes))


def in_place_of(asked: str, used: str) -> Engine:
    """Give our engine, with the method ``used`` wherever the Spec lists ``asked``."""
    return lambda original, spec: fit_python(
        original, spec.changed(method=[used if name == asked else name for name in spec.method])
    )


def refitted(swap: Callable[[Task, Fitted], Fitted]) -> Engine:
    """Give our engine, with each fitted model replaced by what ``swap`` makes of it."""

    def engine(original: Table, spec: Spec) -> Model:
        model = fit_python(original, spec)
        model.fits.update({step: swap(step.task, fitted) for step, fitted in model.fits.items()})
        return model

    return engine


def damaged(damage: Damage) -> Engine:
    """Give our engine, with each release changed afterwards."""
    return lambda original, spec: _Damaged(original, spec, damage)


class _Damaged:
    def __init__(self, original: Table, spec: Spec, damage: Damage) -> None:
        self._original, self._damage = original, damage
        self._model: Model = fit_python(original, spec)

    @property
    def plan(self) -> Plan:
        return self._model.plan

    def release(self, seed: np.random.SeedSequence) -> Draw:
        draw, rng = self._model.release(seed), np.random.default_rng(seed)
        return lambda k: self._damage(self._original, draw(k), rng)
