"""Disclosure control of finished synthetic tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from synthparity.api.pairing import Codes, Columns, Source, Synthetic, listed, pair, several
from synthparity.errors import InputError
from synthparity.measures.control import control
from synthparity.measures.result import Block, Result
from synthparity.spec import Spec
from synthparity.spec.plan import Plan
from synthparity.table import Column
from synthparity.table.names import counterparts
from synthparity.table.notes import notes_of, with_notes
from synthparity.table.scales import CLOCKED

_FLAG = "flag"


@dataclass(frozen=True, eq=False, repr=False)
class Controlled(Result):
    """Synthetic tables after ``sdc``. Every measure accepts it as ``synthetic``.

    Attributes
    ----------
    tables
        The new tables, each with a fresh index.
    k, removed
        How many rows each has, and how many it lost.
    """

    measure = "sdc"
    tables: tuple[pd.DataFrame, ...] = field(metadata={"json": False})
    k: tuple[int, ...]
    removed: tuple[int, ...]
    spec: Spec = field(metadata={"json": False})
    plan: Plan | None = field(metadata={"json": False})
    n: int | None = field(default=None, metadata={"json": False})

    def to_frame(self) -> pd.DataFrame:
        """Give the rows kept and removed, per synthesis."""
        index = pd.RangeIndex(1, len(self.k) + 1, name="synthesis")
        return pd.DataFrame({"k": self.k, "removed": self.removed}, index)

    def _blocks(self) -> Iterator[Block]:
        yield "Rows after disclosure control; the data are in `.tables`"
        yield self.to_frame()


def sdc(
    original: Source,
    synthetic: Synthetic,
    *,
    keys: Columns | None = None,
    rm_replicated_uniques: bool = False,
    rm_uniques_in_orig: bool = False,
    bottom_top_coding: Mapping[Any, Any] | None = None,
    recode_exclude: Mapping[Any, Any] | None = None,
    smooth_vars: Columns | None = None,
    prefix: str = "",
    suffix: str = "",
    label: str | None = None,
    cont_na: Codes | None = None,
) -> Controlled:
    """Clip, remove risky rows, smooth and label, in that order: R's ``sdc``.

    Parameters
    ----------
    keys, rm_replicated_uniques, rm_uniques_in_orig
        Remove rows that are unique on the keys (all columns by default) in both tables, or those
        that are unique in the synthesis and occur in the original at all.
    bottom_top_coding, recode_exclude
        Per column, ``(bottom, top)`` with ``None`` for no limit; and values to leave as they are.
        Missing codes are always left.
    smooth_vars
        Columns to smooth by a spline of their sorted values, without rounding.
    prefix, suffix, label
        Text to add to each column's name, and to put in a new first column ``flag``.

    Examples
    --------
    >>> import pandas as pd
    >>> real = pd.DataFrame({"age": [40, 40, 35, 101]})
    >>> sdc(real, real, bottom_top_coding={"age": (None, 90)}).tables[0]["age"].tolist()
    [40, 40, 35, 90]
    """
    pairing = pair(original, synthetic, cont_na)
    limits = _lists(bottom_top_coding, "bottom_top_coding")
    names, smooth = listed(keys), listed(smooth_vars) or []
    changed = [*limits, *smooth]
    tables = pairing.encoded(None if names is None else names + changed)
    results = control(
        tables,
        keys=names,
        rm_replicated_uniques=rm_replicated_uniques,
        rm_uniques_in_orig=rm_uniques_in_orig,
        bottom_top_coding=limits,
        recode_exclude=_lists(recode_exclude, "recode_exclude"),
        smooth_vars=smooth,
    )
    frames, removed = [], []
    for given, (table, rows) in zip(pairing.synthetic, results, strict=True):
        frame = given.iloc[rows].reset_index(drop=True)
        own = counterparts(pairing.original.columns.map(str).tolist(), given)
        for name in changed:
            frame.isetitem(own[name], _cells(table.schema[name], table[name]))
        if prefix or suffix:
            frame.columns = [f"{prefix}{key}{suffix}" for key in frame.columns]
            with_notes(frame, {f"{prefix}{n}{suffix}": note for n, note in notes_of(frame).items()})
        if label is not None:
            if _FLAG in frame.columns:
                raise InputError(f"`label` needs a column `{_FLAG}`, but one exists. Rename it.")
            frame.insert(0, _FLAG, label)
        frames.append(frame)
        removed.append(len(given) - len(frame))
    sizes = tuple(map(len, frames))
    return Controlled(tuple(frames), sizes, tuple(removed), pairing.spec, pairing.plan, pairing.n)


def _lists(setting: Mapping[Any, Any] | None, where: str) -> dict[str, list[Any]]:
    if not isinstance(setting, Mapping | None):
        raise InputError(f"`{where}` must be a dict by column name.")
    return {str(name): several(values) for name, values in (setting or {}).items()}


def _cells(column: Column, numbers: np.ndarray) -> Any:
    """Keep the original's dtype where it can hold the new numbers."""
    fits = np.array_equal(column.round(numbers), numbers, equal_nan=True)
    if column.scale.form in CLOCKED:
        return column.cells(column.round(numbers))
    return column.cells(numbers) if fits else numbers
