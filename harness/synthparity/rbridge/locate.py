"""Finding R, and the environment in which a worker can load it."""

import os
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path
from shlex import quote

from synthparity.errors import RUnavailableError
from synthparity.shipped import R_CODE

SETUP_COMMAND = f"bash {quote(str(R_CODE / 'setup.sh'))}"


def unavailable(problem: str) -> RUnavailableError:
    """Build the error for a missing piece that the set-up command installs."""
    return RUnavailableError(f"{problem} To install R, synthpop and rpy2, run `{SETUP_COMMAND}`.")


def r_home() -> Path:
    """Give the R that ``R_HOME`` names, else the set-up command's, else the one on ``PATH``."""
    if os.environ.get("SYNTHPARITY_NO_R", "0") not in ("", "0"):
        raise RUnavailableError("R is switched off by SYNTHPARITY_NO_R. Unset it to use live R.")
    if os.name != "posix":
        raise RUnavailableError("Live R needs Linux or macOS. On Windows, use WSL or Docker.")
    if named := os.environ.get("R_HOME"):
        if not _holds_r(Path(named)):
            raise RUnavailableError(
                f"R_HOME is `{named}`, which holds no R. "
                "Set it to the folder that `R RHOME` prints, or unset it."
            )
        return Path(named).resolve()
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    if _holds_r(default := Path(data, "synthparity", "r", "lib", "R")):
        return default.resolve()
    if program := shutil.which("R"):
        asked = subprocess.run([program, "RHOME"], capture_output=True, text=True, check=False)
        if asked.returncode == 0 and _holds_r(found := Path(asked.stdout.strip())):
            return found.resolve()
    raise unavailable("R was not found through R_HOME, in the default location or on PATH.")


def worker_environment(home: Path) -> dict[str, str]:
    """Give the variables under which R loads, and behaves alike on every machine."""
    if find_spec("rpy2") is None:
        raise unavailable("The Python package rpy2 is not installed.")
    libraries = [str(home / "lib")]
    if (home.parent.parent / "conda-meta").is_dir():
        # Otherwise numpy loads the system's C++ runtime first, which conda's packages outgrow.
        libraries.append(str(home.parent))
    libraries += filter(None, [os.environ.get("LD_LIBRARY_PATH")])
    return {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        **os.environ,
        "R_HOME": str(home),
        "LD_LIBRARY_PATH": os.pathsep.join(libraries),
        "LC_ALL": "C.UTF-8",
        "LANGUAGE": "en",
        "TZ": "UTC",
    }


def _holds_r(home: Path) -> bool:
    return (home / "library" / "base").is_dir()
