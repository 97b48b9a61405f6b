"""Turning arguments into the few forms that a worker understands.

Those are ``None``; an array of bool, int32, float64 or text objects; a list or dict of such forms;
and a tuple ``(function, arguments)``, which a function of ``r/bridge.R`` builds into an R object.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from synthparity.errors import InputError
from synthparity.rbridge.names import neutral_level, neutral_name
from synthparity.table import Column, Table

_LARGEST_INTEGER = 2**31 - 1
_LARGEST_EXACT = 2**53


def pack(value: Any) -> Any:
    """Give the form in which a value is sent to R."""
    if value is None:
        return None
    if isinstance(value, Table):
        columns = enumerate(zip(value.schema, value.values, strict=True))
        return "bridge_frame", [{neutral_name(at): _column(*pair) for at, pair in columns}]
    if isinstance(value, Mapping):
        return {str(name): pack(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return _sequence(value)
    if isinstance(value, np.ndarray | np.generic | str | int | float):
        return _array(np.array(value, dtype=object if isinstance(value, str) else None))
    raise TypeError(f"A {type(value).__name__} cannot be sent to R; send a Table or plain values.")


def tables_in(value: Any) -> Iterator[Table]:
    """Find the tables among arguments."""
    if isinstance(value, Table):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from tables_in(item)


def _column(column: Column, cells: np.ndarray) -> Any:
    if column.levels is None:
        return cells
    if column.kind == "logical" and column.n_levels == 2:
        return "bridge_logical", [cells]
    labels = np.array([neutral_level(at) for at in range(column.n_levels)], dtype=object)
    return "bridge_factor", [cells, labels, pack(column.kind == "ordered")]


def _sequence(items: list[Any] | tuple[Any, ...]) -> Any:
    """Scalars of one kind make a vector, in which ``None`` is NA; anything else makes a list."""
    present = [item for item in items if item is not None]
    gaps = len(present) < len(items)
    if present and all(isinstance(item, str) for item in present):
        return _array(np.array(items, dtype=object))
    if present and all(isinstance(item, bool | np.bool_) for item in present):
        return "bridge_logical", [np.array(items, dtype=float)]
    if present and all(isinstance(item, int | float | np.number) for item in present):
        return _array(np.array(items, dtype=float if gaps else None))
    return [pack(item) for item in items]


def _array(cells: np.ndarray) -> np.ndarray:
    kind = cells.dtype.kind
    if kind in "bf":
        return cells.astype(bool if kind == "b" else float)
    if kind in "iu":
        largest = max(int(cells.max(initial=0)), -int(cells.min(initial=0)))
        if largest > _LARGEST_EXACT:
            raise InputError("R cannot hold whole numbers beyond 2^53 exactly. Send them as text.")
        return cells.astype(np.int32 if largest <= _LARGEST_INTEGER else float)
    text = cells.astype(object)
    if kind not in "UTO" or not all(x is None or isinstance(x, str) for x in text.flat):
        raise TypeError(f"Values of dtype {cells.dtype} cannot be sent to R; encode a Table.")
    if any("\0" in x for x in text.flat if x):
        raise InputError("R's text cannot hold a NUL character. Remove it.")
    return text
