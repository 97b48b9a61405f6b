"""Spotting numbers that probably stand for a missing answer, such as -8 and 999."""

import numpy as np

_FEWEST_USES = 3
_MAGNITUDES = [
    *(int(digit * width) for digit in "6789" for width in range(2, 10)),
    *(10**width - below for width in range(1, 10) for below in (1, 2, 3)),
    *(96, 996, 9996, 99.9, 99.99, 999.9, 999.99, 9999.9),
]
_CODES = np.array([*_MAGNITUDES, *(-x for x in _MAGNITUDES), *range(-9, 0)])


def likely_missing_codes(numbers: np.ndarray) -> tuple[float, ...]:
    """Give the customary codes that recur in a column and stand apart from its other values."""
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    ordinary = values[~np.isin(values, _CODES)]
    if len(ordinary) < 2:
        return ()
    found = [*_apart(values, ordinary), *(-code for code in _apart(-values[::-1], -ordinary[::-1]))]
    negative = values[values < 0]
    # A scale that runs from -3 to 3 has no missing codes.
    is_scale = len(negative) and -1 in negative and -negative[0] == values[-1]
    if ordinary[0] >= 0 and not is_scale:
        found += negative.tolist()
    return tuple(sorted(set(found) & set(values[counts >= _FEWEST_USES].tolist())))


def _apart(values: np.ndarray, ordinary: np.ndarray) -> list[float]:
    """Give the codes beyond the first unusual gap above the ordinary values."""
    top = values[values >= ordinary[-1]]
    step = np.median(np.diff(values[values <= ordinary[-1]][-6:]))
    wide = np.flatnonzero(np.diff(top) >= step * np.where(np.abs(top[1:]) < 10, 2, 4))
    return top[wide[0] + 1 :].tolist() if len(wide) else []
