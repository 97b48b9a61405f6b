"""Cases, faults and model comparers are found by module, so that a method's own file adds them."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType
from typing import Any


def modules_in(package: str) -> Iterator[ModuleType]:
    """Import each module of a package."""
    for found in pkgutil.iter_modules(import_module(package).__path__):
        yield import_module(f"{package}.{found.name}")


def listed_in(package: str, listing: str) -> dict[str, Any]:
    """Give by name what the modules list. A name used twice would hide one, so it is an error."""
    found: dict[str, Any] = {}
    for module in modules_in(package):
        for item in getattr(module, listing):
            if found.setdefault(item.name, item) is not item:
                raise ValueError(f"{module.__name__} repeats the name `{item.name}`.")
    return found
