"""Could the release's rows be real ones? Types, ranges, categories, gaps and relations."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from synthparity.auditing.evidence import Evidence
from synthparity.auditing.judging import Gap, Question, listing, share_error
from synthparity.auditing.relations import Cells, Relation, find_relations
from synthparity.auditing.shares import share_gap
from synthparity.table import Column, Table
from synthparity.table.binning import Bins, ordinary
from synthparity.table.rarity import POOLED_LABEL, level_holders, rare_levels
from synthparity.verdict import FEWEST_PEOPLE, Check

_BEYOND_RANGE = 0.05
_CHANCE_OF_LOSS = 1e-3

TYPES = Question(
    "types",
    "validity",
    "Share of a column's cells of the wrong type",
    "Round whole numbers, and leave no gaps where the original has none.",
)
RANGES = Question(
    "ranges",
    "validity",
    "Share of a column's values outside the real range",
    "Check the column's units and missing codes, and keep values within the real range.",
)
LOST = Question(
    "lost_categories",
    "validity",
    "Categories that are expected but absent",
    "Check the labels' spelling, and use a method that draws every category.",
)
INVENTED = Question(
    "invented_categories",
    "validity",
    "Share of a column's labels that no real row has",
    "Spell and code the labels as the original does.",
)
MISSING = Question(
    "missing_patterns",
    "validity",
    "Difference in a share of missing values",
    "Synthesize gaps as they are rather than filling them, and list missing codes in `cont_na`.",
    two_sided=True,
)
RELATIONS = Question(
    "relations",
    "validity",
    "Share of rows that break a relation of the real data",
    "State it in the spec as a constraint or a rule, or derive one column from the others.",
)


def types(evidence: Evidence, release: Table) -> Check:
    """Look for fractions among whole numbers, and for gaps in complete columns."""
    gaps, n, k = [], evidence.real.n_rows, release.n_rows
    for column in evidence.columns:
        name, real, made = column.name, evidence.real[column.name], release[column.name]
        if not np.isnan(real).any():
            suppressed = _rare_rows(evidence, column) * n / evidence.original.n_rows
            words = f"`{name}` has no gaps in the real data, but does in the release"
            gaps.append(_breach(np.isnan(made).sum(), k, suppressed, n, k, words, name))
        if not column.is_factor and not (real % 1 > 0).any():
            words = f"`{name}` holds whole numbers or days, but has fractions in the release"
            gaps.append(_breach((made % 1 > 0).sum(), k, 0, n, k, words, name))
    fine = "The columns have the types of the original."
    return TYPES.judge(gaps, evidence.policy.invalid_rows, fine=fine)


def ranges(evidence: Evidence, release: Table) -> Check:
    """Look for numbers well outside the real range, or of a sign that is never real."""
    gaps = []
    for name in (column.name for column in evidence.columns if not column.is_factor):
        real, made = (ordinary(t[name], evidence.codes[name]) for t in (evidence.real, release))
        if len(real) and len(made):
            reach = _BEYOND_RANGE * np.ptp(real) + 1e-12 * np.abs(real).max()
            low, high = real.min() - reach, real.max() + reach
            outside = (made < (max(low, 0) if real.min() >= 0 else low)) | (made > high)
            # A further real value lies outside the range of n others with chance 2 / (n + 1).
            words = f"`{name}` has values outside the range of the real data"
            counts = (outside.sum(), len(made), 2, len(real) + 1, release.n_rows)
            gaps.append(_breach(*counts, words, name))
    fine = "Numbers and dates keep to the real ranges."
    return RANGES.judge(gaps, evidence.policy.invalid_rows, fine=fine)


def lost_categories(evidence: Evidence, release: Table) -> Check:
    """Look for categories, and values of a coded number, that a real sample would have had."""
    n, k = evidence.original.n_rows, release.n_rows
    lost = []
    for column in evidence.columns:
        for label, count in _absent(evidence, column, release):
            expected, chance = count * k / n, (n / (n + k)) ** count
            if expected >= evidence.policy.lost_category_rows and chance <= _CHANCE_OF_LOSS:
                lost.append((expected, column.name, label))
    if not lost:
        return LOST.count(0, 0, "Every common category appears in the release.")
    expected, name, label = max(lost)
    columns = list(dict.fromkeys(name for _, name, _ in sorted(lost, reverse=True)))
    words = f"`{name}` has lost the category {label}, of which {expected:.0f} rows were expected."
    if len(lost) > 1:
        words += f" In all {len(lost)} categories are lost, in {listing(columns)}."
    return LOST.count(len(lost), 0, words, columns=columns)


def invented_categories(evidence: Evidence, release: Table) -> Check:
    """Look for more new labels than a real sample would bring. The pooled label is not new."""
    gaps, n, k = [], evidence.real.n_rows, release.n_rows
    for column in (column for column in evidence.columns if column.is_factor):
        name = column.name
        real, made = (level_holders(column, table[name]) for table in (evidence.real, release))
        unknown = made[real == 0].sum()
        if (pooled := column.find_level(POOLED_LABEL)) is not None:
            made[pooled] = max(made[pooled] - 2 * _rare_rows(evidence, column) * k / n, 0)
        # Labels seen once tell how often a further real row would bring a new one.
        words = f"`{name}` has labels that the real data lacks"
        gap = _breach(made[real == 0].sum(), k, (real == 1).sum(), n, k, words, name)
        gaps.append(replace(gap, redrawn=unknown**0.5 / k))  # The pooled rows vary too.
    fine = "The release invents no more categories than a real sample would bring."
    return INVENTED.judge(gaps, evidence.policy.invalid_rows, fine=fine)


def missing_patterns(evidence: Evidence, release: Table) -> Check:
    """Compare each column's kinds of gap, and the number of gaps that a row has."""
    tables = (evidence.original, release)
    n, k = evidence.original.n_rows, release.n_rows
    gaps, per_row = [], [np.zeros(table.n_rows, int) for table in tables]
    for name in (column.name for column in evidence.columns):
        bins = Bins(codes=evidence.codes[name])
        kinds = [bins(table[name]) for table in tables]
        for total, kind in zip(per_row, kinds, strict=True):
            total += kind > 0
        real, made = (np.bincount(kind, minlength=bins.n_groups) for kind in kinds)
        subjects = [f"`{name}` has a missing code in"] * len(bins.codes)
        subjects.append(f"`{name}` is missing in")
        gaps.append(share_gap(real[1:], made[1:], n, k, subjects, name))
    width = len(evidence.columns) + 1
    real, made = (np.bincount(total, minlength=width).cumsum() for total in per_row)
    subjects = ["No cell is missing in", *(f"At most {i} are missing in" for i in range(1, width))]
    gaps.append(share_gap(real, made, n, k, subjects))
    fine = "Values are missing about as often as in the original."
    return MISSING.judge(gaps, evidence.policy.missing_share, fine=fine)


