"""The R engine: a Spec run by real ``synthpop::syn()``."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from synthparity.errors import InputError
from synthparity.rbridge.arguments import syn_arguments
from synthparity.rbridge.calls import Deadline, call, versions
from synthparity.rbridge.names import restore_names
from synthparity.rbridge.reports import plan_of
from synthparity.rbridge.rescaling import choose_scales, scale_notes
from synthparity.spec import Draw, Plan, Spec, columns
from synthparity.spec.checks import check_original, check_rows
from synthparity.spec.plan import across_strata
from synthparity.spec.redrawing import meeting
from synthparity.spec.requirements import Requirements
from synthparity.spec.strata import in_stratum, stratum_rows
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
        self._original, self._spec, self._schema = original, spec, original.schema
        self._factors = np.array([[scales.get(name, 1.0)] for name in original.schema.names])
        self._sent = Table(original.schema, original.values * self._factors)
        self._arguments = syn_arguments(spec, original.schema, scales)
        self._requirements = Requirements(spec, original.schema)
        self._real = columns.real_columns(spec, original.schema)
        check_original(original, spec)
        if spec.strata and self._real:
            raise InputError(
                f"With `strata`, R would resample the real values of `{self._real[0]}`. "
                "Synthesize that column, or use the Python engine."
            )
        self._strata = stratum_rows(original, spec) if spec.strata else []
        self._deadline = deadline
        self._plan: Plan | None = None
        self._blanked: set[int] = set()

    @property
    def plan(self) -> Plan:
        """The methods, visit sequence and predictors that R reports."""
        # R looks for collinear columns only when it really synthesizes, so `m = 0` will not do.
        plan = self._plan or self._plan_from(self._syn(1, None))
        notes = (
            f"R left its placeholder in `{self._schema.names[at]}` (known difference B7); "
            "those cells are missing."
            for at in sorted(self._blanked)
        )
        return replace(plan, notes=(*plan.notes, *notes))

    def release(self, seed: np.random.SeedSequence) -> Draw:
        """Start one release. Each draw runs R with the next integer seed derived from ``seed``."""
        seeds = np.random.default_rng(seed)
        return lambda k: self.run(_next_seed(seeds), k)

    def run(self, seed: int, k: int | None = None) -> Table:
        """Give what ``syn(seed = seed, k = k)`` gives; ``k`` defaults to the original's rows.

        Rows that break a constraint are replaced from further runs, and strata are shuffled.
        """
        if k == 0:
            return Table(self._schema, np.empty((len(self._schema), 0)))
        if not 0 <= seed <= _LARGEST_SEED:
            raise InputError(f"R takes a seed from 0 to {_LARGEST_SEED}.")
        rng = np.random.default_rng(seed)
        seeds = chain([seed], iter(lambda: _next_seed(rng), None))

        def draw(rows: int) -> Table:
            result = self._syn(next(seeds), rows)
            table = Table(self._schema, result["cells"] / self._factors)
            if result["blanked"].any():
                table = self._requirements.enforce(table)  # A formula may have read a placeholder.
            return table.take(rng.permutation(rows)) if self._strata else table

        draw_met = meeting(self._requirements, draw, rng, bool(self._real))
        table = draw_met(self._sent.n_rows if k is None else k)
        return self.plan.blanked(table)

    def fits(self, seed: int = 1) -> dict[str, dict[str, np.ndarray]]:
        """Give the models of one run, by step, as ``r/fits.R`` extracts them.

        A step has its column's name; the indicator of a numeric column with missing values or
        codes is ``"NAME (missing)"``. A tree gives ``leaf``: rpart's node number for each fitting
        row. Steps that fit nothing, such as ``sample``, are left out. The seed matters only where
        fitting is random: with ``proper`` the fitting rows are R's bootstrap sample.
        Numbers are in R's units: see ``scales``.
        """
        found = {}
        for number, report in enumerate(self._syn(seed, None, models=True)["reports"]):
            for step, fit in (report["fits"] or {}).items():
                name = restore_names(step.replace(".NA", " (missing)"), self._schema.names)
                found[in_stratum(name, number) if self._strata else name] = {
                    part: np.atleast_1d(value) for part, value in fit.items()
                }
        return found

    def _syn(self, seed: int, k: int | None, models: bool = False) -> dict[str, Any]:
        if k is not None and k < 0:
            raise InputError("The number of rows `k` cannot be negative.")
        rows = self._sent.n_rows if k is None else k
        check_rows(self._real, rows, self._sent.n_rows)
        arguments = {**self._arguments, "seed": seed, "k": rows, "models": models}
        stratum = np.ones(self._sent.n_rows, int)
        for number, members in enumerate(self._strata, 1):
            stratum[members] = number
        result: dict[str, Any] = call(
            "run_syn", self._sent, arguments, stratum, deadline=self._deadline
        )
        self._plan = self._plan or self._plan_from(result)
        self._blanked |= {*np.flatnonzero(result["blanked"]).tolist()}
        return result

    def _plan_from(self, result: dict[str, Any]) -> Plan:
        spec, original = self._spec, self._original
        tables = [original.take(rows) for rows in self._strata] or [original]
        plans = [plan_of(*pair, spec) for pair in zip(result["reports"], tables, strict=True)]
        plan = across_strata(plans, spec.strata) if self._strata else plans[0]
        notes = plan.notes + self._requirements.notes(original) + scale_notes(self.scales)
        dropped = sum(columns.dropped_columns(spec, self._schema), ())
        return replace(plan, notes=notes).dropping(dropped, self._schema.names)


def _next_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(1, _LARGEST_SEED, endpoint=True))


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
    if spec.redraw == "cell":
        raise InputError('R draws whole rows only. Use `redraw = "row"`, or the Python engine.')
    codes = columns.special_codes(spec, original.schema)
    scales = choose_scales(original, codes) if rescale else {}
    for name in (*spec.event.values(), *spec.denom, *spec.denom.values()):
        scales.pop(name, None)
    model = RModel(original, spec, scales, deadline)
    versions()  # Missing R is reported now, rather than at the first draw.
    return model
