"""Utility from cross-tables: R's ``utility.tab`` and ``utility.tables``."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from synthparity.errors import InputError
from synthparity.measures.arguments import one_of, positive, whole_number
from synthparity.measures.distances import TABLE_STATISTICS, table_statistics, z_differences
from synthparity.measures.grouping import Grouping, binned, crossed
from synthparity.measures.result import Block, Mean, Result, Scores
from synthparity.measures.tables import Tables

_WAYS = {"oneway": 1, "twoway": 2, "threeway": 3}
_SHOWN = ("pMSE", "S_pMSE", "df")
_READING = "S_pMSE is near 1 for a correct synthesis model; above 10 suggests a real difference."


@dataclass(frozen=True, eq=False, repr=False)
class TableUtility(Scores):
    """The statistics of one cross-table. Each attribute is a mean over the syntheses.

    Attributes
    ----------
    vars, labels
        The columns, and the names of their groups.
    counts
        Of shape (1 + syntheses, groups of each column...); the original's come first.
    """

    measure = "utility_tab"
    vars: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    counts: np.ndarray

    VW, FT, JSD, SPECKS, WMabsDD, U, G = Mean(), Mean(), Mean(), Mean(), Mean(), Mean(), Mean()
    pMSE, PO50, MabsDD, dBhatt = Mean(), Mean(), Mean(), Mean()
    S_VW, S_FT, S_JSD, S_WMabsDD, S_G, S_pMSE = Mean(), Mean(), Mean(), Mean(), Mean(), Mean()
    df, dfG, nempty = Mean(), Mean(), Mean()

    @property
    def tab_obs(self) -> pd.Series:
        """The original's count in each cell."""
        return self._by_cell(self.counts[:1])[1].rename("original")

    @property
    def tab_syn(self) -> pd.DataFrame:
        """The count in each cell, with a column per synthesis."""
        return self._by_cell(self.counts[1:])

    @property
    def tab_zdiff(self) -> pd.DataFrame:
        """The standardised difference in each cell, with a column per synthesis."""
        return self._by_cell(np.array([z_differences(self.counts[0], s) for s in self.counts[1:]]))

    def _by_cell(self, figures: np.ndarray) -> pd.DataFrame:
        index = pd.MultiIndex.from_product(self.labels, names=self.vars)
        columns = pd.RangeIndex(1, len(figures) + 1, name="synthesis")
        return pd.DataFrame(figures.reshape(len(figures), -1).T, index, columns, copy=True)

    def _blocks(self) -> Iterator[Block]:
        yield f"Utility of the table of {' by '.join(self.vars)}"
        yield self._shown(*_SHOWN, "SPECKS", "dBhatt")
        yield _READING


def utility_tab(
    tables: Tables,
    vars: Sequence[str],
    *,
    ngroups: int = 5,
    use_na: bool = True,
    max_table: float = 1e6,
    k_syn: bool = False,
) -> TableUtility:
    """Compare the cross-table of ``vars``; see :func:`synthparity.utility_tab`."""
    names = tables.names(vars, "vars")
    groupings = [binned(tables, name, whole_number(ngroups, "ngroups", 2)) for name in names]
    shape = [max(g.size - (not (use_na and g.is_missing.any())), 1) for g in groupings]
    if (n_cells := math.prod(shape)) > positive(max_table, "max_table"):
        raise InputError(
            f"The table of {', '.join(names)} has {n_cells:,} cells, more than `max_table`. "
            "Use fewer columns or groups, or raise `max_table`."
        )
    flat = groupings[0].groups
    for grouping, size in zip(groupings[1:], shape[1:], strict=True):
        flat = flat * size + grouping.groups
    counts = _count(tables, groupings, flat, n_cells, use_na)
    values = [
        [*table_statistics(counts[0], s, k_syn), np.count_nonzero(counts[0] + s == 0)]
        for s in counts[1:]
    ]
    labels = tuple(tuple(map(g.label, range(n))) for g, n in zip(groupings, shape, strict=True))
    statistics = (*TABLE_STATISTICS, "nempty")
    return TableUtility(statistics, np.array(values), names, labels, counts.reshape(-1, *shape))


