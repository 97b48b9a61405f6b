"""The two folders of a release: one to share, and one that stays with the owner."""

import datetime as dt
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from synthparity.api.auditing import Audit
from synthparity.api.outcome import FILES, Outcome, check_reportable
from synthparity.auditing.release import leaflets
from synthparity.auditing.release.record import NAME, Acceptance, Record, folder_hashes, read_record
from synthparity.errors import InputError
from synthparity.spec import Plan, Spec
from synthparity.table import ColumnSettings, ReadSettings, encode
from synthparity.table.files import read_table, write_table
from synthparity.table.notes import Notes, notes_of, with_notes
from synthparity.table.output import Inputs, check_folder, whole_folder

SHARE, OWNER = "share", "owner"
SPEC, POLICY, PLAN = "spec.toml", "policy.toml", "plan.txt"


@dataclass(frozen=True, eq=False, repr=False)
class Release(Outcome):
    """The outcome of ``release``. Unlike its folder to share, the object is confidential.

    Attributes
    ----------
    tables
        The tables to share: none unless the verdict is ``pass`` or an accepted ``review``.
    spec
        The Spec that remakes them. With its seed it is as confidential as the original.
    """

    tables: tuple[pd.DataFrame, ...]
    spec: Spec
    _audit: Audit | None = None

    def with_umap(self) -> "Release":
        """Give the same outcome with a map of both tables. A remade one stays as it is."""
        if self._audit is None:
            return self
        return replace(self, result={**self.result, "umap": self._audit.with_umap().result["umap"]})


def check_out(out: Path, inputs: Inputs, same: Record | None = None) -> None:
    """Refuse a folder that holds a release other than the ``same`` one: its seed would be lost."""
    check_reportable(out, inputs)
    for name in (SHARE, OWNER):
        check_folder(out / name)
    earlier = read_record(out / OWNER) if (out / OWNER / NAME).exists() else None
    present = {path.name for path in (out / SHARE).glob("*")}
    if same and earlier == same and present <= set(same.share):
        return
    if present or (earlier.shared if earlier else any((out / OWNER).glob("*"))):
        raise InputError(
            f"{out} holds an earlier release or other files in {SHARE}/ or {OWNER}/, which will "
            "not be replaced. Choose another --out."
        )


@contextmanager
def staging(out: Path | None, inputs: Inputs) -> Iterator[Path]:
    """Give a private folder, whose content moves to ``out`` if the block succeeds."""
    with tempfile.TemporaryDirectory() if out is None else whole_folder(out, inputs) as scratch:
        (Path(scratch) / OWNER).mkdir(mode=0o700)
        yield Path(scratch)
    if out is not None:
        (out / OWNER).chmod(0o700)


def write_share(
    folder: Path, frames: Sequence[pd.DataFrame], spec: Spec, plan: Plan, file_type: str
) -> list[Path]:
    """Fill a folder with the data, a codebook and a statement. Give the paths of the data."""
    folder.mkdir()
    stems = (
        ["synthetic"] if len(frames) == 1 else [f"synthetic_{n + 1}" for n in range(len(frames))]
    )
    paths = [folder / f"{stem}.{file_type}" for stem in stems]
    for frame, path in zip(frames, paths, strict=True):
        write_table(frame, path)
    stand_ins = [column.name for column in plan.columns if column.method == "stand-in"]
    # The Spec's own settings of columns may list real labels, so only the kind is taken over.
    kinds = {
        name: ColumnSettings(kind="category")
        for name, given in spec.columns.items()
        if given.kind == "category"
    }
    whole = with_notes(pd.concat(frames, ignore_index=True), notes_of(frames[0]))
    texts = {
        "README.txt": leaflets.statement([path.name for path in paths], len(frames[0])),
        "codebook.txt": leaflets.codebook(encode(whole, kinds), stand_ins, spec.cont_na),
    }
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    return paths


def read_back(path: Path, written: pd.DataFrame, spec: Spec) -> pd.DataFrame:
    """Read a shared file as its recipient would, with the variable labels of its codebook."""
    if path.suffix == ".parquet":
        return read_table(path)
    separator = "," if path.suffix == ".csv" else "\t"
    frame = read_table(path, ReadSettings(separator=separator, decimal=".", text=spec.read.text))
    return with_notes(frame, {name: Notes(own.label) for name, own in notes_of(written).items()})


def checked_reason(reason: object) -> str | None:
    """Refuse an acceptance that gives no reason."""
    if reason is None or (isinstance(reason, str) and reason.strip()):
        return reason
    raise InputError(
        'To accept a review, say who accepts it and why: --accept-review "Name: reason".'
    )


def conclude(
    scratch: Path,
    result: Mapping[str, Any],
    record: Record,
    reason: str | None,
    frames: Sequence[pd.DataFrame],
    spec: Spec,
) -> Release:
    """Decide whether the staged files may be shared, and complete the owner's folder."""
    acceptance = record.acceptance
    if record.verdict == "review" and reason is not None and acceptance is None:
        now = dt.datetime.now(dt.UTC).isoformat(timespec="seconds")
        names = tuple(check["name"] for check in result["checks"] if check["verdict"] != "pass")
        acceptance = Acceptance(reason=reason, time=now, checks=names)
    shared = record.verdict == "pass" or (record.verdict == "review" and acceptance is not None)
    if not shared:
        shutil.rmtree(scratch / SHARE)
    result = {
        **result,
        "remarks": [*result["remarks"][: -1 if "shared" in result else None]],
        "shared": shared,
        "acceptance": acceptance and acceptance.model_dump(mode="json"),
        "files": record.share if shared else {},
    }
    result["remarks"].append(_decision(record.verdict, acceptance))
    release = Release(result, _page, tuple(frames) if shared else (), spec)
    owner = scratch / OWNER
    release.save(owner)
    for name in FILES:
        shutil.copy(owner / name, scratch / name)
    record = record.changed(shared=shared, acceptance=acceptance, owner=folder_hashes(owner))
    (owner / NAME).write_text(record.model_dump_json(indent=1) + "\n", "utf-8")
    for path in owner.iterdir():
        path.chmod(0o600)
    return release


def _decision(verdict: str, acceptance: Acceptance | None) -> str:
    share = f"Share the folder `{SHARE}` and nothing else; `{OWNER}` is as secret as the data."
    if verdict == "pass":
        return share
    if verdict == "fail":
        return "No candidate meets the policy, so there is nothing to share."
    if acceptance is not None:
        return f"The owner accepted this review at {acceptance.time}. {share}"
    return (
        "No candidate is shown to meet the policy, so there is nothing to share. To accept the "
        f'review, run `release` again with `--remake OUT/{OWNER} --accept-review "Name: reason"`.'
    )


def _page(result: Mapping[str, Any]) -> str:
    from synthparity.report.release import page

    return page(result)
