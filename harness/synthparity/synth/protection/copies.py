"""Finding drawn rows that copy a unique real row, where chance would hardly give one.

Banning every such copy would leak as well: in a narrow table it leaves empty cells exactly where
the unique people are. So a row is banned only if nobody would miss it.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from synthparity.jit import lean_kernel

IMPROBABLE = 0.01
"""A match is improbable if a second real sample of the same size would hold so few of the row.
A hundred times as many synthetic rows would then lack only one."""

_BINS = 10


class Copies:
    """The rows that must not be released.

    ``real`` and ``masked`` are the columns before and after their numbers were spread, and
    ``moved`` marks the cells that took part. The masked form of a row is close enough to count as
    its copy, so chance is judged with moved numbers in tenths of their distribution.
    """

    def __init__(
        self,
        real: Sequence[np.ndarray],
        masked: Sequence[np.ndarray],
        moved: Sequence[np.ndarray | None],
        people: np.ndarray | None,
    ) -> None:
        self._masked, self._moved = masked, moved
        keys = _keys(real)
        self._rows: np.ndarray | slice = slice(None)
        if people is not None:
            # A person's repeated row is still one person's.
            owned = keys + _keys([people], len(real))
            self._rows = np.unique(owned, return_index=True)[1]
        self._known = np.stack([keys[self._rows], _keys(masked)[self._rows]])
        self._sorted = np.sort(self._known, axis=None)

    def among(self, drawn: Sequence[np.ndarray]) -> np.ndarray:
        """Mark the drawn rows that are banned."""
        keys = _keys(drawn)
        ordered = np.sort(keys)
        found = ordered[_are_among(ordered, self._sorted)]
        return _are_among(keys, found[_are_among(found, self._banned)] if len(found) else found)

    @cached_property
    def _banned(self) -> np.ndarray:
        """Give the sorted keys of the rows whose chance of a match is improbable by every estimate.

        One takes the columns as independent. The others count the people who differ in one
        column at most, and so allow for any dependence among the rest. Each leaves out the row's
        own person.
        """
        n = self._known.shape[1]
        coarse = list(self._coarse())
        keys = _keys(coarse)
        lone, independent = _others_like(keys) == 0, np.full(n, float(n))
        # Rows that differ in one column agree in the whole other half, which few rows do.
        half = len(coarse) // 2
        late = _keys(coarse[half:], half)
        alike = [np.flatnonzero(_others_like(side)) for side in (late, keys - late)]
        for position, cells in enumerate(coarse):
            part, rows = _keys([cells], position), alike[position >= half]
            share = _others_like(part) / n
            independent *= share
            lone[rows] &= _others_like(keys[rows] - part[rows]) * share[rows] < IMPROBABLE
        return np.sort(self._known[:, lone & (independent < IMPROBABLE)], axis=None)

    def _coarse(self) -> Iterator[np.ndarray]:
        for cells, moved in zip(self._masked, self._moved, strict=True):
            if moved is not None and len(ordered := np.sort(cells[moved])):
                edges = ordered[:: max(-(-len(ordered) // _BINS), _BINS)]
                cells = np.where(moved, edges[np.searchsorted(edges, cells, "right") - 1], cells)
            yield cells[self._rows]


def _are_among(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    if not len(ordered):
        return np.zeros(len(keys), bool)
    return np.asarray(ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys)


def _others_like(keys: np.ndarray) -> np.ndarray:
    """Count, for each key, the other keys that are equal."""
    groups = pd.factorize(keys)[0]
    return np.bincount(groups)[groups] - 1


def _keys(columns: Sequence[np.ndarray], first: int = 0) -> np.ndarray:
    """Give each row 64 bits. They are a sum over columns, so one can be taken out again."""
    keys = np.zeros(len(columns[0]), np.uint64)
    for position, cells in enumerate(columns, first):
        _add_part(np.require(cells, np.float64, ["C", "W"]).view(np.uint64), position, keys)
    return keys


@lean_kernel
def _add_part(cells: np.ndarray, position: int, keys: np.ndarray) -> None:
    """Add each float's scrambled bits to its row's key. All NaNs are alike, as are both zeros."""
    sign, infinity, half = np.uint64(1 << 63), np.uint64(0x7FF << 52), np.uint64(32)
    salt = np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    for row in range(len(cells)):
        bits = cells[row]
        size = bits & ~sign
        bits = (infinity if size > infinity else bits if size else size) + salt
        bits = (bits ^ (bits >> half)) * np.uint64(0xD6E8FEB86659FD93)
        bits = (bits ^ (bits >> half)) * np.uint64(0xA0761D6478BD642F)
        keys[row] += bits ^ (bits >> half)
