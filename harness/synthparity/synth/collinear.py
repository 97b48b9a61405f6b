"""Columns that repeat another one in other units or labels, and so are derived from it.

R takes a correlation of 0.99999 as proof. Here that only names the candidates: the relation must
also hold row by row, on enough rows (A12, B8).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from synthparity.fitting.features import unit_of
from synthparity.parallel import one_blas_thread
from synthparity.spec import Spec, columns
from synthparity.synth.variables import Layout, expand
from synthparity.table import Column, Table
from synthparity.table.binning import blank_codes

_CORRELATION = 0.99999
_FEWEST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Relation:
    """How ``column`` follows from ``source``.

    Attributes
    ----------
    seen, partners
        The source's rising cells, and the cell that goes with each.
    line
        The source's centre, the slope and the column's centre, for new values of the source (B6).
    own_gaps
        Whether the column is also missing where the source does not tell (B7).
    """

    column: Column
    source: str
    seen: np.ndarray = field(repr=False)
    partners: np.ndarray = field(repr=False)
    line: tuple[float, float, float] = field(repr=False)
    own_gaps: bool

    def __call__(self, table: Table) -> np.ndarray:
        """Give the column's cells."""
        x = table[self.source]
        at = np.minimum(np.searchsorted(self.seen, x), len(self.seen) - 1)
        cells = self.partners[at]
        if not self.column.is_factor:
            new = ~same_cells(self.seen[at], x)
            centre, slope, height = self.line
            cells[new] = self.column.round(height + slope * (x[new] - centre))
        return np.asarray(cells)


def same_cells(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Compare cells, taking missing as equal to missing."""
    return np.asarray((first == second) | (np.isnan(first) & np.isnan(second)))


def find_relations(
    original: Table, layout: Layout, names: Sequence[str], derivable: set[str]
) -> dict[str, Relation]:
    """Derive each of the ``derivable`` columns from the first of ``names`` that it repeats."""
    if len(names) < 2:
        return {}
    values = layout.features.values
    ordinary = np.array([layout.is_ordinary(name, values) for name in names])
    numbers = values[[layout.parts[name].value for name in names]]
    found: dict[str, Relation] = {}
    for late, early in np.argwhere(np.tril(_are_correlated(numbers, ordinary), -1)):
        name, source = names[late], names[early]
        if name not in derivable or name in found or source in found:
            continue
        if relation := _relation(original, name, source, ordinary[[early, late]]):
            found[name] = relation
    return found


def restore_relations(original: Table, masked: Table, spec: Spec) -> None:
    """Derive collinear numbers again in ``masked``, in place, as each column was moved alone."""
    schema, methods = original.schema, columns.asked_methods(spec, original.schema)
    turns = columns.turns(spec, schema)
    numbers = [column.name for column in schema if not column.is_factor]
    names = sorted(numbers, key=lambda name: turns[name] if methods[name] else -1)
    if len(names) < 2:
        return
    codes = columns.special_codes(spec, schema)
    layout = expand(original, codes, minnumlevels=0)
    with one_blas_thread:
        relations = find_relations(original, layout, names, {n for n in names if methods[n]})
    for name, relation in relations.items():
        both = [blank_codes(masked[n], codes.get(n, ())) for n in (name, relation.source)]
        derived = blank_codes(relation(masked), codes.get(name, ()))
        rows = ~np.isnan([*both, derived]).any(axis=0)
        masked[name][rows] = derived[rows]


def _are_correlated(x: np.ndarray, ordinary: np.ndarray) -> np.ndarray:
    """Tell which pairs of columns correlate almost fully on the rows where both are ordinary.

    ``x`` is overwritten.
    """
    x *= unit_of(x)[:, None]
    if ordinary.all():
        x -= x.mean(axis=1, keepdims=True)
        products = x @ x.T
        squares = products.diagonal()[:, None]
    else:
        present = ordinary.astype(np.float64)
        x -= x.sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True)
        x *= present
        shared, sums = np.maximum(present @ present.T, 1), x @ present.T
        products, squares = x @ x.T - sums * sums.T / shared, x**2 @ present.T - sums**2 / shared
    return np.asarray(products**2 > _CORRELATION**2 * np.abs(squares * squares.T))


def _relation(original: Table, name: str, source: str, ordinary: np.ndarray) -> Relation | None:
    """Give the relation if it holds. ``ordinary`` has the source's row and then the column's."""
    column, keys, cells = original.schema[name], original[source], original[name]
    shared = ordinary.all(axis=0) & ~np.isnan(keys + cells)
    x, y = keys[shared], cells[shared]
    if len(x) < _FEWEST_ROWS or not np.ptp(x):
        return None
    scaled = (x - x.mean()) / np.ptp(x)
    rise = scaled @ (y - y.mean()) / (scaled @ scaled)
    slope = rise / np.ptp(x)
    rounding = _unit(column, y) + abs(slope) * _unit(original.schema[source], x)
    if np.abs(y - y.mean() - rise * scaled).max() > rounding:
        return None
    told = ordinary[1] | ~ordinary[0]
    seen, first, which = np.unique(keys[told], return_index=True, return_inverse=True)
    partners = cells[told][first]
    if not same_cells(partners[which], cells[told]).all():
        return None
    return Relation(column, source, seen, partners, (x.mean(), slope, y.mean()), not told.all())


def _unit(column: Column, numbers: np.ndarray) -> float:
    """Give the most by which rounding may have moved one of a column's numbers."""
    if column.is_factor:
        return 0.5
    if column.decimals is not None:
        return float(10.0**-column.decimals)
    is_single = getattr(column.dtype, "itemsize", 8) < 8
    return float(np.abs(numbers).max() * (1e-6 if is_single else 1e-12))
