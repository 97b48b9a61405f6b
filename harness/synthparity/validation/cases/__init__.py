"""The built-in cases. Each module here lists some in ``CASES``."""

import pkgutil
from functools import cache
from importlib import import_module

from synthparity.errors import unknown
from synthparity.validation.case import Case


@cache
def all_cases() -> dict[str, Case]:
    """Give every built-in case by name."""
    modules = (import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    return {case.name: case for module in modules for case in module.CASES}


def find_case(name: str) -> Case:
    """Give the built-in case of this name."""
    if name not in all_cases():
        raise unknown("case", name, all_cases())
    return all_cases()[name]
