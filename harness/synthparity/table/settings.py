"""What a user may say about a table, where inference or a file's form leaves doubt."""

from typing import Any, Literal, get_args

from pydantic import Field, field_validator

from synthparity.errors import unknown
from synthparity.settings import Settings
from synthparity.table.schema import Kind


class ColumnSettings(Settings):
    """Overrides what is inferred about one column."""

    kind: Kind | None = None
    levels: tuple[str | bool | int | float, ...] | None = None
    decimals: int | None = Field(default=None, ge=-300, le=300)

    @field_validator("kind", mode="before")
    @classmethod
    def _known(cls, kind: Any) -> Any:
        if kind is not None and kind not in get_args(Kind):
            raise unknown("kind", kind, get_args(Kind))
        return kind


class ReadSettings(Settings):
    """Decides what a file leaves ambiguous.

    Attributes
    ----------
    encoding
        The encoding of text.
    separator, decimal, day_first
        The character between cells, the mark in ``1,234``, and the order in ``01/02/2024``.
    sheet
        The sheet of a workbook, or the data frame of an .rda file.
    header
        The name of any one column. The first row that holds it is the header.
    missing
        Further spellings of a missing value.
    text
        Columns to keep as they are written, never read as numbers, dates or missing values.
    """

    encoding: str = "utf-8"
    separator: Literal[",", ";", "\t", "|"] | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    sheet: str | None = None
    header: str | None = None
    missing: tuple[str, ...] = ()
    text: tuple[str, ...] = ()

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except (LookupError, UnicodeError):
            raise ValueError(
                f"`{encoding}` is not a text encoding. Try utf-8, cp1252 or utf-16."
            ) from None
        return encoding
