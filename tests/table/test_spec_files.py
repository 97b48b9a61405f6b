import datetime as dt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synthparity import InputError, Spec, load_spec, syn
from synthparity.api.codebook import codebook
from synthparity.cli import run
from synthparity.spec.files import dump_spec
from table.table_samples import clinic, saved

names = st.text(st.characters(codec="utf-8") | st.sampled_from("\x1b\x7f\"'\\\n.#"), max_size=5)
values = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | names | st.dates()
nested = st.recursive(
    values, lambda x: st.lists(x, max_size=2) | st.dictionaries(names, x, max_size=2), max_leaves=4
)


def by_column(items):
    return st.dictionaries(names, items, max_size=2)


few_names = st.lists(names, max_size=2)
counts = st.none() | st.integers(2, 99)
smoothers = st.sampled_from(["", "spline", "density", "rmean"])
FIELDS = {
    "seed": st.integers(2**127, 2**128 - 1),
    "method": names | by_column(names) | few_names,
    "default_method": st.tuples(names, names, names, names),
    "options": by_column(by_column(nested)),
    "visit_sequence": st.none() | few_names,
    "predictor_matrix": by_column(few_names),
    "m": st.integers(1, 9),
    "minnumlevels": st.integers(-1, 9),
    "catgroups": st.integers(2, 9),
    "cont_na": by_column(st.lists(st.none() | st.floats(allow_nan=False), max_size=2)),
    "semicont": by_column(st.lists(st.floats(-1e300, 1e300), max_size=2)),
    "rules": by_column(few_names),
    "rvalues": by_column(st.lists(values | st.datetimes(), max_size=2)),
    "smoothing": smoothers | by_column(smoothers),
    "columns": by_column(st.sampled_from([{}, {"kind": "ordered", "levels": [1, "a", 2.5]}])),
    "read": st.sampled_from([{"separator": "\t"}, {"day_first": False, "text": ["a"]}]),
    **dict.fromkeys(("k", "maxfaclevels", "minstratumsize"), counts),
    **dict.fromkeys(("event", "denom"), by_column(names)),
    "redraw": st.sampled_from(["row", "cell"]),
    **dict.fromkeys(("constraints", "numtocat", "strata", "keep"), few_names),
    **dict.fromkeys(("proper", "protect", "drop_not_used", "drop_pred_only"), st.booleans()),
}


def test_every_setting_is_tried():
    assert FIELDS.keys() == Spec.model_fields.keys()


@settings(max_examples=100)
@given(st.fixed_dictionaries({}, optional=FIELDS))
def test_a_dumped_spec_loads_as_an_equal_one(tmp_path_factory, given):
    spec = Spec(**given)
    assert load_spec(saved(tmp_path_factory.getbasetemp(), dump_spec(spec), "s.toml")) == spec


def test_a_setting_that_no_file_can_hold_is_named():
    with pytest.raises(InputError, match="`rvalues` holds a timedelta"):
        dump_spec(Spec(rvalues={"stay": dt.timedelta(days=1)}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("vist_sequence = []", "Did you mean `visit_sequence`"),
        ("[read]\nencodng = 'utf-8'", "Did you mean `encoding`"),
        ("[columns.age]\nkind = 'Numerical'", r"`columns\.age\.kind`.*Did you mean `numeric`"),
        ("[columns.wieght]\nkind = 'numeric'", "Did you mean `weight`"),
        ("[cont_na]\nagee = [-8]", "Did you mean `age`"),
        ("format = 2", "has format 2"),
        ("m = = 1", "not valid TOML.*line 1"),
    ],
)
def test_a_mistake_in_a_spec_is_pointed_out(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        syn(clinic(), saved(tmp_path, text, "spec.toml"))


def test_init_writes_a_spec_that_changes_nothing(tmp_path, capsys):
    frame = clinic(200).assign(**{'odd "name"\n[x]': np.arange(200) % 5})
    frame.loc[:19, "age"] = 999
    frame.loc[0, "drug"] = "SECRET"
    data, out = saved(tmp_path, frame.to_csv(index=False)), tmp_path / "spec.toml"
    assert run(["init", str(data), "--out", str(out), "--seed", "987654321"]) == 0
    printed, text = capsys.readouterr().out, out.read_text()
    assert "age: 999" in printed
    assert "# age = [999]" in text
    assert "# Plan: cart from" in text
    assert "SECRET" not in printed + text
    assert "987654321" not in printed + text
    pd.testing.assert_frame_equal(syn(data, out, seed=1).tables[0], syn(data, seed=1).tables[0])

    out.write_text(edited := text.replace("# age = [999]", "age = [999]"))
    assert load_spec(out).cont_na == {"age": (999,)}
    assert run(["init", str(data), "--out", str(out)]) == 2
    assert out.read_text() == edited


def test_a_codebook_keeps_the_settings_it_was_given(tmp_path):
    spec = Spec(m=2, cart_minbucket=9, cont_na={"age": [-8]}, read={"decimal": ","})
    loaded = load_spec(saved(tmp_path, codebook(clinic(), spec).spec_text(), "spec.toml"))
    assert loaded.changed(columns={}) == spec


def test_a_codebook_counts_people_and_takes_no_category_for_a_code():
    people = np.repeat([f"P{n:04}" for n in range(60)], 4)
    visits = pd.DataFrame({"patient_id": people, "illness": ["rare"] * 4 + ["a", "b"] * 118})
    entry = codebook(visits, Spec(cont_na={"illness": [1]})).entries[1]
    assert (entry.summary, entry.missing_share) == ("3 levels: a, b, ...", 0)
