"""The strata of R's ``syn.strata``: groups of rows that are synthesized apart."""

import numpy as np

from synthparity.errors import InputError
from synthparity.spec.columns import visit_sequence
from synthparity.spec.model import Spec
from synthparity.table import Table


def stratum_rows(original: Table, spec: Spec) -> list[np.ndarray]:
    """Give each stratum's rows, with the first of ``strata`` varying fastest, as in R."""
    visited = visit_sequence(spec, original.schema)
    levels = [np.unique(original[name], return_inverse=True)[1] for name in spec.strata[::-1]]
    _, stratum, sizes = np.unique(levels, axis=1, return_inverse=True, return_counts=True)
    fewest = spec.minstratumsize or 10 + 10 * len(visited)
    if small := int((sizes < fewest).sum()):
        raise InputError(
            f"{small} of the {len(sizes)} strata of `{'`, `'.join(spec.strata)}` have fewer than "
            f"{fewest} rows. Merge categories, use fewer `strata`, or lower `minstratumsize`."
        )
    return np.split(np.argsort(stratum.ravel(), kind="stable"), sizes.cumsum()[:-1])


def in_stratum(step: str, number: int) -> str:
    """Name a step of the stratum with this number, counted from 0."""
    return f"{step} [stratum {number + 1}]"
