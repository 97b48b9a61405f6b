"""Entropy and mutual information, in bits."""

from itertools import pairwise

import numpy as np

from synthparity.measures.statistic import Statistic, measured_columns
from synthparity.table.binning import ContNa, balanced_bins, level_groups, missing_codes
from synthparity.table.encoded import Table

N_BINS = 10


class Information:
    """How much each column says, alone and about another; prepared once from the original.

    ``entropy`` and ``mi`` use up to ten bins fixed from the original, with each missing code and
    missing as further groups. ``mi`` pairs each column with ``target``, or without one with its
    neighbour. ``raw_entropy`` counts a numeric column's exact values, so it tells donors from
    leaf means and from a verbatim copy.
    """

    def __init__(
        self, original: Table, cont_na: ContNa | None = None, target: str | None = None
    ) -> None:
        codes = missing_codes(original.schema, cont_na)
        names = [column.name for column in measured_columns(original.schema)]
        if target is None:
            self._pairs = list(pairwise(names))
        else:
            target = original.schema.names[original.schema.index(target, "target")]
            self._pairs = [(name, target) for name in names if name != target]
            names += [] if target in names else [target]
        self._names = names
        self._bins = {
            name: balanced_bins(original[name], N_BINS, codes[name])
            for name in names
            if not original.schema[name].is_factor
        }
        self.statistics = (
            *(Statistic("information", "entropy", (name,)) for name in names),
            *(Statistic("information", "raw_entropy", (name,)) for name in self._bins),
            *(Statistic("information", "mi", pair) for pair in self._pairs),
        )

    def __call__(self, table: Table) -> np.ndarray:
        """Give the table's value of each of ``statistics``; NaN where it is undefined."""
        if table.n_rows == 0:
            return np.full(len(self.statistics), np.nan)
        groups = {
            name: self._bins[name](table[name])
            if name in self._bins
            else level_groups(table[name], table.schema[name].n_levels)
            for name in self._names
        }
        alone = {name: entropy(np.bincount(group)) for name, group in groups.items()}
        found = [*alone.values(), *(raw_entropy(table[name]) for name in self._bins)]
        for first, second in self._pairs:
            joint = np.bincount(groups[first] * (groups[second].max() + 1) + groups[second])
            found.append(max(alone[first] + alone[second] - entropy(joint), 0.0))
        return np.array(found)


def entropy(counts: np.ndarray) -> float:
    """Give Shannon's entropy, in bits, of a table of counts."""
    shares = counts[counts > 0] / counts.sum()
    return abs(float(shares @ np.log2(shares)))


def raw_entropy(values: np.ndarray) -> float:
    """Give the entropy of a column's exact values, with missing as one more value."""
    return entropy(np.unique(values, return_counts=True)[1])
