"""Calling R, and asking whether it can be called."""

import math
import os
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import EllipsisType
from typing import Any

from synthparity.errors import InputError, RError, RUnavailableError
from synthparity.rbridge.locate import r_home
from synthparity.rbridge.names import safe_message
from synthparity.rbridge.pool import POOL
from synthparity.rbridge.values import pack, tables_in

Deadline = float | EllipsisType | None
"""Seconds to wait; ``None`` waits for ever; ``...`` is ``SYNTHPARITY_R_DEADLINE``, else 900."""


def call(function: str, /, *args: Any, deadline: Deadline = ..., **kwargs: Any) -> Any:
    """Call a function that a file in ``r/`` defines, in a worker process. Thread-safe.

    Parameters
    ----------
    function
        Its name.
    *args, **kwargs
        Arrays, scalars, text, ``None``, lists and dicts. NaN becomes NA. A list of scalars of one
        kind becomes a vector. A ``Table`` becomes a data frame under neutral names and labels.
    deadline
        Seconds after which R is killed; ``None`` for no limit.

    Returns
    -------
    Any
        Numbers as arrays, with NaN for NA; text and factors as lists, with ``None`` for NA; named
        lists and data frames as dicts. A vector loses its names, and one of length 1 becomes a
        scalar unless R wraps it in ``I()``.

    Raises
    ------
    RError
        If R raises an error, misses the deadline or crashes.
    RUnavailableError
        If R, rpy2 or synthpop is missing.
    """
    named = [*(("", value) for value in args), *kwargs.items()]
    request = function, [(name, pack(value)) for name, value in named]
    seconds = _default_deadline() if deadline is ... else deadline
    with POOL.borrow(r_home()) as worker:
        status, value = worker.ask(request, seconds)
    if status == "ok":
        return value
    names = next((table.schema.names for table in tables_in(named)), ())
    raise RError(f"R stopped with an error: {safe_message(value, names)}")


def evaluate(code: str, /, *, deadline: Deadline = ..., **variables: Any) -> Any:
    """Run trusted R code that sees the given variables, and give its last value as `call` does.

    Never build ``code`` from a user's text: pass that as a variable.
    """
    return call("bridge_evaluate", code, variables, deadline=deadline)


def why_unavailable() -> str | None:
    """Say what live R lacks and how to get it, or give ``None`` when it works."""
    try:
        found = _probe(r_home())
    except RUnavailableError as error:
        return str(error)
    return found if isinstance(found, str) else None


def versions() -> dict[str, str]:
    """Give the versions of R, synthpop, the packages that fit its models and rpy2; and platform."""
    found = _probe(r_home())
    if isinstance(found, str):
        raise RUnavailableError(found)
    return dict(found)


@cache
def _probe(home: Path) -> dict[str, str] | str:
    """Start the R in ``home`` once, and remember its versions or why it failed."""
    try:
        return {**call("bridge_versions", deadline=60), "rpy2": version("rpy2")}
    except RUnavailableError as error:
        return str(error)


def _default_deadline() -> float:
    try:
        seconds = float(os.environ.get("SYNTHPARITY_R_DEADLINE") or 900)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 1e6:
        raise InputError("SYNTHPARITY_R_DEADLINE must be a number of seconds, up to a million.")
    return seconds
