"""``synthparity audit``."""

from pathlib import Path

from synthparity.cli.judging import NO_EXPORTS, Exports, add_map
from synthparity.cli.options import NO_OPTIONS, SpecOptions, split_names


def command(
    original: Path,
    /,
    *synthetic: Path,
    holdout: Path | None = None,
    target: str | None = None,
    keys: str | None = None,
    policy: Path | None = None,
    baseline: Path | None = None,
    umap: bool = True,
    out: Path = Path("audit"),
    exports: Exports = NO_EXPORTS,
    options: SpecOptions = NO_OPTIONS,
) -> int:
    """Judge whether a release made by any tool is valid, useful and safe to share.

    Parameters
    ----------
    original
        The real table from which the release was made.
    synthetic
        Every file that will be shared.
    holdout
        Real rows, split off at random, that the synthesizer never saw. Without them, or the
        --spec and --seed that remake the release, the best verdict is review.
    target
        The column that models predict.
    keys
        What an attacker knows of a person, as A,B. Suggested by default.
    policy
        A TOML file of thresholds.
    baseline
        The result.json of an accepted release. A release that is worse fails.
    umap
        Add a map of both tables to the report, once the verdict is out.
    out
        The folder for report.html and result.json.
    """
    from synthparity.api.auditing import audit

    inputs = options.inputs(original, *synthetic, holdout, policy, baseline)
    exports.check(out, inputs)
    outcome = audit(
        original,
        list(synthetic),
        holdout,
        target=target,
        keys=split_names(keys),
        policy=policy,
        spec=options.load(),
        baseline=baseline,
    )
    status = exports.finish(outcome, out, inputs)
    if umap:
        add_map(outcome, out, inputs)
    return status
