"""The largest tables that are accepted. Each limit is far above real use."""

from synthparity.errors import InputError

MAX_COLUMNS = 5_000
MAX_CELLS = 500_000_000
MAX_UNPACKED_BYTES = 4 * 2**30


def check_shape(n_rows: int, n_columns: int, what: str = "The table") -> None:
    """Refuse a table with too many columns or cells."""
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"{what} has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns that are to be released."
        )
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"{what} has more than {MAX_CELLS:,} cells, which is the limit. "
            "Use fewer rows or columns."
        )
