"""The trials of fits by formula, their combining rules and ``compare_fit``."""

import re
from collections.abc import Iterator
from typing import Any

from synthparity.measures.inference.combining import Making, fit_each
from synthparity.measures.inference.comparing import compare_fit
from synthparity.measures.inference.formula import read_formula
from synthparity.measures.inference.model import Model
from synthparity.measures.tables import Tables
from synthparity.validation.measure_level.pairs import SCHEMA, r_names
from synthparity.validation.measure_level.trial import (
    DEFAULT_OPTIMISER,
    EXACT,
    TIGHT_OPTIMISER,
    Figures,
    Trial,
)

_CLIMBED = ("multinom", "polr")
_RULES: dict[str, dict[str, Any]] = {
    "expected": {},
    "population": {"population_inference": True},
    "between": {"population_inference": True, "incomplete": True},
}


def _model(function: str, formula: str, *family: Any) -> Model:
    return Model(function, read_formula(formula, lambda: SCHEMA.names), *family)


def trials() -> Iterator[Trial]:
    """Give each trial."""
    linear = _model("lm", "log(income) ~ sex * school + I(age/10) + region")
    logit = _model("glm", "smokes ~ sex + I(age > 50) + bmi", "binomial")
    classes = _model("multinom", "region ~ sex + school + children")
    ordered = _model("polr", "school ~ sex + I(age/10) + log(income)")
    for model in (linear, logit, classes, ordered):
        for pair, proper in (("one", False), ("three_smaller", False), ("two_larger", True)):
            yield _fit(pair, model, proper)
            yield _compare(pair, model, proper, population_inference=pair != "one")
    yield _compare("three_smaller", linear, True, ci_level=0.8)
    for pair in ("partial", "partial_many"):
        partly_real = _model("lm", "bmi ~ sex + I(age/10) + children")
        yield _fit(pair, partly_real)
        yield _compare(pair, partly_real, population_inference=True)
    yield _compare("partial_many", _model("glm", "sex ~ children", "binomial"))
    yield _compare("large", _model("glm", "nights ~ sex + school", "quasipoisson"))
    for model in (
        _model("lm", "bmi ~ . - nights"),
        _model("lm", "bmi ~ (sex + age + smokes)^2 + sex:age:smokes"),
        _model("lm", "bmi ~ 0 + region + sex/age + school:children"),
        _model("lm", "bmi ~ age + I(2 * age) + factor(children) + offset(nights/10)"),
        _model("glm", "smokes ~ region + age", "binomial", "probit"),
        _model("glm", "smokes ~ region + age", "quasibinomial", "cloglog"),
        _model("glm", "cbind(children, 3 - children) ~ age + sex", "binomial"),
        _model("glm", "nights ~ sex + school + offset(log(age))", "poisson"),
        _model("glm", "children ~ age + sex", "poisson", "sqrt"),
        _model("glm", "income ~ sex + school", "Gamma", "log"),
        _model("glm", "bmi ~ sex + age", "Gamma"),
        _model("glm", "bmi ~ sex + age", "inverse.gaussian"),
        _model("glm", "bmi ~ sex + age", "gaussian"),
    ):
        yield _fit("three_smaller", model)


def _arguments(model: Model, proper: bool) -> dict[str, Any]:
    def neutral(text: str) -> str:
        return re.sub("|".join(SCHEMA.names), lambda name: r_names([name[0]])[0], text)

    given = {"family": model.family, "link": model.link}
    return {
        "fitter": model.function,
        "formula": neutral(model.formula.text),
        "proper": proper,
        **{name: value for name, value in given.items() if value},
    }


def _fit(pair: str, model: Model, proper: bool = False) -> Trial:
    def python(tables: Tables) -> Figures:
        making = Making(tables.sizes[0], proper, tables.not_synthesised)
        fit = fit_each(model, tables.synthetic, tables.codes, making)
        summaries = {name: fit.summary(**rule).coefficients.T for name, rule in _RULES.items()}
        return {"mcoef": fit.mcoef.T, "se": fit.mvar.T**0.5, **summaries}

    tolerance = TIGHT_OPTIMISER if model.function in _CLIMBED else EXACT
    variant = str(model) + ", proper" * proper
    return Trial("fit", variant, pair, _arguments(model, proper), python, tolerance)


def _compare(pair: str, model: Model, proper: bool = False, **options: Any) -> Trial:
    def python(tables: Tables) -> Figures:
        return vars(compare_fit(model, tables, proper=proper, **options))

    tolerance = DEFAULT_OPTIMISER if model.function in _CLIMBED else EXACT
    arguments = {**_arguments(model, proper), **options}
    return Trial(
        "compare_fit", str(model) + ", proper" * proper, pair, arguments, python, tolerance
    )
