"""One R process, seen from outside."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any

from synthparity.errors import RError
from synthparity.rbridge.locate import unavailable, worker_environment
from synthparity.shipped import R_CODE

_START_SECONDS = 180.0


class Worker:
    """A fresh process that holds R and serves one caller at a time.

    It shares the caller's process group, so Ctrl-C ends it whichever thread is waiting. What it
    prints is thrown away: R's messages and crash traces can quote the data.
    """

    def __init__(self, home: Path) -> None:
        environment = worker_environment(home)
        self.home = home
        self._scratch = tempfile.mkdtemp(prefix="synthparity-r-")
        self._connection, theirs = Pipe()
        self._started = False
        script = Path(__file__).with_name("child.py")
        arguments = map(str, (script, theirs.fileno(), os.getpid(), R_CODE, self._scratch))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", *arguments],
                env={**environment, "TMPDIR": self._scratch},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )

    @property
    def alive(self) -> bool:
        """Whether the process still runs."""
        return self._process.poll() is None

    def ask(self, request: object, deadline: float | None) -> tuple[str, Any]:
        """Give the status and value of R's reply. Starting R is not counted in the deadline."""
        try:
            if not self._started:
                self._await_start()
            return self._exchange(request, deadline)
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Kill the process and remove its temporary files."""
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _await_start(self) -> None:
        try:
            stage, detail = self._exchange(None, _START_SECONDS)
        except RError:
            stage, detail = "rpy2", "it crashed or hung while starting"
        if stage == "rpy2":
            raise unavailable(f"rpy2 cannot start the R in {self.home} ({detail}).")
        if stage == "synthpop":
            raise unavailable(f"The R in {self.home} cannot load synthpop ({detail}).")
        if stage == "code":
            raise RError(f"The R code in {R_CODE} does not load: {detail}")
        self._started = True

    def _exchange(self, request: object, deadline: float | None) -> Any:
        try:
            if request is not None:
                self._connection.send(request)
            if self._connection.poll(deadline):
                return self._connection.recv()
        except (EOFError, ConnectionError):
            raise self._death() from None
        raise RError(
            f"R gave no answer within {deadline:g} seconds and was stopped. It hangs when a "
            "factor of over 25 levels or so predicts another factor: leave such columns out of "
            "the predictors. To wait longer, set SYNTHPARITY_R_DEADLINE to more seconds."
        )

    def _death(self) -> BaseException:
        self.stop()
        status = self._process.returncode
        if status == -signal.SIGINT:
            return KeyboardInterrupt()
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return RError(f"R crashed ({cause}). Its trace is withheld, as it can quote the data.")
