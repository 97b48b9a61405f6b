"""``nested`` and ``satcat``: a donor among the original rows with the same predictors."""

import numpy as np

from synthparity.errors import InputError
from synthparity.synth.methods.registry import Task, register_method
from synthparity.table.ordering import in_rising_order, numbered, places_in


class GroupDonors:
    """The target's values, grouped by combination of predictors."""

    def __init__(self, task: Task, rng: np.random.Generator | None = None) -> None:
        """With a generator, the donors are a bootstrap sample."""
        self._task, rows = task, task.row_numbers
        # Each predictor refines the groups so far, so that keys stay small for any number of them.
        self._refinements = []
        group = np.zeros(len(rows), np.intp)
        for j in task.predictors:
            seen, codes = numbered(task.features.values[j].take(rows))
            keys, group = numbered(group * len(seen) + codes)
            self._refinements.append((j, seen, keys))
        if rng is not None:
            again = rng.integers(len(rows), size=len(rows))
            # A group that the bootstrap misses keeps its own rows, where R would stop (P4).
            again = np.append(again, np.flatnonzero(~np.isin(group, group[again])))
            rows, group = rows[again], group[again]
        self._observed = task.features.values[task.target].take(rows[in_rising_order(group)[0]])
        self._start = np.append(0, np.bincount(group).cumsum())

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Give each row the value of a random donor in its group."""
        group = np.zeros(values.shape[1], np.intp)
        for j, seen, keys in self._refinements:
            group = self._find(keys, group * len(seen) + self._find(seen, values[j]))
        return self._observed[rng.integers(self._start[group], self._start[group + 1])]

    def _find(self, known: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        at = places_in(known, wanted)
        if (known.take(at, mode="clip") != wanted).any():
            variables = self._task.variables
            names = dict.fromkeys(f"`{variables[j].column.name}`" for j in self._task.predictors)
            raise InputError(
                f"`{variables[self._task.target].name}` has no donor for some synthetic rows: no "
                f"original row has their values of {', '.join(names)}. Synthesize those with "
                "sample and satcat, which keep to real combinations, or use cart or catall."
            )
        return at


register_method("nested", lambda task, rng: GroupDonors(task))
register_method("satcat", lambda task, rng: GroupDonors(task, rng if task.proper else None))
