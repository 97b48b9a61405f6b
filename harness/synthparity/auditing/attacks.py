"""What an attacker learns of the people in the data, beyond what they learn of anyone else.

Each attack runs on members and on outsiders alike, and only the difference counts. What a release
teaches about the population is its purpose, and no disclosure.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from synthparity.auditing.copies import row_numbers
from synthparity.auditing.evidence import Evidence, Trial, at_most, one_row_each
from synthparity.auditing.judging import Gap, Question, listing, share_error
from synthparity.auditing.keys import keys_of
from synthparity.measures.membership import attack_scores, auc, isolation
from synthparity.measures.nearest import Index, Space
from synthparity.verdict import Check

NO_OUTSIDERS = (
    "it needs real people whom the synthesizer never saw. Give a holdout, or the spec and seed "
    "that made the release."
)
_TARGETS = 3000
_RIGHT = 0.05
"""A guess of a number is right within a tenth of a standard deviation, in ``Space``'s units."""

MEMBERSHIP = Question(
    "membership",
    "disclosure",
    "AUC of the best attack that tells members from other people",
    "Synthesize with protection on, use larger leaves, or release fewer rows, files or columns.",
)
UNIQUES = Question(
    "replicated_uniques",
    "disclosure",
    "Excess share of members who are unique on the keys in both tables",
    "Coarsen or smooth the keys, or use larger leaves.",
)
ATTRIBUTES = Question(
    "attribute_disclosure",
    "disclosure",
    "Excess share of right guesses about members, from the keys",
    "Coarsen the keys, use larger leaves, or do not let the keys predict that column.",
)

Estimates = Mapping[str, tuple[float, float]]
"""Effects with their standard errors, by name."""


def membership(evidence: Evidence) -> Check:
    """Judge the worst of several attacks. One that is reliably wrong can be turned round."""
    if not evidence.trials:
        return MEMBERSHIP.not_computed(NO_OUTSIDERS)
    found = averaged([_attacks(evidence, trial) for trial in evidence.trials])
    gaps = [
        Gap(
            abs(area - 0.5),
            error,
            f"The best attack, by {name}, tells the people in the data from others with an AUC "
            f"of {max(area, 1 - area):.2f}; 0.5 is chance.",
            ceiling=0.5,
        )
        for name, (area, error) in found.items()
    ]
    attacks = {name: list(estimate) for name, estimate in found.items()}
    limit = evidence.policy.membership_auc - 0.5
    return MEMBERSHIP.judge(gaps, limit, origin=0.5, fixed=True, attacks=attacks)


def _attacks(evidence: Evidence, trial: Trial) -> Estimates:
    targets, is_member = _targets(evidence, trial)
    people, cont_na = trial.people, evidence.cont_na
    to_others = evidence.remembered(
        partial(isolation, people, targets, cont_na), isolation, people.values, targets
    )
    scores = attack_scores(people, trial.released, targets, to_others, evidence.rng(), cont_na)
    return {name: auc(score[is_member], score[~is_member]) for name, score in scores.items()}


def replicated_uniques(evidence: Evidence) -> Check:
    """Compare how often members and outsiders are alone on the keys, really and in a release."""
    if not evidence.trials:
        return UNIQUES.not_computed(NO_OUTSIDERS)
    keys = evidence.kept(keys_of)
    found = averaged([_singled_out(evidence, trial, keys) for trial in evidence.trials])
    gaps = [
        Gap(
            size,
            error,
            f"On {listing(keys)}, members are singled out by a unique released row "
            f"{_points(size)} than other people.",
        )
        for size, error in found.values()
    ]
    return UNIQUES.judge(gaps, evidence.policy.replicated_uniques, fixed=True)


def _singled_out(evidence: Evidence, trial: Trial, keys: Sequence[str]) -> Estimates:
    targets, is_member = _targets(evidence, trial)
    found = {}
    for number, release in enumerate(trial.releases):
        real, made = row_numbers(list(keys), trial.people, release)
        own = real[targets]
        alone = (np.bincount(real)[own] == 1) & (np.bincount(made, None, real.max() + 1)[own] == 1)
        found[str(number)] = _advantage(alone, is_member)
    return found


def attribute_disclosure(evidence: Evidence) -> Check:
    """Guess each other column from the released row that is nearest on the keys."""
    if not evidence.trials:
        return ATTRIBUTES.not_computed(NO_OUTSIDERS)
    keys = evidence.kept(keys_of)
    found = averaged([_guesses(evidence, trial, keys) for trial in evidence.trials])
    gaps = [
        Gap(
            size,
            error,
            f"From {listing(keys)}, `{name}` is guessed rightly {_points(size)} for members than "
            "for other people.",
            (name,),
        )
        for name, (size, error) in found.items()
    ]
    fine = None if gaps else "Every column is a key, so none is left to guess."
    return ATTRIBUTES.judge(gaps, evidence.policy.attribute_advantage, fixed=True, fine=fine)


def _guesses(evidence: Evidence, trial: Trial, keys: Sequence[str]) -> Estimates:
    targets, is_member = _targets(evidence, trial)
    known, everything = (Space(trial.people, evidence.cont_na, names) for names in (keys, None))
    people = trial.people.take(targets)
    _, rows = Index(known(trial.released)).nearest(known(people))
    right = np.abs(everything(people) - everything(trial.released.take(rows))) <= _RIGHT
    return {
        name: _advantage(hits, is_member)
        for name, hits in zip(everything.names, right.T, strict=True)
        if name not in keys
    }


def averaged(trials: Sequence[Estimates]) -> Estimates:
    """Average over trials. Given the table, its random splits are independent."""
    found = {}
    for name in trials[0]:
        sizes, errors = np.array([trial[name] for trial in trials]).T
        found[name] = float(sizes.mean()), float(np.linalg.norm(errors) / len(errors))
    return found


def _targets(evidence: Evidence, trial: Trial) -> tuple[np.ndarray, np.ndarray]:
    """Choose rows of ``trial.people`` to attack, one a person, and flag the members'."""
    rng = evidence.rng()
    members, outsiders = (
        (rows := one_row_each(table, rng))[at_most(len(rows), _TARGETS, rng)]
        for table in (trial.members, trial.outsiders)
    )
    targets = np.concatenate([members, trial.members.n_rows + outsiders])
    return targets, targets < trial.members.n_rows


def _advantage(hits: np.ndarray, is_member: np.ndarray) -> tuple[float, float]:
    inside, outside = hits[is_member], hits[~is_member]
    # One added hit and miss keep a handful of people from giving an error of zero.
    error = share_error(inside.sum() + 1, len(inside) + 2, outside.sum() + 1, len(outside) + 2)
    return float(inside.mean() - outside.mean()), error


def _points(size: float) -> str:
    return f"{abs(100 * size):.1f} percentage points {'more' if size >= 0 else 'less'} often"


CHECKS = (membership, replicated_uniques, attribute_disclosure)
