"""The complete, numeric variables that models are fitted on."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from synthparity.table.ordering import in_rising_order

# A key of ``Features.sorted_rows`` has its row in the bits of ROW, and its rank HALF bits higher.
ROW, HALF, ONE = np.uint64(0xFFFFFFFF), np.uint64(32), np.uint64(1)


def unit_of(values: np.ndarray) -> np.ndarray:
    """Give the power of two that brings the largest magnitude along the last axis near 1.

    Multiplying by it rounds nothing, and keeps squares within range.
    """
    largest = np.maximum(values.max(axis=-1), -values.min(axis=-1))
    return np.ldexp(1.0, -np.frexp(largest)[1].clip(min=-1000))


@dataclass(frozen=True, eq=False)
class Features:
    """Variables without missing values.

    Attributes
    ----------
    values
        float64 of shape (variables, rows), C-contiguous. A factor holds codes 0, 1, ...
    n_levels
        int64 of shape (variables,); 0 for a number.
    ordered
        bool of shape (variables,); whether a factor's levels are ordered.
    """

    values: np.ndarray = field(repr=False)
    n_levels: np.ndarray
    ordered: np.ndarray
    _sorted: dict[int, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @property
    def n_rows(self) -> int:
        """The number of rows."""
        return int(self.values.shape[1])

    @cached_property
    def units(self) -> np.ndarray:
        """Each variable's :func:`unit_of`."""
        return unit_of(self.values)

    def is_unordered(self, variables: np.ndarray) -> np.ndarray:
        """Tell which of these variables are factors without an order."""
        return (self.n_levels[variables] > 0) & ~self.ordered[variables]

    def sorted_rows(self, variable: int) -> np.ndarray:
        """Give the rows by rising value as uint64 ``rank << 32 | row``, sorting only once.

        Equal values share a rank, so a scan sees ties without looking up the values.
        """
        if variable not in self._sorted:
            order, in_order = in_rising_order(self.values[variable])
            keys = np.zeros(len(order), np.uint64)
            np.cumsum(in_order[1:] != in_order[:-1], out=keys[1:])
            keys <<= HALF
            keys |= order.view(np.uint64)
            self._sorted[variable] = keys
        return self._sorted[variable]
