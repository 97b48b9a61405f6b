"""Each file is past a real limit, and is read in a process with capped memory and CPU time."""

import gzip
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from table.table_samples import saved

READ_ALL = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30, 3 * 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from synthparity import InputError, load_spec, read_table
for path in sys.argv[1:]:
    try:
        (load_spec if path.endswith("toml") else read_table)(path)
        print("accepted")
    except InputError as error:
        print(error)
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")


def check_refusals(causes):
    output = subprocess.check_output([sys.executable, "-c", READ_ALL, *causes], text=True)
    for cause, line in zip(causes.values(), output.splitlines(), strict=True):
        assert cause in line


def names(n):
    return ",".join(f"c{at}" for at in range(n)) + "\n"


def test_files_past_the_limits_are_refused_within_a_cap(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(1_000_000, 4000, "b")
    with xlsxwriter.Workbook(tmp_path / "corners.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("ZZ1", "a")
        sheet.write("A99999", "b")
    nulls = pa.nulls(1_000_000, pa.int8())
    pq.write_table(pa.table({f"c{n}": nulls for n in range(501)}), tmp_path / "long.parquet")
    with saved(tmp_path, "a,b\n", "huge.csv").open("ab") as sparse:
        sparse.truncate(5 * 2**30)
    tall = names(4000) + "\n" * 200_000
    check_refusals(
        {
            saved(tmp_path, names(5001) * 2, "wide.csv"): "the limit is 5,000",
            saved(tmp_path, tall, "tall.csv"): "500,000,000 cells",
            saved(tmp_path, gzip.compress(tall.encode()), "tall.csv.gz"): "500,000,000 cells",
            tmp_path / "huge.csv": "more than 4 GiB",
            tmp_path / "far.xlsx": "50,000,000 cells",
            tmp_path / "corners.xlsx": "50,000,000 cells",
            tmp_path / "long.parquet": "500,000,000 cells",
            saved(tmp_path, "k = " + "[" * 99_999, "deep.toml"): "nested too deeply",
        }
    )


@pytest.mark.slow
def test_files_that_unpack_past_the_limit_are_refused_within_a_cap(tmp_path):
    packed = gzip.compress(b"a,b\n1,2\n" * 99) + gzip.compress(b"x" * 2**24) * 257
    check_refusals({saved(tmp_path, packed, x): "more than 4 GiB" for x in ("t.csv.gz", "t.rds")})
