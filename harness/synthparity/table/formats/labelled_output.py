"""Writing SPSS and Stata files with labels and declared missing values."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from synthparity.errors import InputError
from synthparity.table import labels, scales
from synthparity.table.formats.labelled import FLAGS
from synthparity.table.formats.text_output import as_text, refuse_nul, spelt
from synthparity.table.notes import NO_NOTES, TAG_OF, Notes, notes_of

_STATA_INTEGER = 2_147_483_620
_STATA_WORDS = re.compile(
    r"_all|_b|byte|_coef|_cons|double|float|if|in|int|long|_n|_N|_pi|_pred|_rc|_skip|str\d+|strL"
    r"|using|with"
)
_SPSS_WORDS = re.compile(r"all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with", re.IGNORECASE)
_SPSS_LABEL_BYTES = 120


def write(frame: pd.DataFrame, path: Path) -> None:
    """Write a .sav or .dta file. A name that the format forbids is kept as the column's label."""
    import pyreadstat

    stata = path.suffix.lower() == ".dta"
    given, columns, notes = notes_of(frame), {}, {}
    names = _legal_names([str(key) for key in frame.columns], stata)
    measures = {}
    for name, (key, cells) in zip(names, frame.reset_index(drop=True).items(), strict=True):
        note = given.get(str(key), NO_NOTES)
        if name != str(key) and not note.label:
            note = replace(note, label=str(key))
        columns[name], notes[name] = _stored(cells, note, stata)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            measures[name] = "ordinal" if cells.dtype.ordered else "nominal"
    options: dict[str, Any] = {
        "column_labels": [_cut(note.label, 320 if stata else 255) for note in notes.values()],
        "variable_value_labels": {
            name: {
                TAG_OF.get(code, code) if stata else code: text for code, text in note.value_labels
            }
            for name, note in notes.items()
            if note.value_labels
        },
    }
    if stata:
        tags = {
            name: [TAG_OF[code] for code in note.missing if code in TAG_OF]
            for name, note in notes.items()
        }
        options["missing_user_values"] = {name: used for name, used in tags.items() if used}
        for name in options["missing_user_values"]:
            columns[name] = columns[name].astype(object).replace(TAG_OF)
    else:
        options["variable_measure"] = measures
        options["missing_ranges"] = {
            name: declared
            for name, note in notes.items()
            if (declared := _spss_missing(columns[name], note))
        }
    try:
        writer = pyreadstat.write_dta if stata else pyreadstat.write_sav
        writer(pd.DataFrame(columns), path, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        raise InputError(
            f"A {path.suffix} file cannot hold this table's values or labels. Write .parquet."
        ) from None


def _legal_names(names: Sequence[str], stata: bool) -> list[str]:
    legal: list[str] = []
    taken = set()
    for name in names:
        stem = re.sub(r"\W" if stata else r"[^\w.@#$]|\.$", "_", name)
        reserved = (_STATA_WORDS if stata else _SPSS_WORDS).fullmatch(stem)
        if reserved or not (stem[:1].isalpha() or (stata and stem[:1] == "_")):
            stem = f"v{stem}"
        for number in count(1):
            suffix = f"_{number}" if number > 1 else ""
            chosen = f"{_cut(stem, (32 if stata else 64) - len(suffix))}{suffix}"
            folded = chosen if stata else chosen.lower()
            if folded not in taken and (chosen == name or chosen not in names):
                break
        taken.add(folded)
        legal.append(chosen)
    return legal


def _cut(text: str | None, n_bytes: int) -> str | None:
    return text and text.encode()[:n_bytes].decode(errors="ignore")


def _stored(cells: pd.Series, notes: Notes, stata: bool) -> tuple[pd.Series, Notes]:
    form = scales.form_of(cells)
    if form is None:
        refuse_nul(as_text(cells), cells.name)
    if cells.dtype.kind == "b" or infer_dtype(cells) == "boolean":
        flags = cells.astype("boolean").to_numpy(float, na_value=np.nan)
        return _numbers(flags), Notes(notes.label, tuple(FLAGS.items()))
    if isinstance(cells.dtype, pd.CategoricalDtype) or infer_dtype(cells) == "mixed-integer":
        codes, levels = labels.distinct(cells, str(cells.name))
        if stata or all(len(spelt(level).encode()) <= _SPSS_LABEL_BYTES for level in levels):
            return _coded(codes, levels, notes, stata)
    elif form in ("real", "integer", "decimal"):
        scale, numbers, _ = scales.measure(cells, form)
        if scale.exact is None:
            numbers = numbers.astype(scale.storage).astype(float) if form == "real" else numbers
            pairs = (pair for pair in notes.value_labels if not isinstance(pair[0], str))
            kept = tuple(pair for pair in pairs if not stata or pair[0] % 1 == 0)
            return _numbers(numbers), replace(notes, value_labels=kept)
    elif form in ("day", "instant") and cells.notna().any():
        scale, numbers, _ = scales.measure(cells, form)
        if scale.steps_per_day == 1:
            days = scales.to_cells(numbers, replace(scale, form="day"), np.dtype(object), 0)
            return pd.Series(days), Notes(notes.label)
        if scale.steps_per_day <= 86_400:
            naive = scales.to_cells(numbers, replace(scale, zone=None), np.dtype("M8[us]"), None)
            return pd.Series(naive), Notes(notes.label)
    elif form == "time":
        return pd.Series(cells.to_numpy(object, na_value=None)), Notes(notes.label)
    texts = pd.Series(as_text(cells).fill_null("").to_pylist(), dtype=object)
    pairs = (pair for pair in notes.value_labels if isinstance(pair[0], str) and not stata)
    missing = tuple(code for code in notes.missing if isinstance(code, str))
    return texts, Notes(notes.label, tuple(pairs), missing)


def _numbers(numbers: np.ndarray) -> pd.Series:
    """Whole numbers go as integers where they fit, so that they are shown without decimals."""
    seen = numbers[~np.isnan(numbers)]
    if len(seen) and (seen % 1 == 0).all() and np.abs(seen).max() <= _STATA_INTEGER:
        return pd.Series(numbers).astype("Int32")
    return pd.Series(numbers)


def _coded(
    codes: np.ndarray, levels: list[Any], notes: Notes, stata: bool
) -> tuple[pd.Series, Notes]:
    """Give each level the code that it had in the input, or else an unused one."""
    old = {text: code for code, text in notes.value_labels}
    chosen = [old.get(level, level if type(level) is int else None) for level in levels]
    texts = [spelt(level) for level in levels]
    if any(isinstance(code, str) for code in chosen) and not stata:
        chosen = [text if code is None else code for code, text in zip(chosen, texts, strict=True)]
        cells = pd.Series(np.array([*chosen, ""], object)[codes], dtype=object)
        return cells, replace(notes, value_labels=tuple(zip(chosen, texts, strict=True)))
    known = [code for code in chosen if code is not None]
    usable = all(
        not isinstance(code, str)
        and (not stata or code % 1 == 0)
        and (abs(code) <= _STATA_INTEGER or code in TAG_OF)
        for code in known
    )
    # These formats order levels by code.
    if not usable or known != sorted(known):
        chosen, known, notes = [None] * len(levels), [], Notes(notes.label)
    declared = [*notes.missing, *(high for _, high in notes.missing_ranges)]
    taken = [x for x in (*known, *declared) if not isinstance(x, str) and x < _STATA_INTEGER]
    fresh = count(int(max(taken, default=0)) + 1)
    numbers = [next(fresh) if code is None else code for code in chosen]
    pairs = tuple(zip(numbers, texts, strict=True))
    return _numbers(labels.recode(codes, numbers)), replace(notes, value_labels=pairs)


def _spss_missing(cells: pd.Series, notes: Notes) -> list[Any]:
    """SPSS holds three values, or one range and one value. A range must take in no answer."""
    if len(notes.missing) > 3 and not notes.missing_ranges and is_numeric_dtype(cells):
        codes, answers = sorted(notes.missing), cells[~cells.isin(notes.missing)]
        for run, rest in ((codes, []), (codes[:-1], codes[-1:]), (codes[1:], codes[:1])):
            if not answers.between(run[0], run[-1]).any():
                return [{"lo": run[0], "hi": run[-1]}, *rest]
    return [*({"lo": low, "hi": high} for low, high in notes.missing_ranges), *notes.missing]
