"""Iterative proportional fitting: the table that has given margins and no further structure."""

import math
from collections.abc import Sequence

import numpy as np

from synthparity.jit import lean_kernel


def fit_margins(
    shape: Sequence[int],
    margins: Sequence[tuple[int, ...]],
    targets: Sequence[np.ndarray],
    max_its: int,
    tol: float,
) -> np.ndarray:
    """Scale a table of ones to each margin's target in turn, until no cell moves by ``tol``.

    A margin lists its axes in rising order.
    """
    strides = np.zeros((len(margins), len(shape)), np.intp)
    for own, axes in zip(strides, margins, strict=True):
        own[list(axes)] = [math.prod(shape[j] for j in axes[at + 1 :]) for at in range(len(axes))]
    # A cell's place in a margin is a sum over axes, so two short lists stand for one of all cells.
    size = math.prod(shape)
    half = min(range(len(shape) + 1), key=lambda j: abs(math.prod(shape[:j]) ** 2 - size))
    outer, inner = (
        _places(strides[:, :half], shape[:half]),
        _places(strides[:, half:], shape[half:]),
    )
    flat = [np.ravel(target).astype(float) for target in targets]
    table, ratios = np.ones((outer.shape[1], inner.shape[1])), np.empty(max(map(len, flat)))
    for _ in range(max_its):
        before = table.copy()
        for margin in zip(outer, inner, flat, strict=True):
            _scale_to(table, *margin, ratios)
        before -= table
        if max(before.max(), -before.min()) < tol:
            break
    return table.reshape(shape)


def _places(strides: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """Give, for each margin, what each combination of these axes adds to a cell's place in it."""
    places = np.zeros((len(strides), 1), np.uint32)
    for stride, size in zip(strides.T.astype(np.uint32), shape, strict=True):
        steps = stride[:, None, None] * np.arange(size, dtype=np.uint32)
        places = (places[:, :, None] + steps).reshape(len(strides), -1)
    return places


@lean_kernel
def _scale_to(
    table: np.ndarray, outer: np.ndarray, inner: np.ndarray, target: np.ndarray, ratios: np.ndarray
) -> None:
    for place in range(len(target)):
        ratios[place] = 0
    for i in range(len(outer)):
        sums = ratios[outer[i] :]
        for j in range(len(inner)):
            sums[inner[j]] += table[i, j]
    for place in range(len(target)):
        ratios[place] = target[place] / ratios[place] if ratios[place] > 0 else 0
    for i in range(len(outer)):
        own = ratios[outer[i] :]
        for j in range(len(inner)):
            table[i, j] *= own[inner[j]]