def real_relations(evidence: Evidence) -> list[Relation]:
    """Give the relations that hold in the original and the holdout. Ask through ``kept``."""
    found = find_relations(evidence.original, evidence.cont_na)
    if evidence.holdout is None:
        return found
    cells = Cells(evidence.holdout, evidence.cont_na)
    return [relation for relation in found if not relation.test(cells)[1].any()]


def relations(evidence: Evidence, release: Table) -> Check:
    """Count the rows that break each relation which every real row obeys."""
    known = evidence.kept(real_relations)
    real, made = (Cells(table, evidence.cont_na) for table in (evidence.real, release))
    gaps = []
    for relation in known:
        applies, broken = (int(flags.sum()) for flags in relation.test(made))
        if broken:
            words = f"In the real data {relation.words}, but not in the release"
            tested = int(relation.test(real)[0].sum())
            counts = (broken, applies, 0, tested, release.n_rows)
            gaps.append(_breach(*counts, words, *relation.columns))
    fine = f"The release keeps the {len(known):,} relations that hold in every real row."
    if gaps:
        fine = f"Of {len(known):,} relations that hold in every real row, none is often broken."
    elif not known:
        fine = "No order, sum, skip pattern or nesting was found in the real data."
    return RELATIONS.judge(gaps, evidence.policy.invalid_rows, fine=fine, relations=len(known))


def _breach(
    found: float, among: float, usual: float, of: float, rows: int, words: str, *columns: str
) -> Gap:
    """Describe ``found`` bad cells ``among`` some, where real data has ``usual`` out ``of``."""
    share, chance = float(found / among), float(usual / of)
    error = share_error(found, among, usual, of) if found else 0.0
    words = f"{words} ({found:,} of {among:,} rows)."
    gap = Gap(max(share - chance, 0), error, words, columns, slack=rows / among, ceiling=share)
    return replace(gap, redrawn=found**0.5 / among)


def _rare_rows(evidence: Evidence, column: Column) -> int:
    """Count the original's rows whose label protection would hide."""
    if not column.is_factor:
        return 0
    cells = evidence.original[column.name]
    return int(level_holders(column, cells)[rare_levels(column, cells, evidence.holders)].sum())


def _absent(evidence: Evidence, column: Column, release: Table) -> Iterator[tuple[str, int]]:
    """Give the labels that are not rare and not in the release, with their real counts."""
    real, made = evidence.original[column.name], release[column.name]
    if column.levels is None:
        distinct, counts = np.unique(ordinary(real), return_counts=True)
        people = np.arange(len(real)) if evidence.holders is None else evidence.holders
        if column.kind == "numeric" and column.decimals == 0 and len(distinct) <= 20:
            holders = np.array([len(np.unique(people[real == value])) for value in distinct])
            gone = ~np.isin(distinct, np.rint(made)) & (holders >= FEWEST_PEOPLE)
            yield from zip((f"{x:.0f}" for x in distinct[gone]), counts[gone], strict=True)
        return
    gone = (level_holders(column, made) == 0) & ~rare_levels(column, real, evidence.holders)
    counts = level_holders(column, real)
    yield from ((str(column.levels[at]), counts[at]) for at in np.flatnonzero(gone))


CHECKS = (types, ranges, lost_categories, invented_categories, missing_patterns, relations)
