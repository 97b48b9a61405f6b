"""Taking rare labels out of a column: from its cells, its categories and its file notes."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from synthparity.synth.protection.spreading import nearest
from synthparity.table import Column, Table
from synthparity.table.labels import recode
from synthparity.table.notes import NO_NOTES
from synthparity.table.rarity import POOLED_LABEL, level_holders
from synthparity.verdict import FEWEST_PEOPLE

_COMPARISONS = 2_000_000


def pool(
    original: Table, name: str, rare: np.ndarray, people: np.ndarray | None, named: Collection[int]
) -> tuple[Column, np.ndarray, str | None]:
    """Give a factor without its ``rare`` levels, its cells, and a note if any cell changed.

    ``named`` levels stay as categories because a rule speaks of them; their holders do not.
    """
    column, cells = original.schema[name], original[name]
    kept = ~rare
    kept[list(named)] = True
    is_rare = np.isin(cells, np.flatnonzero(rare))
    column, cells = with_levels(column, np.where(is_rare, np.nan, cells), kept)
    levels, rows = column.levels or (), np.flatnonzero(is_rare)
    if not len(rows):
        return column, cells, None
    is_text = all(isinstance(level, str) for level in original.schema[name].levels or ())
    if column.kind == "ordered" and not rare.all():
        common = np.flatnonzero(~rare)
        cells[rows] = (np.cumsum(kept) - 1)[nearest(common, original[name][rows])]
        how = "joined to the nearest level"
    elif is_text and (POOLED_LABEL in levels or n_people(is_rare, people) >= FEWEST_PEOPLE):
        levels = tuple(dict.fromkeys((*levels, POOLED_LABEL)))
        column, cells[rows] = replace(column, levels=levels), levels.index(POOLED_LABEL)
        how = f"pooled as {POOLED_LABEL}"
    elif len(donors := np.flatnonzero(~np.isnan(cells))):
        cells[rows] = cells[_most_alike(original, rows, donors)]
        how = "replaced by those of similar rows"
    else:
        how = "made missing"
    return column, cells, f"labels held by fewer than three people are {how}"


def with_levels(column: Column, cells: np.ndarray, kept: np.ndarray) -> tuple[Column, np.ndarray]:
    """Keep only the marked levels, which must include all that the cells use."""
    levels = tuple(level for level, keep in zip(column.levels or (), kept, strict=True) if keep)
    codes = np.nan_to_num(cells, nan=-1).astype(np.intp)
    column = _with_notes_on(replace(column, levels=levels), set(levels))
    return column, recode(codes, (np.cumsum(kept) - 1).tolist())


def without_unused(
    column: Column, cells: np.ndarray, named: Collection[int] = ()
) -> tuple[Column, np.ndarray]:
    """Drop a real column's unused categories, as they may be other people's, but for ``named``."""
    if not column.is_factor:
        return column, cells
    kept = level_holders(column, cells) > 0
    kept[list(named)] = True
    return with_levels(column, cells, kept)


def pool_codes(
    column: Column,
    cells: np.ndarray,
    codes: tuple[float, ...],
    people: np.ndarray | None,
    assigned: Collection[Any],
) -> tuple[Column, np.ndarray, str | None]:
    """Make the rare missing codes of a column of numbers plainly missing; drop rare labels."""
    if not codes and column.notes == NO_NOTES:
        return column, cells, None
    labelled = [code for code, _ in column.notes.value_labels if not isinstance(code, str)]
    holders = {code: n_people(cells == code, people) for code in {*codes, *labelled}}
    common = {code for code, count in holders.items() if count >= FEWEST_PEOPLE}
    common |= {code for code in codes if code in assigned}
    declared = tuple(code for code in column.missing_codes if code in common)
    column = _with_notes_on(replace(column, missing_codes=declared), common)
    if rare := [code for code in codes if holders[code] and code not in common]:
        note = "missing codes held by fewer than three people are made plainly missing"
        return column, np.where(np.isin(cells, rare), np.nan, cells), note
    return column, cells, None


def n_people(rows: np.ndarray, people: np.ndarray | None) -> int:
    """Count the people behind the marked rows."""
    return int(rows.sum()) if people is None else len(np.unique(people[rows]))


def _with_notes_on(column: Column, kept: set[Any]) -> Column:
    notes = column.notes
    pairs = tuple(pair for pair in notes.value_labels if not kept.isdisjoint(pair))
    spellings = kept.union(*pairs)
    missing = tuple(code for code in notes.missing if code in spellings)
    return replace(column, notes=replace(notes, value_labels=pairs, missing=missing, levels=()))


def _most_alike(original: Table, rows: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """Give each row the donor with the most equal cells, which keeps skips and nesting whole."""
    donors = donors[:: len(rows) * len(donors) // _COMPARISONS + 1]
    # A fixed scatter below 1 breaks ties, so that not every row takes the first donor.
    alike = np.arange(len(rows) * len(donors)).reshape(len(rows), -1) * 0.6180339887 % 1
    for cells in original.values:
        own, theirs = (np.nan_to_num(cells[part], nan=np.inf) for part in (rows, donors))
        alike += own[:, None] == theirs
    return donors[alike.argmax(axis=1)]
