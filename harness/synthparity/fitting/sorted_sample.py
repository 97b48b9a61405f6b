"""A tree's fitting rows in the order of each predictor, without sorting again."""

import numpy as np

from synthparity.fitting.features import Features
from synthparity.jit import lean_kernel


def sorted_sample(features: Features, variables: np.ndarray, rows: np.ndarray | None) -> np.ndarray:
    """Give the keys of ``rows`` (with repeats; all by default) in the order of each variable.

    See ``Features.sorted_rows``. The result has one more row: just the row numbers, rising.
    """
    orders = [*map(features.sorted_rows, variables.tolist())]
    orders.append(np.arange(features.n_rows, dtype=np.uint64))
    if rows is None:
        return np.array(orders)
    repeats, size = np.bincount(rows, minlength=features.n_rows), len(rows)
    keys = np.empty(len(orders) * size + 3, np.uint64)
    for j, ranked in enumerate(orders):
        _repeat(ranked, repeats, keys[j * size :])
    return keys[:-3].reshape(len(orders), size)


@lean_kernel
def _repeat(ranked: np.ndarray, repeats: np.ndarray, out: np.ndarray) -> None:
    """Write each key as often as its row is repeated. ``out`` needs three places to spare."""
    at = np.uint64(0)
    for i in range(len(ranked)):
        key = ranked[i]
        # Writing three copies every time is faster than a branch that cannot be predicted.
        out[at] = out[at + np.uint64(1)] = out[at + np.uint64(2)] = key
        count = np.uint64(repeats[np.uint32(key)])
        for extra in range(np.uint64(3), count):
            out[at + extra] = key
        at += count
