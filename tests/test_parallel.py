"""Results do not depend on the workers, and a run can be watched and stopped."""

import os
import select
import signal
import subprocess
import sys
import threading
from functools import cache

import joblib
import pytest

from synthparity import release, validate
from synthparity.parallel import fan_out
from synthparity.validation.datasets import clinic


def results():
    validated = validate(case="cart", replicates=6)
    made = release(clinic(500)[["age", "ward", "bmi"]], seed=1, accept_review="A test")
    return validated.to_json(), made.result["candidates"], [t.to_csv() for t in made.tables]


usual_results = cache(results)


def test_one_worker_gives_the_same_results(monkeypatch):
    expected = usual_results()
    monkeypatch.setenv("SYNTHPARITY_THREADS", "1")
    assert results() == expected


def test_jobs_run_at_once(monkeypatch):
    monkeypatch.setenv("SYNTHPARITY_THREADS", "3")
    meeting = threading.Barrier(3, timeout=20)
    assert sorted(fan_out(lambda _: meeting.wait(), range(3), "")) == [0, 1, 2]


def test_jobs_do_not_oversubscribe_the_cores():
    import numpy  # noqa: F401
    from threadpoolctl import threadpool_info

    from synthparity.parallel import worker_count

    def threads(_):
        return {worker_count(), *(pool["num_threads"] for pool in threadpool_info())}

    assert fan_out(threads, range(4), "") == [{1}] * 4


def test_a_blas_that_loads_late_is_limited_too_and_then_freed():
    script = """
import numpy
from threadpoolctl import threadpool_info
from synthparity.parallel import one_blas_thread
before = threadpool_info()[0]["num_threads"]
with one_blas_thread:
    import scipy.linalg
    with one_blas_thread:
        print({pool["num_threads"] for pool in threadpool_info()})
print({pool["num_threads"] for pool in threadpool_info()} == {before})
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout.split() == ["{1}", "True"]


def test_a_callers_dask_cluster_does_the_work():
    distributed = pytest.importorskip("distributed")
    expected = usual_results()
    local = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.Client(**local) as client, joblib.parallel_config(backend="dask"):
        assert os.getpid() not in fan_out(lambda _: os.getpid(), range(4), "")
        assert results() == expected
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 10


@pytest.mark.skipif(os.name != "posix", reason="needs a terminal")
@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("validate --replicates 1000000 --out out", b"Python, measures"),
        ("synth data.csv --rows 1000000000 --out out/rows.csv", b"Drawing"),
        ("synth data.csv --method ranger --spec spec.toml --out out/rows.csv", b"Fitting"),
        ("release data.csv --no-umap --out out", b"Trying"),
        pytest.param("validate --r live --out out", b"R, whole", marks=pytest.mark.live),
    ],
)
def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing(arguments, shown, tmp_path):
    clinic(20_000).to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "spec.toml").write_text("ranger_num_trees = 5000\n")
    terminal, screen = os.openpty()
    command = subprocess.Popen(
        [sys.executable, "-m", "synthparity", *arguments.split()],
        cwd=tmp_path,
        stderr=screen,
        env={**os.environ, "TERM": "xterm", "COLUMNS": "120"},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(screen)
    try:
        seen = b""
        while shown not in seen:
            assert select.select([terminal], [], [], 200)[0], seen
            seen += (more := os.read(terminal, 65536))
            assert more, seen
        os.killpg(command.pid, signal.SIGINT)
        assert command.wait(30) == 130
    finally:
        command.kill()
        os.close(terminal)
    with pytest.raises(ProcessLookupError):
        os.killpg(command.pid, 0)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.csv", "spec.toml"]
