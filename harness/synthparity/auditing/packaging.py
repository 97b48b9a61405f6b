"""What a release carries besides the cells that are compared, and the columns that it lacks."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from synthparity.auditing.evidence import Evidence
from synthparity.auditing.judging import Question, critical, listing
from synthparity.auditing.real_values import personal_values
from synthparity.measures.nearest import Space
from synthparity.measures.statistic import unmeasured_columns
from synthparity.table import Table, labels
from synthparity.table.notes import NO_NOTES, notes_of, with_notes
from synthparity.table.rarity import level_holders, people_of
from synthparity.verdict import FEWEST_PEOPLE, Check, Verdict, worst

_SHORTEST = 4
"""A shorter identifier inside other text is more likely an accident."""
_TOKEN = re.compile(r"[\w@+-]+(?:\.[\w@+-]+)*")

HIDDEN = Question(
    "hidden_content",
    "disclosure",
    "Findings in extra columns, unused labels, the index and metadata",
    "Remove it before the file is shared; a CSV of the original's columns carries none.",
)
COLUMNS = Question(
    "columns",
    "validity",
    "Columns of the original that the release lacks",
    "Add them, or drop them from the original too.",
)

Finding = tuple[Verdict, str]


@dataclass(frozen=True, eq=False, repr=False)
class Package:
    """A release as it was given, the position there of each original column, and its encoding."""

    frame: pd.DataFrame
    places: Mapping[str, int]
    table: Table


def columns(lost: Sequence[str]) -> Check:
    """Judge the original's columns that a release lacks."""
    words = f"The release lacks {listing(lost)}." if lost else "The release has every column."
    return COLUMNS.count(len(lost), 0, words, columns=list(lost))


def hidden_content(evidence: Evidence, packages: Sequence[Package], index: pd.Index) -> Check:
    """Search what the other checks cannot see. ``index`` is the original's."""
    secrets = _Secrets(evidence)
    found = list(
        dict.fromkeys(
            finding
            for package in packages
            for search in (
                _extra_columns(package, secrets),
                _new_labels(package, secrets),
                _unused_labels(package, secrets),
                _index(package, secrets, evidence, index),
                _metadata(package, secrets),
            )
            for finding in search
        )
    )
    if not found:
        return HIDDEN.count(0, 0, "No extra column, unused label or metadata gives anything away.")
    verdict = worst(verdict for verdict, _ in found)
    words = " ".join([words for own, words in found if own == verdict][:3])
    return HIDDEN.answer(verdict, words, **HIDDEN.count(len(found), 0, "").figures)


class _Secrets:
    """The real identifiers, free text and rare labels."""

    def __init__(self, evidence: Evidence) -> None:
        self._real, self._people = evidence.real, people_of(evidence.real)

    def rare(self, name: str) -> np.ndarray:
        """Flag the levels of a factor that one or two real people hold."""
        holders = level_holders(self._real.schema[name], self._real[name], self._people)
        return (holders > 0) & (holders < FEWEST_PEOPLE)

    def identifiers_among(self, values: Iterable[Any]) -> int:
        """Count the values that are a real identifier, or text that holds one."""
        return sum(
            bool(self._personal) and not self._personal.isdisjoint(_readings(value))
            for value in values
        )

    @cached_property
    def _personal(self) -> set[Any]:
        return {
            _folded(value)
            for column in unmeasured_columns(self._real.schema)
            for value in column.cells(personal_values(column, self._real[column.name])).tolist()
        }

    def rare_label_in(self, text: str) -> bool:
        """Tell whether some text quotes a rare label of any column."""
        return any(
            isinstance(label := column.levels[at], str)
            and len(label) >= _SHORTEST
            and (column.kind == "text" or not label.isdigit())
            and label in text
            for column in self._real.schema
            if column.levels is not None
            for at in np.flatnonzero(self.rare(column.name))
        )

    def held(self, name: str) -> np.ndarray:
        """Flag the levels of a factor that any real person holds."""
        return level_holders(self._real.schema[name], self._real[name]) > 0


def _folded(value: Any) -> Any:
    meant = labels.meaning(value)
    return meant.casefold() if isinstance(meant, str) else meant


def _readings(value: Any) -> Iterator[Any]:
    yield _folded(value)
    if isinstance(value, str):
        yield from (_folded(token) for token in _TOKEN.findall(value) if len(token) >= _SHORTEST)


