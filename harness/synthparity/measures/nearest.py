"""Nearest records, exactly, by a k-d tree with a distance for mixed data.

Each column adds at most 1 to the distance between two rows: 1 for different labels or different
kinds of gap, and for numbers their difference in units of two standard deviations.

With many columns a tree rules out little, and the search is as fast as memory can be read. So a
leaf is first scanned in a sketch of one byte a cell, which never overstates a distance.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from synthparity.jit import inner_kernel, lean_kernel
from synthparity.measures.statistic import centre_and_scale, measured_columns
from synthparity.parallel import in_threads
from synthparity.table.binning import Bins, ContNa, missing_codes, ordinary
from synthparity.table.encoded import Table

_LEAF = 128
_FAR = 1e4
_SAMPLE = 96
_QUERIES_AT_ONCE = 1024
_TICKS = 31
"""A sketch's steps in a distance of 1. Those of ``_BUNDLE`` columns add up within a byte."""
_BUNDLE = 8


class Space:
    """Turns tables into points, on scales fixed from the original."""

    def __init__(
        self, original: Table, cont_na: ContNa | None = None, names: Sequence[str] | None = None
    ) -> None:
        self.names = list(names or (column.name for column in measured_columns(original.schema)))
        self._codes = missing_codes(original.schema, cont_na)
        self._scales = {
            name: centre_and_scale(ordinary(original[name], self._codes[name]))
            for name in self.names
            if not original.schema[name].is_factor
        }

    def __call__(self, table: Table) -> np.ndarray:
        """Give float32 points of shape (rows, columns)."""
        points = np.empty((len(self.names), table.n_rows), np.float32)
        for row, name in zip(points, self.names, strict=True):
            values = table[name]
            if name in self._scales:
                centre, scale = self._scales[name]
                gaps = Bins(codes=self._codes[name])(values)
                scaled = np.clip((values - centre) / (2 * scale), -_FAR, _FAR)
                row[:] = np.where(gaps > 0, -_FAR - gaps, scaled)
            else:
                row[:] = np.fmax(values, -1)
        return np.ascontiguousarray(points.T)


class Index:
    """Finds the nearest of some points."""

    def __init__(self, points: np.ndarray) -> None:
        groups, children, leaves = [np.arange(len(points))], [], []
        for node, rows in enumerate(groups):  # Each split appends its two halves.
            if len(rows) <= _LEAF:
                leaves.append(rows)
                children.append(-len(leaves))
            else:
                left = _halves(points, rows)
                children.append(len(groups))
                groups += [rows[left], rows[~left]]
                groups[node] = rows[:0]
        self._children = np.array(children, np.int64)
        self._rows = np.full((len(leaves), _LEAF), -1, np.int64)
        self._points, sketch = np.ascontiguousarray(points, np.float32), _sketch(points)
        self._sketches = np.zeros((len(leaves), sketch.shape[1], _LEAF), np.uint8)
        self._boxes = np.empty((len(groups), 2, points.shape[1]), np.float32)
        for node in reversed(range(len(groups))):
            if (child := children[node]) < 0:
                rows = leaves[-child - 1]
                inside = points[rows]
                self._sketches[-child - 1, :, : len(rows)] = sketch[rows].T
                self._rows[-child - 1, : len(rows)] = rows
                self._boxes[node] = inside.min(axis=0), inside.max(axis=0)
            else:
                both = self._boxes[child : child + 2]
                self._boxes[node] = both[:, 0].min(axis=0), both[:, 1].max(axis=0)

    def nearest(
        self,
        queries: np.ndarray,
        within: float | np.ndarray = np.inf,
        skipping: Sequence[np.ndarray] = (),
    ) -> tuple[np.ndarray, np.ndarray]:
        """Give each query's distance to its nearest point, and that point's row.

        Where no point lies ``within`` the distance, they are infinity and -1. A short reach makes
        the search far quicker. ``skipping`` holds up to two rows for each query to pass over.
        """
        count = len(queries)
        distances = np.nextafter(np.full(count, within, np.float32), np.float32(np.inf))
        rows, skipped = np.full(count, -1), np.full((count, 2), -1)
        for own, given in zip(skipped.T, skipping, strict=False):
            own[:] = given

        def search(bounds: tuple[int, int]) -> None:
            part, size = slice(*bounds), len(self._children)
            _search(
                self._children, self._boxes, self._sketches, self._rows, self._points,
                queries[part], _sketch(queries[part]), skipped[part], np.empty(size, np.int64),
                np.empty(size, np.float32), np.empty(_LEAF, np.uint16), np.empty(_LEAF, np.uint8),
                distances[part], rows[part],
            )  # fmt: skip

        in_threads(search, list(pairwise([*range(0, count, _QUERIES_AT_ONCE), count])))
        return np.where(rows < 0, np.inf, distances), rows


