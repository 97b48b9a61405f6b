"""Relations between columns that hold in every real row, and that chance does not explain.

A relation is data: it can be tested on a table, or turned into a constraint. Its numbers are real
values, so only its ``words`` belong in a report.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Literal

import numpy as np

from synthparity.measures.statistic import measured_columns
from synthparity.table import Column, Table
from synthparity.table.binning import ContNa, blank_codes, missing_codes

_SURPRISE = 20
"""Unrelated columns would break a relation in at least this many rows."""
_SURPRISING_SHARE = 0.05
_MOST_STATES = 60
_LEAST_AT_A_BOUND = 5
_NEARLY, _EXACTLY = 1e-3, 1e-12
"""The share of a column's variance that is left when others predict it so well."""
_PROBE_ROWS = 2000
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Condition:
    """A test of one cell. ``value`` is encoded; a missing code counts as missing."""

    column: str
    test: Literal["missing", "present", "==", "<", ">"]
    value: float = field(default=0.0, repr=False)


class Cells:
    """A table with its missing codes blanked, which remembers the conditions asked of it."""

    def __init__(self, table: Table, cont_na: ContNa | None = None) -> None:
        codes = missing_codes(table.schema, cont_na)
        self.of = {name: blank_codes(table[name], codes[name]) for name in table.schema.names}
        self._met: dict[Condition, np.ndarray] = {}

    def meeting(self, condition: Condition) -> np.ndarray:
        """Flag the rows that meet a condition."""
        if condition not in self._met:
            values, test = self.of[condition.column], condition.test
            if test in ("missing", "present"):
                self._met[condition] = np.isnan(values) == (test == "missing")
            else:
                compare = {"==": np.equal, "<": np.less, ">": np.greater}[test]
                self._met[condition] = compare(values, condition.value)
        return self._met[condition]


