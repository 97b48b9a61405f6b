"""What commands show: results on standard output, progress and errors on standard error."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from synthparity.progress import Advance

_CONTROLS = {code: "?" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def say(text: object) -> None:
    """Print a result. Control characters in users' text never reach the terminal."""
    sys.stdout.write(f"{text}\n".translate(_CONTROLS))


def warn(text: object) -> None:
    """Print a message on standard error."""
    sys.stderr.write(f"{text}\n".translate(_CONTROLS))


class TerminalProgress:
    """Shows running tasks as bars on a terminal, and nothing in a pipe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bars: Any = None

    @contextmanager
    def __call__(self, description: str, total: int | None) -> Iterator[Advance]:
        if not sys.stderr.isatty():
            yield lambda: None
            return
        with self._lock:
            bars = self._bars = self._bars or _start_bars()
            bar = bars.add_task(description.translate(_CONTROLS), total=total)
        try:
            yield lambda: bars.advance(bar)
        finally:
            with self._lock:
                bars.remove_task(bar)
                if not bars.tasks:
                    bars.stop()
                    self._bars = None


def _start_bars() -> Any:
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    bars.start()
    return bars
