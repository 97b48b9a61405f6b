"""Assertions for your own test suite. A ``review`` fails, as it shows nothing."""

from collections.abc import Iterable
from typing import Any

import synthparity
from synthparity.api.outcome import Outcome
from synthparity.errors import unknown
from synthparity.validation.candidate import Candidate
from synthparity.verdict import worst_first

__all__ = ["assert_audit", "assert_parity", "assert_passes"]


def assert_parity(candidate: Candidate | str | None = None, **arguments: Any) -> Outcome:
    """Assert that a synthesizer, by default ours, agrees with R synthpop.

    ``arguments`` are those of :func:`synthparity.validate`.

    Examples
    --------
    >>> _ = assert_parity(case="sample")
    """
    __tracebackhide__ = True
    return assert_passes(synthparity.validate(candidate=candidate, **arguments))


def assert_audit(
    original: Any, synthetic: Any, *, accept_review: Iterable[str] = (), **arguments: Any
) -> Outcome:
    """Assert that a release passes its audit and, given a ``baseline``, has not got worse.

    ``arguments`` are those of :func:`synthparity.audit`; see :func:`assert_passes` for
    ``accept_review``.

    Examples
    --------
    >>> import pandas as pd
    >>> original = pd.DataFrame({"age": [*range(20, 80)] * 2, "sex": ["F", "M", "M"] * 40})
    >>> assert_audit(original, original)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: audit: ...
    """
    __tracebackhide__ = True
    outcome = synthparity.audit(original, synthetic, **arguments)
    return assert_passes(outcome, accept_review=accept_review)


def assert_passes(outcome: Outcome, *, accept_review: Iterable[str] = ()) -> Outcome:
    """Assert that every check of an outcome passes, and give the outcome back.

    Parameters
    ----------
    accept_review
        The names of checks that may be undecided. They still may not fail.

    Examples
    --------
    >>> assert_passes(synthparity.validate(case="sample")).verdict
    'pass'
    """
    __tracebackhide__ = True
    accepted = [accept_review] if isinstance(accept_review, str) else list(accept_review)
    checks = worst_first(outcome.result["checks"])
    names = [check["name"] for check in checks]
    for name in accepted:
        if name not in names:
            raise unknown("check", name, names, "`accept_review`")
    lines = [
        f"  {check['verdict']:<6}  {check['name']}: {check['message']}"
        for check in checks
        if check["verdict"] == "fail"
        or (check["verdict"] == "review" and check["name"] not in accepted)
    ]
    if lines or not checks:
        head = f"{outcome.result['command']}: {len(lines)} of {len(checks)} checks do not pass"
        raise AssertionError("\n".join([head, *lines, *outcome.result.get("remarks", ())]))
    return outcome
