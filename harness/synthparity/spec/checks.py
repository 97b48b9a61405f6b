"""What a Spec demands of the original's cells, with either engine."""

from collections.abc import Sequence

import numpy as np

from synthparity.errors import InputError
from synthparity.spec import columns
from synthparity.spec.model import Spec
from synthparity.table import Table
from synthparity.table.binning import blank_codes


def check_original(original: Table, spec: Spec) -> None:
    """Refuse a table that cannot be synthesized as the Spec asks."""
    if original.n_rows < 2:
        raise InputError("The table needs at least two rows; one row could only be copied.")
    schema = original.schema
    methods, codes = columns.asked_methods(spec, schema), columns.missing_codes(spec, schema)
    if not any(methods.values()):
        raise InputError("No column is synthesized. Give at least one a method.")

    def numbers(name: str) -> np.ndarray:
        return blank_codes(original[name], codes.get(name, ()))

    for count, trials in spec.denom.items():
        low, high = numbers(count), numbers(trials)
        if ((low < 0) | (low > high) | (low % 1 > 0) | (high % 1 > 0)).any():
            raise InputError(
                f"For `denom`, `{count}` and `{trials}` must be whole numbers, with `{count}` from "
                f"0 to `{trials}`. Correct the table, or list any codes in `cont_na`."
            )
    for name, method in methods.items():
        if method != "survctree":
            continue
        if name in spec.event.values():
            if not np.isin(original[name], (0, 1)).all():
                raise InputError(
                    f"The event `{name}` must be 0 or 1, true or false, or one of two categories, "
                    "and never missing. Recode it."
                )
        elif schema[name].is_factor or (numbers(name) < 0).any():
            raise InputError(
                f"The method survctree is for survival times, but `{name}` has categories or "
                "negative numbers. Use ctree, or list any codes in `cont_na`."
            )
    real = columns.real_columns(spec, schema)
    if real and (drawn := [name for name in spec.strata if methods[name]]):
        raise InputError(
            f"`{real[0]}` keeps its real values, so each row stays in its real stratum. "
            f"Name `{drawn[0]}` in `keep` too, or synthesize `{real[0]}`."
        )


def check_rows(real: Sequence[str], k: int, n_original: int) -> None:
    """Refuse a size at which the ``real`` columns would have to be resampled (A9)."""
    if real and k != n_original:
        raise InputError(
            f"`{real[0]}` keeps its real values, so the release must have as many rows as "
            "the original. Leave out `k`, or synthesize that column."
        )
