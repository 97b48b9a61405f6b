import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synthparity import InputError, syn
from synthparity.table import ColumnSettings, Table, align, decode, encode, infer_schema
from synthparity.table.missing_codes import likely_missing_codes
from table.dtype_cases import CASES, columns
from table.table_samples import clinic, same_cells


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=15)
@given(data=st.data())
def test_every_dtype_comes_back_and_aligns_with_itself(case, data):
    frame = pd.DataFrame({"x": data.draw(columns(case))})
    table = encode(frame)
    same_cells(decode(table)["x"], frame["x"])
    first, second = align(table, [frame])
    assert first.schema == table.schema
    assert second.values.tobytes() == table.values.tobytes()


def repeated(cells):
    """Put the cells, repeated, between a predictor and a response."""
    x = cells.take(np.arange(120) % len(cells)).reset_index(drop=True)
    return pd.DataFrame({"before": np.arange(120) % 7 / 2, "x": x, "after": np.arange(120) % 11})


def has_only_real_values(synthetic, original):
    assert synthetic.dtypes.tolist() == original.dtypes.tolist()
    assert set(synthetic["x"].dropna().tolist()) <= set(original["x"].dropna().tolist())
    assert synthetic["x"].hasnans == original["x"].hasnans


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=5)
@given(data=st.data())
def test_every_dtype_survives_synthesis(case, data):
    original = repeated(data.draw(columns(case, 3, 4)))
    has_only_real_values(syn(original, seed=1, protect=False).tables[0], original)
    protected = syn(original, seed=1).tables[0]
    if original["x"].dtype == "category":  # Protection drops the categories that nobody holds.
        original["x"] = original["x"].cat.remove_unused_categories()
    assert protected.dtypes.tolist() == original.dtypes.tolist()


@pytest.mark.live
@pytest.mark.parametrize("case", CASES)
@settings(max_examples=5)
@given(data=st.data())
def test_every_dtype_goes_to_r_and_back_unchanged(case, data):
    from synthparity.rbridge import evaluate

    frame = pd.DataFrame({"x": data.draw(columns(case))})
    table = encode(frame)
    numbers = evaluate("I(as.numeric(t[[1]]) - is.factor(t[[1]]))", t=table)
    same_cells(decode(Table(table.schema, np.array([numbers])))["x"], frame["x"])


@pytest.mark.live
@pytest.mark.parametrize("case", CASES)
@settings(max_examples=2)
@given(data=st.data())
def test_every_dtype_survives_synthesis_in_r(case, data):
    original = repeated(data.draw(columns(case, 3, 4)))
    has_only_real_values(syn(original, seed=1, protect=False, engine="r").tables[0], original)


def test_names_units_and_labels_change_no_result():
    original = clinic(200)
    names = [0, ("a", "b"), "", "lambda x", "年齢", 2.5]
    other = original.assign(drug="=" + original["drug"], weight=original["weight"] / 1024).set_axis(
        names, axis=1
    )
    first, second = (syn(x, seed=1, protect=False).tables[0] for x in (original, other))
    assert second.columns.tolist() == names
    second.columns = original.columns
    undone = second.assign(drug=second["drug"].str[1:], weight=second["weight"] * 1024)
    pd.testing.assert_frame_equal(undone, first)


def test_the_callers_frame_and_random_state_are_untouched():
    original = clinic().set_axis(range(60, 0, -1))
    copy, states = original.copy(), (random.getstate(), str(np.random.get_state()))  # noqa: NPY002
    syn(original)
    pd.testing.assert_frame_equal(original, copy)
    assert original.attrs == {}
    assert states == (random.getstate(), str(np.random.get_state()))  # noqa: NPY002


def test_the_schema_names_each_kind():
    frame = clinic(200).assign(
        number=range(1000, 1200),
        mail=[f"p{n}@example.org" for n in range(200)],
        remark=[f"seen again after {n} days" for n in range(200)],
        site="A",
        grade=pd.Categorical(["low", "high"] * 100, ["low", "high"], ordered=True),
    )
    schema = infer_schema(frame)
    assert " ".join(column.kind for column in schema) == (
        "category category numeric numeric date logical identifier identifier text constant ordered"
    )
    assert (schema["age"].decimals, schema["weight"].decimals) == (0, 1)
    changed = infer_schema(frame, {"age": ColumnSettings(kind="category")})
    assert changed["age"].n_levels == frame["age"].nunique()


def test_alignment_goes_by_name_and_label():
    original = clinic()
    other = original.iloc[:, ::-1].assign(
        ward=original["ward"].astype(int),
        drug=pd.Categorical(original["drug"], sorted(set(original["drug"]), reverse=True)),
        seen=original["seen"].astype(str),
        smokes=original["smokes"].astype(int),
    )
    first, second = align(encode(original), [other])
    np.testing.assert_array_equal(second.values, first.values)

    first, second = align(encode(original), [original.assign(drug="new")])
    assert first.schema["drug"].levels[3:] == ("new",)
    assert set(second["drug"]) == {3}
    with pytest.raises(InputError, match="lacks the original's column `age`"):
        align(first, [original.drop(columns="age")])


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame({"x": [1.5, np.inf]}), "`x` holds infinite"),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "2 columns named `x`"),
        (pd.DataFrame({"x": []}), "no rows"),
        (pd.DataFrame({"x": [[1], [2]]}), "`x` holds lists"),
        (pd.DataFrame({"x": [1j, 2j]}), "`x` holds complex"),
    ],
)
def test_an_unusable_frame_is_refused(frame, cause):
    with pytest.raises(InputError, match=cause):
        encode(frame)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*range(18, 90), -8], (-8,)),
        ([*range(40, 200), 999], (999,)),
        ([1, 2, 3, 4, 5, 9], (9,)),
        (range(-3, 4), ()),
        (range(101), ()),
    ],
)
def test_likely_missing_codes(values, codes):
    assert likely_missing_codes(np.repeat(np.array(values, float), 3)) == codes
