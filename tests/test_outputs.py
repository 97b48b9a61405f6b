"""An output that cannot be written is refused before any work is spent on it."""

import os

import pytest

from synthparity import InputError, audit, reproduce_paper, validate
from synthparity.cli import run
from synthparity.progress import shown_by
from synthparity.validation.datasets import clinic

COMMANDS = ("validate", "drift", "paper", "audit t.csv t.csv", "release t.csv", "synth t.csv")


def no_work(description, total):
    raise AssertionError(f"It started on {description}")


@pytest.fixture(params=["is a file", "no permission"])
def blocked(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clinic(200).to_csv("t.csv", index=False)
    if request.param == "is a file":
        (tmp_path / "blocked").touch()
    else:
        (tmp_path / "blocked").mkdir(0o555)
        if os.access("blocked", os.W_OK):
            pytest.skip("this user may write anywhere")
    return request.param


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_stops_at_once(command, blocked, capsys, monkeypatch):
    monkeypatch.setattr("synthparity.cli.TerminalProgress", lambda: no_work)
    assert run([*command.split(), "--out", "blocked/deeper/out.csv"]) == 2
    assert blocked in " ".join(capsys.readouterr().err.split())


@pytest.mark.parametrize(
    "function", [validate, reproduce_paper, lambda out: audit("t.csv", "t.csv", out=out)]
)
def test_a_function_stops_at_once(function, blocked):
    with shown_by(no_work), pytest.raises(InputError, match=blocked):
        function(out="blocked/deeper")
