"""Finding drawn rows that copy a unique real row, where chance would hardly give one.

Banning every such copy would leak as well: in a narrow table it leaves empty cells exactly where
the unique people are. So a row is banned only if nobody would miss it.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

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
        self._rows = np.arange(len(keys))
        if people is not None:
            # A person's repeated row is still one person's.
            self._rows = np.unique(keys + _scrambled(people * 1.0, -1), return_index=True)[1]
        both = np.concatenate([keys[self._rows], _keys(masked)[self._rows]])
        self._order = np.argsort(both)
        self._sorted = both[self._order]

    def among(self, drawn: Sequence[np.ndarray]) -> np.ndarray:
        """Give the positions of the drawn rows that are banned."""
        keys = _keys(drawn)
        at = np.minimum(np.searchsorted(self._sorted, keys), len(self._sorted) - 1)
        matched = np.flatnonzero(self._sorted[at] == keys)
        if not len(matched):
            return matched
        return matched[self._is_lone[self._order[at[matched]] % len(self._rows)]]

    @cached_property
    def _is_lone(self) -> np.ndarray:
        """Mark the rows whose chance of a match is improbable by every estimate.

        One takes the columns as independent. The others count the people who differ in one
        column at most, and so allow for any dependence among the rest. Each leaves out the row's
        own person.
        """
        n = len(self._rows)
        keys = _keys(self._coarse())
        open_rows = np.flatnonzero(_others_like(keys, keys) == 0)
        independent = np.full(n, float(n))
        for position, cells in enumerate(self._coarse()):
            part = _scrambled(cells, position)
            share = _others_like(part[open_rows], part) / n
            neighbours = _others_like((keys - part)[open_rows], keys - part)
            independent[open_rows] *= share
            open_rows = open_rows[neighbours * share < IMPROBABLE]
        lone = np.zeros(n, bool)
        lone[open_rows] = independent[open_rows] < IMPROBABLE
        return lone

    def _coarse(self) -> Iterator[np.ndarray]:
        for cells, moved in zip(self._masked, self._moved, strict=True):
            if moved is not None and len(ordered := np.sort(cells[moved])):
                edges = ordered[:: max(-(-len(ordered) // _BINS), _BINS)]
                cells = np.where(moved, edges[np.searchsorted(edges, cells, "right") - 1], cells)
            yield cells[self._rows]


def _others_like(some: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Count, for some of the keys, the other keys that are equal."""
    return pd.Series(keys).value_counts(sort=False).reindex(some).to_numpy() - 1


def _keys(columns: Sequence[np.ndarray] | Iterator[np.ndarray]) -> np.ndarray:
    """Give each row 64 bits. They are a sum over columns, so one can be taken out again."""
    return np.asarray(sum(_scrambled(cells, position) for position, cells in enumerate(columns)))


def _scrambled(cells: np.ndarray, salt: int) -> np.ndarray:
    bits = np.where(np.isnan(cells), np.inf, cells + 0.0).view(np.uint64)
    bits += np.uint64((salt + 2) * 0x9E3779B97F4A7C15 % 2**64)
    for multiplier in (0xD6E8FEB86659FD93, 0xA0761D6478BD642F):
        bits ^= bits >> np.uint64(32)
        bits *= np.uint64(multiplier)
    return bits ^ (bits >> np.uint64(32))
