from functools import cache

from synthparity.shipped import REFERENCES
from synthparity.validation import reference
from synthparity.validation.cases import find_case
from synthparity.validation.run import Trial


@cache
def trial_of(name):
    case = find_case(name)
    return Trial(case, reference.load(case, REFERENCES / name))


def not_passed(outcome):
    return [f"{c.verdict} {c.name}: {c.message}" for c in outcome.checks if c.verdict != "pass"]
