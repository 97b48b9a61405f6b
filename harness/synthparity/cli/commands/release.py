"""``synthparity release``."""

from pathlib import Path
from typing import Literal

from synthparity.cli.judging import NO_EXPORTS, Exports, add_map
from synthparity.cli.options import NO_OPTIONS, SpecOptions, split_names
from synthparity.cli.terminal import say
from synthparity.errors import InputError


def command(
    data: Path,
    /,
    *,
    target: str | None = None,
    keys: str | None = None,
    policy: Path | None = None,
    file_type: Literal["csv", "tsv", "parquet"] | None = None,
    accept_review: str | None = None,
    remake: Path | None = None,
    umap: bool = True,
    out: Path = Path("release"),
    exports: Exports = NO_EXPORTS,
    options: SpecOptions = NO_OPTIONS,
) -> int:
    """Find, audit and pack the most useful synthetic release that meets a policy.

    Parameters
    ----------
    data
        The original table.
    target
        The column that models predict.
    keys
        What an attacker knows of a person, as A,B. Suggested by default.
    policy
        A TOML file of thresholds.
    file_type
        Of the shared data; csv by default.
    accept_review
        Share although the verdict is review. Say who accepts it and why; this is recorded.
    remake
        The owner's folder of an earlier run, whose files are made again byte for byte.
    umap
        Add a map of both tables to the report, once the verdict is out.
    out
        The folder for the report, for owner/ and, if the data may be shared, for share/.
    """
    from synthparity.api import releasing

    inputs = options.inputs(data, policy)
    exports.check(out, inputs)
    for path in filter(None, (exports.junit, exports.markdown)):
        if any(path.resolve().is_relative_to((out / f).resolve()) for f in ("share", "owner")):
            raise InputError("--junit and --markdown must lie outside share/ and owner/.")
    if remake is None:
        made = releasing.release(
            data,
            options.load(),
            target=target,
            keys=split_names(keys),
            policy=policy,
            file_type=file_type or "csv",
            accept_review=accept_review,
            out=out,
        )
    elif options != NO_OPTIONS or any((target, keys, policy, file_type)):
        raise InputError(
            "--remake takes every setting from the owner's folder. Give only the data, --out and "
            "--accept-review with it."
        )
    else:
        made = releasing.remake(data, remake, accept_review=accept_review, out=out)
    exports.write(made)
    say(f"{made}\nReport: {out / 'report.html'}")
    if made.tables:
        say(f"To share: {out / 'share'}")
    if umap and remake is None:
        add_map(made, out, inputs)
    return made.exit_status
