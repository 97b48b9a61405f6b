"""Reading and writing tables. The extension chooses the format."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pandas as pd

from synthparity.errors import InputError
from synthparity.table.infer import checked_names, refuse_duplicates
from synthparity.table.notes import Notes, notes_of, with_notes
from synthparity.table.output import Inputs, check_target, whole_file
from synthparity.table.settings import ReadSettings

_TEXT = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
_READERS = {
    **dict.fromkeys((*_TEXT, ".txt", ".txt.gz"), "delimited"),
    ".xlsx": "workbook",
    ".parquet": "parquet",
    **dict.fromkeys((".sav", ".zsav", ".dta", ".sas7bdat", ".xpt"), "labelled"),
    **dict.fromkeys((".rds", ".rda", ".rdata"), "r_files"),
}
_STREAM_WRITERS = {**dict.fromkeys(_TEXT, "text_output"), ".parquet": "parquet"}
_WRITERS = {
    **_STREAM_WRITERS,
    ".xlsx": "workbook_output",
    **dict.fromkeys((".sav", ".dta"), "labelled_output"),
}


def read_table(path: str | Path, settings: ReadSettings | None = None) -> pd.DataFrame:
    """Read a table, choosing the format by the extension.

    Parameters
    ----------
    path
        CSV or TSV (also gzipped), xlsx, Parquet, .sav, .dta, .sas7bdat, .xpt, .rds or .rda.
    settings
        Decides what the file leaves ambiguous.

    Returns
    -------
    DataFrame
        Labelled codes are categoricals of their labels. Variable labels, codes and declared
        missing values are in ``attrs``, from where they reach synthetic tables and their files.
    """
    path, settings = Path(path).expanduser(), settings or ReadSettings()
    if not path.is_file():
        problem = "{} is a folder, not a file." if path.is_dir() else "There is no file {}."
        raise InputError(problem.format(path))
    extension = _extension(path, _READERS, "read")
    if not path.stat().st_size:
        raise InputError(f"{path} is empty.")
    reader = _module(_READERS[extension])
    try:
        frame = reader.read(path, settings)
    except InputError as error:
        raise InputError(str(error)) from None
    except UnicodeError:
        raise InputError(
            f"The text in {path} is not {settings.encoding}. Name its encoding with --encoding, "
            "such as cp1252 for Western Windows files, or utf-16."
        ) from None
    except MemoryError:
        raise InputError(f"{path} does not fit in memory. Use fewer rows or columns.") from None
    except PermissionError:
        raise InputError(f"There is no permission to read {path}.") from None
    except Exception as error:
        # The libraries raise all sorts of errors, and their messages may quote the data.
        raise InputError(
            f"{path} is damaged, cut off, protected by a password or not a {extension} file "
            f"({type(error).__name__}). Export it again."
        ) from None
    checked_names(frame, str(path))
    return frame


def as_frame(
    source: pd.DataFrame | str | Path, settings: ReadSettings | None = None
) -> pd.DataFrame:
    """Give a DataFrame as it is, or read one from a path."""
    if isinstance(source, pd.DataFrame):
        return source
    if not isinstance(source, str | Path):
        raise InputError(f"A table is a pandas DataFrame or a path, not {type(source).__name__}.")
    return read_table(source, settings)


def write_table(
    table: pd.DataFrame, path: str | Path, inputs: Inputs = (), encoding: str = "utf-8"
) -> None:
    """Write a table whole or not at all, and never over one of ``inputs``.

    Parameters
    ----------
    table
        Its index is not written.
    path
        CSV or TSV (also gzipped), xlsx, Parquet, .sav or .dta.
    inputs
        Files that must not be replaced.
    encoding
        The encoding of CSV and TSV.
    """
    write_chunks([table], path, inputs, encoding)


def write_chunks(
    frames: Iterable[pd.DataFrame], path: str | Path, inputs: Inputs = (), encoding: str = "utf-8"
) -> None:
    """Write frames with the same columns as one table, as :func:`write_table` does.

    For CSV, TSV and Parquet, only one frame is in memory at a time.
    """
    path = Path(path).expanduser()
    extension = _extension(path, _WRITERS, "write")
    writer, encoding = _module(_WRITERS[extension]), ReadSettings(encoding=encoding).encoding
    with whole_file(path, inputs) as scratch:
        if extension in _STREAM_WRITERS:
            writer.write(_alike(frames), scratch, encoding)
        else:
            writer.write(_joined(list(_alike(frames))), scratch)


def check_writable(path: str | Path, inputs: Inputs = ()) -> None:
    """Refuse an output path before any work is spent on its table."""
    check_target(Path(path), inputs)
    _extension(Path(path), _WRITERS, "write")


def _extension(path: Path, known: dict[str, str], verb: str) -> str:
    for extension in known:
        if path.name.lower().endswith(extension):
            return extension
    raise InputError(f"Cannot {verb} {path}: its name must end in one of {', '.join(known)}.")


def _module(name: str) -> ModuleType:
    return import_module(f"synthparity.table.formats.{name}")


def _alike(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Check the frames, and give each the value labels of those before it too."""
    first = None
    notes: dict[str, Notes] = {}
    for frame in frames:
        if not isinstance(frame, pd.DataFrame) or not frame.shape[1]:
            raise InputError("The table to write must be a pandas DataFrame with columns.")
        names = [str(key) for key in frame.columns]
        refuse_duplicates(names, "The table")
        first = first or names
        if names != first:
            raise InputError("The parts of a table must all have the same columns.")
        for name, note in notes_of(frame).items():
            pairs = dict((*notes.get(name, note).value_labels, *note.value_labels))
            notes[name] = replace(note, value_labels=tuple(pairs.items()))
        yield with_notes(frame.copy(deep=False), notes) if notes else frame
    if first is None:
        raise InputError("There is no table to write.")


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return with_notes(pd.concat(frames, ignore_index=True), notes_of(frames[-1]))
