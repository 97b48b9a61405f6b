"""Tables A2 and A3, and Figures 2 to 9, A1 and A2: the columns of the first synthetic data set."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from synthparity.measures.embedding import embed
from synthparity.measures.paper_standard import ALPHA, PaperStandard
from synthparity.measures.tables import Tables
from synthparity.paper import published
from synthparity.paper.experiments import Study
from synthparity.paper.spread import Details, spread
from synthparity.table import Schema, Table
from synthparity.table.binning import Bins, ordinary, pretty_breaks
from synthparity.verdict import FEWEST_PEOPLE

ByEngine = Mapping[str, Sequence[Table]]

_COLUMNS_DRAWN = 6
_BINS = 8


def as_tested(study: Study, releases: Sequence[Table]) -> Tables:
    """Pair releases with the original. The paper tests the month of birth as a number."""
    columns = (
        replace(column, kind="numeric", levels=None) if column.name == "month" else column
        for column in study.original.schema
    )
    schema = Schema(tuple(columns))
    original, *others = (Table(schema, table.values) for table in (study.original, *releases))
    return Tables(original, others)


def tests(source: str, runs: Sequence[PaperStandard], places: Mapping[str, int]) -> list[Details]:
    """Give each tested column's p-values. ``places`` has each engine's synthesis within a run."""
    names, rows = runs[0].tested, []
    printed: Mapping[str, Sequence[float]] = published.TABLE_A2 if source == "dipp" else {}
    if source == "wdbc":
        printed = {name: (p,) for name, p in zip(names, published.TABLE_A3, strict=True)}
    p_values = np.array([(run.ks_p, run.cucconi_p) for run in runs])
    for at, name in enumerate(names):
        engines = {
            engine: {
                test: {**spread(found), "met": int(np.sum(found >= ALPHA))}
                for test, found in zip(("ks", "cucconi"), p_values[:, :, i, at].T, strict=True)
            }
            for engine, i in places.items()
        }
        own = dict(zip(("ks", "cucconi"), printed.get(name, ()), strict=False))
        rows.append({"column": name, "published": own or None, "engines": engines})
    return rows


def information(source: str, runs: Sequence[PaperStandard], places: Mapping[str, int]) -> Details:
    """Give each column's entropy, and the mutual information with the response."""
    entropy, mi = np.array([run.entropy for run in runs]), np.array([run.mi for run in runs])
    engines = {
        engine: {
            "entropy": [spread(bits) for bits in entropy[:, 1 + i].T],
            "mean_loss": spread((entropy[:, 0] - entropy[:, 1 + i]).mean(axis=1)),
            "mi": spread(mi[:, 1 + i]),
        }
        for engine, i in places.items()
    }
    return {
        "columns": runs[0].columns,
        "original": {"entropy": entropy[0, 0], "mi": spread(mi[:, 0])},
        "published_mi": published.MI.get(source),
        "engines": engines,
    }


def correlations(original: Table, releases: ByEngine, names: Sequence[str]) -> Details:
    """Give Pearson's r in the original and in each engine's first release, and the largest gaps."""

    def pearson(table: Table) -> np.ndarray:
        return pd.DataFrame(table.select(names).values.T).corr(min_periods=10).to_numpy()

    real, engines = pearson(original), {}
    for engine, tables in releases.items():
        found = np.array([pearson(table) for table in tables])
        gaps = np.fmax.reduce(np.abs(found - real), axis=(1, 2))
        engines[engine] = {"first": found[0].round(4), "largest_gap": spread(gaps)}
    return {"columns": names, "original": real.round(4), "engines": engines}


def frequencies(original: Table, releases: ByEngine, names: Sequence[str]) -> list[Details]:
    """Give a few columns' shares by bin. The outer bins are open, and thin bins are withheld."""
    panels: list[Details] = []
    for name in names:
        seen = ordinary(original[name])
        low, high = np.quantile(seen, [0.05, 0.95]) if len(seen) >= 60 else (0, 0)
        if low == high or len(panels) == _COLUMNS_DRAWN:
            continue
        bins = Bins(pretty_breaks(low, high, _BINS)[1:-1])
        real, engines = _counts(original[name], bins), {}
        for engine, tables in releases.items():
            counts = np.array([_counts(table[name], bins) for table in tables])
            shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
            engines[engine] = [spread(share) for share in shares.T]
        shown = np.where((real > 0) & (real < FEWEST_PEOPLE), np.nan, real / len(seen))
        panels.append({"column": name, "cuts": bins.cuts, "original": shown, "engines": engines})
    return panels


def umap(study: Study, releases: ByEngine, seed: int) -> list[Details]:
    """Embed the original with each engine's first release. DIPP's people show as a density."""
    names = [study.target, *study.features]
    tables = [table.select(names) for table in (study.original, *(r[0] for r in releases.values()))]
    found = embed(Tables(tables[0], tables[1:]), study.target, seed=seed)
    panels = [{"table": name} for name in ("original", *releases)]
    if study.source == "dipp":
        return [{**panel, "density": d} for panel, d in zip(panels, found.density(), strict=True)]
    return [
        {**panel, "points": points.round(3), "classes": table[study.target][rows]}
        for panel, table, points, rows in zip(panels, tables, found.points, found.rows, strict=True)
    ]


def _counts(values: np.ndarray, bins: Bins) -> np.ndarray:
    return np.bincount(bins(ordinary(values)), minlength=len(bins.cuts) + 1)
