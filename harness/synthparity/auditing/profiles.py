"""The distributions that a report draws: aggregates in which every cell holds three people."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from synthparity.auditing.evidence import Evidence
from synthparity.auditing.utility import real_correlations
from synthparity.measures.associations import correlations
from synthparity.measures.grouping import written
from synthparity.table import Column
from synthparity.table.binning import Bins, level_groups, ordinary, pretty_breaks
from synthparity.table.rarity import rare_levels
from synthparity.verdict import FEWEST_PEOPLE

_BARS = 8
_INSIDE = 10
"""The outermost cut has at least this many people beyond it."""
_MOST_POINTS = 1500
_PAIRS = 6
_MISSING = "missing, of all rows"

Grouped = tuple[list[str], list[np.ndarray]]
"""The groups' labels, and the group of each row of the original and of the releases."""


def distributions(evidence: Evidence, names: Sequence[str]) -> dict[str, list[list[Any]]]:
    """Give for each column its groups: a label, and its shares of the original and the release.

    The last group is that of missing values; the shares of the others are among the rest. Rows
    of a group that one or two real people hold are left out of the totals as well, so that
    subtraction does not bring them back.
    """
    found = {}
    for column in (evidence.original.schema[name] for name in names):
        labels, groups = (_by_label if column.is_factor else _by_size)(evidence, column)
        counts = np.array([np.bincount(own, minlength=len(labels)) for own in groups], float)
        people = _people(evidence, groups[0], len(labels))
        shown = (people >= FEWEST_PEOPLE) | ((people == 0) & (counts[1] >= FEWEST_PEOPLE))
        counts *= shown
        shares = counts / np.maximum(counts[:, :-1].sum(axis=1, keepdims=True), 1)
        shares[:, -1] = counts[:, -1] / np.maximum(counts.sum(axis=1), 1)
        if counts[0].any():
            found[column.name] = [
                [labels[at], *shares[:, at].round(3).tolist()] for at in np.flatnonzero(shown)
            ]
    return found


def _people(evidence: Evidence, groups: np.ndarray, size: int) -> np.ndarray:
    if evidence.holders is not None:
        groups = np.unique(groups * len(groups) + evidence.holders) // len(groups)
    return np.bincount(groups, minlength=size)


def _by_label(evidence: Evidence, column: Column) -> Grouped:
    cells = [table[column.name] for table in (evidence.original, evidence.released)]
    groups = [level_groups(own, column.n_levels) for own in cells]
    counts = np.bincount(groups[0], minlength=column.n_levels + 1)[:-1]
    common = np.flatnonzero(~rare_levels(column, cells[0], evidence.holders))
    shown = np.sort(common[np.argsort(-counts[common], kind="stable")[:_BARS]])
    group_of = np.append(np.full(column.n_levels, len(shown)), len(shown) + 1)
    group_of[shown] = np.arange(len(shown))
    labels = [str((column.levels or ())[at]) for at in shown]
    return [*labels, "all other labels", _MISSING], [group_of[own] for own in groups]


def _by_size(evidence: Evidence, column: Column) -> Grouped:
    """Cut at round numbers well inside the range, leaving the outer groups open."""
    cells = [table[column.name] for table in (evidence.original, evidence.released)]
    codes = evidence.codes[column.name]
    values = np.sort(ordinary(cells[0], codes))
    inside, cuts = max(_INSIDE, len(values) // 40), np.empty(0)
    if len(values) > 2 * inside and (low := values[inside]) < (high := values[-inside - 1]):
        cuts = pretty_breaks(low, high, _BARS - 1)
        cuts = np.unique(np.ceil(cuts) if column.decimals == 0 else cuts.round(12))
        cuts = cuts[(cuts > low) & (cuts <= high)]
    while len(cuts):  # Join each thin group to its neighbour.
        bins = Bins(cuts, codes)
        thin = _people(evidence, bins(cells[0]), bins.n_groups)[: len(cuts) + 1] < FEWEST_PEOPLE
        if not thin.any():
            break
        cuts = np.delete(cuts, min(int(thin.argmax()), len(cuts) - 1))
    ends = [written(column, cut, digits=9) for cut in cuts]
    labels = [f"{a} to under {b}" for a, b in pairwise(ends)]
    labels = [f"under {ends[0]}", *labels, f"{ends[-1]} or more"] if ends else ["present"]
    groups = [np.minimum(Bins(cuts, codes)(own), len(labels)) for own in cells]
    return [*labels, _MISSING], groups


def correlation_pairs(evidence: Evidence) -> dict[str, Any]:
    """Give correlations in the original and the release: the worst by name, and points to plot."""
    terms, real, _ = evidence.kept(real_correlations)
    made, _ = correlations(terms(evidence.released))
    owners = np.array([term.column for term in terms.terms])
    first, second = np.nonzero(np.triu(owners[:, None] != owners))
    order = np.argsort(-np.abs(made - real)[first, second], kind="stable")
    points = np.column_stack([real[first, second], made[first, second]]).round(2) + 0.0
    worst: dict[tuple[str, str], list[Any]] = {}
    for at in order[:_MOST_POINTS]:
        pair = terms.terms[first[at]], terms.terms[second[at]]
        row = [pair[0].words, pair[1].words, *points[at].tolist()]
        worst.setdefault((pair[0].column, pair[1].column), row)
    distinct = np.unique(points, axis=0)
    return {
        "worst": list(worst.values())[:_PAIRS],
        "points": distinct[np.argsort(-np.ptp(distinct, axis=1))[:_MOST_POINTS]].T.tolist(),
    }
