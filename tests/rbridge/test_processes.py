"""R's hangs and crashes, threads and forks (E12 to E16)."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from synthparity import parallel
from synthparity.errors import RError
from synthparity.rbridge import evaluate, fit_r
from synthparity.spec import Spec
from synthparity.table import encode

pytestmark = pytest.mark.live

HANG = """
from synthparity import parallel, rbridge
code = "writeLines(c(Sys.getpid(), tempdir()), 'part'); file.rename('part', 'started'); repeat {}"
"""


def eventually(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    # An orphan stays a zombie where nothing reaps it, as in a container.
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    return True


@contextmanager
def script(folder, text, **variables):
    """Run a script that has no ``__main__`` guard, in a process group of its own."""
    (folder / "user.py").write_text(text, "utf-8")
    with subprocess.Popen(
        [sys.executable, "user.py"],
        cwd=folder,
        env={**os.environ, **variables},
        start_new_session=True,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def hanging_r(folder):
    eventually((folder / "started").exists)
    pid, scratch = (folder / "started").read_text().splitlines()
    (folder / "started").unlink()
    return int(pid), Path(scratch)


def test_an_interrupt_kills_r_and_the_next_r_dies_with_its_parent_e12(tmp_path):
    text = "try: rbridge.evaluate(code)\nexcept KeyboardInterrupt: rbridge.evaluate(code)"
    with script(tmp_path, HANG + text) as process:
        first, first_scratch = hanging_r(tmp_path)
        process.send_signal(signal.SIGINT)
        second, second_scratch = hanging_r(tmp_path)
        assert not is_running(first)
        assert not first_scratch.exists()
        process.kill()
        eventually(lambda: not is_running(second))
        assert not second_scratch.exists()


def test_ctrl_c_ends_a_call_that_another_thread_waits_for_e12(tmp_path):
    text = "parallel.in_threads(lambda hang: hang and rbridge.evaluate(code), [True, False])"
    with script(tmp_path, HANG + text, SYNTHPARITY_THREADS="2") as process:
        pid, _ = hanging_r(tmp_path)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(120) == -signal.SIGINT
        assert not is_running(pid)


def test_the_deadline_ends_a_hang_in_compiled_code_e13():
    rng = np.random.default_rng(0)
    columns = {"area": rng.integers(40, size=1000), "group": rng.integers(3, size=1000)}
    table = encode(pd.DataFrame(columns).astype("category"))
    pid = evaluate("Sys.getpid()")
    with pytest.raises(RError, match="within 1 seconds"):
        fit_r(table, Spec(), deadline=1).run(1)
    assert not is_running(pid)
    assert evaluate("1 + 1") == 2


def test_a_crash_is_an_error_and_prints_nothing_e14(capfd):
    with pytest.raises(RError, match="R crashed"):
        evaluate("print(x); message(x); tools::pskill(Sys.getpid(), 11)", x="a real value")
    assert evaluate("1 + 1") == 2
    assert capfd.readouterr() == ("", "")


def test_two_jobs_run_in_two_rs_at_once_e15(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHPARITY_THREADS", "2")
    meet = """
        file.create(file.path(folder, job))
        while (length(dir(folder)) < 2) Sys.sleep(0.02)
        Sys.getpid()
    """
    pids = parallel.fan_out(
        lambda job: evaluate(meet, folder=str(tmp_path), job=job, deadline=120), range(4), "meet"
    )
    assert len(set(pids)) == 2


def test_more_threads_than_workers_each_get_their_own_answer_e15(monkeypatch):
    monkeypatch.setenv("SYNTHPARITY_THREADS", "2")
    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(lambda x: evaluate("c(x, Sys.getpid())", x=x), range(60)))
    assert [x for x, _ in answers] == list(range(60))
    assert len({pid for _, pid in answers}) <= 2


def test_a_fork_gets_its_own_r_and_the_locale_is_not_the_callers_e8_e11_e16(tmp_path):
    text = """
import os, sys
from synthparity.rbridge import evaluate
parent = evaluate("Sys.getpid()")
if os.fork() == 0:
    print(evaluate("Sys.getpid()") != parent)
    sys.exit()
os.wait()
print(evaluate("Sys.getpid()") == parent, evaluate("file.create(tempfile())"))
print(evaluate("nchar(x)", x="größe"), evaluate("format(.POSIXct(0), '%H')"))
print("rpy2" in sys.modules)
"""
    with script(tmp_path, text, LC_ALL="C", TZ="Europe/Berlin") as process:
        assert process.communicate(timeout=240)[0] == "True\nTrue True\n5 00\nFalse\n"
