"""What a user may say about a table, where inference or a file's form leaves doubt."""

from synthparity.settings import Settings
from synthparity.table.schema import Kind


class ColumnSettings(Settings):
    """Overrides what is inferred about one column."""

    kind: Kind | None = None
    levels: tuple[str | bool | int | float, ...] | None = None
    decimals: int | None = None


class ReadSettings(Settings):
    """Decides what a file leaves ambiguous."""

    encoding: str = "utf-8"
