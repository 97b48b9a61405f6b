"""Design matrices for regressions. Like ``Features.values``, they are (columns, rows)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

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

    def matrix(self, values: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Give the columns, without an intercept, for ``values`` (variables, rows)."""
        x = np.empty((len(self), values.shape[1])) if out is None else out
        for column, variable, level in zip(x, self.variables, self.levels.tolist(), strict=True):
            column[:] = values[variable] if level == NUMBER else values[variable] == level
        return x

    def times(self, slopes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Give ``slopes @ matrix(values)`` without the matrix, by looking up each level's slope."""
        total = np.zeros((*slopes.shape[:-1], values.shape[1]))
        for variable in dict.fromkeys(self.variables.tolist()):
            own = self.variables == variable
            if (levels := self.levels[own])[0] == NUMBER:
                total += slopes[..., own] * values[variable]
            else:
                by_level = np.zeros((*slopes.shape[:-1], levels.max() + 2))
                by_level[..., levels] = slopes[..., own]
                total += by_level.take(values[variable].astype(np.int32), axis=-1, mode="clip")
        return total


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


@dataclass(frozen=True, eq=False)
class Centred:
    """A design about its means and within ±1, after a first row of ones.

    Without an ``intercept`` that row is zeros, and the columns are only scaled.

    Attributes
    ----------
    scaled, products
        (1 + columns, rows), and its products with itself.
    centre, reach, limits
        Each column's mean and unit, and its least and greatest scaled value (2, columns).
    """

    scaled: np.ndarray = field(repr=False)
    products: np.ndarray = field(repr=False)
    centre: np.ndarray = field(repr=False)
    reach: np.ndarray = field(repr=False)
    limits: np.ndarray = field(repr=False)

    def __len__(self) -> int:
        return len(self.centre)

    def take(self, columns: Sequence[int] | np.ndarray) -> "Centred":
        """Copy the columns at these positions."""
        at = np.asarray(columns, np.intp)
        rows = np.append(0, at + 1)
        products = self.products[np.ix_(rows, rows)]
        return Centred(
            self.scaled[rows], products, self.centre[at], self.reach[at], self.limits[:, at]
        )

    def extended(self, added: np.ndarray) -> "Centred":
        """Append rows (columns, rows) that are already scaled."""
        added = np.vstack([np.ones(added.shape[1]), added])
        products = self.products + added @ added.T
        return replace(self, scaled=np.hstack([self.scaled, added]), products=products)

    def whitening(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give what turns ``scaled`` into a Basis, and that one's other two attributes."""
        inverse = _whitening(self.products)
        aliased = inverse.diagonal() == 0
        inverse = inverse[~aliased]
        to_columns = inverse.T / np.append(1, self.reach)[:, None]
        to_columns[0] -= self.centre @ to_columns[1:]
        first = int(aliased[0])
        return inverse, to_columns[first:], aliased[first:]

    def into_basis(self) -> Basis:
        """Give the basis, which takes the place of ``scaled`` to save a copy of the design."""
        whitening, to_columns, aliased = self.whitening()
        vectors = self.scaled[: len(whitening)]
        for start in range(0, vectors.shape[1], _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            vectors[:, rows] = whitening @ self.scaled[:, rows]
        return Basis(vectors, to_columns, aliased)


def centred(x: np.ndarray, design: Design | None = None, *, intercept: bool = True) -> Centred:
    """Centre a copy of the columns ``x``, or the ``design``'s columns for the variables ``x``."""
    scaled = np.empty((1 + len(x if design is None else design), x.shape[1]))
    scaled[0], columns = intercept, scaled[1:]
    x = x if design is None else design.matrix(x, columns)
    limits = np.array([x.min(axis=1), x.max(axis=1)])
    # The rounded mean of a constant may differ from it, which would leave noise to be fitted.
    centre = np.where(limits[0] < limits[1], x.mean(axis=1), limits[0]) * intercept
    limits -= centre
    reach = np.abs(limits).max(axis=0)
    reach[reach == 0] = 1
    np.subtract(x, centre[:, None], out=columns)
    columns /= reach[:, None]
    return Centred(scaled, scaled @ scaled.T, centre, reach, limits / reach)


def orthonormal(x: np.ndarray, *, intercept: bool = True) -> Basis:
    """Give the basis of the columns ``x``, with an intercept put before them if asked."""
    return centred(x, intercept=intercept).into_basis()


def _whitening(products: np.ndarray) -> np.ndarray:
    """Give the inverse Cholesky factor, with a row of zeros for each aliased column.

    LAPACK's pivoting would choose among aliased columns by rounding error; R drops the later one.
    """
    from scipy.linalg import lapack  # Trees use this module too, and should not wait for scipy.

    factor, failed = lapack.dpotrf(products, lower=True)
    if not failed and (factor.diagonal() ** 2 > _ALIASED * products.diagonal()).all():
        return np.asarray(lapack.dtrtri(factor, lower=True)[0])
    inverse = np.zeros_like(products)
    for j, own in enumerate(products.diagonal()):
        shared = inverse[:j, :j] @ products[j, :j]
        if (left := own - shared @ shared) > _ALIASED * own:
            inverse[j, :j], inverse[j, j] = -shared @ inverse[:j, :j], 1
            inverse[j] /= np.sqrt(left)
    return inverse
