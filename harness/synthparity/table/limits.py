"""The largest tables that are accepted. Each limit is far above real use."""

from collections.abc import Iterator
from io import BufferedIOBase
from typing import IO

from synthparity.errors import InputError

MAX_COLUMNS = 5_000
MAX_CELLS = 500_000_000
MAX_WORKBOOK_CELLS = 50_000_000
MAX_UNPACKED_BYTES = 4 * 2**30


def check_shape(n_rows: int, n_columns: int, what: str, most: int | None = None) -> None:
    """Refuse a table with too many columns or cells."""
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"{what} has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns that are to be released."
        )
    most = most or MAX_CELLS
    if n_rows * n_columns > most:
        raise InputError(
            f"{what} has more than {most:,} cells, which is the limit. Use fewer rows or columns."
        )


def check_size(n_bytes: int, what: str) -> None:
    """Refuse a file that is too large once unpacked."""
    if n_bytes > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{what} unpacks to more than {MAX_UNPACKED_BYTES / 2**30:g} GiB, which is the limit. "
            "Use fewer rows or columns."
        )


def blocks(stream: BufferedIOBase | IO[bytes], what: str) -> Iterator[bytes]:
    """Go through a stream in constant memory, stopping at the limit on its size."""
    n_bytes = 0
    while block := stream.read(2**18):
        n_bytes += len(block)
        check_size(n_bytes, what)
        yield block
