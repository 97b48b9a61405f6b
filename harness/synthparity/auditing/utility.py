"""Does the release resemble the original? Columns, pairs, whole rows and information."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from synthparity.auditing.evidence import Evidence, at_most, stacked
from synthparity.auditing.judging import Gap, Question
from synthparity.auditing.shares import share_gap
from synthparity.fitting import cart
from synthparity.fitting.features import Features
from synthparity.measures.associations import Terms, correlations
from synthparity.measures.information import entropy
from synthparity.measures.membership import auc
from synthparity.measures.nearest import Space
from synthparity.table import Column, Table
from synthparity.table.binning import balanced_bins, level_groups, ordinary
from synthparity.table.rarity import level_holders, rare_levels
from synthparity.verdict import Check

_CUTS = 40
_COARSE = 5
_PROPENSITY_ROWS = 20_000

MARGINALS = Question(
    "marginals",
    "utility",
    "Largest difference in a share of one column",
    "Check the column's units and coding, or synthesize it earlier or with `cart`.",
    two_sided=True,
)
CORRELATIONS = Question(
    "correlations",
    "utility",
    "Largest difference in a correlation",
    "Let the one column predict the other, visit them earlier, or use smaller leaves.",
    two_sided=True,
)
PROPENSITY = Question(
    "propensity",
    "utility",
    "AUC of a model that tells synthetic rows from real ones",
    "Mend the columns that other checks name, or use a more flexible method such as `cart`.",
)
INFORMATION = Question(
    "information",
    "utility",
    "Largest difference in entropy or mutual information, in bits",
    "Use a method that keeps the column's variety and its dependence, such as `cart`.",
    two_sided=True,
)


def marginals(evidence: Evidence, release: Table) -> Check:
    """Compare the share of each category, and the share of numbers below each of 40 cuts."""
    gaps = [gap for column in evidence.columns for gap in _marginal(evidence, column, release)]
    return MARGINALS.judge(
        gaps, evidence.policy.marginal_share, fine=None if gaps else "No values."
    )


def _marginal(evidence: Evidence, column: Column, release: Table) -> Iterator[Gap]:
    name, tables = column.name, (evidence.original, release)
    if column.levels is not None:
        real, made = (level_holders(column, table[name]) for table in tables)
        rare = rare_levels(column, evidence.original[name], evidence.holders)
        subjects = [f"`{name}` is {column.levels[at]} in" for at in np.flatnonzero(~rare)]
        subjects.append(f"`{name}` has a rare or new label in")
        real, made = (np.append(counts[~rare], counts[rare].sum()) for counts in (real, made))
        yield share_gap(real, made, tables[0].n_rows, release.n_rows, subjects, name)
        return
    samples = [ordinary(table[name], evidence.codes[name]) for table in tables]
    views = [samples]
    distinct, counts = np.unique(samples[0], return_counts=True)
    if len(distinct) > 2 and counts.max() > len(samples[0]) / 2:
        # Beside a spike, such as zero, a change in the other values would hardly show.
        views.append([values[values != distinct[counts.argmax()]] for values in samples])
    for (first, second), which in zip(views, ("", " without its commonest value"), strict=False):
        if n := len(first) * bool(k := len(second)):
            bins = balanced_bins(np.concatenate([first, second]), _CUTS)
            real, made = (
                np.bincount(bins(values), minlength=bins.n_groups).cumsum()
                for values in (first, second)
            )
            subject = f"In `{name}`{which}, a certain point lies above"
            gap = share_gap(real, made, n, k, [subject] * len(real), name, of="values")
            yield replace(gap, slack=math.sqrt((1 / n + 1 / k) / _noise(*tables)))


def real_correlations(evidence: Evidence) -> tuple[Terms, np.ndarray, np.ndarray]:
    """Give the original's terms, correlations and their variances. Ask through ``kept``."""
    terms = Terms(evidence.original, evidence.cont_na)
    return terms, *correlations(terms(evidence.original))


