"""Formulas mean what they mean in R, and can do nothing else."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.people import in_r, people
from synthparity import InputError, glm_synds, lm_synds, multinom_synds, polr_synds
from synthparity.measures.inference.formula import spelt
from synthparity.spec.syntax import parse

PEOPLE = people()


@pytest.mark.live
@pytest.mark.parametrize(
    "formula",
    [
        "pulse ~ .",
        "pulse ~ 1",
        "pulse ~ . - grade + age:town",
        "pulse ~ town * grade - 1",
        "pulse ~ 0 + age:town + smokes",
        "pulse ~ town:smokes",
        "pulse ~ age:town + town:smokes",
        "pulse ~ (age + town + smokes + visits)^3 - age:town",
        "pulse ~ (town + smokes)/age + visits %in% town",
        "pulse ~ town:age + age * visits * smokes",
        "log(pulse) ~ I((age - 50)^2/100) + sqrt(income) + I(visits >= 2 & !smokes)",
        'pulse ~ relevel(town, "west") + factor(pmin(visits, 3)) + I(grade %in% c("a", "b"))',
        "smokes ~ age + I(2 * age) + smokes + I(-age^2)",
    ],
)
def test_terms_and_their_names_are_r_s(formula):
    theirs = in_r(
        f"fit <- synthpop::lm.synds({formula}, object)\n"
        "list(terms = I(rownames(fit$analyses[[1]]$coefficients)), coef = I(fit$mcoefavg))",
        PEOPLE,
    )
    ours = lm_synds(formula, PEOPLE)
    assert list(ours.terms) == theirs["terms"]
    np.testing.assert_allclose(ours.mcoef[0], theirs["coef"], rtol=1e-8)


@pytest.mark.live
@pytest.mark.parametrize(
    ("ours", "theirs", "formula", "tolerance"),
    [
        (lm_synds, "lm(", "pulse ~ age + town", 1e-8),
        (glm_synds, "glm(family = binomial, ", "smokes ~ age + town", 1e-8),
        (multinom_synds, "nnet::multinom(reltol = 1e-15, ", "town ~ I(pulse/50) + smokes", 1e-4),
        (polr_synds, "MASS::polr(Hess = TRUE, ", "grade ~ I(age/50) + town", 1e-3),
    ],
)
def test_weighted_fits_are_r_s(ours, theirs, formula, tolerance):
    found = in_r(
        f"capture.output(fit <- {theirs}{formula}, data = original, weights = visits))\n"
        "v <- vcov(fit)\n"
        "list(coef = c(t(coef(fit)), fit$zeta), var = diag(v), terms = colnames(v))",
        PEOPLE,
    )
    fit = ours(formula, PEOPLE, weights="visits")
    assert list(fit.terms) == found["terms"]
    np.testing.assert_allclose(fit.mcoef[0], found["coef"], rtol=tolerance, atol=tolerance)
    np.testing.assert_allclose(fit.mvar[0], found["var"], rtol=tolerance)


_EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "`b c`", "2", "-3", "0.5"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from([*"+-*/^<&", "%%", "=="]), inner),
        st.builds("{}({})".format, st.sampled_from(["log", "I", "-"]), inner),
    ),
    max_leaves=6,
)


@given(_EXPRESSIONS, _EXPRESSIONS)
def test_a_variable_s_name_reads_back_as_itself(first, second):
    name = spelt(parse(f"{first} * {second}"))
    assert spelt(parse(name)) == name
    frame = PEOPLE[["pulse"]].assign(a=PEOPLE["age"] / 40, **{"b c": PEOPLE["visits"] + 1})

    def outcome(term):
        try:
            return lm_synds(f"pulse ~ I(a + {term})", frame).mcoef.round(6).tolist()
        except InputError:
            return None

    assert outcome(f"({name})") == outcome(f"({first} * {second})")


def test_any_column_name_works_in_backticks():
    frame = PEOPLE[["pulse", "age"]].set_axis(["a ~ b", "âge (y)"], axis=1)
    fit = lm_synds("`a ~ b` ~ `âge (y)`", frame)
    assert fit.terms == ("(Intercept)", "`âge (y)`")
    np.testing.assert_array_equal(fit.mcoef, lm_synds("pulse ~ age", PEOPLE).mcoef)


def test_a_dot_passes_over_identifiers_constants_and_weights():
    frame = PEOPLE[["pulse", "age", "visits"]].assign(id=[f"P{i:04}" for i in range(400)], one="x")
    assert lm_synds("pulse ~ .", frame, weights="visits").terms == ("(Intercept)", "age")


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("pulse ~ print(age)", "Unknown function `print`"),
        ("pulse ~ np.log(age)", "Unknown function `np.log`"),
        ("pulse ~ {age + 1}", "character 9"),
        ("pulse ~ age[0]", "character 12"),
        ("pulse ~ poly(age, 2)", "Unknown function `poly`"),
        ("pulse ~ agee", "Did you mean `age`"),
        ("pulse + age", "needs a response"),
        ("~ age", "needs a response"),
        ("1 ~ age", "response must use a column"),
        ("pulse ~ age * 2", "Put arithmetic in I"),
        ("pulse ~ (age + town)^0.5", "whole number"),
        ("pulse ~ 0", "neither a term"),
        ("pulse ~ log(visits)", "infinite"),
        ("pulse ~ factor(income)", "a factor needs 2 to 200"),
        ("pulse ~ factor(age) * factor(round(income, -3))", "more than 1,000"),
        ('pulse ~ relevel(town, "south")', "one of its categories"),
        ("town ~ age", "has categories"),
        (None, "formula comes first"),
    ],
)
def test_a_bad_formula_is_one_clear_error(formula, message):
    with pytest.raises(InputError, match=message):
        lm_synds(formula, PEOPLE)
