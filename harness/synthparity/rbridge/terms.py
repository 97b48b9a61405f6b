"""Rules and formulas as R code, over the encoded cells that ``r/terms.R`` gives them.

The code is printed from checked terms. It holds only neutral names, numbers and functions from a
closed list, and never anything that a user typed.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from synthparity.rbridge.names import neutral_name
from synthparity.spec.requirements import Formula
from synthparity.spec.terms import COMPARISONS, Term
from synthparity.table import Schema

_INFIX = (*COMPARISONS, "+", "*", "/", "^", "%%", "%/%")


class Printer:
    """Prints terms for a table whose columns R sees multiplied by ``scales``."""

    def __init__(self, schema: Schema, scales: Mapping[str, float]) -> None:
        self._schema, self._scales = schema, scales

    def rule(self, condition: Term) -> str:
        """Give a condition that is never NA, on which R would stop (C12)."""
        # synthpop takes whatever stands between & or | and the next ! for a column's name (C14).
        return f"!!({self._code(condition)} %in% 1)"

    def passive(self, formula: Formula) -> str:
        """Give the method of a passive column."""
        column, code = formula.column, self._code(formula.term)
        if column.kind == "logical" and column.n_levels == 2:
            return f"~bridge_logical({code})"
        if column.is_factor:
            return f"~term_factor({code}, {column.n_levels}, {int(column.kind == 'ordered')})"
        scale = _number(self._scales.get(column.name, 1))
        return f"~term_numbers({_rounded(code, column.decimals)}, {scale})"

    def _code(self, term: Term) -> str:
        operation, args = term.operation, [self._code(arg) for arg in term.args]
        if operation == "column":
            return self._cells(term.value)
        if operation == "constant":
            return f"({_number(term.value)})"
        if operation in ("&", "|"):
            return "(" + f" {operation} ".join(f"(!!{arg})" for arg in args) + ")"
        if operation in _INFIX:
            return "(" + f" {operation} ".join(args) + ")"
        if operation in ("!", "-"):
            return f"({operation}{args[0]})"
        if operation == "%in%":
            return f"({args[0]} %in% {_vector(term.value)})"
        if operation == "round":
            return _rounded(args[0], term.value)
        if operation == "blank":
            return f"term_blank({args[0]}, {_vector(term.value)})"
        if operation == "recode":
            return f"{_vector(term.value)}[{args[0]} + 1]"
        return f"{operation}({', '.join(args)})"

    def _cells(self, name: str) -> str:
        code = f"term_cells({neutral_name(self._schema.index(name))})"
        if name in self._scales:
            code = f"({code} / {_number(self._scales[name])})"
        # R seldom rounds what it draws (B5), and a rule must hold for what is released.
        return _rounded(code, self._schema[name].decimals)


def _rounded(code: str, decimals: int | None) -> str:
    return code if decimals is None else f"round({code}, {decimals})"


def _number(value: float) -> str:
    if np.isnan(value):
        return "NA_real_"
    # R may read a decimal fraction as the number next to Python's.
    return f"{value:.0f}" if abs(value) < 2**53 and value == int(value) else float(value).hex()


def _vector(values: Iterable[float]) -> str:
    return f"c({', '.join(map(_number, values))})"
