"""Comparing a synthesizer with real R synthpop, and recording what R makes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from synthparity import progress
from synthparity.api.outcome import Outcome, check_reportable
from synthparity.api.synthesis import Source, as_spec
from synthparity.errors import InputError, unknown
from synthparity.shipped import REFERENCES
from synthparity.spec import Spec
from synthparity.table.files import as_frame
from synthparity.table.output import whole_folder
from synthparity.validation import reference, suite
from synthparity.validation.candidate import Candidate, CandidateModel, load_candidate
from synthparity.validation.case import Case
from synthparity.validation.cases import all_cases, find_case
from synthparity.verdict import result_of

FORMAT = 1
ALL = "all"

SpecSource = Spec | str | Path | None


def validate(
    original: Source | None = None,
    spec: SpecSource = None,
    *,
    case: str | Sequence[str] | None = None,
    target: str | None = None,
    candidate: Candidate | str | None = None,
    r: Literal["live", "recorded"] | None = None,
    references: str | Path | None = None,
    replicates: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
) -> Outcome:
    """Judge whether a synthesizer agrees with R synthpop; see ``docs/validation.md``.

    Parameters
    ----------
    original, spec, target
        Your own table, its Spec, and the column that models predict. By default, WDBC.
    case
        Built-in cases by name, or ``"all"`` for every case and the measure level.
    candidate
        Judged in place of our synthesizer: a function ``(original, seed) -> DataFrame``, which
        may also accept ``spec``, or ``"MODULE:FUNCTION"``.
    r
        Whether R runs now. By default recorded outputs are used where there are some.
    references
        A folder that :func:`record` wrote, in place of the outputs that ship with the package.
    replicates
        How many releases the synthesizer makes: 400 by default, and 150 for a candidate. Live R
        makes as many, up to 100.
    seed
        Seeds the synthesizer's releases, which are measured and discarded; 0 by default.
    out
        A folder for ``result.json`` and ``report.html``.

    Examples
    --------
    >>> validate(case="sample").verdict
    'pass'
    """
    if r not in (None, "live", "recorded"):
        raise unknown("source of R outputs", r, ("live", "recorded"))
    if replicates is not None and replicates < 2:
        raise InputError("`replicates` must be at least 2.")
    if r == "live" and references is not None:
        raise InputError("`references` are recorded outputs. Leave them out to run R live.")
    check_reportable(out, _files(original, spec))
    resolved = as_spec(spec, **({} if seed is None else {"seed": seed}))
    cases = _cases(original, resolved, case, target)
    shipped = original is None and all(
        not each.live_only and each in all_cases().values() for each in cases
    )
    live = r == "live" or (r is None and references is None and not shipped and case != ALL)
    if not live and references is None and original is not None:
        raise InputError(
            "No R outputs are recorded for your table. Use `--r live`, or run "
            "`synthparity record` on it and name that folder with `--references`."
        )
    function = load_candidate(candidate) if isinstance(candidate, str) else candidate
    run = suite.Run(
        folder=None if live else Path(references or REFERENCES),
        candidate=None if function is None else partial(CandidateModel, function),
        count=replicates,
        seed=resolved.seed or 0,
    )
    checks, details = run.all(cases) if case == ALL else run.some(cases)
    name = (
        candidate
        if isinstance(candidate, str | None)
        else getattr(candidate, "__name__", "candidate")
    )
    outcome = Outcome(result_of("validate", FORMAT, checks, candidate=name, **details), _page)
    if out is not None:
        outcome.save(out, _files(original, spec))
    return outcome


def record(
    out: str | Path,
    original: Source | None = None,
    spec: SpecSource = None,
    *,
    case: str | Sequence[str] | None = None,
    target: str | None = None,
) -> tuple[str, ...]:
    """Run live R, and store its outputs so that :func:`validate` can run without it.

    By default it records every built-in case, the measure level and the paper's experiments;
    ``case="paper"`` records the last alone. Outputs recorded from your own table hold its real
    values, and are as confidential as the table.

    Returns
    -------
    tuple
        The names of the folders written in ``out``.
    """
    from synthparity.paper import releases as paper
    from synthparity.validation import measure_level

    everything = original is None and case in (None, ALL)
    paper_only = original is None and case in (paper.FOLDER, [paper.FOLDER])
    chosen = ALL if everything else case
    cases = [] if paper_only else _cases(original, as_spec(spec), chosen, target)
    if everything:
        cases = [each for each in cases if not each.live_only]
    names = (*(each.name for each in cases), *[suite.MEASURES] * everything)
    names += (paper.FOLDER,) * (everything or paper_only)
    stale = [f"{name}/{file}" for name in names for file in reference.FILES]
    with (
        whole_folder(out, _files(original, spec), stale) as scratch,
        progress.task("Recording", len(names)) as advance,
    ):
        for each in cases:
            reference.save(reference.run_live(each), each, scratch / each.name)
            advance()
        if everything:
            measure_level.record(scratch / suite.MEASURES)
        if paper.FOLDER in names:
            paper.record(scratch / paper.FOLDER)
    return names


def _cases(
    original: Source | None, spec: Spec, names: str | Sequence[str] | None, target: str | None
) -> list[Case]:
    plain = spec.changed(seed=None) == Spec()
    if original is not None:
        if names is not None:
            raise InputError("Name either a table or built-in cases, not both.")
        load = partial(as_frame, original, spec.read)
        return [Case("data", "your own table", load, spec, None if target is None else str(target))]
    if names == ALL:
        cases = list(all_cases().values())
    else:
        cases = [
            find_case(n)
            for n in dict.fromkeys([names] if isinstance(names, str) else names or ["wdbc"])
        ]
    if plain and (target is None or all(each.target == target for each in cases)):
        return cases
    if len(cases) > 1:
        raise InputError("A spec or a target applies to one table. Name one case, or a file.")
    base = cases[0]
    description = f"the table of the case {base.name}, with your settings"
    return [
        Case(base.name, description, base.load, base.spec if plain else spec, target or base.target)
    ]


def _files(*sources: object) -> list[str | Path]:
    return [source for source in sources if isinstance(source, str | Path)]


def _page(result: suite.Details) -> str:
    from synthparity.report.validation import page

    return page(result)
