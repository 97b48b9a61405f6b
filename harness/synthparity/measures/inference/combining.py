"""A model fitted to each synthesis, and the rules that combine those fits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from synthparity.errors import InputError
from synthparity.measures.arguments import inner_fraction
from synthparity.measures.inference.estimates import Estimates, TableFit, estimate
from synthparity.measures.inference.model import Model
from synthparity.measures.inference.variables import Codes
from synthparity.measures.result import Block, Result
from synthparity.table import Table

_ADVISED_M = 5
_COLUMNS = {
    False: ["xpct(Beta)", "xpct(se.Beta)", "xpct(z)", "Pr(>|xpct(z)|)"],
    True: ["Beta.syn", "se.Beta.syn", "z.syn", "Pr(>|z.syn|)"],
}


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Result):
    """Combined coefficients ``estimate`` with their standard errors ``se``, one per term."""

    measure = "summary_fit"
    model: str
    m: int
    population_inference: bool
    incomplete: bool
    terms: tuple[str, ...]
    estimate: np.ndarray
    se: np.ndarray
    notes: tuple[str, ...]

    @property
    def coefficients(self) -> pd.DataFrame:
        """R's table: estimate, standard error, z, and its p-value from the normal distribution."""
        with np.errstate(divide="ignore", invalid="ignore"):
            z = self.estimate / self.se
        figures = np.column_stack([self.estimate, self.se, z, 2 * ndtr(-np.abs(z))])
        return pd.DataFrame(figures, list(self.terms), _COLUMNS[self.population_inference])

    def confint(self, ci_level: float = 0.95) -> pd.DataFrame:
        """Give each coefficient's confidence interval."""
        reach = critical_z(ci_level) * self.se
        limits = {"lower": self.estimate - reach, "upper": self.estimate + reach}
        return pd.DataFrame(limits, list(self.terms))

    def to_frame(self) -> pd.DataFrame:
        """Give ``coefficients``."""
        return self.coefficients

    def _blocks(self) -> Iterator[Block]:
        yield f"{self.model}, fitted to {self.m} synthetic table(s)"
        yield (
            "Inference about the population, allowing for the synthesis:"
            if self.population_inference
            else "What the original data would be expected to give:"
        )
        yield self.coefficients
        yield from self.notes


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A model fitted to each synthesis.

    Attributes
    ----------
    mcoef, mvar
        The coefficients and their squared standard errors, of shape (syntheses, terms). They are
        NaN where a synthesis cannot estimate one.
    n, k
        The rows of the original, and of each synthesis.
    proper, incomplete
        Whether the synthesis was proper, and whether the model's first column is real.
    """

    measure = "fit"
    model: str
    terms: tuple[str, ...]
    mcoef: np.ndarray
    mvar: np.ndarray
    n: int
    k: tuple[int, ...]
    proper: bool
    incomplete: bool
    notes: tuple[str, ...]
    definition: Model = field(metadata={"json": False})
    table_fits: tuple[TableFit, ...] = field(metadata={"json": False})

    @property
    def m(self) -> int:
        """The number of syntheses."""
        return len(self.mcoef)

    @property
    def mcoefavg(self) -> pd.Series:
        """Each coefficient's mean over the syntheses that have it."""
        return pd.Series(np.nanmean(self.mcoef, axis=0), list(self.terms))

    @property
    def mvaravg(self) -> pd.Series:
        """Each coefficient's mean squared standard error."""
        return pd.Series(np.nanmean(self.mvar, axis=0), list(self.terms))

    def summary(
        self,
        *,
        population_inference: bool = False,
        incomplete: bool | None = None,
        real_variances: np.ndarray | None = None,
    ) -> Summary:
        """Combine the fits: R's ``summary.fit.synds``.

        Parameters
        ----------
        population_inference
            Allow for the noise of the synthesis. By default the standard errors are those that the
            original data would be expected to give.
        incomplete
            Whether to use the rule for data of which some columns are real.
        real_variances
            The original fit's squared standard errors, to use in place of the synthetic ones.
        """
        incomplete = self.incomplete if incomplete is None else incomplete
        notes, held = list(self.notes), (~np.isnan(self.mcoef)).sum(axis=0)
        variances = np.nanmean(self.mvar * np.array(self.k)[:, None], axis=0) / self.n
        if real_variances is not None:
            if np.shape(real_variances) != variances.shape:
                raise InputError(f"`real_variances` needs {len(variances)} numbers, one per term.")
            variances = np.array(real_variances, float)
        if population_inference and incomplete and self.m < _ADVISED_M:
            incomplete = self.m > 1
            notes.append(
                f"With real columns in the model, standard errors need {_ADVISED_M} or more "
                f"syntheses. These {'are rough' if incomplete else 'treat all as synthetic'}."
            )
        mean = np.nanmean(self.mcoef, axis=0)
        if population_inference and incomplete:
            squares = np.nansum((self.mcoef - mean) ** 2, axis=0)
            variances += squares / np.where(held > 1, held - 1, np.nan) / held
        elif population_inference:
            variances *= 1 + (self.n / np.mean(self.k) + self.proper) / held
        return Summary(
            self.model,
            self.m,
            bool(population_inference),
            bool(incomplete),
            self.terms,
            mean,
            np.sqrt(variances),
            tuple(notes),
        )

    def to_frame(self) -> pd.DataFrame:
        """Give the coefficients of the default ``summary``."""
        return self.summary().coefficients

    def _blocks(self) -> Iterator[Block]:
        return self.summary()._blocks()


@dataclass(frozen=True)
class Making:
    """What the rules need to know about a synthesis. ``real`` columns keep their real values."""

    n: int
    proper: bool = False
    real: tuple[str, ...] = ()


def fit_each(model: Model, synthetic: Sequence[Table], codes: Codes, making: Making) -> Fit:
    """Fit ``model`` to every synthetic table."""
    found = estimate(model, synthetic, codes, numbered(len(synthetic)))
    return combined(model, found, synthetic, making)


def combined(model: Model, found: Estimates, synthetic: Sequence[Table], making: Making) -> Fit:
    """Give the fit whose estimates on ``synthetic`` were ``found``."""
    used = [name for name in synthetic[0].schema.names if name in model.formula.columns]
    notes = found.notes
    if partly := int(np.isnan(found.coefficients).any(axis=0).sum()):
        notes += (f"{partly} coefficient(s) can be estimated in only some of the syntheses.",)
    return Fit(
        str(model),
        found.terms,
        found.coefficients,
        found.variances,
        making.n,
        tuple(table.n_rows for table in synthetic),
        making.proper,
        used[0] in making.real,
        notes,
        model,
        found.fits,
    )


def numbered(m: int) -> list[str]:
    """Give what messages call each synthesis."""
    return [f"synthesis {number}" for number in range(1, m + 1)]


def critical_z(ci_level: float) -> float:
    """Give half the width of a normal interval, in standard errors."""
    return float(ndtri((1 + inner_fraction(ci_level, "ci_level", 0.95)) / 2))
