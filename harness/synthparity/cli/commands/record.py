"""``synthparity record``."""

from pathlib import Path

from synthparity.cli.options import NO_OPTIONS, Cases, SpecOptions
from synthparity.cli.terminal import say


def command(
    data: Path | None = None,
    /,
    *,
    case: Cases = None,
    target: str | None = None,
    out: Path = Path("references"),
    options: SpecOptions = NO_OPTIONS,
) -> None:
    """Store what live R makes, so that `validate` can run without R.

    Parameters
    ----------
    data
        Your own table. By default, every built-in case is recorded.
    case
        A built-in case; may be repeated.
    target
        The column that models predict.
    out
        The folder to write, for `validate --references`.
    """
    from synthparity.api.validation import record

    names = record(out, data, options.load(), case=case, target=target)
    say(f"Recorded {', '.join(names)} in {out}")
    if data:
        say("These references hold real values. Keep them as confidential as the table itself.")