def _sketch(points: np.ndarray) -> np.ndarray:
    """Give each cell in ticks round a dial of 256, with columns of zeros up to a whole bundle."""
    sketch = np.zeros((len(points), -(-points.shape[1] // _BUNDLE) * _BUNDLE), np.uint8)
    for start in range(0, len(points), _QUERIES_AT_ONCE):
        part = slice(start, start + _QUERIES_AT_ONCE)
        ticks = np.floor(points[part].astype(float) * _TICKS).astype(np.int64)
        sketch[part, : points.shape[1]] = ticks.astype(np.uint8)
    return sketch


def _halves(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Flag one side of the cut that is most even and leaves the two sides furthest apart."""
    sample = np.sort(points[rows[:: len(rows) // _SAMPLE + 1]], axis=0)
    size, columns = len(sample), np.arange(sample.shape[1])
    middle = sample[size // 2]
    below, through = (sample < middle).sum(axis=0), (sample <= middle).sum(axis=0)
    n_left = np.where(below > size - through, below, through)
    last, first = sample[n_left - 1, columns], sample[np.minimum(n_left, size - 1), columns]
    apart = np.minimum(np.maximum(first - sample, sample - last), 1).mean(axis=0)
    merit = apart * np.minimum(n_left, size - n_left)
    if merit[column := merit.argmax()] == 0:
        return np.arange(len(rows)) < len(rows) // 2
    return points[rows, column] <= last[column]


@lean_kernel
def _search(
    children: np.ndarray, boxes: np.ndarray, sketches: np.ndarray, members: np.ndarray,
    points: np.ndarray, queries: np.ndarray, sketched: np.ndarray, skipped: np.ndarray,
    pending: np.ndarray, floors: np.ndarray, ticks: np.ndarray, bundle: np.ndarray,
    distances: np.ndarray, rows: np.ndarray,
) -> None:  # fmt: skip
    """Lower each of ``distances`` to the nearest point's, nearer branch first.

    A negative child names a leaf of ``sketches`` (leaves, columns, _LEAF), padded where
    ``members`` is -1. Of equally near points the first found wins.
    """
    zero, one = np.float32(0), np.float32(1)
    for query in range(len(queries)):
        best, depth = distances[query], 1
        pending[0], floors[0] = 0, zero
        while depth:
            depth -= 1
            if floors[depth] >= best:
                continue
            child = children[pending[depth]]
            if child < 0:
                leaf, reach = -child - 1, _in_ticks(best)
                if not _may_reach(sketches[leaf], sketched[query], reach, ticks, bundle):
                    continue
                for i in range(_LEAF):
                    if ticks[i] > reach:
                        continue
                    row, total = members[leaf, i], zero
                    if row < 0 or row == skipped[query, 0] or row == skipped[query, 1]:
                        continue
                    for column in range(queries.shape[1]):
                        step = abs(points[row, column] - queries[query, column])
                        total += step if step < one else one
                    if total < best:
                        best, rows[query], reach = total, row, _in_ticks(total)
                continue
            left = right = zero
            for column in range(queries.shape[1]):
                value = queries[query, column]
                step = max(boxes[child, 0, column] - value, value - boxes[child, 1, column])
                left += min(max(step, zero), one)
                step = max(boxes[child + 1, 0, column] - value, value - boxes[child + 1, 1, column])
                right += min(max(step, zero), one)
            left_first = left <= right
            pending[depth], floors[depth] = child + left_first, max(left, right)
            pending[depth + 1], floors[depth + 1] = child + 1 - left_first, min(left, right)
            depth += 2
        distances[query] = best


@inner_kernel
def _in_ticks(distance: float | np.float32) -> np.uint16:
    """Give the most ticks that a nearer point can show, with room for rounding in float32."""
    return np.uint16(min(distance * (_TICKS * 1.001), 65535.0))


@inner_kernel
def _may_reach(
    leaf: np.ndarray, query: np.ndarray, reach: np.uint16, ticks: np.ndarray, bundle: np.ndarray
) -> bool:
    """Put in ``ticks`` a lower bound of each row's distance, unless all are beyond ``reach``.

    The casts and the separate loops keep the arithmetic in bytes, of which one instruction takes
    many. A sum that overflows is still a lower bound.
    """
    for i in range(_LEAF):
        ticks[i] = 0
    for first in range(0, len(query), _BUNDLE):
        cells, own, least = leaf[first : first + _BUNDLE], query[first:], np.uint16(65535)
        a, b, c, d, e, f, g, h = own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7]
        for i in range(_LEAF):
            bundle[i] = np.uint8(
                _apart(cells[0, i], a) + _apart(cells[1, i], b) + _apart(cells[2, i], c)
                + _apart(cells[3, i], d) + _apart(cells[4, i], e) + _apart(cells[5, i], f)
                + _apart(cells[6, i], g) + _apart(cells[7, i], h)
            )  # fmt: skip
        for i in range(_LEAF):
            ticks[i] = total = np.uint16(ticks[i] + bundle[i])
            least = min(least, total)
        if least > reach:
            return False
    return True


@inner_kernel
def _apart(first: np.uint8, second: np.uint8) -> np.uint8:
    """Give the ticks the short way round the dial, less the one that rounding down may add."""
    way = min(np.uint8(first - second), np.uint8(second - first))
    return min(np.uint8(max(way, np.uint8(1)) - np.uint8(1)), np.uint8(_TICKS))