@dataclass(frozen=True)
class Order:
    """``low <= high`` wherever both are present."""

    low: str
    high: str

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it binds."""
        return self.low, self.high

    @property
    def words(self) -> str:
        """The relation in a sentence."""
        return f"`{self.low}` never exceeds `{self.high}`"

    def test(self, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        """Flag the rows to which it applies, and those that break it."""
        excess = cells.of[self.low] - cells.of[self.high]
        return ~np.isnan(excess), excess > 0


@dataclass(frozen=True)
class Sum:
    """``total = sum(added) - sum(subtracted) + offset``, wherever all are present."""

    total: str
    added: tuple[str, ...]
    subtracted: tuple[str, ...]
    offset: float = field(repr=False)
    tolerance: float = field(repr=False)

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it binds."""
        return self.total, *self.added, *self.subtracted

    @property
    def words(self) -> str:
        """The relation in a sentence."""
        parts = [*(f"+ `{n}`" for n in self.added), *(f"- `{n}`" for n in self.subtracted)]
        right = " ".join(parts + ["+ a constant"] * (self.offset != 0)).removeprefix("+ ")
        return f"`{self.total}` equals {right}"

    def excess(self, cells: Cells) -> np.ndarray:
        """Give the total less the right-hand side."""
        parts = sum(cells.of[n] for n in self.added) - sum(cells.of[n] for n in self.subtracted)
        return cells.of[self.total] - parts - self.offset

    def test(self, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        """Flag the rows to which it applies, and those that break it."""
        excess = self.excess(cells)
        return ~np.isnan(excess), np.abs(excess) > self.tolerance


@dataclass(frozen=True)
class Implication:
    """A row that meets ``when`` meets ``then``: a skip pattern, or a category inside another."""

    when: Condition
    then: Condition

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it binds."""
        return self.when.column, self.then.column

    @property
    def words(self) -> str:
        """The relation in a sentence."""
        cause = {
            "==": "has a certain value",
            "<": "is below a certain value",
            ">": "is above a certain value",
        }.get(self.when.test, f"is {self.when.test}")
        effect = "has one fixed value" if self.then.test == "==" else f"is {self.then.test}"
        return f"`{self.then.column}` {effect} whenever `{self.when.column}` {cause}"

    def test(self, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        """Flag the rows to which it applies, and those that break it."""
        applies = cells.meeting(self.when)
        return applies, applies & ~cells.meeting(self.then)


Relation = Order | Sum | Implication


def find_relations(original: Table, cont_na: ContNa | None = None) -> list[Relation]:
    """Find the orders, sums, skip patterns and nested categories that no row breaks."""
    cells = Cells(original, cont_na)
    columns = [c for c in measured_columns(original.schema) if c.kind != "constant"]
    numbers = [column for column in columns if not column.is_factor]
    return [*_orders(cells, numbers), *_sums(cells, numbers), *_implications(cells, columns)]


def _orders(cells: Cells, numbers: Sequence[Column]) -> Iterator[Order]:
    for first, second in permutations(numbers, 2):
        low, high = cells.of[first.name], cells.of[second.name]
        if first.kind != second.kind or (low[:200] > high[:200]).any() or (low > high).any():
            continue
        both = ~np.isnan(low + high)
        if both.sum() >= _SURPRISE:
            by_chance = np.searchsorted(np.sort(high[both]), np.sort(low[both])).mean()
            if by_chance >= max(_SURPRISE, _SURPRISING_SHARE * both.sum()):
                yield Order(first.name, second.name)


def _sums(cells: Cells, numbers: Sequence[Column]) -> Iterator[Sum]:
    """Look, among columns that are present together, for one that earlier ones add up to."""
    present = {c.name: cells.meeting(Condition(c.name, "present")) for c in numbers}
    found = set()
    for mask in {mask.tobytes(): mask for mask in present.values()}.values():
        rows = np.flatnonzero(mask)
        rows = rows[:: len(rows) // _PROBE_ROWS + 1]
        group = [column for column in numbers if present[column.name][rows].all()]
        for relation in _sums_among(cells, group, rows):
            if frozenset(relation.columns) not in found:
                found.add(frozenset(relation.columns))
                yield relation


def _sums_among(cells: Cells, group: Sequence[Column], rows: np.ndarray) -> Iterator[Sum]:
    """Try as a sum each column that the independent ones before it predict.

    A column may be nearly predicted and yet be a term of a later sum, as the end of a short stay
    is by its start. Such columns blur the others' weights, so they join only in a second pass.
    """
    if len(rows) < _SURPRISE:
        return
    block = np.array([cells.of[column.name][rows] for column in group])
    varying = np.flatnonzero(np.ptp(block, axis=1) > 0)
    block -= block.mean(axis=1, keepdims=True)
    norms = np.linalg.norm(block, axis=1)
    block[varying] /= norms[varying, None]
    products = block @ block.T
    totals: set[int] = set()
    for with_near in (False, True):
        basis: list[int] = []
        near = False
        for at in (at for at in varying.tolist() if at not in totals):
            if len(basis) > len(rows) - 10:
                break
            weights = np.linalg.solve(products[np.ix_(basis, basis)], products[basis, at])
            if (unexplained := 1 - weights @ products[basis, at]) > _NEARLY:
                basis.append(at)
                continue
            whole = np.rint(weights * norms[at] / norms[basis])
            terms = [(group[b], w) for b, w in zip(basis, whole, strict=True) if w]
            if relation := _sum_of(cells, group[at], terms):
                totals.add(at)
                yield relation
            elif unexplained > _EXACTLY * (1 + weights @ weights):
                near = True
                basis += [at] * with_near
        if not near:
            return


def _sum_of(cells: Cells, total: Column, weights: Sequence[tuple[Column, float]]) -> Sum | None:
    if not weights or any(abs(weight) != 1 for _, weight in weights):
        return None
    added = tuple(column.name for column, weight in weights if weight > 0)
    subtracted = tuple(column.name for column, weight in weights if weight < 0)
    involved = [total, *(column for column, _ in weights)]
    noise = 1e-9 * max(np.nanmax(np.abs(cells.of[column.name])) for column in involved)
    # Whole numbers add up exactly; others may each have been rounded.
    rounding = sum(10.0**-column.decimals / 2 for column in involved if column.decimals)
    excess = Sum(total.name, added, subtracted, 0.0, 0.0).excess(cells)
    excess = excess[~np.isnan(excess)]
    for offset in (0.0, float(np.median(excess))):
        for tolerance in (noise, noise + rounding):
            if np.abs(excess - offset).max() <= tolerance:
                return Sum(total.name, added, subtracted, offset, float(tolerance))
    return None


def _implications(cells: Cells, columns: Sequence[Column]) -> Iterator[Implication]:
    states = [state for column in columns for state in _states(cells, column)]
    if not states:
        return
    n = len(cells.of[columns[0].name])
    together = np.zeros((len(states), len(states)))
    for start in range(0, n, _ROWS_AT_ONCE):
        flags = np.array([cells.meeting(s)[start : start + _ROWS_AT_ONCE] for s in states], "f4")
        together += flags @ flags.T
    counts = together.diagonal()
    holds = (together == counts[:, None]) & _surprising(counts[:, None], counts, n)
    found = [Implication(states[i], states[j]) for i, j in np.argwhere(holds)]
    general = {(r.when.column, r.then) for r in found if r.when.test == "present"}
    for relation in found:
        when, then = relation.when, relation.then
        implied = when.test == "==" and (when.column, then) in general
        if when.column != then.column and not implied:
            yield relation
    gaps = {s: cells.meeting(s) for s in states if s.test == "missing"}
    for column in columns:
        if not column.is_factor:
            yield from _bounds(column.name, cells.of[column.name], gaps)


def _states(cells: Cells, column: Column) -> Iterator[Condition]:
    values = cells.of[column.name]
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if 0 < counts.sum() < len(values):
        yield from (Condition(column.name, "missing"), Condition(column.name, "present"))
    commonest = np.argsort(-counts, kind="stable")
    # Of a measurement with many values, only a spike such as zero is a state.
    few = column.is_factor or len(distinct) <= _MOST_STATES / 2
    least = _SURPRISE if few else max(_SURPRISE, len(values) / 5)
    for at in commonest[counts[commonest] >= least][:_MOST_STATES]:
        yield Condition(column.name, "==", float(distinct[at]))


def _bounds(
    name: str, values: np.ndarray, gaps: Mapping[Condition, np.ndarray]
) -> Iterator[Implication]:
    """Find questions that are asked only from, or up to, some value of a number."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    in_order = values[order]
    for gap, missing in gaps.items():
        asked = in_order[~missing[order]]
        if gap.column == name or len(asked) == 0:
            continue
        tests: tuple[tuple[Literal["<", ">"], float, int], ...] = (
            ("<", asked[0], int(np.searchsorted(in_order, asked[0]))),
            (">", asked[-1], len(order) - int(np.searchsorted(in_order, asked[-1], "right"))),
        )
        for test, bound, beyond in tests:
            unexpected = _surprising(beyond, len(order) - len(asked), len(order))
            if unexpected and np.count_nonzero(asked == bound) >= _LEAST_AT_A_BOUND:
                yield Implication(Condition(name, test, float(bound)), gap)


def _surprising(n_when: np.ndarray | int, n_then: np.ndarray | int, n: int) -> np.ndarray:
    """Tell whether unrelated conditions with these counts would often break an implication."""
    otherwise = 1 - np.asarray(n_then) / n
    return (n_when * otherwise >= _SURPRISE) & (otherwise >= _SURPRISING_SHARE)
