import re
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synthparity import InputError, Spec, compare, read_table, syn, write_table
from synthparity.spec.columns import missing_codes
from synthparity.table import ReadSettings, align, encode
from synthparity.table.files import write_chunks
from synthparity.table.notes import TAGGED_MISSING, Notes, notes_of, with_notes
from table.dtype_cases import CASES, columns
from table.table_samples import clinic, saved

WRITTEN = ["csv", "tsv", "csv.gz", "xlsx", "parquet", "sav", "dta"]


@pytest.mark.parametrize("extension", WRITTEN)
def test_a_table_reads_back_as_it_was_written(extension, tmp_path):
    frame, path = clinic(), tmp_path / f"table.{extension}"
    write_table(frame, path)
    pd.testing.assert_frame_equal(read_table(path), frame)
    write_chunks((frame[start : start + 25] for start in (0, 25, 50)), path)
    pd.testing.assert_frame_equal(read_table(path), frame)


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=3)
@given(data=st.data())
def test_every_dtype_can_be_written_and_parquet_keeps_it(case, tmp_path_factory, data):
    cells = data.draw(columns(case, 2))
    frame, folder = (
        pd.DataFrame({"row": range(len(cells)), "x": cells}),
        tmp_path_factory.mktemp("t"),
    )
    has_nul = any("\0" in str(cell) for cell in cells)
    for extension in ("xlsx", "parquet") if has_nul else ("csv", "xlsx", "sav", "dta", "parquet"):
        write_table(frame, folder / f"t.{extension}")
        back = read_table(folder / f"t.{extension}")
        assert back.shape == frame.shape
    first, second = align(encode(frame), [back])
    np.testing.assert_array_equal(second.values, first.values)


@pytest.mark.parametrize("extension", ["csv", "sav", "dta"])
def test_text_that_a_format_would_cut_short_is_refused(extension, tmp_path):
    with pytest.raises(InputError, match=r"`x` has text with a NUL"):
        write_table(pd.DataFrame({"x": ["a\0b", "a\0c"]}), tmp_path / f"t.{extension}")
    assert not list(tmp_path.iterdir())


def survey(folder):
    rng = np.random.default_rng(0)
    income = np.where(rng.random(300) < 0.2, -8, rng.integers(100, 200, 300))
    pyreadstat.write_sav(
        pd.DataFrame({"health": rng.choice([1, 2, 5, 9], 300), "income": income}),
        folder / "survey.sav",
        column_labels=["General health", "Weekly income"],
        variable_value_labels={
            "health": {1: "poor", 2: "fair", 5: "good", 9: "refused"},
            "income": {-8: "not asked"},
        },
        missing_ranges={"health": [9], "income": [-8]},
        variable_measure={"health": "ordinal"},
    )
    return folder / "survey.sav"


@pytest.mark.parametrize("through", ["sav", "parquet"])
def test_labels_codes_and_order_survive_synthesis(through, tmp_path):
    source = survey(tmp_path)
    assert missing_codes(Spec(), encode(read_table(source)).schema) == {"income": (-8,)}
    write_table(syn(source, seed=1).tables[0], tmp_path / f"first.{through}")
    write_table(read_table(tmp_path / f"first.{through}"), tmp_path / "out.sav")
    (_, before), (cells, after) = (
        pyreadstat.read_sav(path, user_missing=True) for path in (source, tmp_path / "out.sav")
    )
    for part in ("column_labels", "variable_value_labels", "missing_ranges", "variable_measure"):
        assert getattr(after, part) == getattr(before, part)
    assert set(cells["health"]) == {1, 2, 5, 9}
    assert (cells["income"] == -8).mean() == pytest.approx(0.2, abs=0.1)


