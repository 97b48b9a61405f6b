import subprocess

import pandas as pd
import pytest

from synthparity import cli, rbridge
from synthparity.api import doctor
from synthparity.errors import InputError, RUnavailableError
from synthparity.rbridge.locate import r_home
from synthparity.shipped import R_CODE
from synthparity.spec import Spec
from synthparity.table import encode


@pytest.fixture
def bare_machine(monkeypatch, tmp_path):
    for name in ("R_HOME", "SYNTHPARITY_NO_R"):
        monkeypatch.delenv(name, raising=False)
    for name in ("XDG_DATA_HOME", "PATH"):
        monkeypatch.setenv(name, str(tmp_path))


@pytest.mark.usefixtures("bare_machine")
def test_missing_r_is_explained_everywhere(capsys):
    table = encode(pd.DataFrame({"a": [1.5, 2.5], "b": [2.5, 1.5]}))
    for use in (
        rbridge.versions,
        lambda: rbridge.evaluate("1"),
        lambda: rbridge.fit_r(table, Spec()),
    ):
        with pytest.raises(RUnavailableError, match=r"setup\.sh"):
            use()
    assert cli.run(["doctor"]) == 2
    assert rbridge.why_unavailable() in capsys.readouterr().out


@pytest.mark.usefixtures("bare_machine")
def test_r_home_comes_before_the_default_location(monkeypatch, tmp_path):
    default, named = tmp_path / "synthparity/r/lib/R", tmp_path / "mine"
    (default / "library/base").mkdir(parents=True)
    assert r_home() == default
    monkeypatch.setenv("R_HOME", str(named))
    assert "holds no R" in rbridge.why_unavailable()
    (named / "library/base").mkdir(parents=True)
    assert r_home() == named


@pytest.mark.live
def test_r_is_found_on_path(monkeypatch, tmp_path):
    home = r_home()
    monkeypatch.delenv("R_HOME", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=":")
    assert r_home() == home


def test_r_can_be_switched_off(monkeypatch):
    monkeypatch.setenv("SYNTHPARITY_NO_R", "1")
    assert "SYNTHPARITY_NO_R" in rbridge.why_unavailable()
    with pytest.raises(RUnavailableError):
        rbridge.evaluate("1")


@pytest.mark.parametrize("seconds", ["soon", "0", "nan"])
def test_a_bad_deadline_is_refused(monkeypatch, seconds):
    monkeypatch.setenv("SYNTHPARITY_R_DEADLINE", seconds)
    with pytest.raises(InputError, match="SYNTHPARITY_R_DEADLINE"):
        rbridge.evaluate("1")


@pytest.mark.live
def test_doctor_accepts_only_the_pinned_synthpop(monkeypatch, tmp_path, capsys):
    assert cli.run(["doctor"]) == 0
    assert rbridge.versions()["rpart"] in capsys.readouterr().out
    (tmp_path / "cran.csv").write_text("package,version\nsynthpop,0.1-0\n")
    monkeypatch.setattr(doctor, "R_CODE", tmp_path)
    assert cli.run(["doctor"]) == 2
    assert "matches 0.1-0" in capsys.readouterr().out


def test_setup_leaves_a_folder_of_other_files_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    done = subprocess.run(["bash", R_CODE / "setup.sh", tmp_path], capture_output=True, text=True)
    assert done.returncode == 2
    assert "holds other files" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]
