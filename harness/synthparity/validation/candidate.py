"""Someone else's synthesizer as an engine."""

import inspect
import os
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from operator import attrgetter

import numpy as np
import pandas as pd

from synthparity.errors import InputError, SynthparityError
from synthparity.spec import Draw, Plan, Spec
from synthparity.spec.columns import dropped_columns
from synthparity.table import Table, align, decode

Candidate = Callable[..., pd.DataFrame]

# A candidate may seed global generators, so its calls never overlap.
_ONE_AT_A_TIME = threading.Lock()


class CandidateError(SynthparityError):
    """The candidate raised an error, or returned something that is no release of the table."""


def load_candidate(name: str) -> Candidate:
    """Import ``MODULE:FUNCTION``, looking in the working directory too."""
    module, _, function = name.partition(":")
    if not (module and function):
        raise InputError(f"Give the candidate as MODULE:FUNCTION, not `{name}`.")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        found: Candidate = attrgetter(function)(import_module(module))
    except Exception as error:
        raise InputError(f"Cannot load the candidate `{name}`: {error}") from error
    return found


@dataclass(frozen=True, eq=False)
class CandidateModel:
    """Calls ``function(original, seed)`` for each release, with ``spec=`` if it takes that."""

    function: Candidate
    original: Table
    spec: Spec

    def __post_init__(self) -> None:
        try:
            inspect.signature(self.function).bind(None, 0, **self._spec_argument())
        except TypeError:
            raise InputError(
                "A candidate is a function of (original, seed), and optionally spec."
            ) from None

    @property
    def plan(self) -> Plan:
        """Nothing is known of a candidate's models."""
        return Plan((), ())

    def release(self, seed: np.random.SeedSequence) -> Draw:
        """Start one release. Its integer seed fits any generator's range."""
        return lambda k: self._encoded(self._call(int(seed.generate_state(1)[0] >> 1)), k)

    def _spec_argument(self) -> dict[str, Spec]:
        return {"spec": self.spec} if "spec" in inspect.signature(self.function).parameters else {}

    def _call(self, seed: int) -> object:
        original = decode(self.original)
        with _ONE_AT_A_TIME:
            try:
                return self.function(original, seed, **self._spec_argument())
            except (Exception, SystemExit) as error:
                # Its message may quote the data, so the result holds only where it happened.
                where = inspect.trace(0)[-1]
                place = f"{os.path.basename(where.filename)}, line {where.lineno}"
                raise CandidateError(
                    f"the candidate raised {type(error).__name__} ({place}) for seed {seed}"
                ) from error

    def _encoded(self, returned: object, k: int) -> Table:
        if not isinstance(returned, pd.DataFrame):
            raise CandidateError(
                f"the candidate returned a {type(returned).__name__}, not a DataFrame"
            )
        if len(returned) != k:
            raise CandidateError(f"the candidate returned {len(returned)} rows, and R {k}")
        # An engine gives a dropped column as missing values.
        dropped = sum(dropped_columns(self.spec, self.original.schema), ())
        absent = set(dropped) - set(map(str, returned.columns))
        try:
            table = align(self.original, [returned.assign(**dict.fromkeys(absent, np.nan))])[1]
        except InputError as error:
            raise CandidateError(
                f"the candidate's table does not match the original: {error}"
            ) from error
        for real, column in zip(self.original.schema, table.schema, strict=True):
            if column.n_levels > real.n_levels:
                raise CandidateError(f"the candidate invents categories in `{column.name}`")
        return table
