"""Many releases, each measured."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from synthparity.measures.statistic import Statistic
from synthparity.parallel import fan_out
from synthparity.spec import Model
from synthparity.synth.engine import child_seed
from synthparity.table import Table

Releases = Callable[[int], Table]
"""Gives the release with a given number, and the same one each time."""


class Measure(Protocol):
    """A family of measures, prepared from the original."""

    statistics: tuple[Statistic, ...]

    def __call__(self, table: Table, /) -> np.ndarray:
        """Give the table's value of each statistic."""


@dataclass(frozen=True, eq=False)
class Scores:
    """``values[i, j]`` is statistic ``j`` of release ``i``, and NaN where it is undefined."""

    statistics: tuple[Statistic, ...]
    values: np.ndarray

    def family(self, name: str) -> "Scores":
        """Keep one family's statistics."""
        kept = [j for j, statistic in enumerate(self.statistics) if statistic.family == name]
        return Scores(tuple(self.statistics[j] for j in kept), self.values[:, kept])


def releases_of(model: Model, k: int, seed: np.random.SeedSequence) -> Releases:
    """Number the independent releases of ``k`` rows that one seed gives."""
    return lambda number: model.release(child_seed(seed, number))(k)


def score(releases: Releases, count: int, measures: Sequence[Measure], description: str) -> Scores:
    """Measure the first ``count`` releases, keeping none of them."""

    def measure(number: int) -> np.ndarray:
        table = releases(number)
        return np.concatenate([family(table) for family in measures])

    statistics = tuple(statistic for family in measures for statistic in family.statistics)
    return Scores(statistics, np.array(fan_out(measure, range(count), description)))
