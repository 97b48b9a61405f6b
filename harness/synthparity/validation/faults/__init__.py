"""The planted faults. Each module here lists some in ``FAULTS``."""

from functools import cache

from synthparity.validation.discovery import modules_in
from synthparity.validation.fault import Fault


@cache
def all_faults() -> dict[str, Fault]:
    """Give every planted fault by name."""
    return {fault.name: fault for module in modules_in(__name__) for fault in module.FAULTS}
