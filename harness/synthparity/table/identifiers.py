"""Telling identifiers and free text from measurements and real factors.

The evidence is the values. A name such as ``patient_id`` only tips a column whose values could be
an identifier's; ``docs/tables.md`` lists the rules.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from synthparity.table.labels import level_counts
from synthparity.table.schema import Kind

_MANY = 20
_MOST_ROWS_OF_A_PERSON = 50

_CONTACT = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+"  # e-mail
    r"|[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12,}"  # UUID or hash
    r"|\+?\(?\d{2,4}\)?([ -]\d{2,4}){1,3}[ -]\d{4}|\+\d[\d -]{8,}"  # phone, social security
)
_SERIAL = re.compile(r"\D{0,12}\d[\d\W]{2,}\d\w?")
_AMOUNT = re.compile(r"-?\d{1,2}")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_WHO = (
    "pat|patient|subj|subject|usubj|participant|person|resp|respondent|case|record|rec|row|study"
    "|client|customer|member|user|employee|student|hh|household|account|sample|serial|nhs|p|u"
)
_NAMED = re.compile(
    r"(.* )?(id|ids|identifier|mrn|ssn|uuid|guid|seqn|email|e mail|phone|telephone|surname)"
    r"|id ?(code|no|nr|num|number)|id .*|patient|subject|participant|person|respondent"
    rf"|(.* )?({_WHO}|phone|security) ?(id|no|nr|num|number|key|code)"
    rf"|((first|last|full|given|family|middle|maiden|fore|{_WHO}) ?)?name"
)


def kind_of_labels(
    name: str, codes: np.ndarray, levels: Sequence[Any], others: np.ndarray
) -> Kind | None:
    """Say whether a factor is an identifier or free text. ``others`` is the encoded table."""
    if len(levels) < 3:
        return None
    counts = level_counts(codes, len(levels))
    used = counts.nonzero()[0]
    counts = counts[used]
    if len(used) < 2:
        return None
    sample = [str(levels[position]) for position in used[:: len(used) // 50 + 1]]
    if _share(_CONTACT, sample) > 0.5:
        return "identifier"
    if 2 * counts.max() > counts.sum() and _share(_AMOUNT, sample) > 0.9 and not _is_named(name):
        return None  # A small number that few people are asked for, stored as text.
    # The commonest label is left out, as it may be a filler such as "unknown".
    spread = (len(used) - 1) / (counts.sum() - counts.max())
    once = int((counts == 1).sum())
    mostly_distinct = spread > 0.6 if len(used) >= _MANY else once >= max(8, 0.8 * counts.sum())
    if len(used) < 5:
        return "identifier" if once == len(codes) and _is_named(name) else None
    wordy = sum(text.count(" ") for text in sample) >= 3 * len(sample)
    if wordy and (mostly_distinct or once >= max(_MANY, len(used) / 2)):
        return "text"
    if mostly_distinct:
        return "identifier"
    if len(used) < _MANY:
        return "identifier" if counts.max() <= len(used) and _is_named(name) else None
    signs = (_share(_SERIAL, sample) > 0.9) + (spread > 1 / 3 or len(used) > 1000)
    return "identifier" if _marks_people(name, codes, counts, others, int(signs)) else None


def is_identifier_number(name: str, numbers: np.ndarray, others: np.ndarray) -> bool:
    """Say whether a column of whole numbers is an identifier."""
    seen = np.sort(numbers)
    seen = seen[: np.searchsorted(seen, np.inf)]
    starts = np.flatnonzero(np.diff(seen, prepend=-np.inf))
    values, ties = seen[starts], len(seen) - len(starts)
    if len(values) < 3:
        return False
    counts = np.diff(starts, append=len(seen))
    if len(values) < 10 or (ties and len(values) < _MANY):
        return bool(counts.max() <= len(values) and ties <= 4 * len(values) and _is_named(name))
    if ties <= 0.1 * len(seen):
        if _is_named(name):
            return True
        return bool(values[0] >= 0) and (_avoids_ties(values, ties) or _fills_a_width(values))
    return _marks_people(name, numbers, counts, others, 0)


def _avoids_ties(values: np.ndarray, ties: int) -> bool:
    """A measurement has about one tie for every two neighbouring values; issued numbers none."""
    gaps = np.diff(values)
    if not ties and (gaps == gaps[0]).all():
        return True
    return int((gaps == 1).sum()) >= 14 + 10 * ties


def _fills_a_width(values: np.ndarray) -> bool:
    """Random numbers of six or more digits spread evenly over their width; amounts do not."""
    low, high = values[0], values[-1]
    smallest_of_width = 10.0 ** np.floor(np.log10(high))
    if len(values) < _MANY or high < 1e5 or high - low < smallest_of_width:
        return False
    if (values < smallest_of_width).mean() > 0.15:
        return False
    even = np.linspace(0, 1, len(values))
    return bool(np.abs((values - low) / (high - low) - even).max() < 1.8 / np.sqrt(len(values)))


def _marks_people(
    name: str, numbers: np.ndarray, counts: np.ndarray, others: np.ndarray, signs: int
) -> bool:
    """Weigh the signs that repeated values are the people of a table with several rows each."""
    needed = 2 if counts.max() <= _MOST_ROWS_OF_A_PERSON else 3
    seen = numbers[~np.isnan(numbers)]
    in_runs = int(np.count_nonzero(seen[1:] != seen[:-1])) < 1.1 * len(counts)
    signs += 2 * _is_named(name) + in_runs
    if signs >= needed or (not signs and needed == 3):
        return bool(signs >= needed)
    order = np.argsort(numbers, kind="stable")[: min(len(seen), 5000)]
    groups, block = numbers[order], np.nan_to_num(others[:, order], nan=np.inf)
    same = groups[1:] == groups[:-1]
    if same.sum() < 10:
        return False
    changes = block[:, 1:][:, same] != block[:, :-1][:, same]
    firsts = np.flatnonzero(np.append(True, ~same))
    fixed = sum(_is_erratic(row[firsts]) for row in block[~changes.any(axis=1)])
    visits = any(_counts_visits(row, groups) for row in block[changes.all(axis=1)])
    return bool(signs + min(fixed, 2) + visits >= needed)


def _is_erratic(by_group: np.ndarray) -> bool:
    """A person's sex jumps about from one id to the next; an age band follows the age."""
    moved = by_group[1:] != by_group[:-1]
    rises = (by_group[1:] > by_group[:-1])[moved]
    return int(np.count_nonzero(rises[1:] != rises[:-1])) >= max(5, len(by_group) / 8)


def _counts_visits(row: np.ndarray, groups: np.ndarray) -> bool:
    """A visit number has few values, yet never the same one twice for one person."""
    n_values = len(np.unique(row))
    few = n_values <= min(len(row) / 30, len(np.unique(groups))) or n_values <= 5
    return few and len(np.unique(np.stack([groups, row]), axis=1).T) == len(row)


def _is_named(name: str) -> bool:
    return _NAMED.fullmatch(" ".join(_WORDS.findall(name)).lower()) is not None


def _share(pattern: re.Pattern[str], texts: Sequence[str]) -> float:
    return sum(pattern.fullmatch(text[:200]) is not None for text in texts) / len(texts)
