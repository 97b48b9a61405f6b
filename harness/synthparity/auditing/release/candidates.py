"""The ways of synthesizing that are tried. Whatever the owner's Spec sets is left as it is."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from synthparity.measures.statistic import measured_columns
from synthparity.spec import Spec
from synthparity.spec.columns import JOINT, asked_methods, is_passive, special_codes
from synthparity.table import Table
from synthparity.table.binning import ordinary

_LEAVES = (5, 10, 20, 40)
_TREES = ("cart", "ctree", "survctree")
_MANY_VALUES = 50
_SPIKE = 0.1
_MOST_STRATA = 5
_FEWEST_IN_A_STRATUM = 100


@dataclass(frozen=True)
class Candidate:
    """One way to synthesize.

    Attributes
    ----------
    minbucket
        The fewest real rows in a leaf of a tree.
    smoothed
        Whether measurements get ``density`` smoothing.
    reordered
        Whether the target comes first, and the other columns in order of their number of values.
    stratified
        Whether each class of the target has its own models.
    """

    method: str = "cart"
    minbucket: int = _LEAVES[0]
    smoothed: bool = False
    reordered: bool = False
    stratified: bool = False


def first_round() -> list[Candidate]:
    """Leaf size trades risk against utility most, so it is tried first."""
    return [Candidate(minbucket=size) for size in _LEAVES]


def around(best: Candidate) -> list[Candidate]:
    """Vary the best candidate so far in each other respect."""
    smaller, half = (max(quarters * best.minbucket // 4, _LEAVES[0]) for quarters in (3, 2))
    return [
        replace(best, minbucket=smaller),
        replace(best, reordered=True),
        replace(best, smoothed=True),
        replace(best, smoothed=True, minbucket=half),
        Candidate("ctree", half),
    ]


def by_class(best: Candidate) -> list[Candidate]:
    """Give candidates whose leaves never mix the target's classes, for a model's accuracy."""
    methods = (("cart", _LEAVES[2:]), ("ctree", _LEAVES[:3]))
    return [
        Candidate(method, size, reordered=best.reordered, stratified=True)
        for method, sizes in methods
        for size in sizes
    ]


def between(best: Candidate) -> list[Candidate]:
    """Give finer steps, for when the room between too risky and too coarse is narrow."""
    size = best.minbucket
    larger = (replace(best, minbucket=round(factor * size)) for factor in (1.25, 1.5))
    return [*larger, Candidate("ctree", size), Candidate("ctree", 2 * size)]


def last_resorts(best: Candidate) -> list[Candidate]:
    """Give candidates that keep much less of each person."""
    coarse = (Candidate(minbucket=factor * _LEAVES[-1]) for factor in (2, 4))
    return [*coarse, Candidate("parametric", reordered=best.reordered)]


class Choices:
    """Turns candidates into Specs for one table."""

    def __init__(self, original: Table, spec: Spec, target: str | None) -> None:
        self._spec, self._schema = spec, original.schema
        methods, codes = asked_methods(spec, self._schema), special_codes(spec, self._schema)
        counts = {
            column.name: np.unique(
                ordinary(original[column.name], codes.get(column.name, ())), return_counts=True
            )[1]
            for column in measured_columns(self._schema)
        }
        self._measurements = [
            name
            for name, held in counts.items()
            if not self._schema[name].is_factor and methods[name] in ("cart", "ctree")
            if len(held) >= _MANY_VALUES and held.max() <= _SPIKE * held.sum()
        ]
        order = sorted(
            counts, key=lambda name: (name != target, min(len(counts[name]), _MANY_VALUES))
        )
        is_bound = (
            any(setting != "constraints" for setting, _, _ in spec.mentions(self._schema.names))
            or any(
                not method or method in JOINT or is_passive(method) for method in methods.values()
            )
            or spec.predictor_matrix is not None
        )
        self._strata: tuple[str, ...] = ()
        if target is not None and not is_bound:
            sizes = np.unique(original[target], return_counts=True)[1]
            if 1 < len(sizes) <= _MOST_STRATA and sizes.min() >= _FEWEST_IN_A_STRATUM:
                self._strata = (target,)
        hidden = [name for name in self._schema.names if name not in counts]
        self._order = None if is_bound or order == list(counts) else (*order, *hidden)

    def spec_of(self, candidate: Candidate) -> Spec:
        """Give the owner's Spec, with the candidate's settings wherever it has none."""
        spec, given = self._spec, self._spec.model_fields_set
        changes: dict[str, Any] = {}
        if "method" not in given and candidate.method != spec.method:
            changes["method"] = candidate.method
        if "smoothing" not in given and candidate.smoothed and self._measurements:
            changes["smoothing"] = dict.fromkeys(self._measurements, "density")
        if spec.visit_sequence is None and candidate.reordered and self._order:
            changes["visit_sequence"] = self._order
        if candidate.stratified and self._strata:
            # A split has fewer rows than the whole table.
            fewest = spec.minstratumsize or _FEWEST_IN_A_STRATUM // 5
            changes |= {"strata": self._strata, "minstratumsize": fewest}
        spec = spec.changed(**changes)
        trees = sorted({*asked_methods(spec, self._schema).values()}.intersection(_TREES))
        leaves = {m: {"minbucket": candidate.minbucket, **spec.options.get(m, {})} for m in trees}
        return spec.changed(options={**spec.options, **leaves})

    def describe(self, spec: Spec) -> str:
        """Say in a few words how one of these Specs synthesizes."""
        asked = asked_methods(spec, self._schema).values()
        methods = sorted({method for method in asked if method and not is_passive(method)})
        sizes = sorted({spec.options[m]["minbucket"] for m in methods if m in _TREES})
        parts = ["/".join(methods), *(f"leaves of {size}" for size in sizes)]
        parts += ["smoothed"] * bool(spec.smoothing)
        parts += ["reordered"] * (spec.visit_sequence != self._spec.visit_sequence)
        parts += ["by class"] * (spec.strata != self._spec.strata)
        return ", ".join(parts)
