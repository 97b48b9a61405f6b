"""R's model formulas, read by the parser of the rule language, so that they cannot run code."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from synthparity.errors import InputError
from synthparity.spec.expressions import located
from synthparity.spec.syntax import Node, parse, quote_name, quote_value
from synthparity.spec.terms import COMPARISONS

MOST_TERMS = 1000
WHERE = "the formula"

_TILDE = re.compile(
    r"""((?:[^~`"']|`(?:[^`\\]|\\.)*`|"(?:[^"\\]|\\.)*"|'[^']*')+)~(.+)""", re.DOTALL
)
# From the loosest to the tightest.
_OPERATORS = (
    ("|",),
    ("&",),
    ("!",),
    tuple(COMPARISONS),
    ("+",),
    ("*", "/"),
    ("%in%", "%%", "%/%"),
    (":",),
    ("-",),
    ("^",),
)
_BINDING = {operator: rank for rank, group in enumerate(_OPERATORS) for operator in group}
_NOT_FROM_THE_LEFT = ("^", *COMPARISONS)
_UNSPACED = ("/", ":", "^", "%%", "%/%")

_Terms = list[frozenset[Node]]


@dataclass(frozen=True)
class Formula:
    """A model. Each of ``terms`` is a product of variables; both are in R's order."""

    text: str
    response: Node
    terms: tuple[tuple[Node, ...], ...]
    intercept: bool
    offsets: tuple[Node, ...]

    @cached_property
    def variables(self) -> tuple[Node, ...]:
        """The variables of the terms."""
        return tuple(dict.fromkeys(variable for term in self.terms for variable in term))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns that the model reads."""
        nodes = (self.response, *self.variables, *self.offsets)
        return tuple(dict.fromkeys(name for node in nodes for name in node.names()))


def read_formula(text: str, all_columns: Callable[[], Sequence[str]]) -> Formula:
    """Read ``response ~ terms``. ``all_columns`` gives those for which a dot stands."""
    if not isinstance(text, str):
        raise InputError('The formula comes first, as text such as "income ~ age + sex".')
    with located(WHERE):
        if not (sides := _TILDE.fullmatch(text)):
            raise InputError("it needs a response, a ~ and terms, as in income ~ age + sex.")
        # Blanks stand in for the response, so that an error counts characters from the start.
        response, right = parse(sides[1]), parse(" " * sides.start(2) + sides[2])
        if not any(response.names()):
            raise InputError("the response must use a column.")
        reader = _Reader(lambda: [n for n in all_columns() if n not in set(response.names())])
        found = [term for term in reader.terms(right) if term != {response}]
        if not found and not reader.intercept:
            raise InputError("it has neither a term nor an intercept.")
    terms = tuple(tuple(v for v in reader.seen if v in term) for term in sorted(found, key=len))
    return Formula(" ".join(text.split()), response, terms, reader.intercept, tuple(reader.offsets))


def spelt(node: Node, binding: int = 0) -> str:
    """Write a variable as R names it, with brackets if it binds less tightly than ``binding``."""
    if node.form == "name":
        return quote_name(node.value)
    if node.form == "literal":
        text = quote_value(node.value)
        return f"({text})" if text.startswith("-") and binding > _BINDING["-"] else text
    if (own := _BINDING.get(node.value)) is None:
        return f"{node.value}({', '.join(map(spelt, node.args))})"
    first, *others = node.args
    text = (
        spelt(first, own + (node.value in _NOT_FROM_THE_LEFT))
        if others
        else node.value + spelt(first, own)
    )
    for other in others:
        sign = node.value
        if sign == "+" and (positive := _subtracted(other)):
            sign, other = "-", positive
        text += (sign if sign in _UNSPACED else f" {sign} ") + spelt(other, own + 1)
    return f"({text})" if own < binding else text


def _subtracted(node: Node) -> Node | None:
    if node.form == "call" and node.value == "-":
        return node.args[0]
    if node.form == "literal" and isinstance(node.value, int | float) and node.value < 0:
        return Node("literal", -node.value)
    return None


class _Reader:
    """Expands Wilkinson and Rogers' operators, noting the variables in the order that they come."""

    def __init__(self, dot: Callable[[], Sequence[str]]) -> None:
        self._dot = dot
        self.intercept = True
        self.seen: dict[Node, None] = {}
        self.offsets: dict[Node, None] = {}

    def terms(self, node: Node) -> _Terms:
        found: _Terms = []
        for part in node.args if (node.form, node.value) == ("call", "+") else (node,):
            removed = _subtracted(part)
            part = removed or part
            if part.form == "literal" and part.value in (0, 1):
                self.intercept = (part.value == 1) == (removed is None)
            elif (part.form, part.value, len(part.args), removed) == ("call", "offset", 1, None):
                self.offsets[part.args[0]] = None
            elif removed:
                unwanted = self._expanded(part)
                found = [term for term in found if term not in unwanted]
            else:
                found = _distinct(found + self._expanded(part))
        return found

    def _expanded(self, node: Node) -> _Terms:
        if node.form == "name" and node.value == ".":
            return [self._variable(Node("name", name)) for name in self._dot()]
        if node.form == "literal" or not any(node.names()):
            raise InputError("each term must use a column. Put arithmetic in I(), as in I(x * 2).")
        if node.form == "name" or node.value not in ("+", "-", "*", "/", ":", "^", "%in%"):
            return [self._variable(node)]
        if node.value in ("+", "-"):
            return self.terms(node)
        left = self._expanded(node.args[0])
        if node.value == "^":
            return _power(left, node.args[1])
        right, whole_left = self._expanded(node.args[1]), [frozenset[Node]().union(*left)]
        if node.value == "%in%":
            return _crossed(left, [frozenset[Node]().union(*right)])
        if node.value == "/":
            return _distinct(left + _crossed(whole_left, right))
        return _distinct((left + right if node.value == "*" else []) + _crossed(left, right))

    def _variable(self, node: Node) -> frozenset[Node]:
        self.seen[node] = None
        return frozenset([node])


def _power(terms: _Terms, exponent: Node) -> _Terms:
    if type(exponent.value) is not int or exponent.value < 1:
        raise InputError("^ takes a whole number, as in (a + b)^2. Put arithmetic in I().")
    found = terms
    for _ in range(min(exponent.value, len(terms)) - 1):
        found = _crossed(terms, found)
    return found


def _crossed(left: _Terms, right: _Terms) -> _Terms:
    return _distinct(a | b for a in left for b in right)


def _distinct(terms: Iterable[frozenset[Node]]) -> _Terms:
    found = list(dict.fromkeys(terms))
    if len(found) > MOST_TERMS:
        raise InputError(f"it has more than {MOST_TERMS:,} terms. Use fewer interactions.")
    return found
