"""What a report shows beside the checks. None of it decides anything."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from synthparity.auditing import profiles
from synthparity.auditing.evidence import Evidence, at_most
from synthparity.measures.embedding import embed
from synthparity.measures.model_comparison import compare_models
from synthparity.measures.paper_standard import paper_standard
from synthparity.measures.prediction import SMALL
from synthparity.measures.result import plain
from synthparity.measures.tables import Tables
from synthparity.verdict import Check, worst_first

_DRAWN_COLUMNS = 12
_MODEL_ROWS = 1000
_FEWEST_ROWS = 20
_MAP_CELLS = (6, 20)


def alongside(evidence: Evidence, checks: Sequence[Check]) -> dict[str, Any]:
    """Give the worst columns' distributions, the correlations, and the paper's standard."""
    return {
        "distributions": profiles.distributions(evidence, _worst_columns(evidence, checks)),
        "correlation_pairs": profiles.correlation_pairs(evidence),
        "paper_standard": _paper_standard(evidence),
    }


def umap_density(evidence: Evidence) -> dict[str, Any] | None:
    """Give the density of the original and of the release on one map; none for a few rows."""
    tables = Tables(evidence.original, [evidence.released], evidence.cont_na)
    if min(tables.sizes) < _FEWEST_ROWS:
        return None
    found = embed(tables, seed=evidence.seed)
    rows = [len(own) for own in found.rows]
    cells = int(np.clip((min(rows) / 3) ** 0.5, *_MAP_CELLS))
    return {"rows": rows, "density": found.density(cells).round(4).tolist()}


def _worst_columns(evidence: Evidence, checks: Sequence[Check]) -> list[str]:
    """Put first the columns whose own values a check names, and then the least alike."""
    own = [c.to_dict() for c in checks if c.family != "disclosure" and "by_column" in c.figures]
    named = [
        name
        for check in worst_first(own)
        if check["name"] not in ("correlations", "relations")
        for name in check["columns"]
    ]
    sizes: dict[str, Any] = next((c["by_column"] for c in own if c["name"] == "marginals"), {})
    return list(dict.fromkeys([*named, *sizes]))[:_DRAWN_COLUMNS]


def _paper_standard(evidence: Evidence) -> dict[str, Any]:
    """Run the paper's tests on every row, and its models and MI on a sample."""
    tables = Tables(evidence.original, evidence.releases, evidence.cont_na)
    standard = paper_standard(tables)
    tests, mi = standard.to_frame(), None
    p_values = [own["p"].tolist() for _, own in tests.groupby("synthesis")]
    p_values = p_values or [[] for _ in evidence.releases]
    if evidence.target is not None and min(tables.sizes) >= _FEWEST_ROWS:
        rng, everything = evidence.rng(), (evidence.original, *evidence.releases)
        first, *others = (t.take(at_most(t.n_rows, _MODEL_ROWS, rng)) for t in everything)
        if len(np.unique(first[evidence.target])) > 1 + np.isnan(first[evidence.target]).any():
            some = Tables(first, others, evidence.cont_na)
            models = compare_models(some, evidence.target, repeats=5, settings=SMALL["forest"])
            mi = paper_standard(some, models).mi
            p_values = [[*own, p] for own, p in zip(p_values, models.p_values, strict=True)]
    alpha = standard.to_dict()["alpha"]
    return {
        "tests": [len(own) for own in p_values],
        "tests_met": [int(sum(p >= alpha for p in own)) for own in p_values],
        "met": [bool(own and all(p >= alpha for p in own)) for own in p_values],
        "entropy": plain(standard.entropy.mean(axis=1)),
        "mi": plain(mi),
    }
