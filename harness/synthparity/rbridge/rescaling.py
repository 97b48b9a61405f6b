"""Keeping known difference B1 out of a run: R silently drops predictors of variance <= 1e-5.

A power of two changes only a number's exponent, so going in and coming out loses nothing, and
trees split the same rows.
"""

import math
from collections.abc import Mapping

import numpy as np

from synthparity.table import Table
from synthparity.table.binning import blank_codes

# Ten times R's limit, because R measures the variance on each model's own fitting rows.
_LOW_SD = math.sqrt(1e-4)


def choose_scales(table: Table, codes: Mapping[str, tuple[float, ...]]) -> dict[str, float]:
    """Give each low-variance column the power of two that brings its deviation to about 1."""
    scales = {}
    for column, cells in zip(table.schema, table.values, strict=True):
        if column.is_factor:
            continue
        ordinary = ~np.isnan(blank_codes(cells, codes.get(column.name, ())))
        # As a predictor, R sees the column with 0 in place of whatever is not ordinary.
        spreads = _deviation(cells[ordinary]), _deviation(np.where(ordinary, cells, 0.0))
        spread = min(filter(None, spreads), default=math.inf)
        is_factor_in_r = len(np.unique(cells[~np.isnan(cells)])) <= 1
        if spread < _LOW_SD and not is_factor_in_r:
            scales[column.name] = 2.0 ** min(-math.floor(math.log2(spread)), 1000)
    return scales


def scale_notes(scales: Mapping[str, float]) -> tuple[str, ...]:
    """Say in a plan what was rescaled."""
    names = ", ".join(f"`{name}`" for name in scales)
    note = (
        f"Multiplied by a power of two on the way into R, and divided on the way out: {names}. "
        "R would otherwise drop predictors of small variance (known difference B1)."
    )
    return (note,) if scales else ()


def _deviation(cells: np.ndarray) -> float:
    width = float(np.ptp(cells)) if len(cells) else 0.0
    # Dividing first keeps the squares of tiny numbers from vanishing.
    return width and width * float(np.std(cells / width))