@dataclass(frozen=True, eq=False, repr=False)
class TablesUtility(Result):
    """The statistics of many cross-tables.

    Attributes
    ----------
    combinations
        The columns of each table.
    names, values
        The statistics, and their means over the ``m`` syntheses, of shape (tables, statistics).
    plot_stat
        The statistic that ranks tables and columns.
    n_possible
        How many tables there are; more than were scored if ``maxtables`` forced a sample.
    """

    measure = "utility_tables"
    vars: tuple[str, ...]
    combinations: tuple[tuple[str, ...], ...]
    names: tuple[str, ...]
    values: np.ndarray
    m: int
    plot_stat: str
    nworst: int
    n_possible: int
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """Give a row per table, named by its columns, and a column per statistic."""
        index = pd.Index([":".join(names) for names in self.combinations], name="table")
        return pd.DataFrame(self.values, index, list(self.names), copy=True)

    @property
    def tabs(self) -> pd.DataFrame:
        """R's name for ``to_frame()``."""
        return self.to_frame()

    @property
    def var_scores(self) -> pd.Series:
        """Each column's mean ``plot_stat`` over its tables, the worst first."""
        scores = self.values[:, self.names.index(self.plot_stat)]
        names = [name for combination in self.combinations for name in combination]
        each = pd.Series(scores.repeat(len(self.combinations[0])), names, name=self.plot_stat)
        return each.groupby(level=0, sort=False).mean().sort_values(ascending=False, kind="stable")

    @property
    def worstn(self) -> pd.Series:
        """The ``plot_stat`` of the ``nworst`` worst tables."""
        return self._worst()[self.plot_stat]

    def _worst(self) -> pd.DataFrame:
        ranked = self.to_frame().sort_values(self.plot_stat, ascending=False, kind="stable")
        return ranked.head(self.nworst).rename_axis(None)

    def _blocks(self) -> Iterator[Block]:
        ways, count = ("one", "two", "three")[len(self.combinations[0]) - 1], len(self.values)
        sample = f", sampled from {self.n_possible:,}" if count < self.n_possible else ""
        mean = f" (means of {self.m} syntheses)" if self.m > 1 else ""
        yield f"Utility of {count:,} {ways}-way table{'s' * (count > 1)}{sample}{mean}"
        shown = list(dict.fromkeys([*_SHOWN, self.plot_stat]))
        yield self.to_frame()[shown].agg(["median", "max"])
        yield f"The worst by {self.plot_stat}:"
        yield self._worst()[shown]
        yield _READING
        yield from self.notes


def utility_tables(
    tables: Tables,
    ways: str = "twoway",
    vars: Sequence[str] | None = None,
    *,
    ngroups: int = 5,
    use_na: bool = True,
    k_syn: bool = False,
    plot_stat: str = "S_pMSE",
    nworst: int = 5,
    maxtables: int = 50_000,
    seed: int = 0,
) -> TablesUtility:
    """Score every table of so many columns; see :func:`synthparity.utility_tables`."""
    width = _WAYS[one_of(ways, "tables", _WAYS)]
    one_of(plot_stat, "plot_stat", TABLE_STATISTICS)
    whole_number(nworst, "nworst", 1)
    names = tables.names(vars, "vars")
    if len(names) < width:
        raise InputError(f"{ways} tables need {width} columns or more. Name more in `vars`.")
    groupings = {name: binned(tables, name, whole_number(ngroups, "ngroups", 2)) for name in names}
    possible = math.comb(len(names), width)
    if possible <= whole_number(maxtables, "maxtables", 1):
        chosen = tuple(combinations(names, width))
    else:
        rng = np.random.default_rng(whole_number(seed, "seed", 0))
        wanted = sorted(rng.choice(possible, maxtables, replace=False).tolist())
        chosen = tuple(_combination(names, width, rank) for rank in wanted)
    values = np.empty((len(chosen), len(tables.synthetic), len(TABLE_STATISTICS)))
    for row, combination in zip(values, chosen, strict=True):
        parts = [groupings[name] for name in combination]
        original, *synthetic = _count(tables, parts, *crossed(parts), use_na)
        row[:] = [table_statistics(original, counts, k_syn) for counts in synthetic]
    means, m, notes = values.mean(axis=1), len(tables.synthetic), tables.left_out(vars)
    return TablesUtility(
        names, chosen, TABLE_STATISTICS, means, m, plot_stat, nworst, possible, notes
    )


def _combination(names: Sequence[str], width: int, rank: int) -> tuple[str, ...]:
    """Give ``combinations(names, width)[rank]`` without going through the billions before it."""
    later = math.comb(len(names), width) - 1 - rank
    chosen: list[str] = []
    while size := width - len(chosen):
        n_after = bisect_right(range(len(names)), later, key=lambda n: math.comb(n, size)) - 1
        later -= math.comb(n_after, size)
        chosen.append(names[-1 - n_after])
    return tuple(chosen)


def _count(
    tables: Tables, groupings: list[Grouping], cell: np.ndarray, n_cells: int, use_na: bool
) -> np.ndarray:
    if not use_na:  # Rows with a gap go to one more cell, which is dropped.
        cell = np.where(np.any([g.is_missing for g in groupings], axis=0), n_cells, cell)
    return tables.count(cell, n_cells + 1)[:, :n_cells]
