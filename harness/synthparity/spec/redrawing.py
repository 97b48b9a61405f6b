"""Meeting constraints with either engine, by replacing the rows that break one.

A replacement comes, where it can, from rows to which the same constraints apply. Otherwise a
constraint on divorce dates would thin out the divorced, since the other rows always meet it.
"""

import numpy as np

from synthparity.errors import InputError
from synthparity.spec.engine import Draw
from synthparity.spec.requirements import Requirements, describe
from synthparity.table import Table

_RAREST = 1e-3  # The share of drawn rows that must meet the constraints.
_ROWS_TO_JUDGE = 20_000
_CELLS_PER_ROUND = 20_000_000
_CHOOSY_ROUNDS = 6
_ROUNDS_IN_PLACE = 200


def meeting(
    requirements: Requirements, draw: Draw, rng: np.random.Generator, in_place: bool
) -> Draw:
    """Give a draw whose rows all meet the constraints.

    ``in_place`` is for releases with real columns, where each row must stay the same person's.
    """
    if not requirements.constraints:
        return draw

    def draw_met(k: int) -> Table:
        table = draw(k)
        if in_place:
            _mend_in_place(requirements, table, draw)
        else:
            _mend(requirements, table, draw, rng)
        return table

    return draw_met


def _judged(requirements: Requirements, table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Give which constraints each row breaks, and a key for which of them apply to it."""
    outcomes = requirements.outcomes(table)
    packed = np.ascontiguousarray(np.packbits(np.isnan(outcomes), axis=0).T)
    return outcomes == 0, packed.view(f"S{packed.shape[1]}").ravel()


def _mend(requirements: Requirements, table: Table, draw: Draw, rng: np.random.Generator) -> None:
    broken, wanted = _judged(requirements, table)
    left = np.asarray(broken.any(axis=0))
    largest = max(table.n_rows, _CELLS_PER_ROUND // len(table.schema))
    size, rounds, drawn, good = max(2 * int(left.sum()), 500), 0, 0, 0
    while left.any():
        spare = draw(min(size, largest))
        broken, keys = _judged(requirements, spare)
        usable = ~broken.any(axis=0)
        drawn, good = drawn + spare.n_rows, good + int(usable.sum())
        if drawn >= _ROWS_TO_JUDGE and good < _RAREST * drawn:
            raise _unsatisfiable(requirements, broken, "Fewer than 1 in 1,000 synthetic rows meet")
        if rounds >= _CHOOSY_ROUNDS:
            keys[:], wanted[:] = b"", b""
        for key in np.unique(wanted[left]):
            rows = np.flatnonzero(left & (wanted == key))
            donors = rng.permutation(np.flatnonzero(usable & (keys == key)))[: len(rows)]
            table.values[:, rows[: len(donors)]] = spare.values[:, donors]
            left[rows[: len(donors)]] = False
        size, rounds = min(2 * size, largest), rounds + 1


def _mend_in_place(requirements: Requirements, table: Table, draw: Draw) -> None:
    broken, wanted = _judged(requirements, table)
    left = broken.any(axis=0)
    for rounds in range(_ROUNDS_IN_PLACE):
        if not left.any():
            return
        spare = draw(table.n_rows)
        broken, keys = _judged(requirements, spare)
        mended = left & ~broken.any(axis=0) & ((keys == wanted) | (rounds >= 3 * _CHOOSY_ROUNDS))
        table.values[:, mended] = spare.values[:, mended]
        left &= ~mended
    if left.any():
        problem = f"With the real values that they keep, {left.sum()} row(s) never meet"
        raise _unsatisfiable(requirements, broken[:, left], problem)


def _unsatisfiable(requirements: Requirements, broken: np.ndarray, problem: str) -> InputError:
    worst = list(requirements.constraints)[int(broken.sum(axis=1).argmax())]
    others = " together with the others" if len(broken) > 1 else ""
    return InputError(
        f"{problem} {describe(worst)}{others}. Check that it can hold. To fix a column's value, "
        "use a rule or a passive formula such as ~I(a + b) instead."
    )