def _new_labels(package: Package, secrets: _Secrets) -> Iterator[Finding]:
    """Find identifiers that are respelt, set in other text, or put in another column."""
    for column in (column for column in package.table.schema if column.is_factor):
        used = level_holders(column, package.table[column.name]) > 0
        new = [
            (column.levels or ())[at] for at in np.flatnonzero(used & ~secrets.held(column.name))
        ]
        if secrets.identifiers_among(x for x in new if isinstance(labels.meaning(x), str)):
            yield "fail", f"Text in `{column.name}` quotes real identifiers."


def _extra_columns(package: Package, secrets: _Secrets) -> Iterator[Finding]:
    """An extra column's name is not shown, as it may itself be a real value."""
    for at in sorted(set(range(package.frame.shape[1])) - set(package.places.values())):
        cells = package.frame.iloc[:, at]
        _, found = labels.distinct(cells, f"number {at + 1}")
        if not found:
            continue
        where = f"Column {at + 1} of the release is not in the original"
        # Small numbers equal some serial number by accident.
        numbers = pd.api.types.is_numeric_dtype(cells)
        if secrets.identifiers_among(found) > numbers * max(len(found) / 2, 20):
            yield "fail", f"{where}, and holds real identifiers."
        else:
            yield "review", f"{where}, so nothing shows that it is safe."


def _unused_labels(package: Package, secrets: _Secrets) -> Iterator[Finding]:
    notes = notes_of(package.frame)
    for column in package.table.schema:
        if (at := package.places.get(column.name)) is None:
            continue
        name, dtype = column.name, package.frame.dtypes.iloc[at]
        own = notes.get(str(package.frame.columns[at]), NO_NOTES)
        listed = [*getattr(dtype, "categories", ()), *own.levels]
        texts = [text for _, text in own.value_labels]
        if column.is_personal:
            if secrets.identifiers_among([*listed, *texts, *(c for c, _ in own.value_labels)]):
                yield "fail", f"The list of labels of `{name}` holds real identifiers or text."
        elif column.is_factor and (listed := listed + texts):
            unused = secrets.rare(name) & (level_holders(column, package.table[name]) == 0)
            places = [place for place in map(column.find_level, listed) if place is not None]
            # A list with labels that nobody holds is a codebook, and says nothing of anyone.
            if (
                unused[places].any()
                and len(places) == len(listed)
                and secrets.held(name)[places].all()
            ):
                words = f"`{name}` lists an unused label that one or two real people hold"
                yield "review", f"{words}, which gives them away unless the list is public."


def _index(
    package: Package, secrets: _Secrets, evidence: Evidence, real_index: pd.Index
) -> Iterator[Finding]:
    index = package.frame.index
    if index.equals(pd.RangeIndex(len(index))):
        return
    if index.names != [None] or not pd.api.types.is_integer_dtype(index):
        values = [x for level in range(index.nlevels) for x in index.unique(level).tolist()]
        if secrets.identifiers_among(values) or index.isin(real_index).any():
            yield "fail", "The release's index holds real identifiers."
        else:
            yield "review", "The release's index holds values, so nothing shows that it is safe."
    elif real_index.is_unique and _points_at_sources(package, evidence, real_index):
        yield "fail", "The release's index tells which real row each row came from."


def _points_at_sources(package: Package, evidence: Evidence, real_index: pd.Index) -> bool:
    """Tell whether rows are closer to the real row of their own index than to the next one's."""
    sources = real_index.get_indexer(package.frame.index)
    if (linked := sources >= 0).sum() < 10:
        return False
    space = Space(evidence.original, evidence.cont_na)
    real, made, sources = space(evidence.original), space(package.table)[linked], sources[linked]
    own, beside = (
        np.minimum(np.abs(real[rows] - made), 1).sum(axis=1)
        for rows in (sources, (sources + 1) % len(real))
    )
    gain = beside - own
    return bool(gain.sum() > critical(1) * np.linalg.norm(gain))


def _metadata(package: Package, secrets: _Secrets) -> Iterator[Finding]:
    notes = notes_of(package.frame)
    ours = with_notes(pd.DataFrame(), notes).attrs
    foreign = {str(key): value for key, value in package.frame.attrs.items() if key not in ours}
    texts = [note.label for note in notes.values() if note.label]
    if foreign:
        texts.append(json.dumps(foreign, default=str, ensure_ascii=False, skipkeys=True))
        yield (
            "review",
            "The release carries metadata or other sheets, so nothing shows that it is safe.",
        )
    # A year in a variable's label may equal a serial number.
    words = [re.sub(r"\b(19|20)\d\d\b", "", text) for text in texts]
    if secrets.identifiers_among(words) or (foreign and secrets.rare_label_in(texts[-1])):
        yield "fail", "The release's metadata or other sheets hold real identifiers or rare labels."
