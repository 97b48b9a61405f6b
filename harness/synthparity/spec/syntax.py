"""The rule language as text: R's spellings read into a tree, and names and values quoted for it.

The text is never handed to an interpreter. ``expressions.py`` gives the tree its meaning.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from synthparity.errors import InputError

MAX_NESTING = 20
MAX_LENGTH = 100_000

_BARE_NAME = r"(?:[^\W\d]|\.(?!\d))[\w.]*"
_WORDS = {"TRUE": True, "FALSE": False, "NA": None}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_SYNONYMS = {"&&": "&", "||": "|", "**": "^"}
# From the loosest operator to the tightest, as in R.
_GRAMMAR = rf"""
?either: both (OR both)*
?both: negation (AND negation)*
?negation: comparison | NOT negation -> prefixed
?comparison: sum | sum COMPARE sum -> infix
?sum: product (SIGN product)*
?product: special | product TIMES special -> infix
?special: range | special SPECIAL range -> infix
?range: signed | range COLON signed -> infix
?signed: power | SIGN signed -> prefixed
?power: atom | atom POWER signed -> infix
?atom: NUMBER -> number | TEXT -> text | NAME -> word | QUOTED -> quoted
     | NAME "(" either ("," either)* ")" -> call | "(" either ")"
OR: "||" | "|"
AND: "&&" | "&"
NOT: "!"
COMPARE.2: /[<>=!]=|[<>]/
SIGN: "+" | "-"
TIMES: "*" | "/"
SPECIAL: "%in%" | "%/%" | "%%"
COLON: ":"
POWER.2: "^" | "**"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?L?/
NAME: /{_BARE_NAME}/
TEXT: /"([^"\\]|\\.)*"|'([^'\\]|\\.)*'/s
QUOTED: /`([^`\\]|\\.)*`/s
%ignore /\s+/
"""


@dataclass(frozen=True)
class Node:
    """A ``"name"`` or ``"literal"`` in ``value``, or a ``"call"`` of ``value`` on ``args``."""

    form: str
    value: Any
    args: tuple["Node", ...] = ()
    depth: int = 0

    def names(self) -> Iterator[str]:
        """Give every name that is not a function's."""
        if self.form == "name":
            yield self.value
        for arg in self.args:
            yield from arg.names()


@lru_cache(maxsize=256)
def parse(text: str) -> Node:
    """Read a condition or formula. The message of an error goes after the place of the text."""
    from lark import UnexpectedInput

    if len(text) > MAX_LENGTH:
        raise InputError(f"it is longer than {MAX_LENGTH:,} characters. Split it up.")
    try:
        tree: Node = _parser().parse(text)
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        problem = (
            "ends too early"
            if ended
            else f"goes wrong at character {(error.pos_in_stream or 0) + 1}"
        )
        raise InputError(
            f'it {problem}. Write it as in R, such as age < 18 & sex == "F", '
            "with backticks around a name that has spaces or signs."
        ) from None
    return tree


def quote_name(name: str) -> str:
    """Spell any column name in the rule language.

    Examples
    --------
    >>> quote_name("age"), quote_name("mean radius")
    ('age', '`mean radius`')
    """
    return name if re.fullmatch(_BARE_NAME, name) and name not in _WORDS else _quoted(name, "`")


def quote_value(value: Any) -> str:
    """Spell a label, number, date or missing value in the rule language.

    Examples
    --------
    >>> print(*map(quote_value, ['6" nail', 2.5, True, None]))
    "6\\" nail" 2.5 TRUE NA
    """
    if pd.isna(value):
        return "NA"
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float | np.integer | np.floating):
        return str(value)
    return _quoted(str(value), '"')


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", lambda at: _ESCAPES.get(at[1], at[1]), token[1:-1], flags=re.DOTALL)


def _call(function: str, *args: Node) -> Node:
    depth = 1 + max(arg.depth for arg in args)
    if depth > MAX_NESTING:
        raise InputError(f"it is nested more than {MAX_NESTING} levels deep. Split it up.")
    return Node("call", _SYNONYMS.get(function, str(function)), args, depth)


def _prefixed(operator: str, operand: Node) -> Node:
    if operator == "-" and operand.form == "literal" and type(operand.value) in (int, float):
        return Node("literal", -operand.value)
    return operand if operator == "+" else _call(operator, operand)


def _number(token: str) -> Node:
    digits = token.removesuffix("L")
    if math.isinf(float(digits)):
        raise InputError("it holds a number that is too large. Use a smaller one.")
    return Node(
        "literal", int(digits) if digits.isdecimal() and len(digits) < 40 else float(digits)
    )


def _word(word: str) -> Node:
    return Node("literal", _WORDS[word]) if word in _WORDS else Node("name", str(word))


class _Builder:
    """Makes nodes while the parser reads, so that no depth of brackets leads to recursion."""

    def either(self, parts: list[Any]) -> Node:
        return _call(parts[1], *parts[::2])

    both = either

    def sum(self, parts: list[Any]) -> Node:
        return _call("+", parts[0], *map(_prefixed, parts[1::2], parts[2::2]))

    def infix(self, parts: list[Any]) -> Node:
        return _call(parts[1], parts[0], parts[2])

    def prefixed(self, parts: list[Any]) -> Node:
        return _prefixed(*parts)

    def call(self, parts: list[Any]) -> Node:
        return _call(*parts)

    def number(self, parts: list[Any]) -> Node:
        return _number(parts[0])

    def word(self, parts: list[Any]) -> Node:
        return _word(parts[0])

    def text(self, parts: list[Any]) -> Node:
        return Node("literal", _unquoted(parts[0]))

    def quoted(self, parts: list[Any]) -> Node:
        return Node("name", _unquoted(parts[0]))


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, start="either", parser="lalr", lexer="basic", transformer=_Builder())
