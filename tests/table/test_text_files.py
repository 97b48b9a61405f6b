import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synthparity import InputError, read_table, syn
from synthparity.cli import run
from synthparity.table import ReadSettings
from synthparity.table.formats.spelling import MISSING, CellReader
from table.table_samples import clinic, saved


def csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


UNTIDY = {
    "semicolons": lambda f: csv(f, sep=";", decimal=","),
    "tabs": lambda f: csv(f, sep="\t"),
    "spaces": lambda f: csv(f).replace(",", " , "),
    "no-break spaces": lambda f: csv(f).replace("two a", "two\N{NO-BREAK SPACE}a"),
    "byte-order mark": lambda f: "\N{BYTE ORDER MARK}" + csv(f),
    "windows": lambda f: csv(f, lineterminator="\r\n"),
    "old mac": lambda f: csv(f, lineterminator="\r"),
    "empty rows": lambda f: csv(f).replace("\n", "\n\n,,,,,\n", 9) + "\n\n",
    "empty columns": lambda f: csv(f).replace("\n", ",,\n"),
    "title": lambda f: "Clinic export für 2020\n\n" + csv(f),
    "write.csv": lambda f: csv(f.rename(lambda n: str(n + 1)), index=True, quoting=1, na_rep="NA"),
    "write.table": lambda f: csv(f.rename(lambda n: n + 1), index=True, index_label=False),
    "gaps": lambda f: csv(f, na_rep="n/a"),
    "day first": lambda f: csv(f, date_format="%d/%m/%Y"),
    "month first": lambda f: csv(f, date_format="%m/%d/%Y"),
    "month names": lambda f: csv(f, date_format="%d%b%Y"),
    "dotted dates": lambda f: csv(f, date_format="%d.%m.%Y"),
}


@pytest.mark.parametrize("n_rows", [60, 2500])
@pytest.mark.parametrize("form", UNTIDY)
def test_an_untidy_file_reads_as_the_table_it_holds(form, n_rows, tmp_path):
    frame = clinic(n_rows)
    pd.testing.assert_frame_equal(read_table(saved(tmp_path, UNTIDY[form](frame))), frame)


def test_untidy_copies_give_the_same_seeded_output(tmp_path):
    outputs = set()
    files = [saved(tmp_path, gzip.compress(csv(clinic()).encode()), "packed.csv.gz")]
    files += [saved(tmp_path, form(clinic()), f"{name}.csv") for name, form in UNTIDY.items()]
    for path in [saved(tmp_path, csv(clinic())), *files]:
        assert run(["synth", str(path), "--seed", "1", "--out", str(tmp_path / "out.csv")]) == 0
        outputs.add((tmp_path / "out.csv").read_bytes())
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("text", "message", "setting", "value"),
    [
        ("a,b\n01/02/2024,x\n", "`a`.*--day-first", {"day_first": True}, pd.Timestamp(2024, 2, 1)),
        ("a;b\n1.234;x\n5.678;y\n", "`a`.*--decimal", {"decimal": ","}, 1234),
        ("a;b\n1,234;x\n5,678;y\n", "`a`.*--decimal", {"decimal": ","}, 1.234),
        ("a;b,c\nx;y,z\n", "--separator", {"separator": ";"}, "x"),
        ("a,b\nZoë,1\n".encode("cp1252"), "--encoding", {"encoding": "cp1252"}, "Zoë"),
        ("a,b\nZoë,1\n".encode("utf-16"), "--encoding", {"encoding": "utf-16"}, "Zoë"),
        ("a,b\n1.5,x\n2.5,x\nrefused,y\n", "`a`.*row 4", {"missing": ["refused"]}, 1.5),
    ],
)
def test_doubt_names_the_setting_that_decides_it(text, message, setting, value, tmp_path):
    path = saved(tmp_path, text)
    with pytest.raises(InputError, match=message):
        read_table(path)
    assert read_table(path, ReadSettings(**setting))["a"][0] == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("a,b\n", "no rows"),
        ("a,a\nSECRET,1\n", "2 columns named `a`"),
        ("a,b,c\nx,1,2\ny,1,2\nSECRET,1\n", "Line 4 .* 2 cells"),
        ("a,b\nx,1\ny,1\nSECRET,1,2\nz,1\n", "Line 4 .* 3 cells"),
        ('a,b\n1,x\n2,"SECRET', "Line 3 .* quote"),
        ("a,b\n1.5,x\ninf,SECRET\n", "`a` holds infinite"),
        ("a,b\n1.5,x\n2.5,x\nSECRET,y\n", "`a` .* other text"),
        ("SECRET,41.5\nother,52.5\n", "looks like data"),
        ("SECRET,yes\nSECRET,no\nother,yes\n", "looks like data"),
        ("a,b\nx,1\nSECRET,2\nTotal,3\n", "totals"),
        ('{"a": "SECRET"}', "is JSON"),
    ],
)
def test_a_bad_file_gets_its_cause_and_quotes_no_cell(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause) as raised:
        syn(saved(tmp_path, text))
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize("negative", ["({})", "{}-", "(${})", "-${}", "\N{MINUS SIGN}{}"])
def test_the_minus_signs_of_accounts(negative, tmp_path):
    numbers = list(range(-20, 5))
    text = "".join(f"x,{negative.format(-n) if n < 0 else n}\n" for n in numbers)
    assert read_table(saved(tmp_path, f"a,b\n{text}"))["b"].tolist() == numbers


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("form", ["title", "windows", "write.csv", "empty rows"])
def test_a_named_encoding_changes_nothing_else(form, encoding, tmp_path):
    path = saved(tmp_path, gzip.compress(UNTIDY[form](clinic()).encode(encoding)), "t.csv.gz")
    pd.testing.assert_frame_equal(read_table(path, ReadSettings(encoding=encoding)), clinic())


