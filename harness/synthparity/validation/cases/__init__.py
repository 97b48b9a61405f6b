"""The built-in cases. Each module here lists some in ``CASES``."""

from functools import cache

from synthparity.errors import unknown
from synthparity.validation.case import Case
from synthparity.validation.discovery import listed_in


@cache
def all_cases() -> dict[str, Case]:
    """Give every built-in case by name."""
    return listed_in(__name__, "CASES")


def find_case(name: str) -> Case:
    """Give the built-in case of this name."""
    if name not in all_cases():
        raise unknown("case", name, all_cases())
    return all_cases()[name]
