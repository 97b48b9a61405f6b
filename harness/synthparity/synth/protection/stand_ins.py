"""Fresh values for the places of identifiers and free text."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import pandas as pd

from synthparity.table import Column
from synthparity.table.notes import Notes
from synthparity.table.scales import REAL, Scale

_LONGEST_COUNT = 1e14


@dataclass(frozen=True)
class StandIns:
    """Numbers the rows of a release so that no stand-in is a real value. It holds none."""

    column: Column
    prefix: str = ""
    start: float = 0.0

    def draw(self, done: int, k: int) -> tuple[Column, np.ndarray]:
        """Give the column and the cells of the ``k`` rows that follow the first ``done``."""
        if self.column.is_factor:
            labels = tuple(f"{self.prefix}{number}" for number in range(done + 1, done + k + 1))
            return replace(self.column, levels=labels), np.arange(k, dtype=np.float64)
        return self.column, self.start - np.arange(done + 1.0, done + k + 1)


def stand_ins_for(column: Column, cells: np.ndarray) -> StandIns:
    """Choose stand-ins for a real column: ``syn-1``, ``syn-2``, ... or -1, -2, ..."""
    bare = replace(column, notes=Notes(column.notes.label), missing_codes=())
    if column.levels is not None:
        taken = {
            text.partition("-")[0]
            for label in column.levels
            if (text := str(label).strip().lower()).startswith("syn")
        }
        stem = next(stem for n in count() if (stem := f"syn{n or ''}") not in taken)
        dtype = pd.CategoricalDtype([""]) if column.dtype == "category" else column.dtype
        return StandIns(replace(bare, levels=(), dtype=dtype), f"{stem}-")
    if column.scale not in (REAL, Scale("integer", column.scale.storage)) or column.scale.exact:
        whole = Scale("integer", "int64")
        bare = replace(bare, scale=whole, dtype=np.dtype("int64"), decimals=0)
    # Counting down, since counting on from the real numbers would give away their largest.
    lowest = np.min(cells, initial=0, where=cells > -_LONGEST_COUNT)
    return StandIns(bare, start=-(10.0 ** np.ceil(np.log10(1 - lowest))) if lowest else 0.0)
