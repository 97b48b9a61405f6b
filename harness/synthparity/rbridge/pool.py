"""The R processes that are kept for reuse, each lent to one caller at a time."""

import atexit
import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from synthparity.parallel import worker_count
from synthparity.rbridge.worker import Worker


class _Pool:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Own no process. After a fork, the workers belong to the parent alone."""
        self._changed = threading.Condition()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()

    @contextmanager
    def borrow(self, home: Path) -> Iterator[Worker]:
        """Lend a process of the R in ``home``, waiting if there is already one for each core."""
        with self._changed:
            self._changed.wait_for(lambda: not self._busy or len(self._busy) < _capacity())
            worker = self._reusable(home) or Worker(home)
            self._busy.add(worker)
        try:
            yield worker
        finally:
            with self._changed:
                self._busy.discard(worker)
                self._idle.append(worker)
                self._changed.notify_all()

    def stop(self) -> None:
        """Kill every process."""
        for worker in (*self._idle, *self._busy):
            worker.stop()

    def _reusable(self, home: Path) -> Worker | None:
        while self._idle:
            worker = self._idle.pop()
            if worker.alive and worker.home == home:
                return worker
            worker.stop()
        return None


def _capacity() -> int:
    # Inside a job the count is 1, but the pool serves all jobs; a new thread is in none.
    with ThreadPoolExecutor(1) as outside:
        return outside.submit(worker_count).result()


POOL = _Pool()
atexit.register(POOL.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=POOL.forget)
