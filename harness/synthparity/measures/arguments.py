"""Checks of a measure's arguments, each with one plain message."""

from collections.abc import Collection
from numbers import Integral, Real

from synthparity.errors import InputError, unknown


def whole_number(value: object, name: str, least: int) -> int:
    """Accept a whole number of at least ``least``."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"`{name}` must be a whole number of at least {least}.")
    return int(value)


def fraction(value: object, name: str) -> float:
    """Accept a number from 0 to 1."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"`{name}` must be a number from 0 to 1.")
    return float(value)


def inner_fraction(value: object, name: str, example: float) -> float:
    """Accept a number between 0 and 1, but neither of those."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"`{name}` must lie between 0 and 1, such as {example}.")
    return float(value)


def positive(value: object, name: str) -> float:
    """Accept a number above 0."""
    if not isinstance(value, Real) or not float(value) > 0:
        raise InputError(f"`{name}` must be a number above 0.")
    return float(value)


def one_of(value: object, name: str, choices: Collection[str]) -> str:
    """Accept one of ``choices``."""
    if not isinstance(value, str) or value not in choices:
        raise unknown("choice", value, choices, f"`{name}`")
    return value
