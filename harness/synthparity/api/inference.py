"""Models fitted to synthetic data, and their comparison with the original's.

``docs/inference.md`` describes the formulas and the combining rules.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from synthparity.api.pairing import (
    Codes,
    Columns,
    Pairing,
    Source,
    Synthetic,
    listed,
    pair,
    unpaired,
)
from synthparity.errors import InputError
from synthparity.measures.arguments import one_of, whole_number
from synthparity.measures.inference import combining, comparing
from synthparity.measures.inference.formula import read_formula
from synthparity.measures.inference.model import Model
from synthparity.table.binning import missing_codes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["compare_fit", "glm_synds", "lm_synds", "multinom_synds", "polr_synds"]


@dataclass(frozen=True, eq=False, repr=False)
class Fit(combining.Fit):
    """A model fitted to each synthesis, which :func:`compare_fit` can set against the original."""

    source: Pairing = field(metadata={"json": False})
    not_synthesised: tuple[str, ...] = field(metadata={"json": False})


class FitComparison(comparing.FitComparison):
    """The coefficients of both sides, which can be drawn."""

    def plot(self, scale: str = "Z", *, intercept: bool = False, min_count: int = 3) -> "Figure":
        """Draw each coefficient's two intervals, as ``"Z"`` values or in the ``"coef"``'s units.

        A coefficient that rests on fewer than ``min_count`` real rows is left out.
        """
        from synthparity.report.fit_plot import interval_figure

        in_z = one_of(scale, "scale", ("Z", "coef")) == "Z"
        return interval_figure(self, in_z, intercept, whole_number(min_count, "min_count", 0))


def lm_synds(
    formula: str,
    synthetic: Synthetic,
    *,
    weights: Hashable | None = None,
    n: int | None = None,
    proper: bool | None = None,
    not_synthesised: Columns | None = None,
    cont_na: Codes | None = None,
) -> Fit:
    """Fit a linear model to each synthesis: R's ``lm.synds``.

    Parameters
    ----------
    formula
        As in R, such as ``"log(income) ~ sex * age + I(age^2)"``. It cannot run code.
    synthetic
        A result of ``syn``, or DataFrames or paths.
    weights
        A column of weights.
    n, proper, not_synthesised, cont_na
        The original's row count, whether the synthesis was proper, the columns that keep their
        real values, and missing codes. A result of ``syn`` brings its own. Unlike R, rows with a
        missing code are left out.

    Examples
    --------
    >>> import pandas as pd
    >>> made = pd.DataFrame({"dose": [1, 2, 3, 4] * 5, "effect": [3.0, 5.5, 6.5, 9.0] * 5})
    >>> lm_synds("effect ~ dose", made).mcoefavg.round(2).to_dict()
    {'(Intercept)': 1.25, 'dose': 1.9}
    """
    source = unpaired(synthetic, cont_na)
    return _fit(_model("lm", formula, source, weights), source, n, proper, not_synthesised)


def glm_synds(
    formula: str,
    synthetic: Synthetic,
    family: str = "binomial",
    *,
    link: str | None = None,
    weights: Hashable | None = None,
    n: int | None = None,
    proper: bool | None = None,
    not_synthesised: Columns | None = None,
    cont_na: Codes | None = None,
) -> Fit:
    """Fit a generalised linear model to each synthesis: R's ``glm.synds``.

    Parameters
    ----------
    family, link
        R's names: binomial, quasibinomial, poisson, quasipoisson, gaussian, Gamma or
        inverse.gaussian, by default with its usual link. See :func:`lm_synds` for the rest.

    Examples
    --------
    >>> import pandas as pd
    >>> made = pd.DataFrame({"arm": list("aaaabbbb") * 5, "cured": list("nnnynyyy") * 5})
    >>> glm_synds("cured ~ arm", made).mcoefavg.round(2).to_dict()
    {'(Intercept)': -1.1, 'armb': 2.2}
    """
    source = unpaired(synthetic, cont_na)
    model = _model("glm", formula, source, weights, family, link)
    return _fit(model, source, n, proper, not_synthesised)


def multinom_synds(
    formula: str,
    synthetic: Synthetic,
    *,
    weights: Hashable | None = None,
    n: int | None = None,
    proper: bool | None = None,
    not_synthesised: Columns | None = None,
    cont_na: Codes | None = None,
) -> Fit:
    """Fit a multinomial logit to each synthesis: R's ``multinom.synds``. See :func:`lm_synds`.

    Examples
    --------
    >>> import pandas as pd
    >>> made = pd.DataFrame({"arm": list("aaaabbbb") * 5, "vote": list("xxyzxyzz") * 5})
    >>> multinom_synds("vote ~ arm", made).terms
    ('y:(Intercept)', 'y:armb', 'z:(Intercept)', 'z:armb')
    """
    source = unpaired(synthetic, cont_na)
    return _fit(_model("multinom", formula, source, weights), source, n, proper, not_synthesised)


def polr_synds(
    formula: str,
    synthetic: Synthetic,
    *,
    weights: Hashable | None = None,
    n: int | None = None,
    proper: bool | None = None,
    not_synthesised: Columns | None = None,
    cont_na: Codes | None = None,
) -> Fit:
    """Fit a proportional-odds logit to each synthesis: R's ``polr.synds``. See :func:`lm_synds`.

    Examples
    --------
    >>> import pandas as pd
    >>> made = pd.DataFrame({"arm": list("aaaabbbb") * 5, "grade": [1, 1, 2, 3, 1, 2, 3, 3] * 5})
    >>> polr_synds("grade ~ arm", made).terms
    ('armb', '1|2', '2|3')
    """
    source = unpaired(synthetic, cont_na)
    return _fit(_model("polr", formula, source, weights), source, n, proper, not_synthesised)


def compare_fit(
    original: Source,
    synthetic: Fit | Synthetic,
    formula: str | None = None,
    *,
    model: str | None = None,
    family: str | None = None,
    population_inference: bool = False,
    ci_level: float = 0.95,
) -> FitComparison:
    """Compare a model on the synthetic data with the same on the original: ``compare.fit.synds``.

    Parameters
    ----------
    synthetic
        A result of :func:`lm_synds` or its relatives; or synthetic data, with a ``formula``.
    model, family
        With a ``formula``: ``"lm"``, ``"glm"``, ``"multinom"`` or ``"polr"``, and glm's family.
        The default is glm if there is a ``family``, and otherwise lm.
    population_inference
        Widen the synthetic intervals to allow for the noise of the synthesis.

    Examples
    --------
    >>> import pandas as pd
    >>> real = pd.DataFrame({"dose": [1, 2, 3, 4] * 5, "effect": [3.0, 5.5, 6.5, 9.0] * 5})
    >>> round(compare_fit(real, lm_synds("effect ~ dose", real)).mean_ci_overlap, 6)
    1.0
    """
    if isinstance(synthetic, Fit):
        if formula or model or family:
            raise InputError("A fit has its own formula, model and family. Leave those out.")
        paired = pair(original, synthetic.source)
        definition, proper, real = synthetic.definition, synthetic.proper, synthetic.not_synthesised
    else:
        paired = pair(original, synthetic)
        if formula is None:
            raise InputError("Give a `formula`, or a fit such as that of `lm_synds`.")
        function = model or ("glm" if family else "lm")
        family = family or ("binomial" if function == "glm" else None)
        definition = _model(function, formula, paired, None, family)
        proper, real = paired.spec.proper, paired.real
    found = comparing.compare_fit(
        definition,
        replace(paired.encoded(definition.columns), not_synthesised=real),
        proper=proper,
        population_inference=population_inference,
        ci_level=ci_level,
        earlier=synthetic.table_fits if isinstance(synthetic, Fit) else (),
    )
    return FitComparison(**vars(found))


def _model(
    function: str,
    formula: str,
    source: Pairing,
    weights: Hashable | None,
    family: str | None = None,
    link: str | None = None,
) -> Model:
    weights = None if weights is None else str(weights)

    def all_columns() -> list[str]:
        return [name for name in source.varying() if name != weights]

    return Model(function, read_formula(formula, all_columns), family, link, weights)


def _fit(
    model: Model,
    source: Pairing,
    n: int | None,
    proper: bool | None,
    not_synthesised: Columns | None,
) -> Fit:
    real = tuple(listed(not_synthesised) or source.real)
    tables = source.encoded_synthetic(model.columns, real)
    notes: tuple[str, ...] = ()
    if (n := source.n if n is None else n) is None:
        n, notes = tables[0].n_rows, ("The original is taken to be as large. If not, give `n`.",)
    making = combining.Making(
        whole_number(n, "n", 1), source.spec.proper if proper is None else bool(proper), real
    )
    cont_na = {name: source.spec.cont_na.get(name, ()) for name in model.columns}
    found = combining.fit_each(model, tables, missing_codes(tables[0].schema, cont_na), making)
    # The seed is as confidential as the original, and a fit may be saved and shared.
    source = replace(source, spec=source.spec.changed(seed=None))
    return Fit(**{**vars(found), "notes": found.notes + notes}, source=source, not_synthesised=real)
