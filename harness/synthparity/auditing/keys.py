"""What an attacker is taken to know of a person, when the owner does not say."""

import re

import numpy as np

from synthparity.auditing.evidence import Evidence

_MOST = 6
_FEWEST = 3
_COARSE = 100
_COMMONLY_KNOWN = re.compile(
    r"\b(age|agegr|birth\w*|dob|sex|gender|race|ethnic\w*|marital\w*|zip\w*|post ?code|region|"
    r"county|city|town|district|state|place\w*|country|nationality|edu\w*|occupation|job)\b"
)


def keys_of(evidence: Evidence) -> tuple[str, ...]:
    """Give the owner's keys, or suggest some. Ask through ``kept``.

    Suggested are up to six columns whose names suggest common knowledge. Fewer than three are
    filled up with the first others, coarse ones before measurements. The target is never one, and
    at least one column is left to guess.
    """
    if evidence.keys is not None:
        return evidence.keys
    values = {c.name: len(np.unique(evidence.original[c.name])) for c in evidence.columns}
    names = [name for name, count in values.items() if name != evidence.target and count > 1]
    known = [name for name in names if _COMMONLY_KNOWN.search(_words(name))]
    ranked = sorted(names or values, key=lambda name: (name not in known, values[name] > _COARSE))
    return tuple(ranked[: min(max(len(known), _FEWEST), _MOST, max(len(values) - 1, 1))])


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