def associations(evidence: Evidence, release: Table) -> Check:
    """Compare the signed correlations of ranks, common categories and gaps."""
    terms, real, real_variance = evidence.kept(real_correlations)
    made, made_variance = correlations(terms(release))
    n, k = evidence.original.n_rows, release.n_rows
    noise = _noise(evidence.original, release)
    # Pooled, as a small table may by chance hold none of the rows that make a correlation vary.
    error = np.sqrt((n * real_variance + k * made_variance) / (n + k) * noise)
    size, slack = np.abs(made - real), np.maximum(error / math.sqrt(noise), 1)
    badness = (size + error) / slack
    owned: dict[str, list[int]] = {}
    for position, term in enumerate(terms.terms):
        owned.setdefault(term.column, []).append(position)
    gaps = []
    for (first, rows), (second, columns) in combinations(owned.items(), 2):
        block = badness[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        i, j = divmod(int(block.argmax()), len(columns))
        at = rows[i], columns[j]
        words = (
            f"The correlation of {terms.terms[at[0]].words} with {terms.terms[at[1]].words} is "
            f"{made[at]:+.2f} in the release, against {real[at]:+.2f} in the original."
        )
        gaps.append(Gap(size[at], error[at], words, (first, second), block.size, slack[at]))
    fine = None if gaps else "No two columns vary enough to be correlated."
    return CORRELATIONS.judge(gaps, evidence.policy.correlation, fine=fine)


def propensity(evidence: Evidence, release: Table) -> Check:
    """Grow a tree on half the rows to tell the tables apart, and score it on the other half."""
    rng, tables = evidence.rng(), (evidence.original, release)
    size = min(_PROPENSITY_ROWS, *(table.n_rows for table in tables))
    if size < 20:
        return PROPENSITY.not_computed("a table has fewer than 20 rows.")
    both = stacked([table.take(at_most(table.n_rows, size, rng)) for table in tables])
    label = np.repeat([0.0, 1.0], size)
    levels = np.array([c.n_levels + 1 if c.is_factor else 0 for c in evidence.columns] + [2])
    values = np.vstack([Space(evidence.original, evidence.cont_na)(both).T, label])
    values[:-1][levels[:-1] > 0] += 1  # Missing was -1.
    features = Features(np.ascontiguousarray(values), levels, np.zeros(len(levels), bool))
    first = np.concatenate([rng.permutation(size) < size // 2 for _ in tables])
    scores = []
    for fitting in (first, ~first):
        tree = cart.grow(
            features, len(levels) - 1, range(len(levels) - 1), np.flatnonzero(fitting),
            minbucket=max(5, round(size**0.5 / 3)), fold=False,
        )  # fmt: skip
        leaf = tree.route(features.values)
        ones, rows = (np.bincount(leaf, weights) for weights in (label * fitting, fitting))
        score = ((ones + 1) / (rows + 2))[leaf]
        scores.append(auc(score[~fitting & (label == 1)], score[~fitting & (label == 0)]))
    # The halves' errors are correlated, so averaging them is not taken to narrow the interval.
    area, error = np.mean(scores, axis=0)
    words = f"A model tells synthetic rows from real ones with an AUC of {area:.2f}; 0.5 is chance."
    limit = evidence.policy.propensity_auc - 0.5
    return PROPENSITY.judge(
        [Gap(area - 0.5, error, words, ceiling=0.5)], limit, origin=0.5, fixed=True
    )


def information(evidence: Evidence, release: Table) -> Check:
    """Compare entropies, and mutual information with the target or else the next column.

    Five groups fixed from the original keep the estimator's bias small, so that a bootstrap of
    the original scores like the original.
    """
    tables = (evidence.original, release)
    groups = {column.name: _coarse(evidence, column, release) for column in evidence.columns}
    target = evidence.target
    pairs = pairwise(groups) if target is None else ((n, target) for n in groups if n != target)
    gaps = []
    for names in (*((name,) for name in groups), *pairs):
        (real, real_variance), (made, made_variance) = (
            _bits([groups[name][side] for name in names]) for side in range(2)
        )
        error = math.sqrt(real_variance / tables[0].n_rows + made_variance / release.n_rows)
        subject = ("The entropy of `{}`", "The mutual information of `{}` and `{}`")[len(names) - 1]
        words = (
            f"{subject.format(*names)} is {made:.2f} bits in the release, against {real:.2f} in "
            "the original."
        )
        # A near-perfect dependence of several bits loses some to the slightest noise.
        scale = max(real, 1.0)
        gaps.append(Gap(abs(made - real), error, words, names, slack=scale))
    return INFORMATION.judge(gaps, evidence.policy.information_bits)


def _coarse(evidence: Evidence, column: Column, release: Table) -> list[np.ndarray]:
    """Put a column of the original and of the release into a few groups."""
    cells = [table[column.name] for table in (evidence.original, release)]
    if not column.is_factor:
        return list(map(balanced_bins(cells[0], _COARSE, evidence.codes[column.name]), cells))
    counts = level_holders(column, cells[0])
    group_of = np.append(np.full(column.n_levels, _COARSE), _COARSE + 1)
    commonest = np.argsort(-counts, kind="stable")[:_COARSE]
    group_of[commonest] = np.arange(len(commonest))
    return [group_of[level_groups(values, column.n_levels)] for values in cells]


def _bits(groups: list[np.ndarray]) -> tuple[float, float]:
    """Give one column's entropy or two columns' mutual information, and its variance per row."""
    first, second = groups[0], groups[-1]
    width = second.max() + 1
    joint = np.bincount(first * width + second, minlength=(first.max() + 1) * width)
    table = joint.reshape(-1, width)
    rows, columns, n = table.sum(axis=1), table.sum(axis=0), len(first)
    bits = entropy(rows) + entropy(columns) - entropy(joint)
    seen = table > 0
    pointwise = np.log2(table[seen] * float(n) / np.outer(rows, columns)[seen])
    freedom = seen.sum() - np.count_nonzero(rows) - np.count_nonzero(columns) + 1
    variance = table[seen] @ (pointwise - bits) ** 2 / n + abs(freedom) / (2 * n * math.log(2) ** 2)
    return max(bits - freedom / (2 * n * math.log(2)), 0.0), float(variance)  # Miller and Madow


def _noise(original: Table, release: Table) -> float:
    return 1 / original.n_rows + 1 / release.n_rows


CHECKS = (marginals, associations, propensity, information)
