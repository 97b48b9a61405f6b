"""From a condition or formula to a Term: names looked up, labels encoded, types checked."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from synthparity.errors import InputError, unknown
from synthparity.spec.syntax import Node, parse
from synthparity.spec.terms import COMPARISONS, Term
from synthparity.table import Column, Schema
from synthparity.table.precision import decimals_of

Codes = Mapping[str, Sequence[float]]

_OF_ONE_NUMBER = ("abs", "sqrt", "exp", "log", "log2", "log10", "floor", "ceiling", "trunc")
# The fewest and most arguments of each function.
_FUNCTIONS = {
    **dict.fromkeys((*_OF_ONE_NUMBER, "is.na", "I", "as.numeric", "as.Date"), (1, 1)),
    **dict.fromkeys(("pmin", "pmax"), (2, 1000)),
    "round": (1, 2),
    "ifelse": (3, 3),
}
_LONGEST_RANGE = 10_000
_MOST_DECIMALS = 10


def condition(text: str, schema: Schema, codes: Codes, where: str, *, order_codes: bool) -> Term:
    """Read something that is true or false. ``where`` says whose it is, for an error.

    Without ``order_codes``, whether a missing code is above or below something is unknown.
    """
    with located(where):
        return _Binder(schema, codes, order_codes).truth(parse(text))


def formula(text: str, column: Column, schema: Schema, codes: Codes) -> Term:
    """Read a passive method, such as ``~I(a * b)``, that gives the cells of ``column``."""
    with located(f"the formula for `{column.name}`"):
        binder, node = _Binder(schema, codes, order_codes=True), parse(text.removeprefix("~"))
        return binder.matching(node, column)


def number(node: Node, schema: Schema, codes: Codes) -> Term:
    """Read a variable of a model formula: a number or a truth, to which a missing code is NA."""
    return _Binder(schema, codes, order_codes=False)._quantity(node)


@contextmanager
def located(where: str) -> Iterator[None]:
    """Say in which rule, formula or constraint a mistake lies."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot use {where}: {error}") from None


@dataclass(frozen=True)
class _Binder:
    schema: Schema
    codes: Codes
    order_codes: bool

    def truth(self, node: Node) -> Term:
        term = self._term(node, None)
        if term.kind != "truth" and not _is_missing(term):
            raise InputError("a condition must be true or false. Compare, as in age < 18.")
        return term

    def matching(self, node: Node, like: Column | None) -> Term:
        """Give a term whose values are encoded as the cells of ``like`` are."""
        term = self._term(node, like)
        if like is None or not like.is_factor:
            return self._numeric(term)
        if _is_missing(term) or (term.kind == "truth" and _is_logical(like)):
            return term
        if term.like is None or term.like.levels is None:
            raise InputError(f"`{like.name}` has categories. Give one of them, in quotes.")
        if term.like.levels == like.levels:
            return term
        found = (like.find_level(label) for label in term.like.levels)
        positions = tuple(-1.0 if at is None else float(at) for at in found)
        return Term("recode", (term,), positions, "level", like)

    def _term(self, node: Node, like: Column | None) -> Term:
        if node.form == "literal":
            return _constant(node.value, like)
        if node.form == "name":
            return self._named(node.value, like)
        function, args = node.value, node.args
        if function in ("&", "|", "!"):
            return Term(function, tuple(map(self.truth, args)), kind="truth")
        if function in COMPARISONS:
            return self._comparison(function, *args)
        if function == "%in%":
            left = self._term(args[0], None)
            members = tuple(_constant(value, left.like).value for value in _members(args[1]))
            return Term(function, (left,), members, "truth")
        if function in ("c", ":"):
            raise InputError("a list such as c(1, 2) or 1:5 can stand only after %in%.")
        if function in ("+", "-", "*", "/", "^", "%%", "%/%"):
            return self._arithmetic(function, args)
        return self._function(function, args, like)

    def _named(self, name: str, like: Column | None) -> Term:
        if name in ("T", "F") and name not in self.schema.names:
            return _constant(name == "T", like)
        column = self.schema[name]
        if _is_logical(column):
            return Term("column", (), name, "truth", column, 0)
        if column.is_factor:
            return Term("column", (), name, "level", column)
        return Term("column", (), name, "number", column, column.decimals)

    def _function(self, function: str, args: tuple[Node, ...], like: Column | None) -> Term:
        if function not in _FUNCTIONS:
            raise unknown("function", function, _FUNCTIONS)
        fewest, most = _FUNCTIONS[function]
        if not fewest <= len(args) <= most:
            count = fewest if fewest == most else f"{fewest} to {most}"
            raise InputError(f"`{function}` takes {count} argument(s), not {len(args)}.")
        if function == "I":
            return self._term(args[0], like)
        if function == "is.na":
            return Term(function, (self._term(args[0], None),), kind="truth")
        if function == "as.numeric":
            return replace(self._quantity(args[0]), kind="number", like=None)
        if function == "as.Date":
            return _date(args[0], like)
        if function == "ifelse":
            return self._choice(args, like)
        if function == "round":
            digits = args[1].value if args[1:] else 0
            if type(digits) is not int or abs(digits) > 300:
                raise InputError("the digits of `round` must be a whole number.")
            return Term(function, (self._quantity(args[0]),), digits, decimals=digits)
        return self._arithmetic(function, args)

    def _choice(self, args: tuple[Node, ...], like: Column | None) -> Term:
        branches = tuple(self.matching(arg, like) for arg in args[1:])
        term = Term("ifelse", (self.truth(args[0]), *branches))
        if like is not None and like.is_factor:
            return replace(term, kind="truth" if _is_logical(like) else "level", like=like)
        is_truth = all(branch.kind == "truth" or _is_missing(branch) for branch in branches)
        return replace(term, kind="truth" if is_truth else "number", like=_calendar(branches))

    def _comparison(self, operator: str, left: Node, right: Node) -> Term:
        # The side that reads a column tells how the other side's labels and dates are meant.
        swapped = next(left.names(), None) is None
        first = self._term(right if swapped else left, None)
        second, like = left if swapped else right, first.like
        if first.kind == "truth" and second.form != "literal":
            like = None
        pair = (first, self.matching(second, like))
        if any(map(_is_missing, pair)):
            raise InputError("nothing equals NA. Write is.na(x).")
        if operator not in ("==", "!="):
            if like is not None and first.kind == "level":
                if like.kind != "ordered" or pair[1].operation == "recode":
                    raise InputError(
                        f"`{like.name}` has no order by which to compare. Use == or %in%."
                    )
            elif not self.order_codes:
                pair = (self._blanked(pair[0]), self._blanked(pair[1]))
        return Term(operator, pair[::-1] if swapped else pair, kind="truth")

    def _arithmetic(self, function: str, nodes: tuple[Node, ...]) -> Term:
        args = tuple(map(self._quantity, nodes))
        known = [max(arg.decimals, 0) for arg in args if arg.decimals is not None]
        decimals = None
        if len(known) == len(args) and function in ("+", "-", "*", "abs", "pmin", "pmax"):
            decimals = sum(known) if function == "*" else max(known)
        term = Term(function, args, like=_calendar(args), decimals=decimals)
        if function in ("+", "*") and decimals and decimals <= _MOST_DECIMALS:
            # So that 0.1 + 0.2 equals 0.3, as it does in the user's table.
            return replace(term, operation="round", args=(term,), value=decimals)
        return term

    def _quantity(self, node: Node) -> Term:
        return self._blanked(self.matching(node, None))

    def _numeric(self, term: Term) -> Term:
        if term.kind == "level" and term.like is not None:
            raise InputError(f"`{term.like.name}` has categories, but a number is needed there.")
        return term

    def _blanked(self, term: Term) -> Term:
        if term.operation == "column" and (codes := self.codes.get(term.value)):
            return replace(term, operation="blank", args=(term,), value=tuple(codes))
        return term


