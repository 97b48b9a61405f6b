"""One computation done in both Python and R on a fixed pair of tables, and how it is judged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from synthparity.measures.tables import Tables
from synthparity.rbridge import call, neutral_name
from synthparity.verdict import Check

FAMILY = "measures"
Figures = Mapping[str, Any]
"""Numbers, or arrays of them, by the statistic's name."""


@dataclass(frozen=True)
class Tolerance:
    """The largest gap allowed: relative for figures above 1, absolute below."""

    name: str
    limit: float


EXACT = Tolerance("exact", 1e-8)
ITERATIVE = Tolerance("iterative fit", 1e-6)
# R's matrix product rounds its last few rows differently, so equal rows can get unequal scores.
# Each tie broken in this way moves U, a count of some 40,000 pairs, by a half.
TIED_SCORES = Tolerance("tied scores", 1e-4)
# Two splits of equal gain give the same pMSE, but rank a few rows differently.
TIED_SPLITS = Tolerance("tied splits", 1e-3)
# multinom and polr climb by BFGS and stop short of the optimum, and polr's Hessian is numerical.
# A fit of the syntheses can be told to go on, but compare.fit.synds refits at the defaults.
TIGHT_OPTIMISER = Tolerance("R's optimiser, run to its limit", 1e-5)
DEFAULT_OPTIMISER = Tolerance("R's optimiser at its defaults", 1e-3)


@dataclass(frozen=True)
class Trial:
    """A measure with its arguments.

    Attributes
    ----------
    measure
        R runs the function ``measures_<measure>`` of a file in ``r/``, through ``measures_run``.
    pair, arguments
        The name of the tables, and R's arguments, with neutral names.
    python
        Gives our figures. Each figure of R's must be among them.
    differences
        Statistics on which R is known to be wrong here, with the ids of those differences.
    own_tolerances
        Statistics that have another tolerance than the rest.
    """

    measure: str
    variant: str
    pair: str
    arguments: Mapping[str, Any]
    python: Callable[[Tables], Figures]
    tolerance: Tolerance = EXACT
    differences: Mapping[str, str] = field(default_factory=dict)
    own_tolerances: Mapping[str, Tolerance] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The name of its check, and of its recorded figures."""
        return f"{self.measure}: {self.variant} ({self.pair})"

    def run_r(self, tables: Tables) -> Figures:
        """Give live R's figures."""
        neutral = {name: neutral_name(at) for at, name in enumerate(tables.schema.names)}
        return call(
            "measures_run",
            self.measure,
            tables.original,
            list(tables.synthetic),
            {neutral[name]: codes for name, codes in tables.codes.items() if codes},
            self.arguments,
            [neutral[name] for name in tables.not_synthesised],
        )

    def judge(self, tables: Tables, theirs: Figures, source: str) -> Check:
        """Compare our figures with R's. Undefined figures agree only with undefined ones."""
        ours = self.python(tables)
        compared = [name for name in theirs if name not in self.differences]
        gaps = {name: _gap(ours.get(name), theirs[name]) for name in compared}
        count = sum(np.size(theirs[name]) for name in compared)
        own = {name: t for name, t in self.own_tolerances.items() if name in gaps}
        wrong = [name for name, gap in gaps.items() if gap > own.get(name, self.tolerance).limit]
        largest = max(gaps.values(), default=np.inf)
        if wrong or not count:
            message = f"`{self.measure}` differs from R's in {', '.join(wrong) or 'every figure'}."
        else:
            but = "".join(f"; {name} to {t.limit:g} ({t.name})" for name, t in own.items())
            message = f"All {count} figures equal R's to {self.tolerance.limit:g}{but}."
        for name, difference in self.differences.items():
            message += f" {name} is left out: known difference {difference}."
        figures = {
            "stage": "measure",
            "r_source": source,
            "measure": self.measure,
            "compared": count,
            "largest_gap": float(largest) if np.isfinite(largest) else None,
            "tolerance": self.tolerance.limit,
            "tolerance_name": self.tolerance.name,
            "own_tolerances": {name: tolerance.limit for name, tolerance in own.items()},
            "failed": wrong,
            "known_differences": dict(self.differences),
        }
        return Check(self.name, FAMILY, "fail" if wrong or not count else "pass", message, figures)


def _gap(ours: Any, theirs: Any) -> float:
    if ours is None or np.size(ours) != np.size(theirs):
        return np.inf
    ours, theirs = (np.array(figures, float).ravel() for figures in (ours, theirs))
    defined = np.isfinite(theirs)
    if not np.array_equal(np.isfinite(ours), defined):
        return np.inf
    gaps = np.abs(ours[defined] - theirs[defined]) / np.maximum(np.abs(theirs[defined]), 1)
    return float(gaps.max(initial=0))
