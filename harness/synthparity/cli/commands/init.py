"""``synthparity init``."""

from pathlib import Path

from synthparity.cli.options import NO_OPTIONS, SpecOptions
from synthparity.cli.terminal import say
from synthparity.errors import InputError


def command(
    data: Path, /, *, out: Path = Path("spec.toml"), options: SpecOptions = NO_OPTIONS
) -> None:
    """Print a codebook of a table, and write a commented spec to edit.

    Parameters
    ----------
    data
        The original table.
    out
        The spec file to write, or a folder for spec.toml. An edited spec is never replaced.
    """
    from synthparity.api.codebook import codebook
    from synthparity.table.output import check_target, whole_file

    out = out / "spec.toml" if out.is_dir() or not out.suffix else out
    inputs = options.inputs(data)
    check_target(out, inputs)
    book = codebook(data, options.load())
    text = book.spec_text().encode()
    if out.exists() and out.read_bytes() != text:
        raise InputError(f"{out} exists and may hold your edits. Delete it or give another --out.")
    with whole_file(out, inputs) as scratch:
        scratch.write_bytes(text)
    say(f"{book}\n\nWrote {out}")
