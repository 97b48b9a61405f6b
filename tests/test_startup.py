"""What the command line loads before it has work to do."""

import subprocess
import sys

import pytest

HEAVY = {"numpy", "pandas", "pyarrow", "scipy", "numba", "sklearn", "matplotlib", "pydantic"}


@pytest.mark.parametrize("command", [[], ["synth"]])
def test_help_imports_nothing_heavy(command):
    line = [sys.executable, "-X", "importtime", "-m", "synthparity", *command, "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    loaded = {row.rpartition("|")[2].strip().partition(".")[0] for row in done.stderr.splitlines()}
    assert "Usage" in done.stdout
    assert "cyclopts" in loaded
    assert not loaded & HEAVY
