"""A figure over many seeds, and where a published one falls in it."""

from typing import Any

import numpy as np

Details = dict[str, Any]

_TAIL = 0.025


def spread(values: Any, published: float | None = None) -> Details:
    """Give the median and central 95% of the known values.

    With a ``published`` figure, ``place`` is ``"below"``, ``"within"`` or ``"above"`` that range,
    and ``reached`` is the share of values that are at least as high.
    """
    known = np.asarray(values, float)
    known = known[~np.isnan(known)]
    if not len(known):
        return dict.fromkeys(("low", "median", "high"))
    low, median, high = np.quantile(known, [_TAIL, 0.5, 1 - _TAIL]).tolist()
    found: Details = {"low": low, "median": median, "high": high}
    if published is not None:
        found["place"] = "below" if published < low else "above" if published > high else "within"
        found["reached"] = float(np.mean(known >= published))
    return found