def test_quotes_tell_the_label_na_from_a_gap(tmp_path):
    frame = read_table(saved(tmp_path, 'country,n\n"NA",1\nNA,2\nZA,3\n'))
    assert frame["country"].fillna("gap").tolist() == ["NA", "gap", "ZA"]


def test_spaces_go_from_around_quotes_but_not_from_inside(tmp_path):
    path = saved(tmp_path, 'a,b\n"said ""no"" , left" , "1" \n5" tall, "2"\n')
    assert read_table(path).to_dict("list") == {"a": ['said "no" , left', '5" tall'], "b": [1, 2]}


def test_bad_bytes_far_down_a_file_are_found(tmp_path):
    rows = (b"x" * 999 + b",1\n") * 4400
    with pytest.raises(InputError, match="--encoding"):
        read_table(saved(tmp_path, b"a,b\n" + rows + b"Zo\xeb,1\n"))


CELLS = [
    *MISSING, "", " ", "0", "7", "-3", "+4", " 5", "007", "0x1F", "1.5", "0.25", "1.234", "1,5",
    "1,234", "1e3", "12.0", "9007199254740993", "+441234567890", "1" * 22, "2020-01-31", "inf",
    "2020-02-30", "2020-01-31 09:30", "2020-01-31T09:30:00Z", "word", "word ", "None", "é", ".a",
    "true", "P1",
]  # fmt: skip
COMMON = ["3", "3.25", "3,25", "2021-03-04", "label", "0123"]


@settings(max_examples=300)
@given(
    st.sampled_from(COMMON),
    st.lists(st.sampled_from(CELLS), max_size=2),
    st.sampled_from(",;"),
    st.booleans(),
)
def test_the_quick_readings_agree_with_the_careful_one(common, odd, separator, odd_first):
    class Careful(CellReader):
        def _plain(self, cells):
            return None

    chunks = [odd, [common] * 2100][:: 1 if odd_first else -1]
    cells = pa.chunked_array(chunks, pa.large_string())

    def outcome(reader):
        try:
            frame = reader(ReadSettings(), "f", separator).frame({"x": cells}, np.arange(9999))
        except InputError as error:
            return str(error)
        return frame["x"].dtype, frame["x"].to_numpy(object, na_value=None).tolist(), frame.attrs

    assert outcome(CellReader) == outcome(Careful)


@given(st.text('ab1.,;"\n\r\t -/:', max_size=40))
@settings(max_examples=150)
def test_any_text_is_read_or_gets_a_specific_message(tmp_path_factory, text):
    try:
        outcome = str(read_table(saved(tmp_path_factory.getbasetemp(), text)).shape)
    except InputError as error:
        outcome = str(error)
    assert "is damaged" not in outcome


def test_csv_needs_no_other_formats_library(tmp_path):
    code = (
        "import sys, synthparity as s; s.write_table(s.read_table(sys.argv[1]), sys.argv[2]);"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, saved(tmp_path, csv(clinic())), tmp_path / "out.csv"]
    loaded = set(subprocess.check_output(command, text=True).split())
    heavy = {"numba", "scipy", "pyreadstat", "rdata", "xlsxwriter", "pyarrow.parquet", "tomlkit"}
    assert "pandas" in loaded
    assert not loaded & heavy
