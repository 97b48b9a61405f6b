"""How a function becomes a numba kernel: cached on disk, and free of the GIL."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils, event
from numba.extending import intrinsic

from synthparity import progress

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_LEAN: dict[str, Any] = _OPTIONS | {"_nrt": False}
_INNER: dict[str, Any] = _LEAN | {"no_cpython_wrapper": True}

# Casts for kernels, in which Python's numbers and NumPy's are the same types. On a constant they
# also keep numba from compiling a callee once more for that literal value.
as_int = cast(Callable[[Any], int], np.int64)
as_float = cast(Callable[[Any], float], np.float64)


def kernel(function: F) -> F:
    """Compile ``function`` on first use. Division by zero gives inf or NaN, as in NumPy."""
    return _cached(function, _OPTIONS)


def lean_kernel(function: F) -> F:
    """As :func:`kernel`, for a function that neither allocates nor returns an array.

    Without reference counts, slices cost nothing and the function compiles much faster.
    """
    return _cached(function, _LEAN)


def _cached(function: F, options: dict[str, Any]) -> F:
    try:
        return cast(F, njit(cache=True, **options)(function))
    except RuntimeError:  # Neither the install nor the home folder can be written to.
        return cast(F, njit(**options)(function))


def inner_kernel(function: F) -> F:
    """As :func:`lean_kernel`, for a function that only other kernels of its file call."""
    return cast(F, njit(**_INNER)(function))


def merged_kernel(function: F) -> F:
    """As :func:`inner_kernel`, but compiled as part of its one caller.

    numba optimizes a kernel again for each level of calls above it, so this saves seconds.
    """
    return cast(F, njit(inline="always", **_OPTIONS)(function))


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, start loading ``array[index]``, or that row of it, into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        held = context.make_array(signature.args[0])(context, builder, arguments[0])
        row = context.cast(builder, arguments[1], signature.args[1], types.intp)
        start = builder.bitcast(held.data, cgutils.voidptr_t)
        address = builder.gep(start, [builder.mul(row, builder.extract_value(held.strides, 0))])
        for_reading_data = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, *for_reading_data])

    return types.void(array, index), emit


prefetch = cast(Callable[[np.ndarray, Any], None], _prefetch)


class _CompileNotice(event.Listener):
    """Shows a task while numba compiles. Its global lock makes the events nest."""

    def __init__(self) -> None:
        self._depth = 0
        self._shown = ExitStack()

    def on_start(self, _: event.Event) -> None:
        self._depth += 1
        if self._depth == 1:
            self._shown.enter_context(progress.task("Compiling kernels (first run only)"))

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._shown.close()


event.register("numba:compile", _CompileNotice())
