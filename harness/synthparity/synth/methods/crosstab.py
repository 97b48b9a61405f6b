"""``catall`` and ``ipf``: a block of factors drawn together from their cross-table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from synthparity.errors import InputError, unknown
from synthparity.fitting.proportional import fit_margins
from synthparity.spec.crosstab import CatallOptions, IpfOptions
from synthparity.synth.methods.registry import Task, register_method
from synthparity.table.ordering import in_rising_order

_WAYS = {"oneway": 1, "twoway": 2, "threeway": 3, "fourway": 4}


@dataclass(frozen=True, eq=False)
class RowsAndPrior:
    """The cross-table plus its prior, held as rows so that it need never be laid out.

    ``rows`` (columns, rows) each weigh 1. ``prior`` is spread evenly over the cells of ``shape``
    that are ``possible``, an array which has length 1 along columns that do not matter to it.
    """

    rows: np.ndarray = field(repr=False)
    prior: float
    shape: tuple[int, ...]
    possible: np.ndarray = field(repr=False)

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Give each row an original row's cell or, by the prior's share, any possible cell."""
        n = self.rows.shape[1]
        picks = (rng.random(values.shape[1]) * (n + self.prior)).astype(np.intp)
        cells = np.empty((len(self.shape), len(picks)))
        real = picks < n
        cells[:, real] = self.rows[:, picks[real]]
        if count := np.count_nonzero(~real):
            chosen = rng.choice(np.flatnonzero(self.possible), count)
            bound = np.array(np.unravel_index(chosen, self.possible.shape))
            free = np.floor_divide(self.shape, self.possible.shape)
            cells[:, ~real] = bound + rng.integers(free[:, None], size=bound.shape)
        return cells


@dataclass(frozen=True, eq=False)
class FittedTable:
    """The probability of each cell, which is 0 where it is not ``possible``."""

    shares: np.ndarray = field(repr=False)
    possible: np.ndarray = field(repr=False)

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Give each row a random cell."""
        below = self.shares.cumsum()
        order, chances = in_rising_order(rng.random(values.shape[1:]))  # Found faster in order
        cells = np.empty(len(order), np.intp)
        cells[order] = (below / below[-1]).searchsorted(chances, "right")
        return np.array(np.unravel_index(cells, self.shares.shape), float)


def fit_catall(task: Task, rng: np.random.Generator) -> RowsAndPrior:
    """Keep the rows that are not in structural zeros."""
    shape, rows = _block(task, rng)
    possible = _possible(task, shape)
    rows = rows[:, possible[tuple(np.minimum(rows, np.array(possible.shape)[:, None] - 1))]]
    _check_not_empty(rows.shape[1] + task.options.priorn * possible.any())
    return RowsAndPrior(rows, task.options.priorn, shape, possible)


def fit_ipf(task: Task, rng: np.random.Generator) -> FittedTable:
    """Scale a table to each margin in turn until it settles; then empty the structural zeros."""
    options, (shape, rows) = task.options, _block(task, rng)
    _check_size(task, "ipf", shape)
    possible = _possible(task, shape)
    margins = list(combinations(range(len(shape)), min(_WAYS[options.gmargins], len(shape))))
    margins += [
        tuple(sorted({_axis(task, name, "othmargins") for name in names}))
        for names in options.othmargins
    ]
    targets = []
    for axes in margins:
        counts = cross_table(rows[list(axes)], [shape[axis] for axis in axes])
        targets.append(counts + options.priorn / counts.size)
    table = fit_margins(shape, margins, targets, options.max_its, options.tol)
    table *= possible
    _check_not_empty(total := table.sum())
    return FittedTable(table / total, possible)


def cross_table(rows: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """Count level numbers (columns, rows) in a table of this shape."""
    cells = np.zeros(rows.shape[1], np.intp)
    for levels, size in zip(rows, shape, strict=True):
        cells *= size
        cells += levels
    return np.bincount(cells, minlength=math.prod(shape)).reshape(shape)


def _block(task: Task, rng: np.random.Generator) -> tuple[tuple[int, ...], np.ndarray]:
    shape = tuple(task.variables[j].n_levels for j in task.targets)
    rows = task.fitting_rows(rng)
    return shape, np.array([task.features.values[j].take(rows) for j in task.targets], np.intp)


def _axis(task: Task, name: str, option: str) -> int:
    names = [task.variables[j].column.name for j in task.targets]
    if name not in names:
        raise unknown("column", name, names, f"`{option}`, which takes those of the table")
    return names.index(name)


def _possible(task: Task, shape: tuple[int, ...]) -> np.ndarray:
    """Tell which cells are no structural zeros, along the columns that ``structzero`` names."""
    entries = [
        {_axis(task, name, "structzero"): labels for name, labels in entry.items()}
        for entry in task.options.structzero
    ]
    sizes = [size if any(j in entry for entry in entries) else 1 for j, size in enumerate(shape)]
    _check_size(task, "catall", sizes)
    possible = np.ones(sizes, bool)
    for entry in entries:
        levels = [np.arange(size) for size in sizes]
        for axis, labels in entry.items():
            variable = task.variables[task.targets[axis]]
            assert variable.meanings is not None
            cells = np.nan_to_num([variable.column.number_of(x) for x in labels], nan=np.inf)
            levels[axis] = np.flatnonzero(
                np.isin(np.nan_to_num(variable.meanings, nan=np.inf), cells)
            )
        possible[np.ix_(*levels)] = False
    return possible


def _check_size(task: Task, method: str, shape: Sequence[int]) -> None:
    if math.prod(shape) > task.options.maxtable:
        raise InputError(
            f"The table that starts with `{task.variables[task.target].name}` has "
            f"{math.prod(shape):,} cells. Put fewer columns in it, or raise `{method}_maxtable`."
        )


def _check_not_empty(total: float) -> None:
    if not total:
        raise InputError("`structzero` leaves no cell to draw from. Remove some of its entries.")


register_method("catall", fit_catall, options=CatallOptions)
register_method("ipf", fit_ipf, options=IpfOptions)
