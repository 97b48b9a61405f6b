"""The R engine: a Spec run by real ``synthpop::syn()``."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from synthparity.errors import InputError
from synthparity.rbridge.arguments import special_codes, syn_arguments
from synthparity.rbridge.calls import Deadline, call, versions
from synthparity.rbridge.names import neutral_name, restore_names
from synthparity.rbridge.rescaling import choose_scales, scale_notes
from synthparity.spec import ColumnPlan, Draw, Plan, Spec
from synthparity.table import Table

_LARGEST_SEED = 2**31 - 1


class RModel:
    """R's synthesizer for one original and Spec. It holds real data.

    R keeps no fitted model between runs: every draw is a whole call of ``syn()``.

    Attributes
    ----------
    scales
        The power of two by which R sees each rescaled column multiplied.
    """

    def __init__(
        self, original: Table, spec: Spec, scales: Mapping[str, float], deadline: Deadline
    ) -> None:
        self.scales = dict(scales)
        self._schema = original.schema
        self._factors = np.array([[scales.get(name, 1.0)] for name in original.schema.names])
        self._sent = Table(original.schema, original.values * self._factors)
        self._arguments = syn_arguments(spec, original.schema, scales)
        self._deadline = deadline
        self._plan: Plan | None = None

    @property
    def plan(self) -> Plan:
        """The methods, visit sequence and predictors that R reports."""
        # R looks for collinear columns only when it really synthesizes, so `m = 0` will not do.
        return self._plan or self._plan_from(self._syn(1, None))

    def release(self, seed: np.random.SeedSequence) -> Draw:
        """Start one release. Each draw runs R with the next integer seed derived from ``seed``."""
        seeds = np.random.default_rng(seed)
        return lambda k: self.run(int(seeds.integers(1, _LARGEST_SEED, endpoint=True)), k)

    def run(self, seed: int, k: int | None = None) -> Table:
        """Give what ``syn(seed = seed, k = k)`` gives; ``k`` defaults to the original's rows."""
        if k == 0:
            return Table(self._schema, np.empty((len(self._schema), 0)))
        return Table(self._schema, self._syn(seed, k)["cells"] / self._factors)

    def fits(self, seed: int = 1) -> dict[str, dict[str, np.ndarray]]:
        """Give the models of one run, by step, as ``r/fits.R`` extracts them.

        A step has its column's name; the indicator of a numeric column with missing values or
        codes is ``"NAME (missing)"``. A tree gives ``leaf``: rpart's node number for each fitting
        row. Steps that fit nothing, such as ``sample``, are left out. The seed matters only where
        fitting is random: with ``proper`` the fitting rows are R's bootstrap sample.
        Numbers are in R's units: see ``scales``.
        """
        return {
            restore_names(step.replace(".NA", " (missing)"), self._schema.names): {
                part: np.atleast_1d(value) for part, value in fit.items()
            }
            for step, fit in (self._syn(seed, None, models=True)["fits"] or {}).items()
        }

    def _syn(self, seed: int, k: int | None, models: bool = False) -> dict[str, Any]:
        if not 0 <= seed <= _LARGEST_SEED:
            raise InputError(f"R takes a seed from 0 to {_LARGEST_SEED}.")
        if k is not None and k < 0:
            raise InputError("The number of rows `k` cannot be negative.")
        rows = self._sent.n_rows if k is None else k
        arguments = {**self._arguments, "seed": seed, "k": rows, "models": models}
        result: dict[str, Any] = call("run_syn", self._sent, arguments, deadline=self._deadline)
        self._plan = self._plan or self._plan_from(result)
        return result

    def _plan_from(self, result: dict[str, Any]) -> Plan:
        names = self._schema.names
        name_of = {neutral_name(position): name for position, name in enumerate(names)}
        rows = zip(names, result["method"], result["predictors"], strict=True)
        columns = tuple(
            ColumnPlan(
                name, restore_names(method, names), tuple(names[at] for at in np.flatnonzero(used))
            )
            for name, method, used in rows
        )
        visited = tuple(name_of[name] for name in result["visited"])
        return Plan(columns, visited, scale_notes(self.scales))


def fit_r(original: Table, spec: Spec, *, rescale: bool = True, deadline: Deadline = ...) -> RModel:
    """Prepare real R synthpop to synthesize a table, unprotected, as a Spec describes.

    Parameters
    ----------
    original, spec
        As for any engine; the Spec's ``m``, ``k``, ``seed`` and ``protect`` are ignored.
    rescale
        Keep R from dropping predictors of small variance (known difference B1).
    deadline
        Seconds allowed for each run of ``syn()``.
    """
    scales = choose_scales(original, special_codes(spec, original.schema)) if rescale else {}
    model = RModel(original, spec, scales, deadline)
    versions()  # Missing R is reported now, rather than at the first draw.
    return model
