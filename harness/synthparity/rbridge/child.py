"""The program that a worker process runs, and the only code that imports rpy2.

It is started as a script and imports nothing of the package, so that it starts quickly and never
re-runs the caller's ``__main__``. Each reply is a status and a value. ``values.py`` describes what
a request may hold.
"""

import os
import resource
import shutil
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

_NA_INTEGER = -(2**31)
_NA_REAL_BITS = 0x7FF00000000007A2  # The one NaN that R reads as NA.


class Session:
    """The embedded R, with conversions to and from plain values."""

    def __init__(self) -> None:
        from rpy2 import rinterface
        from rpy2.rinterface_lib import embedded

        options: Any = ("R", "--quiet", "--no-save", "--no-restore", "--no-init-file")
        embedded.set_initoptions(options)
        rinterface.initr(interactive=False)
        self.r: Any = rinterface

    def load(self, folder: Path) -> None:
        """Define the functions of every R file but the install step."""
        for path in sorted(folder.glob("*.R")):
            if path.name != "install.R":
                self.r.baseenv["sys.source"](str(path), envir=self.r.globalenv)

    def run(self, function: str, arguments: list[tuple[str, Any]]) -> tuple[str, Any]:
        """Call one function. An argument with an empty name is positional."""
        failure, value = self.r.globalenv["bridge_call"](function, self._list(arguments))
        if failure is not self.r.NULL:
            return "error", failure[0]
        return "ok", self._from_r(value)

    def _list(self, pairs: Any, named: bool = False) -> Any:
        result = self.r.ListSexpVector([self._to_r(value) for _, value in pairs])
        if named or any(name for name, _ in pairs):
            result.names = self.r.StrSexpVector([name for name, _ in pairs])
        return result

    def _to_r(self, value: Any) -> Any:
        if value is None:
            return self.r.NULL
        if isinstance(value, tuple):
            builder, parts = value
            return self.r.globalenv[builder](*map(self._to_r, parts))
        if isinstance(value, dict):
            return self._list(value.items(), named=True)
        if isinstance(value, list):
            return self._list([("", item) for item in value])
        vector = self._vector(value.ravel(order="F"))
        if value.ndim > 1:
            vector.do_slot_assign("dim", self.r.IntSexpVector(value.shape))
        return vector

    def _vector(self, cells: np.ndarray) -> Any:
        if cells.dtype.kind == "O":
            return self.r.StrSexpVector([self.r.NA_Character if x is None else x for x in cells])
        mode = {"b": "logical", "i": "integer", "f": "double"}[cells.dtype.kind]
        vector = self.r.baseenv["vector"](mode, len(cells))
        if len(cells):
            target = np.asarray(vector.memoryview())
            target[:] = cells
            if mode == "double":
                target.view(np.uint64)[np.isnan(cells)] = _NA_REAL_BITS
        return vector

    def _from_r(self, value: Any, keep_vector: bool = False) -> Any:
        if value is self.r.NULL:
            return None
        base, kind, classes = self.r.baseenv, value.typeof.name, tuple(value.rclass)
        if kind == "VECSXP":
            items = [self._from_r(item, "data.frame" in classes) for item in value]
            names = base["names"](value)
            return items if names is self.r.NULL else dict(zip(names, items, strict=True))
        if "factor" in classes:
            return self._from_r(base["as.character"](value), keep_vector)
        if kind not in ("STRSXP", "REALSXP", "INTSXP", "LGLSXP"):
            raise TypeError(f"R returned a `{classes[0]}`, which is not a plain value.")
        cells = self._cells(value, kind)
        if (shape := base["dim"](value)) is not self.r.NULL:
            cells = np.ascontiguousarray(cells.reshape(tuple(shape), order="F"))
        elif len(cells) == 1 and not keep_vector and "AsIs" not in classes:
            return cells.item()
        return cells.tolist() if kind == "STRSXP" else cells

    def _cells(self, vector: Any, kind: str) -> np.ndarray:
        if kind == "STRSXP":
            return np.array([x if isinstance(x, str) else None for x in vector], dtype=object)
        flat = self.r.baseenv["as.vector"](vector)
        cells = np.array(flat.memoryview()) if len(flat) else np.empty(0)
        missing = np.isnan(cells) if kind == "REALSXP" else cells == _NA_INTEGER
        if kind == "REALSXP" or missing.any():
            return np.where(missing, np.nan, cells)
        return cells.astype(bool if kind == "LGLSXP" else np.int64)


def _follow_parent(parent: int) -> None:
    """Exit once the parent is gone. R's C code runs without the GIL, so a hang cannot block it."""
    while os.getppid() == parent:
        time.sleep(0.1)
    _leave()


def _leave() -> None:
    shutil.rmtree(sys.argv[4], ignore_errors=True)
    os._exit(0)


def _start(folder: Path) -> tuple[Session | None, tuple[str, str]]:
    stage = "rpy2"
    try:
        session = Session()
        stage = "synthpop"
        session.r.evalr("suppressPackageStartupMessages(library(synthpop))")
        stage = "code"
        session.load(folder)
    except Exception as error:
        return None, (stage, " ".join(str(error).split()))
    return session, ("ok", "")


def main() -> None:
    """Serve the requests of the parent: ``child.py SOCKET PARENT_PID R_CODE SCRATCH``."""
    connection = Connection(int(sys.argv[1]))
    threading.Thread(target=_follow_parent, args=(int(sys.argv[2]),), daemon=True).start()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core file would hold the real table.
    ignored = signal.getsignal(signal.SIGINT) is signal.SIG_IGN
    session, greeting = _start(Path(sys.argv[3]))
    # R and rpy2 both catch Ctrl-C, and then never act on it inside compiled code.
    signal.signal(signal.SIGINT, signal.SIG_IGN if ignored else signal.SIG_DFL)
    try:
        connection.send(greeting)
        while session:
            request = connection.recv()
            try:
                reply = session.run(*request)
            except Exception as error:
                reply = "error", str(error)
            connection.send(reply)
    finally:
        _leave()


if __name__ == "__main__":
    main()
