"""The guides' commands and code run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r'^```(\w+)(?: (\w+)="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def follow(guide, folder, needs=None):
    """Write each titled block to its file, and run those commands that have these needs."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    ran = 0
    for language, key, value, code in BLOCK.findall((DOCS / guide).read_text()):
        if key == "title":
            (folder / value).write_text(code)
        elif language == "python" or (language == "sh" and (value or None) == needs):
            program = [sys.executable] if language == "python" else ["bash", "-e"]
            # `|| test $? = 1` shows an expected failure, so here a success must not do either.
            strict = code.replace("|| test $? = 1", "&& exit 9 || test $? = 1")
            done = subprocess.run(
                [*program, "-c", strict],
                cwd=folder,
                env={**os.environ, "PATH": path},
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"
            ran += language == "sh"
    return ran


@pytest.mark.parametrize("guide", ["guide-port.md", "guide-audit.md", "guide-regression.md"])
def test_a_guide_runs(guide, tmp_path):
    assert follow(guide, tmp_path) >= 2


@pytest.mark.live
def test_the_step_that_needs_r_runs(tmp_path):
    assert follow("guide-regression.md", tmp_path, needs="R") == 1
