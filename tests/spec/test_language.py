"""The rule language: R's meaning, no code, and plain refusals."""

import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synthparity.errors import InputError
from synthparity.rbridge import evaluate
from synthparity.rbridge.terms import Printer
from synthparity.spec.expressions import condition, formula
from synthparity.spec.syntax import MAX_LENGTH, MAX_NESTING, parse, quote_name, quote_value
from synthparity.table import encode

NA = np.nan
TABLE = encode(
    pd.DataFrame(
        {
            "age": [10, 17, 18, 40, NA],
            "sex": pd.Categorical(["F", "M", "F", None, "M"]),
            "pay": [0.1, -8, 0.3, 2.5, 0.2],
            "grade": pd.Categorical(
                ["low", "high", "mid", "low", None], ["low", "mid", "high"], True
            ),
            "smokes": pd.array([True, False, None, True, False], "boolean"),
            "seen on": pd.to_datetime(
                ["2020-01-01", "2020-06-30", None, "2021-03-01", "2019-12-31"]
            ),
        }
    )
)
CODES = {"pay": (-8.0,)}
MEANINGS = {
    'age < 18 & sex == "F"': [1, 0, 0, 0, 0],
    "age < 18 | sex == 'M' & pay > 0": [1, 1, 0, NA, 1],
    "!age < 18": [0, 0, 1, 1, NA],
    "is.na(sex) || is.na(age)": [0, 0, 0, 1, 1],
    'sex %in% c("M", NA)': [0, 1, 0, 1, 1],
    "age %in% 17:18": [0, 1, 1, 0, 0],
    "age - 2 * 4 > -2^2 + 13": [0, 0, 1, 1, NA],
    "age %% 2 == 0 & age %/% 10 == 1": [1, 0, 1, 0, NA],
    "pay + 0.2 == 0.3": [1, NA, 0, 0, 0],
    "pay == -8": [0, 1, 0, 0, 0],
    'grade >= "mid"': [0, 1, 1, 0, NA],
    "smokes": [1, 0, NA, 1, 0],
    "smokes == F": [0, 1, NA, 0, 1],
    '`seen on` > "2020-01-01"': [0, 1, NA, 1, 0],
    '`seen on` - 30 < as.Date("2020-01-01")': [1, 0, NA, 0, 1],
    "ifelse(smokes, age, 0) > pmax(pay, 9)": [1, NA, NA, 1, 0],
    "round(sqrt(abs(age)), 1) == 4.1": [0, 1, 0, 0, NA],
}


def read(text):
    return condition(text, TABLE.schema, CODES, "the rule for `x`", order_codes=True)


def in_r(term):
    code = Printer(TABLE.schema, {}).rule(term)
    return evaluate("with(table, eval(parse(text = text)))", table=TABLE, text=code)


@pytest.mark.parametrize("text", MEANINGS)
def test_a_condition_means_what_it_does_in_r(text):
    np.testing.assert_array_equal(read(text)(TABLE), MEANINGS[text])


@pytest.mark.live
@pytest.mark.parametrize("text", MEANINGS)
def test_r_gives_the_printed_condition_the_same_rows(text):
    np.testing.assert_array_equal(in_r(read(text)), np.equal(MEANINGS[text], 1))


def _joined(operators, left, right):
    return st.builds("{} {} {}".format, left, st.sampled_from(operators), right)


def _bracketed(texts):
    return texts | texts.map("({})".format)


NUMBERS = st.recursive(
    st.sampled_from(["age", "2", "7", "-3"]),
    lambda inner: _bracketed(_joined(["+", "-", "*"], inner, inner)),
    max_leaves=4,
)
CONDITIONS = st.recursive(
    _joined(["<", "<=", "==", "!=", ">", ">="], NUMBERS.map("age + {}".format), NUMBERS),
    lambda inner: _bracketed(_joined(["&", "|"], inner, inner) | inner.map("!{}".format)),
    max_leaves=4,
)


@pytest.mark.live
@given(CONDITIONS)
def test_precedence_and_unknowns_are_those_of_rs_own_parser(text):
    theirs = evaluate("as.numeric(eval(parse(text = text)))", age=TABLE["age"], text=text)
    np.testing.assert_array_equal(read(text)(TABLE), theirs)
    np.testing.assert_array_equal(in_r(read(text)), theirs == 1)


def test_a_missing_code_has_no_order_in_a_constraint():
    term = condition("pay >= 0", TABLE.schema, CODES, "", order_codes=False)
    np.testing.assert_array_equal(term(TABLE), [1, NA, 1, 1, 1])


def test_a_formula_gives_levels_for_a_factor():
    term = formula('~ifelse(age < 18, "M", sex)', TABLE.schema["sex"], TABLE.schema, CODES)
    np.testing.assert_array_equal(term(TABLE), [1, 1, 0, NA, NA])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age <", "ends too early"),
        ("age = 18", "character 5"),
        ("age < 18; q()", "character 9"),
        ("agee < 18", "Did you mean `age`"),
        ("age + 1", "true or false"),
        ('sex == "X"', "not a category of `sex`"),
        ('sex < "M"', "no order"),
        ("sex + 1 > 2", "`sex` has categories"),
        ("age == NA", "is.na"),
        ('age > "old"', "Give a number"),
        ("age %in% 1:1000000000", "short range"),
        ("round(age, 1, 2) > 1", "1 to 2 argument"),
        ('system("true") == 0', "Unknown function `system`"),
        ('__import__("os") == 0', "Unknown function"),
        ("age > 1e999", "too large"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, message):
    with pytest.raises(InputError, match=f"the rule for `x`.*{message}"):
        read(text)


@pytest.mark.parametrize("opening", ["abs(", "-(", "!(", "(1 + "])
def test_deep_nesting_is_refused_quickly(opening):
    depth, start = MAX_LENGTH // 7, time.process_time()
    with pytest.raises(InputError, match=f"more than {MAX_NESTING} levels"):
        read(f"{opening * depth}age{')' * depth}")
    assert time.process_time() - start < 3


def test_the_limits_are_on_depth_and_length_not_on_width():
    deepest = "abs(" * (MAX_NESTING - 1) + "age" + ")" * (MAX_NESTING - 1) + " < 18"
    np.testing.assert_array_equal(read(deepest)(TABLE), [1, 1, 0, 0, NA])
    wide = " | ".join(f"age == {years}" for years in range(18, 600))
    np.testing.assert_array_equal(read(wide)(TABLE), [0, 0, 1, 1, NA])
    with pytest.raises(InputError, match="longer than"):
        read("age > 1" + " " * MAX_LENGTH)


@given(st.text(min_size=1), st.text())
def test_any_name_and_label_can_be_quoted(name, label):
    tree = parse(f"{quote_name(name)} == {quote_value(label)}")
    assert [(arg.form, arg.value) for arg in tree.args] == [("name", name), ("literal", label)]


@given(st.lists(st.sampled_from([*" ".join(MEANINGS).split(), "(", ")", ",", "NA"]), max_size=7))
def test_any_text_gives_truth_values_or_an_input_error(words):
    try:
        cells = read(" ".join(words))(TABLE)
    except InputError:
        return
    assert (np.isin(cells, (0, 1)) | np.isnan(cells)).all()