def test_statas_extended_missing_values_stay_apart(tmp_path):
    cells = pd.DataFrame({"wage": [1.5, "a", 2.5, "z", np.nan]}, dtype=object)
    pyreadstat.write_dta(cells, tmp_path / "in.dta", missing_user_values={"wage": ["a", "z"]})
    write_table(read_table(tmp_path / "in.dta"), tmp_path / "between.csv")
    write_table(read_table(tmp_path / "between.csv"), tmp_path / "out.dta")
    back, _ = pyreadstat.read_dta(tmp_path / "out.dta", user_missing=True)
    assert back["wage"][:4].tolist() == [1.5, "a", 2.5, "z"]
    assert pd.isna(back["wage"][4])


@pytest.mark.parametrize("extension", ["sav", "dta"])
def test_a_name_that_a_format_forbids_still_aligns(extension, tmp_path):
    frame = pd.DataFrame({"a b": [1, 2], "a-b": [3, 4], "1st": [5, 6], "with": [7, 8]})
    write_table(frame, tmp_path / f"t.{extension}")
    first, second = align(encode(frame), [read_table(tmp_path / f"t.{extension}")])
    np.testing.assert_array_equal(second.values, first.values)


def test_a_sas_transport_file(tmp_path):
    frame = clinic()[["ward", "age", "weight"]]
    pyreadstat.write_xport(frame, tmp_path / "t.xpt", column_labels=["Ward", "Age", "Weight"])
    back = read_table(tmp_path / "t.xpt")
    pd.testing.assert_frame_equal(back, frame)
    assert encode(back).schema["age"].notes.label == "Age"


@pytest.mark.live
def test_files_that_r_saved(tmp_path):
    from synthparity.rbridge import evaluate

    code = """
        d <- data.frame(g = ordered(c("low", "high", NA), c("low", "high")), n = c(1L, NA, 3L),
                        day = as.Date(c("1960-02-01", NA, "2020-01-31")), ok = c(TRUE, NA, FALSE))
        saveRDS(d, file.path(folder, "d.rds")); save(d, file = file.path(folder, "d.rda"))
        write.csv(d, file.path(folder, "d.csv")); write.csv2(d, file.path(folder, "d2.csv")); 0
    """
    evaluate(code, folder=str(tmp_path))
    expected = pd.DataFrame(
        {
            "g": pd.Categorical(["low", "high", None], ["low", "high"], ordered=True),
            "n": pd.array([1, None, 3]),
            "day": np.array(["1960-02-01", "NaT", "2020-01-31"], "M8[us]"),
            "ok": pd.array([True, None, False]),
        }
    )
    for name in ("d.rds", "d.rda", "d.csv", "d2.csv"):
        wanted = expected.astype({"g": "str"}) if name.endswith("csv") else expected
        pd.testing.assert_frame_equal(read_table(tmp_path / name), wanted)


def test_a_workbook_with_two_tables_needs_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="xlsxwriter") as book:
        clinic(5).to_excel(book, sheet_name="pilot", index=False)
        clinic().to_excel(book, sheet_name="main", index=False, startrow=2, startcol=1)
    with pytest.raises(InputError, match=r"pilot, main.*--sheet"):
        read_table(tmp_path / "t.xlsx")
    chosen = read_table(tmp_path / "t.xlsx", ReadSettings(sheet="main"))
    pd.testing.assert_frame_equal(chosen, clinic())


def test_a_cell_merged_over_several_records_belongs_to_each(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"ward": None, "age": [30, 41, 52]}).to_excel(book, index=False, startrow=1)
        book.sheets["Sheet1"].merge_range("A1:B1", "Admissions")
        book.sheets["Sheet1"].merge_range("A3:A4", "north")
    assert read_table(tmp_path / "t.xlsx")["ward"].fillna("-").tolist() == ["north", "north", "-"]


def test_a_title_may_be_added_to_a_workbook_of_ours(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="xlsxwriter") as book:
        clinic().to_excel(book, sheet_name="synthparity", index=False, startrow=2)
        book.sheets["synthparity"].write("A1", "Synthetic patients")
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.xlsx"), clinic())


