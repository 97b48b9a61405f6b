"""The tables and choices on which an audit rests."""

import hashlib
import math
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from synthparity.auditing.policy import Policy
from synthparity.measures.statistic import measured_columns
from synthparity.table import Column, Table
from synthparity.table.binning import ContNa, missing_codes
from synthparity.table.rarity import people_of

T = TypeVar("T")

_HELD_OUT = 0.2
_ENOUGH_OUTSIDERS = 2000
_MOST_RERUNS = 10


@dataclass(frozen=True, eq=False)
class Trial:
    """Releases made from ``members``, beside real people whom the synthesizer never saw.

    The tables share one schema.
    """

    members: Table
    releases: tuple[Table, ...]
    outsiders: Table

    @cached_property
    def released(self) -> Table:
        """All the releases together, as an attacker has them."""
        return stacked(self.releases)

    @cached_property
    def people(self) -> Table:
        """The members and then the outsiders."""
        return stacked([self.members, self.outsiders])


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the checks look at. The tables share one schema, as ``align`` gives them.

    Attributes
    ----------
    holdout
        Real rows of the same population that the synthesizer never saw. It is trusted here; pass
        a user's through :func:`synthparity.auditing.holdout.vetted` first.
    reruns
        Without a holdout: the procedure that made the releases, run on :func:`splits`.
    keys
        What an attacker knows of a person; suggested if ``None``.
    seed
        For the audit's own sampling. It is not the synthesizer's secret seed.
    """

    original: Table
    releases: tuple[Table, ...]
    holdout: Table | None = None
    reruns: tuple[Trial, ...] = ()
    target: str | None = None
    keys: tuple[str, ...] | None = None
    cont_na: ContNa | None = None
    policy: Policy = field(default_factory=Policy)
    seed: int = 0
    _kept: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def with_releases(self, releases: Sequence[Table], reruns: Sequence[Trial] = ()) -> "Evidence":
        """Judge other releases, keeping what was worked out from the real tables.

        Labels that only a release has must be numbered after those of the holdout.
        """
        schema = releases[0].schema
        other = replace(
            self,
            original=Table(schema, self.original.values),
            holdout=self.holdout and Table(schema, self.holdout.values),
            releases=tuple(releases),
            reruns=tuple(reruns),
        )
        object.__setattr__(other, "_kept", self._kept)
        return other

    def kept(self, work: Callable[["Evidence"], T]) -> T:
        """Do some work that depends on the real tables alone, once."""
        return self._once(work, lambda: work(self))

    def remembered(self, work: Callable[[], T], name: Hashable, *arrays: np.ndarray) -> T:
        """Do once the work that ``name`` and the content of some arrays decide.

        The candidates of a search meet the same splits, and so ask the same of the real rows.
        """
        contents = (
            (a.shape, a.dtype, hashlib.sha256(np.ascontiguousarray(a).data).digest())
            for a in arrays
        )
        return self._once((name, *contents), work)

    def _once(self, key: Hashable, work: Callable[[], T]) -> T:
        with self._kept.setdefault((key, "lock"), threading.Lock()):
            if key not in self._kept:
                self._kept[key] = work()
        found: T = self._kept[key]
        return found

    def __getstate__(self) -> dict[str, Any]:
        # Locks cannot travel to a cluster's workers, which do the kept work again.
        return {**self.__dict__, "_kept": {}}

    def rng(self) -> np.random.Generator:
        """Give a fresh generator, so that no check depends on which others ran."""
        return np.random.default_rng(self.seed)

    @cached_property
    def columns(self) -> list[Column]:
        """The columns that are neither identifiers nor free text."""
        return measured_columns(self.original.schema)

    @cached_property
    def codes(self) -> dict[str, tuple[float, ...]]:
        """Each column's missing codes."""
        return missing_codes(self.original.schema, self.cont_na)

    @cached_property
    def real(self) -> Table:
        """The original and then the holdout."""
        return stacked([self.original, *filter(None, [self.holdout])])

    @cached_property
    def holders(self) -> np.ndarray | None:
        """The person behind each row of the original, where people have several rows."""
        return people_of(self.original)

    @cached_property
    def released(self) -> Table:
        """All the releases together, as an attacker has them."""
        return stacked(self.releases)

    @cached_property
    def trials(self) -> tuple[Trial, ...]:
        """Where members can be compared with outsiders: the holdout, or else the reruns."""
        return (Trial(self.original, self.releases, self.holdout),) if self.holdout else self.reruns


def stacked(tables: Sequence[Table]) -> Table:
    """Put tables of one schema end to end."""
    if len(tables) == 1:
        return tables[0]
    return Table(tables[0].schema, np.concatenate([table.values for table in tables], axis=1))


def at_most(count: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """Give the rising positions of a random ``most`` of ``count`` rows, or of all."""
    return np.arange(count) if count <= most else np.sort(rng.choice(count, most, replace=False))


def person_numbers(table: Table) -> np.ndarray:
    """Number the person behind each row. Where no identifier repeats, each row is one."""
    people = people_of(table)
    return np.arange(table.n_rows) if people is None else people


def one_row_each(table: Table, rng: np.random.Generator) -> np.ndarray:
    """Give the rising positions of one random row of each person."""
    if (people := people_of(table)) is None:
        return np.arange(table.n_rows)
    order = rng.permutation(table.n_rows)
    return np.sort(order[np.unique(people[order], return_index=True)[1]])


def splits(original: Table, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Give the rows of the members and of the outsiders, for each rerun.

    A fifth of the people are held out, each with all their rows. A small table is split several
    times, which narrows the intervals. A table of under ten people is not split at all.
    """
    people = person_numbers(original)
    count = int(people.max()) + 1
    if count < 10:
        return []
    held = round(_HELD_OUT * count)
    repeats = min(math.ceil(_ENOUGH_OUTSIDERS / held), _MOST_RERUNS)
    masks = [(rng.permutation(count) < held)[people] for _ in range(repeats)]
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]
