"""Signed associations between columns of any kind.

Cramér's V and the correlation ratio have no sign, so they do not notice an association that is
turned round. Here each column becomes a few *terms*, and the terms are correlated.
"""

from dataclasses import dataclass, field

import numpy as np

from synthparity.measures.statistic import measured_columns
from synthparity.table.binning import ContNa, blank_codes, missing_codes
from synthparity.table.encoded import Table
from synthparity.table.rarity import people_of, rare_levels

_LEAST_SHARE = 0.03
_LEAST_ROWS = 15
_MOST_LEVELS = 8
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Term:
    """A column's ranks, or the flag of one common ``level``, or the flag of its gaps."""

    column: str
    words: str
    level: int | None = None
    ranking: tuple[np.ndarray, np.ndarray] | None = field(default=None, repr=False)

    @property
    def is_gap(self) -> bool:
        """Whether it flags missing values."""
        return self.level is None and self.ranking is None


class Terms:
    """The terms of every column, fixed from the original."""

    def __init__(self, original: Table, cont_na: ContNa | None = None) -> None:
        self._codes = missing_codes(original.schema, cont_na)
        n, people = original.n_rows, people_of(original)
        least = max(_LEAST_SHARE * n, min(_LEAST_ROWS, n / 4))
        self.terms: list[Term] = []
        for column in measured_columns(original.schema):
            name = column.name
            values = blank_codes(original[name], self._codes[name])
            distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
            if (levels := column.levels) is not None:
                rare = rare_levels(column, values, people)[distinct.astype(int)]
                common = np.flatnonzero((counts >= least) & (n - counts >= least) & ~rare)
                most = 1 if len(distinct) == 2 and counts.sum() == n else _MOST_LEVELS
                for at in common[np.argsort(-counts[common], kind="stable")[:most]]:
                    level = int(distinct[at])
                    self.terms.append(Term(name, f"`{name}` = {levels[level]}", level))
            elif counts.sum() - counts.max(initial=0) >= least:
                ranks = (np.cumsum(counts) - counts / 2) / counts.sum()
                self.terms.append(Term(name, f"`{name}`", None, (distinct, ranks)))
            if least <= counts.sum() <= n - least:
                self.terms.append(Term(name, f"`{name}` being missing"))

    def __call__(self, table: Table) -> np.ndarray:
        """Give the terms (terms, rows). A missing number has its column's mean rank."""
        found = np.empty((len(self.terms), table.n_rows), np.float32)
        for row, term in zip(found, self.terms, strict=True):
            values = blank_codes(table[term.column], self._codes[term.column])
            gaps = np.isnan(values)
            if term.ranking is None:
                row[:] = gaps if term.is_gap else values == term.level
            else:
                row[:] = np.interp(values, *term.ranking)
                row[gaps] = 0 if gaps.all() else row[~gaps].mean(dtype=float)
        return found


def correlations(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the correlations of (terms, rows), and the variance of each one's influence function.

    Divided by the rows, that is its sampling variance under any distribution. A constant term has
    correlation 0.
    """
    size, n = terms.shape
    centre = terms.mean(axis=1, keepdims=True, dtype=float)
    spread = terms.std(axis=1, keepdims=True, dtype=float)
    spread[spread < 1e-6] = np.inf
    r, squares, cubes = np.zeros((3, size, size))
    for start in range(0, n, _ROWS_AT_ONCE):
        z = (terms[:, start : start + _ROWS_AT_ONCE] - centre) / spread
        z2 = z * z
        r += z @ z.T / n
        squares += z2 @ z2.T / n
        cubes += (z2 * z) @ z.T / n
    fourth = squares.diagonal()[:, None]
    variance = squares * (1 + r**2 / 2) - r * (cubes + cubes.T) + r**2 / 4 * (fourth + fourth.T)
    return r, np.maximum(variance, 0)
