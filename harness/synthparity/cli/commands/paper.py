"""``synthparity paper``."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from synthparity.cli.judging import NO_EXPORTS
from synthparity.cli.options import NO_OPTIONS, RSource, SpecOptions
from synthparity.cli.terminal import say
from synthparity.errors import InputError


def command(
    *,
    dipp: Path | None = None,
    r: RSource = None,
    references: Path | None = None,
    seeds: int = 10,
    repeats: int = 10,
    umap: Annotated[bool, Parameter(show_default=False)] = True,
    out: Path = Path("paper"),
    options: SpecOptions = NO_OPTIONS,
) -> None:
    """Run the experiments of Chandra et al. (2022) in Python and in R.

    Parameters
    ----------
    dipp
        The DIPP table, with the 30 columns of the paper's Table A1. By default a simulated cohort.
    r
        Whether R runs now. By default recorded outputs are used where there are some.
    references
        A folder that `record` wrote.
    seeds
        How many releases each experiment makes; up to 20 with recorded outputs.
    repeats
        On how many random splits each release is tested.
    umap
        Figures 6 to 9. They are slow, and --no-umap leaves them out.
    out
        The folder for report.html and result.json.
    """
    from synthparity.api.reproduction import reproduce_paper

    spec, inputs = options.load(), options.inputs(dipp)
    if spec.model_dump(exclude_defaults=True).keys() - {"read", "seed"}:
        raise InputError("The paper fixes its own synthesis. Give --spec only [read] and `seed`.")
    NO_EXPORTS.check(out, inputs)
    made = reproduce_paper(
        dipp,
        r=r,
        references=references,
        seeds=seeds,
        repeats=repeats,
        umap=umap,
        seed=spec.seed or 0,
        read=spec.read,
    )
    made.save(out, inputs)
    say(f"{made}\nReport: {out / 'report.html'}")
