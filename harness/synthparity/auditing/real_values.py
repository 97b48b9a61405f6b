"""Real values that point at a person: identifiers, whole columns, extremes and labels."""

from collections.abc import Iterator

import numpy as np
from scipy.special import pdtrc

from synthparity.auditing.copies import repeats_counts, row_numbers
from synthparity.auditing.evidence import Evidence
from synthparity.auditing.judging import CERTAIN, Gap, Question, listing
from synthparity.measures.statistic import unmeasured_columns
from synthparity.table import Column, Table
from synthparity.table.binning import balanced_bins, ordinary
from synthparity.table.rarity import level_holders
from synthparity.verdict import FEWEST_PEOPLE, Check, Verdict

_FILLER_ROWS = 50
"""An identifier on more rows than this, and on a tenth of them, is a filler such as "unknown"."""
_TAILS = (4, 10, 100)
"""Ten values may well hold no tie, where a column repeats one value in ten."""
_SPARSE = 0.1
_DOUBTFUL = 0.01

IDENTIFIERS = Question(
    "identifiers",
    "disclosure",
    "Cells that hold a real identifier or real free text",
    "Drop the column, or fill it with values that no real person has.",
)
PASSED_THROUGH = Question(
    "passed_through",
    "disclosure",
    "Agreement with a real column row by row, beyond chance",
    "Synthesize the column or drop it.",
)
EXTREMES = Question(
    "extremes",
    "disclosure",
    "Lone real minima and maxima that are released",
    "Synthesize with protection on, which pulls them in, or cap the columns short of them.",
)
RARE_LABELS = Question(
    "rare_labels",
    "disclosure",
    "Labels of a single real person that are released",
    "Synthesize with protection on, which pools them, or merge them into wider categories.",
)

Lone = list[tuple[str, float, float]]
"""A column, a lone value, and how often another real sample of that size would hold it."""


def personal_values(column: Column, cells: np.ndarray) -> np.ndarray:
    """Give the values of an identifier or of free text that could point at someone."""
    values, counts = np.unique(ordinary(cells), return_counts=True)
    if column.kind == "text":
        return values[counts < FEWEST_PEOPLE]
    return values[counts <= max(_FILLER_ROWS, len(cells) / 10)]


def identifiers(evidence: Evidence, release: Table) -> Check:
    """Look for real identifiers and free text. One is too many, even if chance put it there."""
    real = evidence.real
    counts = {
        c.name: int(np.isin(release[c.name], personal_values(c, real[c.name])).sum())
        for c in unmeasured_columns(real.schema)
    }
    if leaking := [name for name, count in counts.items() if count]:
        total = sum(counts.values())
        words = f"{total:,} cells of {listing(leaking)} hold real identifiers or real free text."
        return IDENTIFIERS.count(total, 0, words, columns=leaking)
    words = f"No real value of {listing(list(counts))} is released."
    return IDENTIFIERS.count(0, 0, words if counts else "No column was taken for an identifier.")


def passed_through(evidence: Evidence, release: Table) -> Check:
    """Look for a real column in the original's row order, or with exactly its values."""
    gaps = []
    for column in evidence.columns:
        name = column.name
        real, made = row_numbers([name], evidence.original, release)
        views = [(real, made)]
        if not column.is_factor:  # Tenths show it through noise or a change of units.
            cells = evidence.original[name], release[name]
            first, second = (balanced_bins(own, 10, evidence.codes[name])(own) for own in cells)
            views.append((first, second))
        gaps += [row_agreement(*view, name) for view in views]
        if repeats_counts(real, made):
            gaps.append(Gap(1.0, 0.0, f"`{name}` holds the real column's very values.", (name,)))
    fine = "No real column is passed through."
    return PASSED_THROUGH.judge(gaps, evidence.policy.passed_through, fixed=True, fine=fine)


def row_agreement(real: np.ndarray, made: np.ndarray, name: str) -> Gap:
    """Measure how much more a cell agrees with its own row than with the rows beside it.

    Two tables that are merely sorted alike agree with both equally.
    """
    rows = min(len(real), len(made))
    real, made = real[:rows], made[:rows]
    same, score = (real == made).astype(int), np.zeros(rows)
    score[1:] += same[1:] - (made[1:] == real[:-1])
    score[:-1] += same[:-1] - (made[:-1] == real[1:])
    chances = max(2 * int((real[1:] != real[:-1]).sum()), 1)
    size, error = float(score.sum() / chances), float(np.linalg.norm(score) / chances)
    words = f"`{name}` follows the real column row by row (agreement {size:.2f}; 0 is chance)."
    return Gap(size, error, words, (name,), slack=max(rows / chances, 1) ** 0.5)


