import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synthparity.table import align, decode, encode
from table.dtype_cases import CASES, columns


def same_cells(left, right):
    assert left.dtype == right.dtype
    assert left.isna().tolist() == right.isna().tolist()
    assert left.dropna().tolist() == right.dropna().tolist()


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
