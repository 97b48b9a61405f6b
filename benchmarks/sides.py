"""Running one side of a job in a process of its own. This process stays small, because a child's
peak memory starts from its parent's."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
PEERS = {"synthpop-py": "synthpop-py==0.1.3", "SDMetrics": "sdmetrics==0.32.0"}

_VERDICT_STATUSES = (0, 1, 3)
_RUNS, _BUDGET = 5, 4.0


@dataclass(frozen=True)
class Side:
    """One contender's part in a job.

    Attributes
    ----------
    who
        ``ours``, ``pandas``, a name that starts with ``R``, or a key of ``PEERS``.
    code
        A statement that is timed warm, or the arguments of a process that is timed whole.
    goal
        How many times faster than this side we aim to be.
    cold
        Whether the process starts with no compiled kernels.
    """

    who: str
    code: str | tuple[str, ...]
    setup: str = ""
    goal: float | None = None
    deadline: float = 1200
    cold: bool = False


@dataclass(frozen=True)
class Timing:
    """The median of some runs. With a ``problem`` of "stopped", ``seconds`` is a lower bound."""

    seconds: float
    megabytes: float
    runs: int = 1
    problem: str = ""


@dataclass
class Runner:
    """Knows where each side's programs are."""

    r_home: Path
    environments: Path
    _pythons: dict[str, str] = field(default_factory=dict)

    def time(self, side: Side, folder: Path) -> Timing:
        """Time a side on the tables in ``folder``."""
        in_r = side.who.startswith("R")
        program = [str(self.r_home / "bin" / "Rscript") if in_r else self.python(side.who)]
        if isinstance(side.code, str):
            timer = HERE / ("timer.R" if in_r else "timer.py")
            command = [*program, str(timer), side.setup or "0", side.code]
            timing, output = _run(command, folder, side.deadline, {}, (0,))
            if timing.problem:
                return timing
            times = [float(word) for word in output.rpartition("\nseconds")[2].split()]
            return Timing(median(times), timing.megabytes, len(times))
        command = [*program, *([] if in_r else ["-m", "synthparity"]), *side.code]
        runs: list[Timing] = []
        while len(runs) < _RUNS and sum(run.seconds for run in runs) < _BUDGET:
            with tempfile.TemporaryDirectory() as empty:
                variables = {"NUMBA_CACHE_DIR": empty} if side.cold else {}
                accepted = (0,) if in_r else _VERDICT_STATUSES
                runs.append(_run(command, folder, side.deadline, variables, accepted)[0])
            if runs[-1].problem:
                return runs[-1]
        peak = max(run.megabytes for run in runs)
        return Timing(median(run.seconds for run in runs), peak, len(runs))

    def python(self, who: str) -> str:
        """Give our own Python, or a peer's, which is installed on first use."""
        if who in PEERS and who not in self._pythons:
            home = self.environments / who
            self._pythons[who] = str(home / "bin" / "python")
            if not home.exists():
                subprocess.run([sys.executable, "-m", "venv", home], check=True)
            subprocess.run(
                [self._pythons[who], "-m", "pip", "install", "-q", PEERS[who]], check=True
            )
        return self._pythons.get(who, sys.executable)


def _run(
    command: Sequence[str],
    folder: Path,
    deadline: float,
    variables: Mapping[str, str],
    accepted: Sequence[int],
) -> tuple[Timing, str]:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=folder, stdout=output, stderr=errors, env={**os.environ, **variables}
        )
        watch = threading.Timer(deadline, os.kill, (child.pid, signal.SIGKILL))
        watch.daemon = True
        watch.start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        watch.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        problem = ""
        if seconds >= deadline:
            problem = "stopped"
        elif child.returncode not in accepted:
            problem = "error"
            print(errors.read()[-600:], file=sys.stderr)
        kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
        return Timing(seconds, kilobytes / 1024, 1, problem), output.read()
