"""The same model on the original and on its syntheses: R's ``compare.fit.synds``."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.linalg import pinvh
from scipy.special import chdtrc, fdtrc

from synthparity.errors import InputError
from synthparity.measures.inference.combining import Fit, Making, combined, critical_z, numbered
from synthparity.measures.inference.estimates import TableFit, estimate
from synthparity.measures.inference.model import Model
from synthparity.measures.result import Block, Result
from synthparity.measures.tables import Tables


@dataclass(frozen=True, eq=False, repr=False)
class FitComparison(Result):
    """How far the synthetic coefficients lie from the original's. Arrays have a value per term.

    Attributes
    ----------
    std_diff
        Synthetic less observed, in the original's standard errors.
    ci_overlap
        The mean share of each interval that the other covers; negative if they are disjoint.
    lack_of_fit, lof_pvalue
        A test that the synthesis preserves the model: chi-squared or, if ``incomplete``, F.
    support
        How many real rows each coefficient rests on.
    """

    measure = "compare_fit"
    model: str
    m: int
    population_inference: bool
    incomplete: bool
    ci_level: float
    terms: tuple[str, ...]
    observed: np.ndarray
    se_observed: np.ndarray
    synthetic: np.ndarray
    se_synthetic: np.ndarray
    std_diff: np.ndarray
    ci_overlap: np.ndarray
    mean_abs_std_diff: float
    mean_ci_overlap: float
    lack_of_fit: float
    lof_pvalue: float
    notes: tuple[str, ...]
    is_intercept: np.ndarray = field(metadata={"json": False})
    support: np.ndarray = field(metadata={"json": False})

    @property
    def ncoef(self) -> int:
        """The number of coefficients compared."""
        return len(self.terms)

    def to_frame(self) -> pd.DataFrame:
        """Give a row per coefficient, under R's headings."""
        columns = {
            "Synthetic": self.synthetic,
            "Observed": self.observed,
            "Diff": self.synthetic - self.observed,
            "Std. coef diff": self.std_diff,
            "CI overlap": self.ci_overlap,
        }
        return pd.DataFrame(columns, list(self.terms), copy=True)

    def _blocks(self) -> Iterator[Block]:
        yield f"{self.model}: {self.m} synthetic table(s) against the original"
        yield self.to_frame()
        yield f"Mean overlap of {100 * self.ci_level:g}% intervals: {self.mean_ci_overlap:.3f}"
        yield f"Mean absolute standardised difference: {self.mean_abs_std_diff:.3f}"
        if not np.isnan(self.lack_of_fit):
            freedom = f"{self.ncoef} and {self.m - self.ncoef}" if self.incomplete else self.ncoef
            yield (
                f"Lack of fit: {'F' if self.incomplete else 'chi-squared'} {self.lack_of_fit:.4g} "
                f"on {freedom} degrees of freedom, p = {self.lof_pvalue:.3g}"
            )
        yield from self.notes


def compare_fit(
    model: Model,
    tables: Tables,
    *,
    proper: bool = False,
    population_inference: bool = False,
    ci_level: float = 0.95,
    earlier: Sequence[TableFit] = (),
) -> FitComparison:
    """Fit all tables with one design, and compare the coefficients that both sides have (I4).

    ``earlier`` has this model's fits to the syntheses alone, which may save fitting them again.
    """
    reach, synthetic = critical_z(ci_level), tables.synthetic
    called = ["the original", *numbered(len(synthetic))]
    found = estimate(model, [tables.original, *synthetic], tables.codes, called, earlier)
    known = ~np.isnan(found.coefficients)
    at, notes = np.flatnonzero(known[0] & known[1:].any(axis=0)), found.notes
    if not len(at):
        raise InputError("No coefficient can be estimated on both sides. Use a simpler model.")
    if len(at) < len(found.terms):
        notes += (
            f"{len(found.terms) - len(at)} coefficient(s) are not compared, as only the original "
            "or only the synthetic data can estimate them.",
        )
    observed, covariance = found.coefficients[0, at], found.covariance[np.ix_(at, at)]
    shared = replace(
        found,
        terms=tuple(found.terms[j] for j in at),
        coefficients=found.coefficients[1:, at],
        variances=found.variances[1:, at],
        notes=notes,
        fits=found.fits[1:],
    )
    fit = combined(
        model, shared, synthetic, Making(tables.sizes[0], proper, tables.not_synthesised)
    )
    summary = fit.summary(
        population_inference=population_inference, real_variances=covariance.diagonal()
    )
    se, gap = np.sqrt(covariance.diagonal()), summary.estimate - observed
    if not (se > 0).all():
        raise InputError("The model fits the original exactly, so it has no intervals to compare.")
    upper = np.minimum(reach * se, gap + reach * summary.se)
    lower = np.maximum(-reach * se, gap - reach * summary.se)
    overlap = (upper - lower) * (1 / se + 1 / summary.se) / (4 * reach)
    lack, p = _between(fit, gap) if summary.incomplete else _within(fit, gap, covariance)
    notes = summary.notes
    if np.isnan(lack):
        notes += (
            f"No lack-of-fit test: with real columns in the model, it needs more than {len(at)} "
            "syntheses that have every coefficient.",
        )
    return FitComparison(
        fit.model,
        fit.m,
        summary.population_inference,
        summary.incomplete,
        float(ci_level),
        fit.terms,
        observed,
        se,
        summary.estimate,
        summary.se,
        gap / se,
        overlap,
        float(np.abs(gap / se).mean()),
        float(overlap.mean()),
        lack,
        p,
        notes,
        found.is_intercept[at],
        found.support[at],
    )


def _within(fit: Fit, gap: np.ndarray, covariance: np.ndarray) -> tuple[float, float]:
    """Test against the spread that drawing each synthesis from the original's model would give."""
    shares = ~np.isnan(fit.mcoef) / (~np.isnan(fit.mcoef)).sum(axis=0)
    statistic = _distance(gap, covariance * (shares.T @ shares) * fit.n / np.mean(fit.k))
    return statistic, float(chdtrc(len(gap), statistic))


def _between(fit: Fit, gap: np.ndarray) -> tuple[float, float]:
    """Hotelling's test, against the spread that the syntheses show."""
    m, p = fit.mcoef.shape
    if m <= p or np.isnan(fit.mcoef).any():
        return np.nan, np.nan
    statistic = _distance(gap, np.atleast_2d(np.cov(fit.mcoef.T)) / m) * (m - p) / (p * (m - 1))
    return statistic, float(fdtrc(p, m - p, statistic))


def _distance(gap: np.ndarray, covariance: np.ndarray) -> float:
    """Give Mahalanobis' squared distance, in standard units so that no term's unit matters (I2)."""
    scale = np.sqrt(covariance.diagonal())
    scale[scale == 0] = np.inf
    return float((gap / scale) @ pinvh(covariance / np.outer(scale, scale)) @ (gap / scale))
