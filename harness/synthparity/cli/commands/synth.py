"""``synthparity synth``."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from synthparity import progress
from synthparity.cli.options import NO_OPTIONS, SpecOptions
from synthparity.cli.terminal import say


def command(
    data: Path,
    /,
    *,
    out: Path,
    method: str | None = None,
    rows: int | None = None,
    engine: Literal["python", "r"] = "python",
    protect: Annotated[bool | None, Parameter(show_default=False)] = None,
    plan: Annotated[bool, Parameter(negative=())] = False,
    options: SpecOptions = NO_OPTIONS,
) -> None:
    """Write a synthetic copy of a table.

    Parameters
    ----------
    data
        The original table.
    out
        The file to write; its extension picks the format. A spec with m > 1 gives NAME_1, NAME_2...
    method
        The method for every column; cart by default.
    rows
        How many rows to draw; as many as the original by default.
    engine
        r runs real R synthpop.
    protect
        On by default. Without it the output is R's raw model, which releases real values.
    plan
        Print what was done to every column, not only the changes made for you.
    """
    from synthparity.api.synthesis import Synthesizer
    from synthparity.table.files import check_writable, write_chunks
    from synthparity.table.output import whole_folder

    spec = options.load(method=method, k=rows, protect=protect)
    stem, dot, extension = out.name.partition(".")
    names = (
        [out.name] if spec.m == 1 else [f"{stem}_{i + 1}{dot}{extension}" for i in range(spec.m)]
    )
    inputs = options.inputs(data)
    for name in names:
        check_writable(out.with_name(name), inputs)
    fitted = Synthesizer(spec, engine=engine).fit(data)
    with whole_folder(out.parent, inputs) as scratch, progress.task("Drawing", spec.m) as advance:
        for number, name in enumerate(names):
            write_chunks(fitted.chunks(number=number), scratch / name)
            advance()
    say(fitted.plan if plan else fitted.plan.changes())
    say(f"Wrote {', '.join(str(out.with_name(name)) for name in names)}")
    say("This is not yet judged safe. Run `synthparity audit` before sharing it.")
