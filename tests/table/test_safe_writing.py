import os
import weakref

import pandas as pd
import pytest

from synthparity import InputError, read_table, write_table
from synthparity.cli import run
from synthparity.table.files import write_chunks
from synthparity.table.output import whole_folder
from table.table_samples import clinic, saved


def contents(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.rglob("*")}


@pytest.mark.parametrize("extension", ["csv", "parquet", "xlsx"])
def test_an_interrupted_write_leaves_everything_as_it_was(extension, tmp_path):
    def frames():
        yield clinic()
        raise KeyboardInterrupt

    old = saved(tmp_path, "old", f"t.{extension}")
    for path in (old, tmp_path / "new" / "folder" / old.name):
        with pytest.raises(KeyboardInterrupt):
            write_chunks(frames(), path)
    assert contents(tmp_path) == {old.name: "old"}


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_an_input_is_never_overwritten(link, tmp_path, capsys):
    data = out = saved(tmp_path, clinic().to_csv())
    if link:
        link(data, out := tmp_path / "link.csv")
    before = contents(tmp_path)
    assert run(["synth", str(data), "--out", str(out)]) == 2
    assert "is an input" in capsys.readouterr().err
    with pytest.raises(InputError, match="is an input"):
        write_table(clinic(5), out, inputs=[data])
    assert contents(tmp_path) == before


def test_a_replaced_file_stays_private(tmp_path):
    path = saved(tmp_path, "old")
    path.chmod(0o600)
    write_table(clinic(), path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_folder_changes_all_at_once_or_not_at_all(tmp_path):
    for name in ("a.txt", "mine.txt", "part_2.txt"):
        saved(tmp_path, "old", name)

    def write(*names):
        with whole_folder(tmp_path, stale=["part_*"]) as scratch:
            for name in names:
                (scratch / name).parent.mkdir(exist_ok=True)
                saved(scratch, "new", name)

    before = contents(tmp_path)
    with pytest.raises(FileExistsError):
        write("a.txt", "mine.txt/inside")
    assert contents(tmp_path) == before
    write("a.txt", "part_1.txt")
    assert contents(tmp_path) == {"a.txt": "new", "mine.txt": "old", "part_1.txt": "new"}


@pytest.mark.parametrize("extension", ["csv", "csv.gz", "parquet"])
def test_written_chunks_are_let_go(extension, tmp_path):
    seen = []

    def frames():
        for n_levels in (2, 2, 2, 300, 2):
            assert sum(frame() is not None for frame in seen) <= 1
            frame = pd.DataFrame({"x": pd.Categorical([f"v{n}" for n in range(n_levels)])})
            seen.append(weakref.ref(frame))
            yield frame

    write_chunks(frames(), tmp_path / f"t.{extension}")
    assert len(read_table(tmp_path / f"t.{extension}")) == 308


@pytest.mark.parametrize("inputs", [["~/t.csv"], "~/t.csv"])
def test_an_input_is_spared_under_the_name_that_read_it(inputs, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    saved(tmp_path, "old", "t.csv")
    with pytest.raises(InputError, match="is an input"):
        write_table(clinic(), "~/t.csv", inputs)
    with pytest.raises(InputError, match="is an input"), whole_folder("~", inputs) as scratch:
        saved(scratch, "new", "t.csv")
    assert contents(tmp_path) == {"t.csv": "old"}


def test_an_unknown_encoding_is_named(tmp_path):
    with pytest.raises(InputError, match="`utf-9` is not a text encoding"):
        write_table(clinic(), tmp_path / "t.csv", encoding="utf-9")
