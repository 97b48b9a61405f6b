"""Attacks that tell, from a release, whether a person's record was among its sources.

No attack is told who the members are, so against an independent sample each has an AUC of 0.5.
"""

import numpy as np

from synthparity.measures.distances import separation
from synthparity.measures.grouping import cells, exact
from synthparity.measures.nearest import Index, Space
from synthparity.measures.tables import Tables
from synthparity.table.binning import ContNa, balanced_bins, missing_codes
from synthparity.table.encoded import Table

_COMBINATIONS = 100
_RARE = 5


def isolation(people: Table, targets: np.ndarray, cont_na: ContNa | None = None) -> np.ndarray:
    """Give the distance from each of the rows ``targets`` to the nearest other row."""
    points = Space(people, cont_na)(people)
    return Index(points).nearest(points[targets], skipping=[targets])[0]


def attack_scores(
    people: Table,
    released: Table,
    targets: np.ndarray,
    to_others: np.ndarray,
    rng: np.random.Generator,
    cont_na: ContNa | None = None,
) -> dict[str, np.ndarray]:
    """Score the rows ``targets`` of ``people`` by each attack; higher suggests a member.

    ``nearest record`` looks for a similar released row, and ``relative distance`` allows for how
    crowded the person's surroundings are: ``to_others`` comes from :func:`isolation`.
    ``exact values`` counts the person's values that were released, rare ones most.
    ``rare combinations`` does so for three columns at a time.
    """
    space = Space(people, cont_na)
    to_release, _ = Index(space(released)).nearest(space(people.take(targets)))
    tables, codes = Tables(people, [released]), missing_codes(people.schema, cont_na)
    values, coarse = np.zeros(people.n_rows), []
    for name in space.names:
        grouping = exact(tables, name)
        values += _presence(grouping.groups, grouping.size, people.n_rows)
        if people.schema[name].is_factor:
            coarse.append((grouping.groups, grouping.size))
        else:
            bins = balanced_bins(people[name], 20, codes[name])
            coarse.append((bins(tables.pooled(name)), bins.n_groups))
    width = min(3, len(coarse))
    drawn = {tuple(np.sort(rng.choice(len(coarse), width, False))) for _ in range(_COMBINATIONS)}
    together = np.zeros(people.n_rows)
    for chosen in sorted(drawn):
        together += _presence(*cells([coarse[at] for at in chosen]), people.n_rows)
    return {
        "nearest record": -to_release,
        "relative distance": (to_others - to_release) / np.maximum(to_others + to_release, 1e-30),
        "exact values": values[targets],
        "rare combinations": together[targets],
    }


def auc(positives: np.ndarray, negatives: np.ndarray) -> tuple[float, float]:
    """Give the chance that a positive outscores a negative, and its standard error at 0.5."""
    n, k = len(negatives), len(positives)
    label = np.repeat([0.0, 1.0], [n, k])
    _, higher, _ = separation(1 - label, label, np.concatenate([negatives, positives]))
    return higher / (n * k), ((n + k + 1) / (12 * n * k)) ** 0.5


def _presence(groups: np.ndarray, size: int, n_people: int) -> np.ndarray:
    """Score each person's cell by whether it was released, against cells as rare as theirs."""
    own = groups[:n_people]
    holders = np.bincount(own, minlength=size)
    present = np.bincount(groups[n_people:], minlength=size) > 0
    rarity = np.minimum(holders, _RARE + 1)
    usual = np.bincount(rarity, present) / np.maximum(np.bincount(rarity), 1)
    score = np.where(holders <= _RARE, (present - usual[rarity]) / np.maximum(holders, 1), 0)
    return score[own]
