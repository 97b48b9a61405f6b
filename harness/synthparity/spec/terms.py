"""Expressions over encoded cells, and their values. True is 1, false is 0 and unknown is NaN."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, Literal

import numpy as np

from synthparity.table import Column, Table
from synthparity.table.binning import blank_codes
from synthparity.table.precision import round_to


@dataclass(frozen=True, eq=False)
class Term:
    """One operation, checked against a schema.

    Attributes
    ----------
    operation
        R's name for an operator or function, or one of ``column``, ``constant``, ``blank`` (codes
        become missing) and ``recode`` (from one factor's levels to another's).
    value
        The column's name, the constant, the members of ``%in%``, the codes, the new positions of
        the levels, or the digits of ``round``.
    like
        The column whose levels or calendar give the result its meaning.
    decimals
        The precision of a number, where that is known.
    """

    operation: str
    args: tuple["Term", ...] = ()
    value: Any = field(default=None, repr=False)
    kind: Literal["number", "truth", "level"] = "number"
    like: Column | None = None
    decimals: int | None = None

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns that it reads."""
        if self.operation == "column":
            return (self.value,)
        return tuple(dict.fromkeys(name for arg in self.args for name in arg.columns))

    def __call__(self, table: Table) -> np.ndarray:
        """Give its value in every row."""
        if self.operation == "column":
            return table[self.value]
        if self.operation == "constant":
            return np.full(table.n_rows, self.value)
        args = [arg(table) for arg in self.args]
        with np.errstate(all="ignore"):
            result = _OPERATIONS[self.operation](
                *args, *([] if self.value is None else [self.value])
            )
        return np.asarray(result, np.float64)


def _comparison(compare: np.ufunc) -> Callable[..., np.ndarray]:
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, compare(a, b))


def _connective(deciding: int) -> Callable[..., np.ndarray]:
    """One operand that is ``deciding`` settles the result even if others are unknown."""

    def connect(*operands: np.ndarray) -> np.ndarray:
        stacked = np.array(operands)
        otherwise = np.where(np.isnan(stacked).any(axis=0), np.nan, 1 - deciding)
        return np.where((stacked == deciding).any(axis=0), deciding, otherwise)

    return connect


def _recoded(levels: np.ndarray, positions: tuple[float, ...]) -> np.ndarray:
    return np.array([*positions, np.nan])[np.fmin(levels, len(positions)).astype(np.intp)]


COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_OPERATIONS: dict[str, Callable[..., np.ndarray]] = {
    **{name: _comparison(compare) for name, compare in COMPARISONS.items()},
    "&": _connective(0),
    "|": _connective(1),
    "!": lambda x: 1 - x,
    "is.na": np.isnan,
    "%in%": lambda x, members: np.isin(x, members) | (np.isnan(x) & np.isnan(members).any()),
    "ifelse": lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test == 1, yes, no)),
    "+": lambda *terms: reduce(np.add, terms),
    "-": np.negative,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
    "pmin": lambda *terms: reduce(np.minimum, terms),
    "pmax": lambda *terms: reduce(np.maximum, terms),
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "floor": np.floor,
    "ceiling": np.ceil,
    "trunc": np.trunc,
    "round": round_to,
    "blank": blank_codes,
    "recode": _recoded,
}
