"""How every judging command ends: files, a summary and an exit status."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import Parameter

from synthparity.cli.terminal import say, warn
from synthparity.errors import InputError

if TYPE_CHECKING:
    from synthparity.api.auditing import Audit
    from synthparity.api.outcome import Outcome
    from synthparity.api.release_folders import Release


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Exports:
    """Further files for a CI system.

    Parameters
    ----------
    junit
        Also write the checks to this file as JUnit XML.
    markdown
        Also write a Markdown summary to this file.
    """

    junit: Path | None = None
    markdown: Path | None = None

    def check(self, out: Path, inputs: list[Path]) -> None:
        """Refuse outputs that cannot be written, before the work starts."""
        from synthparity.api.outcome import FILES
        from synthparity.table.output import check_target

        paths = [*(out / name for name in FILES), *filter(None, (self.junit, self.markdown))]
        if len({path.resolve() for path in (out, *paths)}) <= len(paths):
            raise InputError("--out, --junit and --markdown must name different files.")
        for path in paths:
            check_target(path, inputs)

    def write(self, outcome: "Outcome") -> None:
        """Write the files that were asked for."""
        from synthparity.table.output import whole_file

        for path, text in ((self.junit, outcome.to_junit), (self.markdown, outcome.to_markdown)):
            if path:
                with whole_file(path) as scratch:
                    scratch.write_text(text(), "utf-8")

    def finish(self, outcome: "Outcome", out: Path, inputs: list[Path]) -> int:
        """Save and summarize an outcome, and give the exit status."""
        outcome.save(out, inputs)
        self.write(outcome)
        say(f"{outcome}\nReport: {out / 'report.html'}")
        return outcome.exit_status


NO_EXPORTS = Exports()


def add_map(outcome: "Audit | Release", out: Path, inputs: list[Path]) -> None:
    """Save an outcome again with its UMAP, once the verdict is out."""
    sys.stdout.flush()
    try:
        outcome.with_umap().save(out, inputs)
    except (Exception, KeyboardInterrupt) as error:  # The verdict stands without the map.
        warn(f"The report has no map, as UMAP stopped ({type(error).__name__}).")