def _constant(value: Any, like: Column | None) -> Term:
    if value is None:
        return Term("constant", (), np.nan, decimals=0)
    if like is not None and _is_logical(like) and not isinstance(value, str) and value in (0, 1):
        return Term("constant", (), float(value), "truth", decimals=0)
    if like is not None and like.is_factor:
        return Term("constant", (), like.number_of(value), "level", like)
    if isinstance(value, str):
        if like is None:
            raise InputError(f'"{value}" must be compared with a column that can hold it.')
        value = like.number_of(value)
    kind: Any = "truth" if isinstance(value, bool) else "number"
    return Term("constant", (), float(value), kind, decimals=decimals_of(np.array([float(value)])))


def _date(node: Node, like: Column | None) -> Term:
    try:
        day = dt.date.fromisoformat(node.value if node.form == "literal" else "")
    except (TypeError, ValueError):
        raise InputError('`as.Date` takes a date such as "2020-01-31".') from None
    in_own_zone = like is not None and like.kind == "date"
    return _constant(day.isoformat() if in_own_zone else (day - dt.date(1970, 1, 1)).days, like)


def _members(node: Node) -> list[Any]:
    if node.form == "literal":
        return [node.value]
    if node.form == "call" and node.value == "c":
        return [value for arg in node.args for value in _members(arg)]
    if node.form == "call" and node.value == ":":
        ends = sorted(arg.value for arg in node.args if type(arg.value) is int)
        if len(ends) == 2 and ends[1] - ends[0] < _LONGEST_RANGE:
            return list(range(ends[0], ends[1] + 1))
    raise InputError('%in% needs listed values, such as c("a", "b"), or a short range such as 1:5.')


def _calendar(terms: Sequence[Term]) -> Column | None:
    return next((term.like for term in terms if term.like and term.like.kind == "date"), None)


def _is_logical(column: Column) -> bool:
    return column.kind == "logical" or [*map(str, (column.levels or ())[:3])] == ["False", "True"]


def _is_missing(term: Term) -> bool:
    return term.operation == "constant" and bool(np.isnan(term.value))
