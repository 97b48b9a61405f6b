"""Keeping the masked table fit for a Spec's rules, formulas, denominators and structural zeros."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from synthparity.errors import InputError
from synthparity.spec import Spec
from synthparity.spec.columns import asked_methods, is_passive
from synthparity.spec.crosstab import CatallOptions
from synthparity.spec.syntax import Node, parse
from synthparity.table import Column, Schema, Table


@dataclass(frozen=True)
class Named:
    """What a Spec says of one column: values that it tests for, and values that it assigns."""

    tested: list[Any] = field(default_factory=list)
    assigned: list[Any] = field(default_factory=list)

    def levels(self, column: Column) -> tuple[set[int], set[int]]:
        """Give the positions of the levels that the Spec needs, and of those that it assigns."""
        tested, assigned = (
            {at for value in values if (at := column.find_level(value)) is not None}
            for values in (self.tested, self.assigned)
        )
        return tested | assigned, assigned


def named_values(spec: Spec, schema: Schema) -> Mapping[str, Named]:
    """Find the values that the Spec spells out, which must still mean something once masked."""
    named: dict[str, Named] = defaultdict(Named)
    conditions = [*spec.constraints, *(text for texts in spec.rules.values() for text in texts)]
    formulas = {n: m[1:] for n, m in asked_methods(spec, schema).items() if is_passive(m)}
    for owner, text in [*((None, text) for text in conditions), *formulas.items()]:
        # Text that cannot be read is reported where it is used, with its place.
        with suppress(InputError):
            node = parse(text)
            for name in set(node.names()):
                named[name].tested.extend(_literals(node))
            if owner is not None:
                truths = (False, True) if schema[owner].kind == "logical" else ()
                named[owner].assigned.extend([*_literals(node), *truths])
    for name, values in spec.rvalues.items():
        named[name].assigned.extend(value for value in values if value is not None)
    for options in spec.options.values():
        if zeros := options.get("structzero"):
            for zero in CatallOptions(structzero=zeros).structzero:
                for name, labels in zero.items():
                    named[name].tested.extend(label for label in labels if label is not None)
    return named


def _literals(node: Node) -> Iterator[Any]:
    if node.form == "literal" and node.value is not None:
        yield node.value
    ends = [arg.value for arg in node.args if type(arg.value) is int]
    if node.value == ":" and len(ends) == 2:
        yield from range(min(ends), max(ends))[:10_000]
    for arg in node.args:
        yield from _literals(arg)


def restore_requirements(original: Table, masked: Table, spec: Spec) -> None:
    """Change ``masked`` in place so that each row obeys whatever its real form obeyed.

    A real row that breaks a requirement is left to break it, so that the engine can report it.
    """
    for count, trials in spec.denom.items():
        over = (masked[count] > masked[trials]) & (original[count] <= original[trials])
        masked[count][over] = masked[trials][over]
    if not (spec.rules or any(map(is_passive, asked_methods(spec, original.schema).values()))):
        return
    from synthparity.spec.requirements import Requirements

    real = Requirements(spec, original.schema).enforce(original)
    needs = Requirements(spec, masked.schema)
    mended = needs.enforce(masked)
    for name in (*needs.rules, *needs.formulas):
        obeyed = np.isclose(real[name], original[name], 1e-8, 0, equal_nan=True)
        masked[name][obeyed] = mended[name][obeyed]
