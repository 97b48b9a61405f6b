"""The Python engine: fits a program's steps and draws releases from them."""

import numpy as np

from synthparity import progress
from synthparity.parallel import in_threads
from synthparity.spec import Draw, Plan, Spec
from synthparity.synth.methods import Fitted, find_method
from synthparity.synth.planning import Program, Step, make_program
from synthparity.table import Schema, Table


def child_seed(seed: np.random.SeedSequence, number: int) -> np.random.SeedSequence:
    """Give an independent seed. Unlike ``spawn``, asking twice gives the same one."""
    return np.random.SeedSequence(seed.entropy, spawn_key=(*seed.spawn_key, number))


class PythonModel:
    """A fitted synthesizer. It holds the original's values, so it is confidential."""

    def __init__(self, program: Program, schema: Schema) -> None:
        self.program = program
        self._schema = schema
        fixed = [step for step in program.steps if not _refits(step)]
        self.fits = _fit(fixed, np.random.SeedSequence(0))

    @property
    def plan(self) -> Plan:
        """What is done to each column."""
        return self.program.plan

    def release(self, seed: np.random.SeedSequence) -> Draw:
        """Start one release, with its own fit of each step whose fit is random."""
        random = [step for step in self.program.steps if _refits(step)]
        fits = self.fits | _fit(random, child_seed(seed, 0))
        rng = np.random.default_rng(child_seed(seed, 1))
        return lambda k: self._draw(fits, k, rng)

    def _draw(self, fits: dict[Step, Fitted], k: int, rng: np.random.Generator) -> Table:
        program = self.program
        values = np.zeros((len(program.layout.variables), k))
        if real := list(program.real):
            values[real] = program.features.values[real]
        for step in program.steps:
            targets = list(step.task.targets)
            if step.gate is None:
                values[targets] = fits[step].draw(values, rng)
            elif len(rows := np.flatnonzero(values[step.gate[0]] == step.gate[1])):
                values[np.ix_(targets, rows)] = fits[step].draw(values.take(rows, axis=1), rng)
        cells = np.empty((len(self._schema), k))
        for column, name in zip(cells, self._schema.names, strict=True):
            column[:] = program.layout.cells(name, values)
        return Table(self._schema, cells)


def fit_python(original: Table, spec: Spec) -> PythonModel:
    """Fit the faithful model; this is the Python ``Engine``."""
    return PythonModel(make_program(original, spec), original.schema)


def _refits(step: Step) -> bool:
    return step.task.proper or find_method(step.method).random_fit


def _fit(steps: list[Step], seed: np.random.SeedSequence) -> dict[Step, Fitted]:
    if not steps:
        return {}
    with progress.task("Fitting models", len(steps)) as advance:

        def fit(number: int) -> tuple[Step, Fitted]:
            step, rng = steps[number], np.random.default_rng(child_seed(seed, number))
            fitted = find_method(step.method).fit(step.task, rng)
            advance()
            return step, fitted

        # Later steps have more predictors; starting with them keeps the threads evenly busy.
        return dict(in_threads(fit, range(len(steps) - 1, -1, -1)))