def test_text_in_a_workbook_is_never_a_formula(tmp_path):
    texts = ["=1+1", "{=SUM(A1)}", "@A1", "+A1", "https://example.org", "<r><f>1</f></r>", "NA"]
    frame = pd.DataFrame({"=A1": texts})
    write_table(frame, tmp_path / "t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.xlsx") as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    assert not re.search(rb"<f[ >]", sheet)
    assert b"hyperlink" not in sheet
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.xlsx"), frame)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("extension", ["csv.gz", "xlsx", "parquet", "sav", "dta"])
def test_a_cut_off_file_is_refused(extension, share, tmp_path):
    path = tmp_path / f"t.{extension}"
    write_table(clinic(300), path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match="cut off"):
        read_table(path)


def test_a_stata_file_cut_off_in_its_value_labels_is_refused(tmp_path):
    write_table(clinic().astype({"drug": "category"}), tmp_path / "t.dta")
    with pytest.raises(InputError, match="cut off"):
        read_table(saved(tmp_path, (tmp_path / "t.dta").read_bytes()[:-50], "cut.dta"))


@pytest.mark.parametrize(
    "extension", ["csv.gz", "xlsx", "parquet", "sav", "dta", "sas7bdat", "xpt", "rds", "rda"]
)
def test_an_empty_or_misnamed_file_is_refused(extension, tmp_path):
    with pytest.raises(InputError, match="is empty"):
        read_table(saved(tmp_path, "", f"t.{extension}"))
    with pytest.raises(InputError, match="not a") as raised:
        read_table(saved(tmp_path, "SECRET,b\n" * 80, f"t.{extension}"))
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize("extension", ["csv", "xlsx", "sav", "dta"])
@pytest.mark.parametrize("name", [" a b", "a\N{NO-BREAK SPACE}b", "e\u0301 x", "a\r\nb", "2 x"])
def test_a_column_is_measured_whatever_a_file_made_of_its_name(name, extension, tmp_path):
    frame = pd.DataFrame({name: [30, 41, 52, 41], "sex": list("FMFM")})
    write_table(frame, path := tmp_path / f"t.{extension}")
    assert compare(frame, path).vars == (name, "sex")


def test_spss_is_never_told_that_an_answer_is_missing(tmp_path):
    def written(*codes):
        frame = with_notes(pd.DataFrame({"age": [*codes, 30, 41]}), {"age": Notes(missing=codes)})
        write_table(frame, tmp_path / "t.sav")
        return encode(read_table(tmp_path / "t.sav")).schema["age"].missing_codes

    for codes in ((-9, -8, -7, -1), (-9, -8, -7, 99), (-9, 97, 98, 99)):
        assert written(*codes) == codes
    with pytest.raises(InputError, match="cannot hold"):
        written(-9, -8, 98, 99)


@pytest.mark.parametrize("extension", ["parquet", "sav"])
def test_value_labels_of_later_chunks_are_kept(extension, tmp_path):
    pairs = ((1, "one"), (2, "two"))
    chunks = (
        with_notes(pd.DataFrame({"n": [pair[0], 5]}), {"n": Notes(value_labels=(pair,))})
        for pair in pairs
    )
    write_chunks(chunks, path := tmp_path / f"t.{extension}")
    assert notes_of(read_table(path))["n"].value_labels == pairs


def test_a_workbook_keeps_tagged_missing_values(tmp_path):
    code = TAGGED_MISSING["b"]
    frame = pd.DataFrame({"dose": [1.5, code, np.nan], "sex": list("FMF")})
    write_table(with_notes(frame, {"dose": Notes(missing=(code,))}), tmp_path / "t.xlsx")
    pd.testing.assert_frame_equal(back := read_table(tmp_path / "t.xlsx"), frame)
    assert notes_of(back) == notes_of(frame)


def test_categories_that_parquet_would_merge_are_refused(tmp_path):
    with pytest.raises(InputError, match="`c` has categories that are spelt alike"):
        write_table(pd.DataFrame({"c": pd.Categorical([1, "1"])}), tmp_path / "t.parquet")
