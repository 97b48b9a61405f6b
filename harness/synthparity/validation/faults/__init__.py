"""The planted faults. Each module here lists some in ``FAULTS``."""

from functools import cache

from synthparity.validation.discovery import listed_in
from synthparity.validation.fault import Fault


@cache
def all_faults() -> dict[str, Fault]:
    """Give every planted fault by name."""
    return listed_in(__name__, "FAULTS")
