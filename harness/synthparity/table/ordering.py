"""Sorting and ranking numbers without NaN, with the same order of ties on every processor."""

import numpy as np

_FEWEST_BITS = 14


def in_rising_order(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the rows of a stable sort of ``values``, and the sorted values.

    A value's place in the range and its row's number share one integer, and sorting those is
    several times faster than ``argsort``. Most columns are coarse enough for 32 bits to do.
    """
    n, row_bits = len(values), len(values).bit_length()
    order, ordered = np.arange(n), values
    low, span = (float(values.min()), float(values.max()) - float(values.min())) if n else (0, 0)
    for kind, bits in ((np.int32, 31), (np.int64, 63)) if 1e-280 < span < np.inf else ():
        if bits - row_bits < _FEWEST_BITS:
            continue
        keys = ((values - low) * (0.999 * 2.0 ** (bits - row_bits) / span)).astype(kind)
        keys <<= row_bits
        keys |= np.arange(n, dtype=kind)
        keys.sort()
        order = (keys & ((1 << row_bits) - 1)).astype(np.intp, copy=False)
        ordered = values.take(order)
        if (ordered[1:] >= ordered[:-1]).all():
            return order, ordered
    again = np.argsort(ordered, kind="stable")  # Quick on what is nearly sorted
    return order[again], ordered[again]


def runs_of(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the distinct values of sorted ones, and how often each occurs."""
    changes = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:-1])
    (bounds,) = changes.nonzero()
    return ordered.take(bounds[:-1]), bounds[1:] - bounds[:-1]


def numbered(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the rising distinct values, and each value's place among them."""
    if (codes := _as_codes(values)) is not None:
        used = np.bincount(codes) > 0
        return used.nonzero()[0].astype(values.dtype), (used.cumsum() - 1).take(codes)
    order, ordered = in_rising_order(values)
    distinct, counts = runs_of(ordered)
    places = np.empty(len(values), np.intp)
    places[order] = np.arange(len(distinct)).repeat(counts)
    return distinct, places


def places_in(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Give what ``np.searchsorted`` gives, searching once for each of a few codes."""
    if (codes := _as_codes(values)) is None:
        return np.searchsorted(ordered, values)
    return np.searchsorted(ordered, np.arange(codes.max() + 1)).take(codes)


def _as_codes(values: np.ndarray) -> np.ndarray | None:
    """Give whole numbers as indices, if a table with a place for each is no longer than they."""
    if not len(values) or not 0 <= values.min() <= values.max() < len(values):
        return None
    codes = values.astype(np.intp, copy=False)
    return codes if (codes == values).all() else None
