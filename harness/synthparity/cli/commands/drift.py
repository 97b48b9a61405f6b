"""``synthparity drift``."""

from pathlib import Path

from synthparity.cli.judging import NO_EXPORTS, Exports
from synthparity.cli.options import NO_OPTIONS, Cases, SpecOptions


def command(
    data: Path | None = None,
    /,
    *,
    case: Cases = None,
    target: str | None = None,
    references: Path | None = None,
    out: Path = Path("drift"),
    exports: Exports = NO_EXPORTS,
    options: SpecOptions = NO_OPTIONS,
) -> int:
    """Remake the recorded outputs with live R, and say what differs.

    Parameters
    ----------
    data
        Your own table, as given to `record`. By default, every built-in case is remade.
    case
        A built-in case; may be repeated.
    target
        As given to `record`.
    references
        The folder that `record` wrote; by default the one that ships with the package.
    out
        The folder for report.html and result.json.
    """
    from synthparity.api.drift import drift

    inputs = options.inputs(data)
    exports.check(out, inputs)
    outcome = drift(data, options.load(), case=case, target=target, references=references)
    return exports.finish(outcome, out, inputs)
