"""Reading a column of text as the numbers, dates, flags or labels that it spells."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthparity.errors import InputError, unknown
from synthparity.parallel import in_threads
from synthparity.table.formats import dates, plain
from synthparity.table.formats.plain import CODE, whole_as_integers
from synthparity.table.labels import tidied
from synthparity.table.notes import TAGGED_MISSING, Notes, with_notes
from synthparity.table.settings import ReadSettings

MISSING = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A", "\\N", ".", "?")
# Among labels these may be answers. Among numbers or dates they can only be gaps.
_GAP = (
    r"(?i)^(n\.?a\.?|n/a|nan|nat|null|nil|none|missing|unknown|[-\x{2013}\x{2014}?.]+|<na>|\\n"
    r"|#(n/a|null!|div/0!|value!|ref!|name\?|num!)|0000-00-00( 00:00:00)?)$"
)
_TAG = r"^\.[a-z]$"
_CODE_LIKE = r"^[A-Za-z]{1,3}-?\d|^\d+[A-Za-z]\d|(?i:^\(?other)"
_UNIT = r"^([-(]?)[$€£¥] ?| ?[%€](\)?)$"
_ACCOUNTING_MINUS = r"^(?:\(([^()]+)\)|([^-]+)-)$"
_SPACES = r" '\x{a0}\x{202f}\x{2019}"
_NUMBER = {
    mark: rf"^[+-]?((\d+|[1-9]\d{{0,2}}([{other}{_SPACES}]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
    r"([eE][+-]?\d+)?$|^[+-]?(?i:inf|infinity)$"
    for mark, other in (".,", ",.")
}
_FEW = 20
_HEAD = 50
_SAMPLE = 2_000


class _Undecided(InputError):
    """A column could be read in two ways. Other columns of the file may yet decide."""


class CellReader:
    """Types the columns of one file, and learns its decimal mark and date order from them.

    ``literal`` lists spellings of missing values that are labels where they stand, as in quotes.
    """

    def __init__(
        self, settings: ReadSettings, what: str, separator: str, literal: tuple[str, ...] = ()
    ) -> None:
        self.settings, self.what, self._separator = settings, what, separator
        self._literal = pa.array(literal, pa.string())
        self._gap_texts = {*MISSING, ""}
        self._missing = pa.array(self._gap_texts, pa.large_string())
        self._label_gaps = pa.array(self._gap_texts - set(literal), pa.large_string())
        self._marks: set[str] = set()
        self._day_first: set[bool] = set()
        self._notes: dict[str, Notes] = {}

    def frame(self, columns: Mapping[str, pa.Array], row_numbers: np.ndarray) -> pd.DataFrame:
        """Type every column. ``row_numbers`` are for messages."""
        for name in self.settings.text:
            if name not in columns:
                raise unknown("column", name, columns, "`text` under [read]")
        self._row_numbers = row_numbers

        def first_try(name: str) -> Any:
            try:
                return self._column(name, columns[name], last_try=False)
            except _Undecided:
                return None

        large = len(row_numbers) > _SAMPLE
        typed = in_threads(first_try, list(columns)) if large else list(map(first_try, columns))
        arrays = {
            name: self._column(name, cells, last_try=True) if array is None else array
            for (name, cells), array in zip(columns.items(), typed, strict=True)
        }
        return with_notes(pd.DataFrame(arrays, copy=False), dict(sorted(self._notes.items())))

    def _column(self, name: str, cells: pa.Array, last_try: bool) -> Any:
        as_text = name in self.settings.text
        if not as_text and (quick := self._plain(plain.prepared(cells))) is not None:
            return quick
        coded = cells.dictionary_encode()
        coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
        texts, codes = self._tidy(coded.dictionary, as_text), coded.indices
        if not as_text:
            if texts.null_count == len(texts):
                return np.full(len(cells), np.nan)
            if (typed := self._typed(name, texts, codes, last_try)) is not None:
                return typed
        return pd.array(texts.take(codes), "str")

    def _plain(self, cells: pa.ChunkedArray) -> Any:
        """Try the quick readings."""
        first = cells[:_HEAD].to_pylist()
        if not any(first):
            first = cells.filter(pc.greater(pc.binary_length(cells), 0))[:_HEAD].to_pylist()
        head = [text for text in first if text and text.strip() not in self._gap_texts]
        if not head or self.settings.missing:
            return None
        if found := plain.numbers(cells, head, self._missing, self._separator):
            self._marks.update(found[1])
            return found[0]
        if (found := plain.instants(cells, head, self._missing)) is not None:
            return found
        if len(cells) > _SAMPLE and _are_words(cells):
            return plain.labels(cells, self._label_gaps)
        return None

    def _tidy(self, raw: pa.Array, as_text: bool) -> pa.Array:
        texts = pc.utf8_trim_whitespace(raw)
        if not pc.all(pc.ascii_is_printable(texts)).as_py():
            texts = pa.array(map(tidied, texts.to_pylist()), raw.type)
        gaps = pc.equal(texts, "")
        if not as_text:
            gaps = pc.and_not(pc.is_in(texts, self._missing), pc.is_in(raw, self._literal))
            gaps = pc.or_(gaps, pc.is_in(texts, pa.array(self.settings.missing, pa.string())))
        return pc.if_else(gaps, None, texts)

    def _typed(self, name: str, texts: pa.Array, codes: pa.Array, last_try: bool) -> Any:
        """Type a column from its distinct texts; ``None`` if they are labels."""
        if not _matches(texts[:1000], r"^(\D{0,10}\d|\.[a-z]$|(?i:true|false)$)").any():
            return None
        present = pc.if_else(_matches(texts, _GAP), None, texts)
        known = present.is_valid().to_numpy(zero_copy_only=False)
        few_with_none = known.sum() <= _FEW / 2 and pc.any(pc.equal(texts, "None")).as_py()
        if few_with_none and not _matches(present, r"[.:/-]|^(True|False)$").any():
            return None  # In "None, 1, 2" the word is an answer.
        if not known.any():
            return None
        if _matches(present, "(?i)^(true|false)$")[known].all():
            flags = pc.equal(pc.utf8_lower(present), "true").take(codes)
            return pd.array(flags.to_pandas(), "boolean" if flags.null_count else bool)
        rows = codes.fill_null(-1).to_numpy()
        is_date = _matches(present, dates.DATE)
        if is_date.any():
            parsed = self._dates(name, pc.if_else(is_date, present, None), last_try)
            self._refuse_strays(name, known & parsed.isna(), is_date, rows, "dates")
            return None if parsed[known].isna().any() else parsed.take(rows, allow_fill=True)
        if (spans := dates.clock_times(present)) is not None:
            return spans.take(rows, allow_fill=True)
        return self._numbers(name, present, known, rows, last_try)

    def _dates(self, name: str, texts: pa.Array, last_try: bool) -> Any:
        readings = dates.readings(texts, name)
        if len(readings) == 1:
            self._day_first.update(order for order in readings if order is not None)
            return next(iter(readings.values()))
        order = self.settings.day_first
        if order is None and not (last_try and len(self._day_first) == 1):
            raise _Undecided(
                f"The dates in column `{name}` of {self.what} could have the day or the month "
                "first. Pass --day-first or --month-first, or set `day_first` under [read]."
            )
        return readings[min(self._day_first) if order is None else order]

    def _numbers(
        self, name: str, texts: pa.Array, known: np.ndarray, rows: np.ndarray, last_try: bool
    ) -> Any:
        if _matches(texts, CODE).any():
            return None
        many = known.sum() > _FEW
        if many:
            texts = pc.replace_substring_regex(texts, _UNIT, r"\1\2")
            texts = pc.replace_substring_regex(texts, _ACCOUNTING_MINUS, r"-\1\2")
        texts = pc.replace_substring(texts, "\N{MINUS SIGN}", "-")
        tagged = _matches(texts, _TAG)
        fits = {mark: _matches(texts, pattern) | tagged for mark, pattern in _NUMBER.items()}
        marks = [mark for mark in fits if fits[mark][known].all()]
        if not marks:
            good = max(fits.values(), key=np.sum)
            measured = good.sum() > _FEW or (good & _matches(texts, r"\.")).sum() > 1
            if measured and not _matches(texts, _CODE_LIKE)[known & ~good].all():
                self._refuse_strays(name, known & ~good, good, rows, "numbers")
            return None
        if marks == [","] and self._separator == "," and not (many or self.settings.decimal):
            return None  # Answers such as "1,2" and "1,3".
        if not _matches(texts, r"\d[.,]|[.,]\d").any():
            mark = "."
        elif len(marks) == 1:
            self._marks.add(mark := marks[0])
        else:
            mark = self._decide_mark(name, bool(_matches(texts, ",").any()), last_try)
        texts = pc.if_else(tagged, self._tag_numbers(name, texts, tagged), texts)
        groups = f"[{',' if mark == '.' else '.'}{_SPACES}]|^\\+"
        texts = pc.replace_substring(pc.replace_substring_regex(texts, groups, ""), ",", ".")
        cells = texts.take(pa.array(rows, mask=rows < 0))
        return _narrowest(pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False), cells)

    def _tag_numbers(self, name: str, texts: pa.Array, tagged: np.ndarray) -> pa.Array:
        numbers = np.zeros(len(texts), np.int64)
        numbers[tagged] = [TAGGED_MISSING[tag[1]] for tag in texts.filter(tagged).to_pylist()]
        if tagged.any():
            self._notes[name] = Notes(missing=tuple(sorted(numbers[tagged].tolist())))
        return pa.array(numbers).cast(texts.type)

    def _decide_mark(self, name: str, has_comma: bool, last_try: bool) -> str:
        if not has_comma and self._separator == ",":
            return "."
        if self.settings.decimal:
            return self.settings.decimal
        if last_try and len(self._marks) == 1:
            return min(self._marks)
        if last_try and not (has_comma or self._marks or self._separator == ";"):
            return "."
        raise _Undecided(
            f"In column `{name}` of {self.what}, the {'comma' if has_comma else 'point'} could "
            "mark decimals or thousands. Give the decimal mark with --decimal, or as `decimal` "
            "under [read]."
        )

    def _refuse_strays(
        self, name: str, stray: np.ndarray, good: np.ndarray, rows: np.ndarray, kind: str
    ) -> None:
        """One typing slip must not turn a measurement into labels, unnoticed."""
        strays = np.flatnonzero(np.append(stray, False)[rows])
        if 0 < len(strays) < np.append(good, False)[rows].sum():
            raise InputError(
                f"Column `{name}` of {self.what} holds {kind}, but also other text in "
                f"{len(strays)} of its cells, first in row {self._row_numbers[strays[0]]}. "
                "Correct those cells, or under [read] list their spellings in `missing` or the "
                "column in `text`."
            )


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    found = pc.match_substring_regex(texts, pattern)
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def _are_words(cells: pa.ChunkedArray) -> bool:
    """Say whether so much of an even sample is words or codes that the column must be labels."""
    step = len(cells) // _SAMPLE
    sample = pa.concat_arrays([chunk[::step] for chunk in cells.chunks]).drop_null()
    sample = sample.filter(~_matches(sample, f"{_GAP}|^$"))
    other = _matches(sample, f"{dates.DATE}|(?i:^(true|false|inf|infinity)$)")
    words = (_matches(sample, rf"^\pL|{CODE}") & ~other).sum()
    return bool(words > max(_FEW, 0.75 * len(sample)))


def _narrowest(numbers: np.ndarray, cells: pa.Array) -> Any:
    """Give integers too large for float64 from their digits."""
    if (np.abs(numbers) >= 2.0**53).any():
        for kind, dtype in ((pa.int64(), "Int64"), (pa.uint64(), "UInt64")):
            try:
                integers = pd.array(pc.cast(cells, kind).to_pylist(), dtype)
            except pa.ArrowInvalid:
                continue
            return integers if cells.null_count else integers.to_numpy(dtype.lower())
        if _matches(cells, r"^\d+$").sum() == len(cells) - cells.null_count:
            return pd.array(cells, "str")
    return whole_as_integers(numbers)
