"""Finding, auditing and packing the best release that meets a policy."""

import json
import secrets
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import pandas as pd
import tomlkit

from synthparity.api import release_folders as folders
from synthparity.api.auditing import Audit, audit
from synthparity.api.gathering import gather
from synthparity.api.outcome import FILES
from synthparity.api.pairing import Columns
from synthparity.api.release_folders import OWNER, PLAN, POLICY, SHARE, SPEC, Release
from synthparity.api.release_trials import Bench, Drawn, draw, rows_to_search
from synthparity.api.synthesis import Source, Synthesizer, as_spec
from synthparity.auditing import policy as policies
from synthparity.auditing.evidence import Evidence, splits
from synthparity.auditing.policy import Policy, as_policy
from synthparity.auditing.release import record as records
from synthparity.auditing.release.candidates import Choices
from synthparity.auditing.release.choice import Tried, finalists, search
from synthparity.auditing.release.record import FileType, Record
from synthparity.errors import InputError, unknown
from synthparity.spec import Spec
from synthparity.spec.columns import real_columns
from synthparity.spec.files import dump_spec, load_spec
from synthparity.table import encode
from synthparity.table.files import as_frame
from synthparity.verdict import SEVERITY

FORMAT = 1

_MOST_DRAWS = 20
_MOST_CLOSEST = 3


def release(
    original: Source,
    spec: Spec | str | Path | None = None,
    *,
    target: str | None = None,
    keys: Columns | None = None,
    policy: Policy | str | Path | None = None,
    seed: int | None = None,
    file_type: FileType = "csv",
    accept_review: str | None = None,
    umap: bool = False,
    out: str | Path | None = None,
) -> Release:
    """Find the most useful synthesis that meets a policy, audit its very bytes, and pack them.

    Parameters
    ----------
    original
        A DataFrame or a file.
    spec
        Whatever it sets is kept. The method, leaf size, smoothing and visit order that it leaves
        open are searched, and relations found in the data are added as constraints.
    target, keys, policy, umap
        As for :func:`audit`.
    seed
        By default 128 random bits. It is stored in the owner's folder alone.
    file_type
        Of the shared data: ``"csv"``, ``"tsv"`` or ``"parquet"``.
    accept_review
        Who accepts a verdict of ``review``, and why; this is recorded. A ``fail`` cannot be
        accepted. To read the report first, accept it with :func:`remake`.
    out
        Gets the report, the folder ``owner`` and, only if the data may be shared, ``share``.

    Examples
    --------
    >>> original = pd.DataFrame({"age": [30, 40, 50] * 400, "smokes": [True, False] * 600})
    >>> made = release(original, seed=1)
    >>> made.verdict, made.tables[0].shape
    ('pass', (1200, 2))
    """
    inputs = [given for given in (original, spec, policy) if isinstance(given, str | Path)]
    out = None if out is None else Path(out).expanduser()
    reason = folders.checked_reason(accept_review)
    if file_type not in get_args(FileType):
        raise unknown("file type", file_type, get_args(FileType))
    if out is not None:
        folders.check_out(out, inputs)
    spec, policy = as_spec(spec), as_policy(policy)
    seed = spec.seed if seed is None else seed
    spec = spec.changed(seed=secrets.randbits(128) if seed is None else seed)
    frame = as_frame(original, spec.read)
    evidence = _evidence(frame, spec, target, keys, policy)
    with folders.staging(out, inputs) as scratch:
        rows, reserved = rows_to_search(evidence)
        settings = {n: getattr(evidence, n) for n in ("target", "keys", "cont_na", "policy")}
        bench = Bench(
            frame.iloc[rows], evidence.original.take(rows), len(rows) / len(frame), settings
        )
        tried = search(Choices(evidence.original, spec, evidence.target), bench)
        finals = _finals(tried, frame, evidence, scratch, file_type)
        best = min(finals, key=lambda final: SEVERITY.index(final.audit.verdict))
        best.folder.rename(scratch / SHARE)
        for final in finals:
            shutil.rmtree(final.folder, ignore_errors=True)
        _write_settings(scratch / OWNER, best.drawn, policy)
        source = Path(original).expanduser() if isinstance(original, str | Path) else None
        record = Record(
            verdict=best.audit.verdict,
            shared=False,
            file_type=file_type,
            original=records.table_hash(encode(frame, spec.columns)),
            original_file=None if source is None else records.file_hash(source),
            share=records.folder_hashes(scratch / SHARE),
            versions=records.versions(),
        )
        result = _result(best, finals, tried, {"rows": len(rows), "reserved": reserved})
        made = folders.conclude(scratch, result, record, reason, best.drawn.frames, best.drawn.spec)
    made = replace(made, _audit=best.audit)
    if umap:
        made = made.with_umap()
        if out is not None:
            made.save(out, inputs)
    return made


