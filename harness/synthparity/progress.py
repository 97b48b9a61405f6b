"""Progress of long work. Library code announces it here; only the command line shows it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Advance = Callable[[], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_displays: list[Display] = []


def task(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce work of ``total`` steps, and give a function to call after each. Thread-safe."""
    return _displays[-1](description, total) if _displays else nullcontext(lambda: None)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    """Send every task announced inside the block to ``display``."""
    _displays.append(display)
    try:
        yield
    finally:
        _displays.remove(display)
