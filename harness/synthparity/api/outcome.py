"""What a judging function returns."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from synthparity.report import exports
from synthparity.table.output import Inputs, check_target, whole_folder
from synthparity.verdict import EXIT_STATUS, Check, Verdict

FILES = ("result.json", "report.html")


def check_reportable(out: str | Path | None, inputs: Inputs = ()) -> None:
    """Refuse a folder that cannot take a report, before the work starts."""
    if out is not None:
        for name in FILES:
            check_target(Path(out, name), inputs)


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    """A verdict with its checks. It has no truth value: compare ``verdict`` with ``"pass"``.

    Attributes
    ----------
    result
        The content of ``result.json``.
    page
        Renders that as the report.
    """

    result: Mapping[str, Any]
    page: Callable[[Mapping[str, Any]], str]

    @property
    def verdict(self) -> Verdict:
        """``"pass"``, ``"review"`` or ``"fail"``."""
        verdict: Verdict = self.result["verdict"]
        return verdict

    @property
    def exit_status(self) -> int:
        """0 for pass, 1 for fail and 3 for review."""
        return EXIT_STATUS[self.verdict]

    @property
    def checks(self) -> tuple[Check, ...]:
        """Every check."""
        return tuple(map(Check.from_dict, self.result["checks"]))

    def to_frame(self) -> pd.DataFrame:
        """Give a row for each check."""
        return pd.DataFrame(self.result["checks"])

    def to_json(self) -> str:
        """Give the text of ``result.json``."""
        return json.dumps(self.result, indent=1, allow_nan=False) + "\n"

    def to_html(self) -> str:
        """Give the report."""
        return self.page(self.result)

    def to_junit(self) -> str:
        """Give JUnit XML, with a test case for each check."""
        return exports.junit(self.result)

    def to_markdown(self) -> str:
        """Give a summary for a CI page."""
        return exports.markdown(self.result)

    def save(self, out: str | Path, inputs: Inputs = ()) -> None:
        """Write ``result.json`` and ``report.html`` into a folder, sparing ``inputs``."""
        with whole_folder(out, inputs) as scratch:
            for name, text in zip(FILES, (self.to_json(), self.to_html()), strict=True):
                (scratch / name).write_text(text, "utf-8")

    def __bool__(self) -> bool:
        # `assert audit(...)` would otherwise pass whatever the verdict.
        raise TypeError('An Outcome has no truth value. Test `outcome.verdict == "pass"`.')

    def __repr__(self) -> str:
        return exports.summary(self.result)

    def _repr_html_(self) -> str:
        frame = '<iframe sandbox srcdoc="{}" style="width:100%;height:40rem;border:0"></iframe>'
        return frame.format(escape(self.to_html()))
