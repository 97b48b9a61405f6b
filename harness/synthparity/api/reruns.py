"""Outsiders for an audit without a holdout: running the release's own spec on splits."""

import numpy as np
import pandas as pd

from synthparity.api.gathering import encoded
from synthparity.api.synthesis import Synthesizer
from synthparity.auditing.evidence import Evidence, Trial, splits
from synthparity.errors import InputError
from synthparity.measures.statistic import unmeasured_columns
from synthparity.spec import Spec
from synthparity.table import ColumnSettings, Schema


def reruns_of(original: pd.DataFrame, spec: Spec, evidence: Evidence) -> tuple[Trial, ...]:
    """Rerun the spec on splits, if with its seed it remakes the audited releases exactly."""
    if spec.seed is None:
        return ()
    try:
        if not _remakes(original, spec, evidence):
            return ()
        parts = splits(evidence.original, evidence.rng())
        return tuple(rerun(original, spec, evidence, *part, at) for at, part in enumerate(parts))
    except InputError:  # A spec that cannot run here, or on fewer rows, gives no evidence.
        return ()


def _remakes(original: pd.DataFrame, spec: Spec, evidence: Evidence) -> bool:
    fitted, names = Synthesizer(spec).fit(original), [c.name for c in evidence.columns]
    for number, release in enumerate(evidence.releases):
        _, remade = encoded(evidence.original, [fitted.sample(release.n_rows, number=number)])
        first, second = (table.select(names).values for table in (remade, release))
        if not np.allclose(first, second, rtol=1e-14, atol=0, equal_nan=True):
            return False
    return True


def rerun(
    original: pd.DataFrame,
    spec: Spec,
    evidence: Evidence,
    members: np.ndarray,
    outsiders: np.ndarray,
    seed: int,
) -> Trial:
    """Fit the spec to the ``members`` alone, and draw their share of each release."""
    part = for_fewer_rows(spec, evidence.original.schema).changed(seed=seed)
    fitted, share = Synthesizer(part).fit(original.iloc[members]), len(members) / len(original)
    frames = [
        fitted.sample(max(round(share * release.n_rows), 1), number=number)
        for number, release in enumerate(evidence.releases)
    ]
    real, *releases = encoded(evidence.original, frames)
    return Trial(real.take(members), tuple(releases), real.take(outsiders))


def for_fewer_rows(spec: Spec, schema: Schema) -> Spec:
    """Name the identifiers and free text, which on fewer rows might not be recognised."""
    hidden = {c.name: ColumnSettings(kind=c.kind) for c in unmeasured_columns(schema)}
    return spec.changed(columns={**spec.columns, **hidden})
