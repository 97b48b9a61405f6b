"""The experiments of Chandra et al. (2022), run with both engines."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from synthparity import __version__
from synthparity.api.outcome import FILES, check_reportable
from synthparity.api.pairing import Source
from synthparity.errors import InputError
from synthparity.measures.arguments import one_of, whole_number
from synthparity.measures.result import Block, Result, plain
from synthparity.paper import releases
from synthparity.paper.experiments import cohort_study, wdbc_study
from synthparity.paper.run import Run, findings
from synthparity.shipped import REFERENCES
from synthparity.table import ReadSettings
from synthparity.table.files import as_frame
from synthparity.table.output import Inputs, whole_folder

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction(Result):
    """Our versions of the paper's tables and figures. ``result`` is ``result.json``."""

    measure = "paper"
    result: Mapping[str, Any]

    def to_frame(self) -> pd.DataFrame:
        """Give Table 2, with a row per study, data set, engine and score."""
        return pd.DataFrame(
            {
                "study": study["source"],
                "data_set": row["name"],
                "engine": engine,
                "score": score,
                "published": (row["published"] or {}).get(score),
                **figures,
            }
            for study in self.result["studies"]
            for row in study["table_2"]
            for engine, found in row["engines"].items()
            for score, figures in found["scores"].items()
        )

    def to_dict(self) -> dict[str, Any]:
        """Give the content of ``result.json``."""
        return dict(json.loads(json.dumps(self.result)))

    def to_html(self) -> str:
        """Give the report."""
        from synthparity.report.paper import page

        return page(self.result)

    def save(self, out: str | Path, inputs: Inputs = ()) -> None:
        """Write ``result.json`` and ``report.html`` into a folder, sparing ``inputs``."""
        with whole_folder(out, inputs) as scratch:
            for name, text in zip(FILES, (self.to_json() + "\n", self.to_html()), strict=True):
                (scratch / name).write_text(text, "utf-8")

    def _blocks(self) -> Iterator[Block]:
        yield f"The paper's Table 2 against the central 95% of ours ({self.result['seeds']} seeds)"
        yield from self.result["findings"]
        yield from self.result["remarks"]


def reproduce_paper(
    dipp: Source | None = None,
    *,
    r: Literal["live", "recorded"] | None = None,
    references: str | Path | None = None,
    seeds: int = 10,
    repeats: int = 10,
    umap: bool = True,
    seed: int = 0,
    read: ReadSettings | None = None,
    out: str | Path | None = None,
) -> Reproduction:
    """Run the paper's experiments in Python and in R; see ``docs/paper.md``.

    Parameters
    ----------
    dipp, read
        The DIPP table, and how to read its file. Without it SynD1 to SynD4 use a simulated
        cohort, which shows the method and reproduces nothing.
    r
        Whether R runs now. By default recorded outputs are used, and R runs only for ``dipp``,
        if it is installed.
    references
        A folder that :func:`record` wrote, in place of the outputs that ship with the package.
    seeds, repeats
        How many releases each experiment makes, and on how many splits each is tested.
    umap
        Whether to make Figures 6 to 9, which are slow.
    seed
        Seeds Python's releases, the splits and the models.
    out
        A folder for ``result.json`` and ``report.html``.

    Examples
    --------
    >>> reproduce_paper(seeds=2, repeats=2, umap=False).to_frame()["study"].unique().tolist()
    ['wdbc', 'simulated']
    """
    from synthparity import rbridge

    if r is not None:
        one_of(r, "r", ("live", "recorded"))
    if r == "live" and references is not None:
        raise InputError("`references` are recorded outputs. Leave them out to run R live.")
    inputs = [dipp] if isinstance(dipp, str | Path) else []
    check_reportable(out, inputs)
    folder = None if r == "live" else Path(references or REFERENCES)
    run = Run(
        whole_number(seeds, "seeds", 2),
        whole_number(repeats, "repeats", 2),
        whole_number(seed, "seed", 0),
        folder,
        umap,
    )
    cohort = cohort_study(None if dipp is None else as_frame(dipp, read))
    versions = releases.recorded_versions(folder) if folder else rbridge.versions()
    how = "Outputs recorded from" if folder else "Ran live:"
    remarks, with_r = [f"{how} R {versions['R']} with synthpop {versions['synthpop']}."], True
    if dipp is None:
        remarks.append("SynD1 to SynD4 use a simulated cohort, not DIPP. They reproduce nothing.")
    elif folder:
        with_r = r is None and rbridge.why_unavailable() is None
        remarks.append(
            "R ran live on the DIPP file."
            if with_r
            else "Only Python ran on the DIPP file, as R's releases of it need live R."
        )
    studies = plain([run.study(wdbc_study()), run.study(cohort, with_r)])
    made = Reproduction(
        {
            "format": FORMAT,
            "command": "paper",
            "synthparity": __version__,
            "seeds": run.seeds,
            "repeats": run.repeats,
            "seed": run.seed,
            "r": {"source": "recorded" if folder else "live", "versions": versions},
            "findings": [line for study in studies for line in findings(study)],
            "remarks": remarks,
            "studies": studies,
        }
    )
    if out is not None:
        made.save(out, inputs)
    return made
