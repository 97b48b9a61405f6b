"""What someone who knows a person's keys learns: R's ``disclosure`` and ``multi.disclosure``."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from synthparity.errors import InputError, unknown
from synthparity.measures.arguments import one_of, whole_number
from synthparity.measures.disclosure_results import (
    ATTRIB,
    CAPS,
    IDENT,
    YARDSTICK,
    CommonLevel,
    CommonPair,
    Disclosure,
    MultiDisclosure,
)
from synthparity.measures.grouping import Grouping, binned, cells, crossed, exact
from synthparity.measures.tables import Tables


@dataclass(frozen=True)
class Options:
    """What to group, leave out and flag. Everything that concerns a column is given by its name.

    Attributes
    ----------
    ngroups
        Numbers to bin, and into how many groups. Others must match exactly.
    without_na
        Keys and targets whose missing values disclose nothing.
    not_levels
        Per target, levels whose disclosure does not count.
    not_pairs
        Per target, each (key, its level, the target's level) whose disclosure does not count.
    denom_lim
        If set, cells that hold more people than this do not count.
    thresh_1way, thresh_2way
        The count and the percentage that a level, or a pair, must exceed to be flagged.
    """

    ngroups: Mapping[str, int] = field(default_factory=dict)
    without_na: frozenset[str] = frozenset()
    not_levels: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    not_pairs: Mapping[str, Sequence[tuple[Any, Any, Any]]] = field(default_factory=dict)
    denom_lim: int | None = None
    thresh_1way: tuple[float, float] = (50, 90)
    thresh_2way: tuple[float, float] = (4, 80)


def disclosure(
    tables: Tables, keys: Sequence[str], target: str, options: Options | None = None
) -> Disclosure:
    """Measure the disclosure of one target; see :func:`synthparity.disclosure`."""
    names = tables.names([target], "target")
    return multi_disclosure(tables, keys, names, options).disclosures[0]


def multi_disclosure(
    tables: Tables,
    keys: Sequence[str],
    targets: Sequence[str] | None = None,
    options: Options | None = None,
    attrib_meas: str = "DiSCO",
) -> MultiDisclosure:
    """Measure the disclosure of several targets; see :func:`synthparity.multi_disclosure`."""
    one_of(attrib_meas, "attrib_meas", YARDSTICK)
    keys = tables.names(keys, "keys")
    names = targets_of(tables, keys, targets)
    found = tuple(map(_Intruder(tables, keys, options or Options()).disclosure, names))
    return MultiDisclosure(keys, attrib_meas, found, tables.left_out(targets))


def targets_of(tables: Tables, keys: Sequence[str], targets: Sequence[str] | None) -> list[str]:
    """Check ``targets``; by default they are the measured columns that are not keys."""
    names = tables.names(targets, "targets")
    if targets is not None and (both := [name for name in names if name in keys]):
        raise InputError(f"`{both[0]}` is both a key and a target. Use it as one of them.")
    if not (others := [name for name in names if name not in keys]):
        raise InputError("Every column is a key, which leaves no target. Use fewer keys.")
    return others


class _Intruder:
    """Knows the keys. Their combinations are numbered once, for all targets."""

    def __init__(self, tables: Tables, keys: tuple[str, ...], options: Options) -> None:
        self._tables, self._options, self._n = tables, options, tables.sizes[0]
        self._keys = {name: self._grouping(name) for name in keys}
        self._key, self._n_keys = crossed(list(self._keys.values()))
        self._totals = tables.count(self._key, self._n_keys)
        self._unusable = np.zeros(len(self._key), bool)
        for name in options.without_na.intersection(keys):
            self._unusable |= self._keys[name].is_missing
        usable = self._totals.copy()
        usable[:, self._key[self._unusable]] = 0
        self._identity = [
            _identity(usable[0], s, self._n, k)
            for s, k in zip(usable[1:], tables.sizes[1:], strict=True)
        ]

    def disclosure(self, name: str) -> Disclosure:
        target, n, limit = self._grouping(name), self._n, self._options.denom_lim
        cell, n_cells = cells([(self._key, self._n_keys), (target.groups, target.size)])
        example = np.full(n_cells, -1)
        example[cell] = np.arange(len(cell))
        occupied = np.flatnonzero(example >= 0)
        example, counts = example[occupied], self._tables.count(cell, n_cells)[:, occupied]
        key = self._key[example]
        # Purity is decided on all the rows; exclusions then only empty cells.
        pure = (counts > 0) & (counts == self._totals[:, key])
        counts[:, self._excluded(name, target)[example]] = 0
        if limit is not None:
            counts[counts > limit] = 0
        shares = np.bincount(target.groups[:n], minlength=target.size) / n

        def of_key(weights: np.ndarray) -> np.ndarray:
            return np.bincount(key, weights, self._n_keys)[key]

        d = counts[0]
        cap_d = d @ (d / np.maximum(of_key(d), 1))
        values = []
        levels: list[Any] = []
        pairs: list[Any] = []
        for i, k in enumerate(self._tables.sizes[1:], 1):
            s, s_total = counts[i], of_key(counts[i])
            guess, correct = s / np.maximum(s_total, 1), d * pure[i]
            found, disclosed = d @ (s_total > 0), correct.sum()
            in_synthesis = d @ (self._totals[i, key] > 0)
            attribute = (
                *(100 * (d @ pure[0]) / n, 100 * (s @ pure[i]) / k, 100 * in_synthesis / n),
                *(100 * (d @ (of_key(pure[i]) > 0)) / n, 100 * disclosed / n),
                *(100 * (correct @ pure[0]) / n, correct.max()),
                disclosed / (np.count_nonzero(correct) or np.nan),
            )
            caps = (
                *(100 * (shares @ shares), 100 * cap_d / n, 100 * (s @ guess) / k),
                *(100 * (d @ guess) / n, 100 * disclosed / (found or np.nan)),
            )
            values.append((*self._identity[i - 1], *attribute, *caps))
            levels += self._common_level(i, target, example, d, correct)
            pairs += self._common_pairs(i, target, example, correct)
        names, keys = (*IDENT, *ATTRIB, *CAPS), tuple(self._keys)
        return Disclosure(names, np.array(values), keys, name, tuple(levels), tuple(pairs))

    def _grouping(self, name: str) -> Grouping:
        if ngroups := self._options.ngroups.get(name):
            return binned(self._tables, name, whole_number(ngroups, "ngroups", 2))
        return exact(self._tables, name)

    def _excluded(self, name: str, target: Grouping) -> np.ndarray:
        """Flag the pooled rows whose cells do not count."""
        rows = self._unusable | (name in self._options.without_na and target.is_missing)
        for level in self._options.not_levels.get(name, ()):
            rows |= self._having(name, target, level)
        for key, key_level, level in self._options.not_pairs.get(name, ()):
            if (key := str(key)) not in self._keys:
                raise unknown("key", key, self._keys, "`exclude`")
            rows |= self._having(key, self._keys[key], key_level) & self._having(
                name, target, level
            )
        return rows

    def _having(self, name: str, grouping: Grouping, value: Any) -> np.ndarray:
        """Flag the pooled rows in the group of ``value``."""
        if np.isnan(number := self._tables.schema[name].number_of(value)):
            return grouping.is_missing
        return np.isin(grouping.groups, grouping.groups[self._tables.pooled(name) == number][:1])

    def _common_level(
        self, i: int, target: Grouping, example: np.ndarray, d: np.ndarray, correct: np.ndarray
    ) -> Iterator[CommonLevel]:
        by_level = np.bincount(target.groups[example], correct)
        top, total = int(by_level.argmax()), int(correct.sum())
        count, (least, percent) = int(by_level[top]), self._options.thresh_1way
        if count > least and 100 * count > percent * total:
            overall = float(100 * (d @ (target.groups[example] == top)) / d.sum())
            yield CommonLevel(i, target.label(top), overall, total, count, 100 * count / total)

    def _common_pairs(
        self, i: int, target: Grouping, example: np.ndarray, correct: np.ndarray
    ) -> Iterator[CommonPair]:
        least, percent = self._options.thresh_2way
        if not (large := correct > max(least, 0)).any():
            return
        rows = np.concatenate([np.arange(self._n), example[large]])
        for name, key in self._keys.items():
            levels, key_levels = target.groups[rows], key.groups[rows]
            pair, bound = cells([(levels, target.size), (key_levels, key.size)])
            together = np.bincount(pair[: self._n], minlength=bound)
            alone = np.bincount(key_levels[: self._n])
            disclosed = np.bincount(pair[self._n :], correct[large])
            for at in self._n + np.unique(pair[self._n :], return_index=True)[1]:
                both, total = int(together[pair[at]]), int(alone[key_levels[at]])
                if 100 * both > percent * total:
                    labels = (target.label(levels[at]), name, key.label(key_levels[at]))
                    count = int(disclosed[pair[at]])
                    yield CommonPair(i, *labels, count, both, total, 100 * both / total)


def _identity(d: np.ndarray, s: np.ndarray, n: int, k: int) -> tuple[float, ...]:
    """Give the ``IDENT`` measures from each key's count in the original and in a synthesis."""
    of_uniques = s[d == 1]
    return (
        *(100 * len(of_uniques) / n, 100 * np.count_nonzero(s == 1) / k),
        *(100 * np.count_nonzero(of_uniques) / n, 100 * np.count_nonzero(of_uniques == 1) / n),
    )
