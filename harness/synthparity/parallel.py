"""Running independent jobs at once. Results never depend on the number of workers."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

from synthparity import progress
from synthparity.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

_this_thread = threading.local()


def worker_count() -> int:
    """Give ``SYNTHPARITY_THREADS``, else the usable cores; 1 inside a job of this module."""
    if getattr(_this_thread, "in_job", False):
        return 1
    if chosen := os.environ.get("SYNTHPARITY_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise InputError("SYNTHPARITY_THREADS must be a whole number of at least 1.")
        return int(chosen)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _as_job(function: Callable[[T], R], item: T) -> R:
    outer = getattr(_this_thread, "in_job", False)
    _this_thread.in_job = True
    try:
        return function(item)
    finally:
        _this_thread.in_job = outer


class _OneBlasThread:
    """Holds every BLAS to one thread for as long as any caller is inside.

    On small matrices its threads mostly wait for each other, at great cost on a busy machine.
    Entering gives the controller of the loaded OpenMP libraries.
    """

    def __init__(self) -> None:
        self._lock, self._callers, self._limits = threading.Lock(), 0, ExitStack()
        self._modules = 0

    def __enter__(self) -> Any:
        from threadpoolctl import ThreadpoolController

        with self._lock:
            # Finding libraries is slow, and only an import brings a new one, such as scipy's BLAS.
            if imported := len(sys.modules) != self._modules:
                found, self._modules = ThreadpoolController(), len(sys.modules)
                self._blas, self._openmp = (
                    found.select(user_api=api) for api in ("blas", "openmp")
                )
            if imported or not self._callers:
                self._limits.enter_context(self._blas.limit(limits=1))
            self._callers += 1
            return self._openmp

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limits.close()


one_blas_thread = _OneBlasThread()


def in_threads(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Map over work that shares arrays and releases the GIL, such as kernels."""
    workers = min(worker_count(), len(items))
    if workers <= 1:
        return in_turn(function, items)
    pool = ThreadPoolExecutor(workers)
    try:
        return list(pool.map(lambda item: _as_job(function, item), items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_turn(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """As :func:`in_threads`, for work so short that threads would mostly wait for the GIL."""
    return [function(item) for item in items]


def _as_replicate(function: Callable[[T], R], item: T) -> R:
    # Unlike that of BLAS, OpenMP's limit holds only in the thread that sets it.
    with one_blas_thread as openmp, openmp.limit(limits=1):
        return _as_job(function, item)


def fan_out(function: Callable[[T], R], items: Sequence[T], description: str) -> list[R]:
    """Map over replicates, cases or candidates through joblib, showing progress.

    A backend that the caller chose with ``joblib.parallel_config`` is used as it is. Otherwise
    the jobs run in threads, each with single-threaded BLAS and OpenMP.
    """
    from joblib.parallel import Parallel, delayed, get_active_backend

    # Asked with a preference, joblib reports one worker whatever the caller chose.
    backend, chosen = get_active_backend(prefer="threads")[0], get_active_backend()[1]
    workers = chosen or (worker_count() if getattr(backend, "supports_sharedmem", False) else -1)
    run = Parallel(n_jobs=workers, prefer="threads", return_as="generator")
    results = []
    with progress.task(description, len(items)) as advance:
        for result in run(delayed(_as_replicate)(function, item) for item in items):
            results.append(result)
            advance()
    return results