def remake(
    original: Source,
    owner: str | Path,
    *,
    accept_review: str | None = None,
    out: str | Path | None = None,
) -> Release:
    """Make a release again, byte for byte, from the original and the owner's folder.

    Nothing is searched or audited again: the files must have the hashes of those that were. So
    ``accept_review`` accepts the very files that the owner's report describes.

    Examples
    --------
    >>> import tempfile
    >>> original = pd.DataFrame({"age": [30, 40, 50] * 400, "smokes": [True, False] * 600})
    >>> with tempfile.TemporaryDirectory() as out:
    ...     first = release(original, out=out)
    ...     remake(original, f"{out}/owner").tables[0].equals(first.tables[0])
    True
    """
    owner, out = Path(owner).expanduser(), None if out is None else Path(out).expanduser()
    inputs = [original] if isinstance(original, str | Path) else []
    reason, record = folders.checked_reason(accept_review), records.read_record(owner)
    for path in (owner / name for name in (SPEC, POLICY, PLAN, FILES[0])):
        if not path.is_file() or records.file_hash(path) != record.owner.get(path.name):
            raise InputError(f"{path} is missing or was changed. Restore it from a backup.")
    result = json.loads((owner / FILES[0]).read_text("utf-8"))
    if (result["verdict"], result["shared"]) != (record.verdict, record.shared):
        raise InputError(f"{owner / records.NAME} was changed. Restore it from a backup.")
    if out is not None:
        folders.check_out(out, inputs, record)
    spec = load_spec(owner / SPEC)
    frame = as_frame(original, spec.read)
    if records.table_hash(encode(frame, spec.columns)) != record.original:
        raise InputError("This is not the table from which the release was made. Give that one.")
    fitted = Synthesizer(spec).fit(frame)
    frames = [fitted.sample(number=number) for number in range(spec.m)]
    with folders.staging(out, inputs) as scratch:
        folders.write_share(scratch / SHARE, frames, spec, fitted.plan, record.file_type)
        if records.folder_hashes(scratch / SHARE) != record.share:
            raise _not_remade(record.versions)
        for name in (SPEC, POLICY, PLAN):
            shutil.copy(owner / name, scratch / OWNER / name)
        return folders.conclude(scratch, result, record, reason, frames, spec)


def _not_remade(then: Mapping[str, str]) -> InputError:
    now = records.versions()
    other = [f"{name} {version}" for name, version in then.items() if now.get(name) != version]
    remedy = (
        f"Use {', '.join(other)}." if other else "Use the same file, on the same kind of machine."
    )
    return InputError(f"The files differ from those audited, so none was written. {remedy}")


def _evidence(
    frame: pd.DataFrame, spec: Spec, target: str | None, keys: Columns | None, policy: Policy
) -> Evidence:
    """Encode the original, and refuse what no candidate could mend."""
    if not spec.protect:
        raise InputError("A release is always protected. Remove `protect` from the spec.")
    # The original stands in for a release, which brings the audit's own checks of the arguments.
    evidence = gather(frame, frame, None, target, keys, policy, spec, None).evidence
    schema = evidence.original.schema
    modelled = {column.name for column in evidence.columns}
    if real := [*spec.keep, *modelled.intersection(real_columns(spec, schema))]:
        raise InputError(
            f"`{min(real)}` is not synthesized, and a release holds no real column. Synthesize "
            "it, or drop it from the table."
        )
    if not splits(evidence.original, evidence.rng()):
        raise InputError("The table has fewer than ten people, too few to test a release on.")
    return evidence


@dataclass(frozen=True, eq=False)
class _Final:
    """A candidate refitted on all rows: its files, and their audit."""

    tried: Tried
    drawn: Drawn
    folder: Path
    audit: Audit


def _finals(
    tried: Sequence[Tried],
    frame: pd.DataFrame,
    evidence: Evidence,
    scratch: Path,
    file_type: str,
) -> list[_Final]:
    """Refit and audit the finalists in turn, until one passes."""
    if (obstacle := tried[0].obstacle) is not None:
        raise InputError(obstacle)
    hopeful, finals = finalists(tried), []
    # With no hope of a pass, the owner should still get a review to decide on, if there is one.
    closest = [entry for entry in tried if entry.verdict == "review"][:_MOST_CLOSEST] or tried[:1]
    for number, entry in enumerate(hopeful or closest):
        drawn, folder = draw(frame, entry.spec, evidence, _MOST_DRAWS), scratch / f"final-{number}"
        paths = folders.write_share(folder, drawn.frames, drawn.spec, drawn.plan, file_type)
        read = [folders.read_back(path, drawn.frames[0], drawn.spec) for path in paths]
        # Through its file, so that the audit's own remake proves what the owner will keep.
        (scratch / OWNER / SPEC).write_text(dump_spec(drawn.spec), "utf-8")
        outcome = audit(
            frame,
            read,
            target=evidence.target,
            keys=evidence.keys,
            policy=evidence.policy,
            spec=scratch / OWNER / SPEC,
        )
        finals.append(_Final(entry, drawn, folder, outcome))
        if outcome.verdict == "pass" or (outcome.verdict == "review" and not hopeful):
            break
    return finals


def _write_settings(owner: Path, drawn: Drawn, policy: Policy) -> None:
    texts = {
        SPEC: dump_spec(drawn.spec),
        POLICY: tomlkit.dumps({"format": policies.FORMAT, **policy.model_dump()}),
        PLAN: f"{drawn.plan}\n",
    }
    for name, text in texts.items():
        (owner / name).write_text(text, "utf-8")


def _result(
    best: _Final, finals: Sequence[_Final], tried: Sequence[Tried], searched: Mapping[str, Any]
) -> dict[str, Any]:
    """Give the audit's result, with the story of the choice."""
    audited = {final.tried: final.audit.verdict for final in finals}
    candidates = [
        {**entry.to_dict(), "audit": audited.get(entry), "chosen": entry is best.tried}
        for entry in tried
    ]
    remark = f"Candidates tried: {len(tried)}. The choice: {best.tried.name}."
    if len(finals) > 1:
        remark += f" {len(finals)} were audited, as the first did not pass."
    return {
        **best.audit.result,
        "format": FORMAT,
        "command": "release",
        "remarks": [*best.audit.result["remarks"], remark],
        "search": {**searched, "draws": best.drawn.draws},
        "candidates": candidates,
        "enforced": list(dict.fromkeys(relation.words for relation in best.drawn.enforced)),
        # The plan's own notes quote constraints, and so real values.
        "changes": replace(best.drawn.plan, notes=()).changes().splitlines()[1:],
    }
