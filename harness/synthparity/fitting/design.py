"""Design matrices for regressions. Like ``Features.values``, they are (columns, rows)."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

NUMBER = -1
_ROWS_AT_ONCE = 2048
_ALIASED = 1e-11  # Of a column's sum of squares, the share that the others may leave unexplained.


@dataclass(frozen=True, eq=False)
class Design:
    """Column ``j`` is 1 where ``variables[j]`` is at ``levels[j]``, or is the ``NUMBER`` itself."""

    variables: np.ndarray
    levels: np.ndarray

    def __len__(self) -> int:
        return len(self.variables)

    def take(self, columns: Sequence[int] | np.ndarray) -> "Design":
        """Keep the columns at these positions."""
        at = np.asarray(columns, np.intp)
        return Design(self.variables[at], self.levels[at])

    def matrix(self, values: np.ndarray) -> np.ndarray:
        """Give the columns, without an intercept, for ``values`` (variables, rows)."""
        x = np.empty((len(self), values.shape[1]))
        for column, variable, level in zip(x, self.variables, self.levels.tolist(), strict=True):
            column[:] = values[variable] if level == NUMBER else values[variable] == level
        return x


def main_effects(n_levels: np.ndarray, variables: Sequence[int]) -> Design:
    """Give each number a column, and each factor a dummy for every level but its first."""
    columns = [(j, level) for j in variables for level in range(1, n_levels[j]) or [NUMBER]]
    return Design(*np.array(columns, np.intp).reshape(-1, 2).T)


@dataclass(frozen=True, eq=False)
class Basis:
    """Orthonormal vectors that span a design, on which fits are stable in any units.

    Attributes
    ----------
    vectors
        (rank, rows). With an intercept, the first is constant and the others sum to zero.
    to_columns
        (columns, rank): turns coefficients of the vectors into those of the intercept and columns.
    aliased
        (columns,): those that earlier ones determine. R gives them NA; here they get 0.
    """

    vectors: np.ndarray = field(repr=False)
    to_columns: np.ndarray = field(repr=False)
    aliased: np.ndarray

    @property
    def rank(self) -> int:
        """The number of coefficients that can be estimated."""
        return len(self.vectors)


def orthonormal(x: np.ndarray, *, intercept: bool = True) -> Basis:
    """Give the basis of the columns ``x``, with an intercept put before them if asked."""
    n_columns, n_rows = x.shape
    low, high = x.min(axis=1), x.max(axis=1)
    # The rounded mean of a constant may differ from it, which would leave noise to be fitted.
    centre = np.where(low < high, x.mean(axis=1), low) * intercept
    reach = np.maximum(high - centre, centre - low)
    reach[reach == 0] = 1
    vectors = np.empty((n_columns + 1, n_rows))
    scaled = np.subtract(x, centre[:, None], out=vectors[1:])
    scaled /= reach[:, None]
    whitening = _whitening(scaled @ scaled.T)
    aliased = whitening.diagonal() == 0
    whitening = whitening[~aliased]
    slopes = whitening.T / reach[:, None]
    vectors = vectors[: len(whitening) + 1]
    for start in range(0, n_rows, _ROWS_AT_ONCE):  # In place, which saves a copy of the design.
        rows = slice(start, start + _ROWS_AT_ONCE)
        vectors[1:, rows] = whitening @ scaled[:, rows]
    if not intercept:
        return Basis(vectors[1:], slopes, aliased)
    vectors[0] = n_rows**-0.5
    to_columns = np.zeros((n_columns + 1, len(vectors)))
    to_columns[0, 0], to_columns[0, 1:], to_columns[1:, 1:] = n_rows**-0.5, -centre @ slopes, slopes
    return Basis(vectors, to_columns, np.append(False, aliased))


def _whitening(products: np.ndarray) -> np.ndarray:
    """Give the inverse Cholesky factor, with a row of zeros for each aliased column.

    LAPACK's pivoting would choose among aliased columns by rounding error; R drops the later one.
    """
    inverse = np.zeros_like(products)
    for j, own in enumerate(products.diagonal()):
        shared = inverse[:j, :j] @ products[j, :j]
        if (left := own - shared @ shared) > _ALIASED * own:
            inverse[j, :j], inverse[j, j] = -shared @ inverse[:j, :j], 1
            inverse[j] /= np.sqrt(left)
    return inverse
