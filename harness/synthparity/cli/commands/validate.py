"""``synthparity validate``."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from synthparity.cli.judging import NO_EXPORTS, Exports
from synthparity.cli.options import NO_OPTIONS, Cases, RSource, SpecOptions
from synthparity.errors import InputError


def command(
    data: Path | None = None,
    /,
    *,
    case: Cases = None,
    all: Annotated[bool, Parameter(negative=())] = False,
    target: str | None = None,
    candidate: str | None = None,
    r: RSource = None,
    references: Path | None = None,
    replicates: int | None = None,
    out: Path = Path("validation"),
    exports: Exports = NO_EXPORTS,
    options: SpecOptions = NO_OPTIONS,
) -> int:
    """Check a synthesizer against real R synthpop.

    Parameters
    ----------
    data
        Your own table, which needs live R or --references. WDBC by default.
    case
        A built-in case; may be repeated.
    all
        Every built-in case, and R's measures.
    target
        The column that models predict; without one, their accuracies are not compared.
    candidate
        MODULE:FUNCTION, judged in place of our synthesizer. It is called as (original, seed).
    r
        Whether R runs now. By default recorded outputs are used where there are some.
    references
        A folder that `record` wrote.
    replicates
        How many releases the synthesizer makes: 400, or 150 for a candidate.
    out
        The folder for report.html and result.json.
    """
    from synthparity.api.validation import ALL, validate

    if all and case:
        raise InputError("Give either --case or --all.")
    inputs = options.inputs(data)
    exports.check(out, inputs)
    outcome = validate(
        data,
        options.load(),
        case=ALL if all else case,
        target=target,
        candidate=candidate,
        r=r,
        references=references,
        replicates=replicates,
    )
    return exports.finish(outcome, out, inputs)
