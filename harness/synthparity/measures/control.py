"""Disclosure control of finished tables: R's ``sdc``."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from synthparity.errors import InputError
from synthparity.fitting.smoothing import spline_of_sorted
from synthparity.measures.tables import Tables
from synthparity.measures.uniques import key_sets, replicated_uniques
from synthparity.table.binning import blank_codes
from synthparity.table.encoded import Table
from synthparity.table.schema import Column


def control(
    tables: Tables,
    *,
    keys: Sequence[str] | None = None,
    rm_replicated_uniques: bool = False,
    rm_uniques_in_orig: bool = False,
    bottom_top_coding: Mapping[str, Sequence[Any]] | None = None,
    recode_exclude: Mapping[str, Sequence[Any]] | None = None,
    smooth_vars: Sequence[str] = (),
) -> list[tuple[Table, np.ndarray]]:
    """Clip, remove and smooth, in that order; see :func:`synthparity.sdc`.

    Returns each new table, with the positions that its rows had.
    """
    limits, spared = bottom_top_coding or {}, recode_exclude or {}
    for name in spared.keys() - limits.keys():
        raise InputError(f"`recode_exclude` names `{name}`, but `bottom_top_coding` does not.")
    results = []
    for given in tables.synthetic:
        table, rows = Table(given.schema, given.values.copy()), np.arange(given.n_rows)
        for name, pair in limits.items():
            column = _numbers(tables, name, "bottom_top_coding")
            exempt = [*tables.codes[name], *map(column.number_of, spared.get(name, ()))]
            values, clip = table[name], ~np.isin(table[name], exempt)
            values[clip] = np.clip(values[clip], *_limits(column, pair))
        # With two sets of keys, a removal by one can leave a row unique by the other.
        while rm_replicated_uniques or rm_uniques_in_orig:
            one = replace(tables, synthetic=[table])
            found = [replicated_uniques(one, names) for names in key_sets(tables, keys)]
            risky = np.any([(f.synU_rm if rm_uniques_in_orig else f.repU_rm)[0] for f in found], 0)
            table, rows = table.take(~risky), rows[~risky]
            if len(found) == 1 or risky.all() or not risky.any():
                break
        for name in smooth_vars:
            _numbers(tables, name, "smooth_vars")
            smooth = ~np.isnan(blank_codes(table[name], tables.codes[name]))
            table[name][smooth] = _smoothed(table[name][smooth])
        results.append((table, rows))
    return results


def _numbers(tables: Tables, name: str, where: str) -> Column:
    column = tables.schema.columns[tables.schema.index(name, f"`{where}`")]
    if column.is_factor:
        raise InputError(f"`{where}` needs numbers or dates, but `{name}` has categories.")
    return column


def _limits(column: Column, pair: Sequence[Any]) -> tuple[float, float]:
    if len(pair) == 2:
        bottom, top = (column.number_of(limit) for limit in pair)
        if not bottom > top:
            return np.fmax(bottom, -np.inf), np.fmin(top, np.inf)
    raise InputError(
        f"`bottom_top_coding` of `{column.name}` must be a rising pair (bottom, top), with None "
        "for no limit."
    )


def _smoothed(values: np.ndarray) -> np.ndarray:
    """Smooth the sorted values; equal values share the fit at their middle position."""
    in_order = np.sort(values)
    first, after = (np.searchsorted(in_order, values, side) for side in ("left", "right"))
    return spline_of_sorted(in_order)[(first + after - 1) // 2]
