"""The figures draw the right numbers, treat labels as text, and show no small cell."""

import numpy as np
import pandas as pd
import pytest

from measures import fault_tables
from synthparity import compare, utility_tables

REAL, MADE = fault_tables.ordinary()


def ticks(figure):
    return [label.get_text() for axes in figure.axes for label in axes.get_xticklabels()]


def test_bars_are_the_percentages():
    result = compare(REAL, MADE, "town")
    drawn = [patch.get_data().values[::2] for patch in result.plot().axes[0].patches]
    assert np.array(drawn) == pytest.approx(result.tables["town"].to_numpy())


def test_a_rare_label_and_a_real_extreme_stay_off_the_figure():
    original = REAL.copy()
    original.loc[0, ["town", "dose"]] = "secret", 995.0
    result = compare(original, original)
    assert {"secret", "950 to 1000"} <= set(ticks(result.plot(min_count=0)))
    shown = " ".join(ticks(result.plot()))
    assert "secret" not in shown
    assert "100" not in shown


def test_each_group_has_a_panel_unless_it_is_tiny():
    original = REAL.copy()
    original.loc[0, "town"] = "secret"
    titles = [axes.get_title() for axes in compare(original, MADE, "dose", by="town").plot().axes]
    assert titles == [f"dose\ntown = {town}" for town in "abc"]


@pytest.mark.parametrize("ways", ["oneway", "twoway", "threeway"])
def test_the_heat_map_holds_every_score(ways):
    result = utility_tables(REAL, MADE, ways)
    cells = result.plot().axes[0].collections[0].get_array().compressed()
    assert sorted(cells) == sorted(result.tabs["S_pMSE"])


def test_labels_are_never_read_as_mathematics():
    table = pd.DataFrame({r"$\oops{$": [r"$\no$", "b"] * 5, "b": list("xy") * 5})
    for figure in (compare(table, table).plot(), utility_tables(table, table).plot()):
        assert figure._repr_png_().startswith(b"\x89PNG")
