import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from synthparity.errors import InputError, RError
from synthparity.rbridge import call, evaluate, neutral_level, neutral_name, package_data
from synthparity.rbridge.names import safe_message
from synthparity.rbridge.values import pack
from synthparity.table import encode

SHAPES = arrays.array_shapes(min_dims=2, max_dims=3, min_side=0, max_side=3)
TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=6)


@given(st.integers(0, 99_999), st.integers(0, 99_999))
def test_neutral_names_sort_in_their_own_order(a, b):
    for neutral in (neutral_name, neutral_level):
        assert (neutral(a) < neutral(b)) == (a < b)


@given(st.floats(allow_nan=False, allow_infinity=False) | st.integers())
def test_no_number_survives_in_a_message(cell):
    message = safe_message(f"{neutral_name(0)} has value {cell}, see [{cell}].", ["age"])
    assert message.startswith("`age` has value")
    assert not any(character.isdigit() for character in message)


@pytest.mark.parametrize("value", ["a\0b", 2**53 + 1, np.array([2**63], dtype=np.uint64)])
def test_values_that_r_would_change_are_refused(value):
    with pytest.raises(InputError):
        pack(value)


@pytest.mark.live
@given(arrays.arrays(st.sampled_from([np.float64, np.int32, np.uint32, bool]), SHAPES))
def test_arrays_return_unchanged(array):
    back = evaluate("x", x=array)
    assert back.shape == array.shape
    np.testing.assert_array_equal(back, array)


@pytest.mark.live
@given(st.dictionaries(TEXT.filter(bool), st.none() | st.booleans() | TEXT | st.integers(-9, 9)))
def test_dicts_of_scalars_return_unchanged(value):
    assert evaluate("x", x=value) == value


@pytest.mark.live
def test_r_sees_rows_and_columns_as_python_does():
    assert evaluate("x[1, 3]", x=np.arange(6).reshape(2, 3)) == 2
    assert evaluate("rbind(1:3, 4:6)").tolist() == [[1, 2, 3], [4, 5, 6]]
    assert evaluate("I(1)").shape == (1,)


@pytest.mark.live
def test_nan_arrives_as_na_e1():
    assert evaluate("identical(x, c(1.5, NA))", x=np.array([1.5, np.nan])) is True


@pytest.mark.live
def test_integer_gaps_return_as_gaps_and_the_lowest_integer_is_no_gap_e2():
    np.testing.assert_array_equal(evaluate("c(1L, NA)"), [1, np.nan])
    assert evaluate("x", x=np.int32(-(2**31))) == -(2**31)


@pytest.mark.live
def test_text_logical_and_factor_gaps_return_as_gaps_e3():
    text, logical, factor = evaluate("list(c('NA', NA), c(TRUE, NA), addNA(factor(c('a', NA))))")
    assert (text, factor) == (["NA", None], ["a", None])
    np.testing.assert_array_equal(logical, [1, np.nan])


@pytest.mark.live
def test_a_table_arrives_typed_and_neutral():
    frame = pd.DataFrame(
        {
            "y": [1.5, np.nan, 2.5],
            "town": pd.Categorical(["b", None, "a"], list("kjihgfedcba")),
            "grade": pd.Categorical(["low", "high", "low"], ["low", "high"], ordered=True),
            "flag": pd.array([True, None, False]),
            "day": pd.to_datetime(["2020-01-01", None, "1970-01-02"]),
        }
    )
    table = encode(frame)
    assert evaluate("lapply(t, function(x) class(x)[1])", t=table) == {
        neutral_name(at): kind
        for at, kind in enumerate(["numeric", "factor", "ordered", "logical", "numeric"])
    }
    assert evaluate("t[[2]]", t=table) == [neutral_level(9), None, neutral_level(10)]
    assert evaluate("!is.unsorted(levels(t[[2]])) && identical(t[[4]], c(T, NA, F))", t=table)
    np.testing.assert_array_equal(evaluate("t[[5]]", t=table), [18262, np.nan, 1])


@pytest.mark.live
def test_an_r_error_names_the_column_and_no_value_and_keeps_the_process():
    table = encode(pd.DataFrame({"income": [51234.5, 7.25], "HbA1c 2": [1.5, 2.5]}))
    before = evaluate("Sys.getpid()")
    with pytest.raises(RError, match=r"`HbA1c 2` cannot be <number>$"):
        evaluate("stop(names(t)[2], ' cannot be ', t[1, 1])", t=table)
    assert evaluate("Sys.getpid()") == before


@pytest.mark.live
@pytest.mark.parametrize("name", ["nchar", "fetch_release"])
def test_only_the_shipped_functions_can_be_called(name):
    with pytest.raises(RError, match="not found"):
        call(name, "x")


@pytest.mark.live
def test_package_data_matches_what_r_holds():
    frame = package_data("SD2011")
    assert frame.shape == (5000, 35)
    assert frame.isna().sum().tolist() == evaluate("colSums(is.na(SD2011))").tolist()
    assert list(frame["edu"].cat.categories) == evaluate("levels(SD2011$edu)")
    assert frame["sex"].tolist() == evaluate("SD2011$sex")
    assert frame["income"].mean() == pytest.approx(evaluate("mean(SD2011$income, na.rm = TRUE)"))
    with pytest.raises(RError, match="no data frame SD2012"):
        package_data("SD2012")
