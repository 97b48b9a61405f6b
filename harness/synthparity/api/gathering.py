"""From what a user passes to ``audit`` to the evidence that the checks look at."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from synthparity.api.pairing import Columns, Source, Synthetic, counterparts, listed, pair
from synthparity.api.synthesis import as_spec
from synthparity.auditing.evidence import Evidence
from synthparity.auditing.leftovers import UNSEARCHED, with_leftovers
from synthparity.auditing.packaging import Package, columns, hidden_content
from synthparity.auditing.policy import Policy
from synthparity.errors import InputError
from synthparity.measures.prediction import Task
from synthparity.measures.statistic import measured_columns, unmeasured_columns
from synthparity.measures.tables import Tables, at_one_precision
from synthparity.spec import Spec
from synthparity.table import Table, align, encode
from synthparity.table.files import as_frame
from synthparity.verdict import Check


@dataclass(frozen=True, eq=False, repr=False)
class Gathered:
    """The encoded evidence, and the ``checks`` of what encoding leaves behind."""

    evidence: Evidence
    checks: list[Check]
    remarks: list[str]
    original: pd.DataFrame
    spec: Spec
    files: list[str | Path]


def gather(
    original: Source,
    synthetic: Synthetic,
    holdout: Source | None,
    target: str | None,
    keys: Columns | None,
    policy: Policy,
    spec: Spec | str | Path | None,
    seed: int | None,
) -> Gathered:
    """Read and encode the tables, and refuse what cannot be audited."""
    sources = synthetic if isinstance(synthetic, list | tuple) else [synthetic]
    files = [s for s in (original, *sources, holdout, spec) if isinstance(s, str | Path)]
    spec = as_spec(getattr(synthetic, "spec", None) if spec is None else spec)
    spec = spec if seed is None else spec.changed(seed=seed)
    read = [
        as_frame(s, spec.read) if isinstance(s, str | Path) else s for s in (original, *sources)
    ]
    pairing = pair(read[0], read[1:] if sources is synthetic else read[1])
    if not pairing.synthetic:
        raise InputError("There is no synthetic table to audit. Give at least one.")
    whole = encode(pairing.original, spec.columns)
    places = [counterparts(whole.schema.names, frame) for frame in pairing.synthetic]
    absent = [
        column.name
        for column in measured_columns(whole.schema)
        if not all(column.name in own for own in places)
    ]
    if len(absent) == len(measured_columns(whole.schema)):
        raise InputError(
            "The original and synthetic tables share no column but identifiers and free text. "
            "Check their headers, or set `kind` under `columns` in a spec."
        )
    real = whole.select([name for name in whole.schema.names if name not in absent])
    held = [] if holdout is None else [as_frame(holdout, spec.read)]
    tables = encoded(real, [*held, *pairing.synthetic])
    evidence = Evidence(
        tables[0],
        tuple(tables[1 + len(held) :]),
        tables[1] if held else None,
        target=None if target is None else str(target),
        keys=_keys(tables[0], listed(keys), absent),
        cont_na={name: codes for name, codes in spec.cont_na.items() if name not in absent},
        policy=policy,
    )
    if evidence.target is not None:
        _refuse_absent([evidence.target], absent)
        Task(evidence.original, evidence.target, evidence.cont_na)
    frames = list(pairing.synthetic)
    paths = {at: Path(s).expanduser() for at, s in enumerate(sources) if isinstance(s, str | Path)}
    for at, path in paths.items():
        frames[at] = with_leftovers(frames[at], path, spec.read)
    packages = list(map(Package, frames, places, evidence.releases))
    remarks = ["The row names and attributes of an R file are not searched."] * any(
        path.suffix.lower() in UNSEARCHED for path in paths.values()
    )
    lost = [name for name in absent if not np.isnan(whole[name]).all()]
    checks = [hidden_content(evidence, packages, pairing.original.index), columns(lost)]
    return Gathered(evidence, checks, remarks, pairing.original, spec, files)


def encoded(original: Table, frames: Sequence[pd.DataFrame]) -> list[Table]:
    """Give the original and the frames in one schema. A frame may lack identifiers and text."""
    optional = [c.name for c in unmeasured_columns(original.schema)]
    filled = []
    for frame in frames:
        found = counterparts(original.schema.names, frame)
        filled.append(frame.assign(**{name: np.nan for name in optional if name not in found}))
    return at_one_precision(align(original, filled))


def _keys(original: Table, keys: list[str] | None, absent: Sequence[str]) -> tuple[str, ...] | None:
    if keys is None:
        return None
    _refuse_absent(keys, absent)
    names = Tables(original, [original]).names(keys, "keys")
    for name in (column.name for column in unmeasured_columns(original.schema)):
        if name in names:
            raise InputError(
                f"The key `{name}` is an identifier or free text, which has a check of its own. "
                "Name columns such as age and sex."
            )
    return names


def _refuse_absent(names: Sequence[str], absent: Sequence[str]) -> None:
    for name in names:
        if name in absent:
            raise InputError(f"The release lacks `{name}`, so it cannot be the target or a key.")