def extremes(evidence: Evidence, release: Table) -> Check:
    """Count the real minima and maxima, held by one or two people, that are released exactly."""
    spared = evidence.policy.lone_extremes
    what = "real minima and maxima that one or two people hold"
    return _recurring(EXTREMES, evidence.kept(_lone_ends), evidence, release, spared, what)


def rare_labels(evidence: Evidence, release: Table) -> Check:
    """Count the labels of one real person that are released."""
    what = "labels that a single real person holds"
    return _recurring(RARE_LABELS, evidence.kept(_lone_labels), evidence, release, 0, what)


def _recurring(
    question: Question, lone: Lone, evidence: Evidence, release: Table, spared: int, what: str
) -> Check:
    """Judge whether more lone values recur in a release than in a real sample of its size."""
    rates = np.array([rate for *_, rate in lone])
    chances = -np.expm1(-rates * release.n_rows / evidence.original.n_rows)
    values = {name: np.unique(release[name]) for name in {name for name, *_ in lone}}
    shown = np.array([_holds(values[name], x) for name, x, _ in lone], bool)
    # Each threshold asks about the values that are at most so likely to recur.
    surprises = [
        pdtrc(beyond - 1, chances[chances <= chance].sum())
        for chance in np.unique(chances[shown])
        if (beyond := np.count_nonzero(shown & (chances <= chance)) - spared) > 0
    ]
    surprise = min(surprises, default=1.0) * max(len(surprises), 1)
    verdict: Verdict = "pass"
    found, expected, columns = int(shown.sum()), float(chances.sum()), []
    words = f"The release shows {found} of the {len(lone)} {what}"
    words += f"; chance would give about {expected:.0f}." if found else "."
    if surprise < _DOUBTFUL:
        # The chances are themselves rough, so certainty asks for ten times the usual odds.
        verdict = "fail" if surprise < CERTAIN / 10 else "review"
        columns = list(dict.fromkeys(lone[at][0] for at in np.argsort(chances) if shown[at]))
        words += f" Least likely are those of {listing(columns)}."
    figures = {"value": found, "interval": [found, found], "error": (found + 1) ** 0.5}
    words = words if lone else f"There are no {what}."
    return question.answer(verdict, words, **figures, yardstick=expected, columns=columns)


def _holds(rising: np.ndarray, value: float) -> bool:
    """Tell whether some sorted values have this one, but for its last digit."""
    at = int(np.searchsorted(rising, value))
    return any(abs(own - value) <= 1e-14 * abs(value) for own in rising[max(at - 1, 0) : at + 1])


def _lone_labels(evidence: Evidence) -> Lone:
    """Labels seen twice tell how often one seen once would recur (Good and Turing)."""
    found = []
    for column in (column for column in evidence.columns if column.is_factor):
        holders = level_holders(column, evidence.original[column.name], evidence.holders)
        rate = 2 * ((holders == 2).sum() + 1) / max((holders == 1).sum(), 1)
        found += [(column.name, float(at), float(rate)) for at in np.flatnonzero(holders == 1)]
    return found


def _lone_ends(evidence: Evidence) -> Lone:
    return [
        (column.name, *end)
        for column in evidence.columns
        if not column.is_factor
        for end in _ends(evidence, column)
    ]


def _ends(evidence: Evidence, column: Column) -> Iterator[tuple[float, float]]:
    """Give each lone extreme, and how often another sample of this size would hold it.

    That is judged from the ties among the outermost values, and from how fully they fill the
    column's grid.
    """
    cells, people = evidence.original[column.name], evidence.holders
    if people is not None:
        cells = np.unique(np.stack([cells, people])[:, ~np.isnan(cells)], axis=1)[0]
    values, holders = np.unique(ordinary(cells, evidence.codes[column.name]), return_counts=True)
    if len(values) < 2:
        return
    for outer, counts in ((values, holders), (values[::-1], holders[::-1])):
        if counts[0] < FEWEST_PEOPLE:
            step = np.abs(np.diff(outer[: _TAILS[-1]])).min() * (column.decimals is not None)
            filled = [step * (len(outer[:size]) - 1) / np.ptp(outer[:size]) for size in _TAILS]
            tied = [np.minimum(counts[:size] - 1, 2).mean() for size in _TAILS]
            # Further in, a crowded grid explains ties; the rest come of heaping and of families.
            heaped = (tied[2] - 2 * filled[2]) * (filled[2] < _SPARSE)
            yield float(outer[0]), float(max(filled[0], tied[1] - filled[1], heaped))
