"""What a release's file holds besides the table that is read from it."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from synthparity.table.settings import ReadSettings

_STRUCTURE = (b"pandas", b"PANDAS_ATTRS", b"ARROW:schema", b"org.apache.spark")
UNSEARCHED = (".rds", ".rda", ".rdata")


def with_leftovers(frame: pd.DataFrame, path: Path, settings: ReadSettings) -> pd.DataFrame:
    """Give the frame read from ``path``, with the rest of the file as its index and ``attrs``."""
    frame, kind = frame.copy(deep=False), path.suffix.lower()
    found: dict[str, Any] = {}
    if kind == ".parquet":
        found, index = _of_parquet(path)
        frame.index = frame.index if index is None else index
    elif kind == ".xlsx":
        found = _of_workbook(path, len(frame))
    elif kind in (".sav", ".zsav", ".dta"):
        import pyreadstat

        reader = pyreadstat.read_dta if kind == ".dta" else pyreadstat.read_sav
        encoding = None if settings.encoding == "utf-8" else settings.encoding
        found = {"notes": reader(path, metadataonly=True, encoding=encoding)[1].notes}
    frame.attrs = {**frame.attrs, **{key: value for key, value in found.items() if value}}
    return frame


def _of_parquet(path: Path) -> tuple[dict[str, Any], pd.Index | None]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        stored = file.schema_arrow.metadata or {}
        unnamed = [name for name in file.schema_arrow.names if name.startswith("__index_level_")]
        index = pd.Index(file.read(unnamed[:1])[0].to_numpy()) if unnamed else None
    found = {
        key.decode(errors="replace"): value.decode(errors="replace")
        for key, value in stored.items()
        if not key.startswith(_STRUCTURE)
    }
    attrs = json.loads(stored.get(b"PANDAS_ATTRS", "{}"))
    return found | {key: value for key, value in attrs.items() if key != "synthparity"}, index


def _of_workbook(path: Path, rows: int) -> dict[str, Any]:
    """Give the sheets, hidden ones too, other than the one whose height is nearest the table's."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if len(names) == 1:
            return {}
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in names
        ]
    sheets.remove(min(sheets, key=lambda sheet: abs(len(sheet) - 1 - rows)))
    return {"other sheets": [sheet for sheet in sheets if sheet]}
