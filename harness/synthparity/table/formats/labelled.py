"""Reading SPSS, Stata and SAS files with their labels and declared missing values."""

import codecs
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from synthparity.errors import InputError
from synthparity.table import labels, scales
from synthparity.table.formats.plain import whole_as_integers
from synthparity.table.limits import check_shape, check_size
from synthparity.table.notes import TAG_OF, TAGGED_MISSING, Notes, with_notes
from synthparity.table.precision import was_single
from synthparity.table.settings import ReadSettings

FLAGS = {0: "FALSE", 1: "TRUE"}
_XPORT_RECORD = 80


def read(path: Path, settings: ReadSettings) -> pd.DataFrame:
    """Read a .sav, .zsav, .dta, .sas7bdat or .xpt file."""
    import pyreadstat

    kind = {".zsav": "sav", ".xpt": "xport"}.get(path.suffix.lower(), path.suffix.lower()[1:])
    reader = getattr(pyreadstat, f"read_{kind}")
    options: dict[str, Any] = {} if kind == "xport" else {"user_missing": True}
    if codecs.lookup(settings.encoding).name != "utf-8":
        options["encoding"] = settings.encoding
    check_size(path.stat().st_size, str(path))
    if kind == "xport" and path.stat().st_size % _XPORT_RECORD:
        raise InputError(f"{path} is cut off, or is not a SAS transport file. Export it again.")
    if kind == "dta" and _lacks_stata_end(path):
        raise InputError(f"{path} is cut off. Export it again.")
    try:
        _, meta = reader(path, metadataonly=True, **options)
        check_shape(meta.number_rows or 0, meta.number_columns, str(path))
        raw, meta = reader(path, **options)
    except pyreadstat.ReadstatError as error:
        if "encoding" in str(error):
            raise UnicodeError from None
        raise
    columns, notes = {}, {}
    for name, cells in raw.items():
        cells, notes[name] = _declared(name, cells, meta)
        ordered = meta.variable_measure.get(name) == "ordinal"
        columns[name], notes[name] = with_labels(cells, notes[name], ordered)
    return with_notes(pd.DataFrame(columns), notes)


def _lacks_stata_end(path: Path) -> bool:
    """Value labels come last, and the reader would do without them. Stata 13 on marks the end."""
    with path.open("rb") as stream:
        is_marked = stream.read(11) == b"<stata_dta>"
        stream.seek(max(path.stat().st_size - 64, 0))
        return is_marked and b"</stata_dta>" not in stream.read()


def _declared(name: str, cells: pd.Series, meta: Any) -> tuple[pd.Series, Notes]:
    value_labels = dict(meta.variable_value_labels.get(name, {}))
    ranges = [(pair["lo"], pair["hi"]) for pair in meta.missing_ranges.get(name, [])]
    missing = [low for low, high in ranges if low == high]
    form = scales.form_of(cells)
    if meta.readstat_variable_types[name] == "string":
        cells = cells.astype("str").replace("", np.nan)
    elif form in scales.DATES:
        cells = pd.to_datetime(cells).dt.as_unit("us")
    elif form == "time":
        cells = cells.where(cells.notna(), None)
    else:
        tags = {tag: _tag_code(tag) for tag in meta.missing_user_values.get(name, [])}
        cells = cells.astype(object).replace(tags) if tags else cells
        if any(hasattr(cell, "isoformat") for cell in (cells.dropna() if tags else ())):
            dated = cells.where(cells.map(lambda cell: hasattr(cell, "isoformat")))
            return pd.to_datetime(dated), Notes(meta.column_names_to_labels.get(name))
        missing += tags.values()
        value_labels = {
            _tag_code(code) if isinstance(code, str) else code: text
            for code, text in value_labels.items()
        }
        missing += [code for code in value_labels if code in TAG_OF]
        cells = pd.Series(stored_numbers(cells.to_numpy(float, na_value=np.nan)))
    return cells, Notes(
        meta.column_names_to_labels.get(name) or None,
        tuple(value_labels.items()),
        tuple(sorted(set(missing))),
        tuple((low, high) for low, high in ranges if low != high),
    )


def _tag_code(tag: str) -> int:
    # SAS has a twenty-seventh tag, the underscore.
    return TAGGED_MISSING.get(tag.lower(), TAGGED_MISSING["z"])


def stored_numbers(numbers: np.ndarray) -> Any:
    """Give doubles as the integers or single-precision numbers that they were made from."""
    typed = whole_as_integers(numbers)
    seen = numbers[np.isfinite(numbers)]
    if typed.dtype.kind == "f" and was_single(seen) and np.abs(seen).max() < 1e15:
        return numbers.astype(np.float32)
    return typed


def with_labels(cells: pd.Series, notes: Notes, ordered: bool) -> tuple[Any, Notes]:
    """Make a column a categorical of its labels, if every answer in it has a label."""
    text_of: Mapping[Any, str] = {_plain(code): text for code, text in notes.value_labels}
    notes = replace(notes, value_labels=tuple(text_of.items()))
    if not text_of or scales.form_of(cells) in scales.CLOCKED:
        return cells, notes

    def means_missing(code: Any) -> bool:
        ranges = () if isinstance(code, str) else notes.missing_ranges
        return code in notes.missing or any(low <= code <= high for low, high in ranges)

    codes, found = labels.distinct(cells, "")
    unlabelled = [_plain(code) for code in found if code not in text_of]
    if not all(map(means_missing, unlabelled)) or all(map(means_missing, text_of)):
        return cells, notes
    if text_of == FLAGS and not unlabelled:
        flags = cells.astype("boolean" if cells.hasnans else bool)
        return flags, replace(notes, value_labels=())
    added = {code: f".{TAG_OF[code]}" if code in TAG_OF else str(code) for code in unlabelled}
    text_of = {**text_of, **added}
    uses = Counter(text_of.values())
    pairs = tuple(
        (code, text_of[code] if uses[text_of[code]] == 1 else f"{text_of[code]} ({code})")
        for code in labels.in_order(text_of)
    )
    position = {code: at for at, (code, _) in enumerate(pairs)}
    positions = np.array([*(position[code] for code in found), -1])[codes]
    factor = pd.Categorical.from_codes(positions, [text for _, text in pairs], ordered)
    return factor, replace(notes, value_labels=pairs)


def _plain(code: Any) -> Any:
    code = code.item() if isinstance(code, np.generic) else code
    return int(code) if isinstance(code, float) and code.is_integer() else code
