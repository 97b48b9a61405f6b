"""The options of ``catall`` and ``ipf`` as R takes them."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from synthparity.errors import InputError, unknown
from synthparity.rbridge.names import neutral_name
from synthparity.spec.crosstab import CatallOptions, IpfOptions
from synthparity.table import Column, Schema


def crosstab_options(
    method: str,
    options: Mapping[str, Any],
    schema: Schema,
    visit_sequence: Sequence[str],
) -> dict[str, Any]:
    """Translate all of a method's options to arguments of ``syn()``, such as ``ipf.max.its``.

    R counts the columns of a margin along ``visit_sequence``.
    """
    parsed = {"catall": CatallOptions, "ipf": IpfOptions}[method](**options)
    given = parsed.model_dump(exclude_defaults=True)
    if parsed.structzero:
        entries = [
            {
                neutral_name(schema.index(name, "`structzero`")): _levels(schema[name], labels)
                for name, labels in entry.items()
            }
            for entry in parsed.structzero
        ]
        given["structzero"] = _by_name(entries)
    if "othmargins" in given:
        visited = list(visit_sequence)
        for name in {name for margin in given["othmargins"] for name in margin} - set(visited):
            raise unknown("column", name, visited, "`othmargins`")
        given["othmargins"] = [
            np.unique([visited.index(name) + 1 for name in margin])
            for margin in given["othmargins"]
        ]
    return {f"{method}.{option.replace('_', '.')}": value for option, value in given.items()}


def _levels(column: Column, labels: Sequence[Any]) -> np.ndarray:
    if not column.is_factor:
        raise InputError(f"For R, `structzero` takes only categories. Remove `{column.name}`.")
    return np.fmin([column.number_of(label) for label in labels], column.n_levels) + 1


def _by_name(entries: list[dict[str, np.ndarray]]) -> dict[str, dict[str, np.ndarray]]:
    """Name each entry after its columns, as R demands, in an order that no other entry has."""
    named: dict[str, dict[str, np.ndarray]] = {}
    for entry in entries:
        order = next((o for o in permutations(entry) if "_".join(o) not in named), ())
        if len(order) < 2:
            raise InputError(
                "For R, each entry of `structzero` needs at least two columns, and at most two "
                "entries can be on the same pair. Merge them, or use the Python engine."
            )
        named["_".join(order)] = {name: entry[name] for name in order}
    return named
