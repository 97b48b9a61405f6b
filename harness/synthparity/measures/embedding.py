"""Original and synthetic rows in one shared UMAP.

Separate embeddings can come out turned or mirrored, and so cannot be compared.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from synthparity.errors import InputError
from synthparity.measures.result import Block, Result, plain
from synthparity.measures.statistic import centre_and_scale
from synthparity.measures.tables import Tables
from synthparity.table.binning import Bins, level_groups
from synthparity.verdict import FEWEST_PEOPLE

MAX_ROWS = 2000
_NEIGHBOURS = 15
_LEAST_ROWS = 10
_MAX_INDICATORS = 20
_FAR = 6.0  # In SDs.


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(Result):
    """A place in the unit square for rows of each table, the original first.

    A point is a person, so the JSON form holds only ``density``.

    Attributes
    ----------
    points
        Per table, of shape (rows, 2).
    rows
        Per table, the position of each embedded row.
    """

    measure = "embed"
    points: tuple[np.ndarray, ...] = field(metadata={"json": False})
    rows: tuple[np.ndarray, ...] = field(metadata={"json": False})
    columns: tuple[str, ...]

    def density(self, bins: int | None = None, min_count: int = FEWEST_PEOPLE) -> np.ndarray:
        """Give each table's share of rows per cell, of shape (tables, x, y).

        A cell of fewer than ``min_count`` rows is zero, in every table. By default the grid is
        coarse enough that most rows lie in fuller cells.
        """
        bins = bins or int(np.clip(np.sqrt(min(map(len, self.rows)) / 5), 3, 20))
        edges = np.linspace(0, 1, bins + 1)
        counts = np.array([np.histogramdd(own, (edges, edges))[0] for own in self.points])
        return np.where(counts < min_count, 0, counts) / counts.sum(axis=(1, 2), keepdims=True)

    def to_frame(self) -> pd.DataFrame:
        """Give every point, with its table and row. This is as confidential as the original."""
        return pd.concat(
            pd.DataFrame({"table": name, "row": rows, "x": points[:, 0], "y": points[:, 1]})
            for name, rows, points in zip(self._names, self.rows, self.points, strict=True)
        ).reset_index(drop=True)

    def to_dict(self) -> dict[str, Any]:
        """Give plain values, with the density in place of the points."""
        return {**super().to_dict(), "density": plain(self.density())}

    @property
    def _names(self) -> list[str]:
        return ["original", *(f"synthesis {i}" for i in range(1, len(self.points)))]

    def _blocks(self) -> Iterator[Block]:
        yield f"One UMAP of all tables, from {len(self.columns)} columns"
        yield pd.DataFrame({"rows": [len(rows) for rows in self.rows]}, self._names)


def embed(
    tables: Tables, leave_out: str | None = None, *, max_rows: int = MAX_ROWS, seed: int = 0
) -> Embedding:
    """Embed up to ``max_rows`` random rows of each table together.

    ``leave_out`` names a column, such as the target, that should not shape the map.
    """
    if leave_out is not None:
        tables.schema.index(leave_out, "target")
    names = tuple(name for name in tables.names(None, "the table") if name != leave_out)
    rng = np.random.default_rng(seed)
    rows = tuple(np.sort(rng.permutation(size)[:max_rows]) for size in tables.sizes)
    starts = np.cumsum([0, *tables.sizes[:-1]])
    chosen = np.concatenate([start + own for start, own in zip(starts, rows, strict=True)])
    if not names or len(chosen) < _LEAST_ROWS:
        raise InputError(f"An embedding needs a column to measure and {_LEAST_ROWS} rows in all.")
    # Shuffled, so that ties between neighbours favour no table.
    order = rng.permutation(len(chosen))
    points = _umap(coordinates(tables, names, chosen[order]), int(rng.integers(2**31)))
    points = points[np.argsort(order)] - points.min(axis=0)
    points /= np.where(points.any(axis=0), points.max(axis=0), 1)
    ends = np.cumsum([len(own) for own in rows[:-1]])
    return Embedding(tuple(np.split(points, ends)), rows, names)


def coordinates(tables: Tables, names: tuple[str, ...], chosen: np.ndarray) -> np.ndarray:
    """Give the ``chosen`` pooled rows as vectors: the original's SDs, and indicators of groups."""
    axes = []
    for name in names:
        column, values, n = tables.schema[name], tables.pooled(name), tables.sizes[0]
        if column.is_factor:
            groups = level_groups(values, column.n_levels)
        else:
            groups = Bins(codes=tables.codes[name])(values)
            centre, scale = centre_and_scale(values[:n][groups[:n] == 0])
            scaled = np.clip((values[chosen] - centre) / scale, -_FAR, _FAR)
            axes.append(np.where(groups[chosen] == 0, scaled, 0.0))
        present, counts = np.unique(groups[chosen], return_counts=True)
        if len(present) > 1 or column.is_factor:
            commonest = present[np.argsort(-counts, kind="stable")[:_MAX_INDICATORS]]
            axes.extend(groups[chosen] == commonest[:, None])
    return np.ascontiguousarray(np.array(axes, np.float32).T)


def _umap(vectors: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.neighbors import NearestNeighbors

    k = min(_NEIGHBOURS, len(vectors) - 1)
    # Exact neighbours cost less than compiling the search in UMAP, which lists each row first.
    distances, neighbours = NearestNeighbors(n_neighbors=k - 1).fit(vectors).kneighbors()
    graph = (
        np.column_stack([np.arange(len(vectors)), neighbours]),
        np.column_stack([np.zeros(len(vectors)), distances]).astype(np.float32),
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About features that go unused, such as transform.
        from umap import UMAP

        mapper = UMAP(n_neighbors=k, precomputed_knn=graph, random_state=seed, n_jobs=1)
        return np.asarray(mapper.fit_transform(vectors), float)
