"""The Python engine: fits a program's steps and draws releases from them."""

from collections.abc import Mapping

import numpy as np

from synthparity import progress
from synthparity.fitting.smoothing import smooth
from synthparity.parallel import in_threads, in_turn, one_blas_thread
from synthparity.spec import Draw, Plan, Spec
from synthparity.spec.checks import check_rows
from synthparity.spec.redrawing import meeting
from synthparity.synth.methods import Fitted, find_method
from synthparity.synth.planning import Program, Step, Stratum, make_program
from synthparity.table import Schema, Table

_RETRIES = 8
_CELLS_FOR_THREADS = 25_000


def child_seed(seed: np.random.SeedSequence, number: int) -> np.random.SeedSequence:
    """Give an independent seed. Unlike ``spawn``, asking twice gives the same one."""
    return np.random.SeedSequence(seed.entropy, spawn_key=(*seed.spawn_key, number))


class PythonModel:
    """A fitted synthesizer. It holds the original's values, so it is confidential."""

    def __init__(self, program: Program, schema: Schema) -> None:
        self.program = program
        self._schema = schema
        self._sizes = np.array([len(stratum.rows) for stratum in program.strata])
        fixed = [step for step in program.steps if not _refits(step)]
        self.fits = _fit(fixed, np.random.SeedSequence(0))

    @property
    def plan(self) -> Plan:
        """What is done to each column."""
        return self.program.plan

    def release(self, seed: np.random.SeedSequence) -> Draw:
        """Start one release, with its own fit of each step whose fit is random."""
        program = self.program
        random = [step for step in program.steps if _refits(step)]
        fits = self.fits | _fit(random, child_seed(seed, 0))
        rng = np.random.default_rng(child_seed(seed, 1))
        in_place = bool(program.real)
        draw = meeting(program.requirements, lambda k: self._draw(fits, k, rng), rng, in_place)

        def draw_release(k: int) -> Table:
            with one_blas_thread:
                return program.plan.blanked(draw(k))

        return draw_release

    def _draw(self, fits: Mapping[Step, Fitted], k: int, rng: np.random.Generator) -> Table:
        strata, real = self.program.strata, self.program.real
        check_rows(real, k, self._sizes.sum())
        if len(strata) == 1:
            return _draw_stratum(strata[0], self.program, fits, k, rng)
        places = [stratum.rows for stratum in strata]
        if not real:
            sizes = rng.multinomial(k, self._sizes / self._sizes.sum())
            places = np.split(rng.permutation(k), sizes.cumsum()[:-1])
        cells = np.empty((len(self._schema), k))
        for stratum, rows in zip(strata, places, strict=True):
            cells[:, rows] = _draw_stratum(stratum, self.program, fits, len(rows), rng).values
        return Table(self._schema, cells)


def fit_python(original: Table, spec: Spec) -> PythonModel:
    """Fit the faithful model; this is the Python ``Engine``."""
    return PythonModel(make_program(original, spec), original.schema)


def _draw_stratum(
    stratum: Stratum,
    program: Program,
    fits: Mapping[Step, Fitted],
    k: int,
    rng: np.random.Generator,
) -> Table:
    layout, original = stratum.layout, stratum.original
    table = Table(original.schema, np.full((len(original.schema), k), np.nan))
    is_plain = layout.is_plain and not any(stage.rules or stage.derive for stage in stratum.stages)
    values = table.values if is_plain else np.zeros((len(layout.variables), k))
    drawn = set(program.real)
    terms = list(program.requirements.constraints.values()) if program.redraws_cells else []
    for name in program.real:
        table[name][:] = original[name]
        variables = list(layout.parts[name].predicting)
        values[variables] = layout.features.values[variables]
    for stage in stratum.stages:
        name, cells = stage.column, table[stage.column]
        ruled, fixed = stage.rules(table) if stage.rules else (None, None)
        for step in stage.steps:
            wanted = layout.is_ordinary(name, values) if step.gated else None
            if step.ruled and ruled is not None:
                wanted = ~ruled if wanted is None else wanted & ~ruled
            _draw_step(step, fits[step], values, wanted, rng)
        cells[:] = layout.cells(name, values)
        drawn.add(name)
        due = [term for term in terms if name in term.columns and drawn.issuperset(term.columns)]
        # Drawing only this cell again keeps the earlier columns' distribution; a new row would not.
        retry = due and stage.steps and not stage.derive and len(step.task.targets) == 1
        for _ in range(_RETRIES if retry and not step.smoother else 0):
            if not (broken := np.any([term(table) == 0 for term in due], axis=0)).any():
                break
            _draw_step(step, fits[step], values, broken if wanted is None else broken & wanted, rng)
            cells[:] = layout.cells(name, values)
        if stage.derive:
            derived = layout.is_ordinary(name, values) if stage.steps else slice(None)
            cells[derived] = stage.derive(table)[derived]
        if ruled is not None:
            cells[ruled] = fixed
        if stage.derive or stage.rules:
            layout.store(name, cells, values)
    return table


def _draw_step(
    step: Step,
    fitted: Fitted,
    values: np.ndarray,
    wanted: np.ndarray | None,
    rng: np.random.Generator,
) -> None:
    """Fill in the step's targets in the ``wanted`` rows of ``values``; by default in all."""
    task, rows = step.task, None if wanted is None else np.flatnonzero(wanted)
    given = values if rows is None else values.take(rows, axis=1)
    if not given.shape[1]:
        return
    drawn = fitted.draw(given, rng)
    if step.smoother:
        observed = task.features.values[task.target, task.row_numbers]
        smoothed = smooth(step.smoother, np.ravel(drawn), observed, rng)
        drawn = task.variables[task.target].column.round(smoothed)
    for target, cells in zip(task.targets, np.atleast_2d(drawn), strict=True):
        values[target, slice(None) if rows is None else rows] = cells


def _refits(step: Step) -> bool:
    return step.task.proper or find_method(step.method).random_fit


def _fit(steps: list[Step], seed: np.random.SeedSequence) -> dict[Step, Fitted]:
    if not steps:
        return {}
    with progress.task("Fitting models", len(steps)) as advance, one_blas_thread:

        def fit(number: int, rng: np.random.Generator | None = None) -> tuple[Step, Fitted]:
            step, rng = steps[number], rng or np.random.default_rng(child_seed(seed, number))
            fitted = find_method(step.method).fit(step.task, rng)
            advance()
            return step, fitted

        # Plain sampling fits nothing, so it is worth neither a thread nor a seed of its own.
        unused = np.random.default_rng(0)
        plain = (n for n, step in enumerate(steps) if step.method == "sample" and not _refits(step))
        fits = dict(fit(number, unused) for number in plain)
        # Later steps have more predictors; starting with them keeps the threads evenly busy.
        rest = [number for number in reversed(range(len(steps))) if steps[number] not in fits]
        small = steps[0].task.features.values.size < _CELLS_FOR_THREADS
        is_quick = small and not any(find_method(step.method).random_fit for step in steps)
        return fits | dict((in_turn if is_quick else in_threads)(fit, rest))
