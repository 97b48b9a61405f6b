"""The ``synthparity`` command."""

import gc
import pkgutil
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, CycloptsError

from synthparity import __version__, progress
from synthparity.cli import commands
from synthparity.cli.terminal import TerminalProgress, warn
from synthparity.errors import InputError, SynthparityError

BAD_INPUT = 2
CRASH = 70
INTERRUPTED = 130


def _app() -> App:
    app = App(
        name="synthparity",
        help="Synthesize tables as R synthpop does, check that against R, and audit a release.",
        version=__version__,
    )
    for found in pkgutil.iter_modules(commands.__path__):
        app.command(import_module(f"{commands.__name__}.{found.name}").command, name=found.name)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command and give its exit status: 0 pass, 1 fail, 2 bad input, 3 review."""
    try:
        command, bound, _ = _app().parse_args(arguments, print_error=False, exit_on_error=False)
        with progress.shown_by(TerminalProgress()):
            return command(*bound.args, **bound.kwargs) or 0
    except (CycloptsError, InputError) as error:
        warn(f"error: {error}")
        return BAD_INPUT
    except OSError as error:
        warn(f"error: {error}")
        return BAD_INPUT if error.filename else CRASH
    except SynthparityError as error:
        warn(f"error: {error}")
        return CRASH
    except KeyboardInterrupt:
        warn("interrupted")
        return INTERRUPTED
    except Exception:
        # Python's own status for an uncaught error is 1, which here means "fail".
        sys.excepthook(*sys.exc_info())
        return CRASH


def main() -> None:
    """Run the command line and exit."""
    # Searching the imported libraries for cycles, as they load and again at exit, finds none and
    # takes a quarter of a short run. Young objects are collected as often as ever.
    gc.set_threshold(*gc.get_threshold()[:2], 100)
    # As for Ctrl-C, so that a scheduler's stop leaves no partial file.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
