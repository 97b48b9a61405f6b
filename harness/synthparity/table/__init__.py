"""Files, the Schema, and encoding."""

from synthparity.table.encoded import Table
from synthparity.table.encoding import align, decode, encode
from synthparity.table.infer import infer_schema
from synthparity.table.schema import Column, Kind, Schema
from synthparity.table.settings import ColumnSettings, ReadSettings

__all__ = [
    "Column",
    "ColumnSettings",
    "Kind",
    "ReadSettings",
    "Schema",
    "Table",
    "align",
    "decode",
    "encode",
    "infer_schema",
]
