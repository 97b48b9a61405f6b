"""Whether live R still makes the recorded outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from synthparity.api.outcome import Outcome
from synthparity.api.synthesis import Source
from synthparity.api.validation import ALL, SpecSource, record, validate
from synthparity.errors import InputError
from synthparity.paper.releases import FOLDER as PAPER
from synthparity.shipped import REFERENCES
from synthparity.validation.drift import below
from synthparity.verdict import result_of, worst_first

FORMAT = 1


def drift(
    original: Source | None = None,
    spec: SpecSource = None,
    *,
    case: str | Sequence[str] | None = None,
    target: str | None = None,
    references: str | Path | None = None,
) -> Outcome:
    """Remake recorded outputs with live R, and say what differs and which version changed.

    On the platform that recorded them, any difference fails. On another, the differences are
    listed, and the verdict is that of :func:`validate` against the remade outputs.

    Parameters
    ----------
    original, spec, case, target
        As given to :func:`record`. By default, every built-in case.
    references
        The folder that :func:`record` wrote; by default the one that ships with the package.
        It is never changed.
    """
    if references is None and original is not None:
        raise InputError("Name the folder that was recorded from your table with `--references`.")
    recorded = Path(references or REFERENCES)
    if not recorded.is_dir():
        raise InputError(f"There is no folder {recorded}. Run `synthparity record`.")
    with TemporaryDirectory() as scratch:
        names = record(scratch, original, spec, case=case, target=target)
        found = [each for name in names for each in below(name, recorded, Path(scratch))]
        excused = [each for each in found if each.other_platform and each.differences]
        checks = [each.check() for each in found if each not in excused]
        remarks = [f"{each.name}: {each.message}" for each in excused]
        if names == (PAPER,):  # Its experiments have no parity to fall back on.
            checks += [replace(each.check(), verdict="review") for each in excused]
        elif excused:
            which = ALL if original is None and case is None else case
            checks += validate(original, spec, case=which, target=target, references=scratch).checks
            remarks.append("On another platform, parity with the remade outputs decides.")
    return Outcome(result_of("drift", FORMAT, checks, remarks=remarks), _page)


def _page(result: Mapping[str, Any]) -> str:
    from synthparity.report.page import render

    return render("drift.html", result=result, checks=worst_first(result["checks"]))
