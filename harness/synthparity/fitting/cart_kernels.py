"""The kernels that grow rpart's tree. They share a file because they call each other.

A node owns positions ``start:end`` of ``members`` and of each row of ``keys`` (see
``Features.sorted_rows``). A split's gain is the fall in the sum of squares; for classes that is
the sum over their 0/1 indicators, which is the fall in Gini impurity. Two classes are searched
as one 0/1 number. A rule is a table of sides, indexed by the level or by ``x >= threshold``.
"""

from typing import NamedTuple

import numpy as np

from synthparity.jit import inner_kernel, lean_kernel

Array = np.ndarray

ABSENT = 2  # The side of a level that no row of the node has; the other sides are 0 and 1.
EXHAUSTIVE_LEVELS = 16
MAX_SURROGATES = 5
# A later candidate must win by more than rounding error, so equal gains go to the earlier one.
_CLEARLY = 1 + 1e-10
_ROW = np.uint64(0xFFFFFFFF)
_HALF = np.uint64(32)
_ONE = np.uint64(1)


class Problem(NamedTuple):
    """What a tree is grown from.

    Predictor ``j`` is ``x[predictors[j]]``. If it is an unordered factor (``n_levels[j] > 0``), its
    levels are numbered from ``slot[j]`` in ``codes`` (rows, factors); otherwise its sorted rows are
    ``keys[slot[j]]``. ``n_classes`` is 0 for a number; with two classes, ``y`` is 1 for the first.
    """

    x: Array
    predictors: Array
    n_levels: Array
    slot: Array
    keys: Array
    codes: Array
    y: Array
    n_classes: int
    minbucket: int
    mtry: int


class Scratch(NamedTuple):
    """Work space, by row of the data, row of the node, class, level and predictor."""

    side: Array
    label: Array
    centred: Array
    amount: Array
    weight: Array  # Per cut: n / (left * right), or 0 if the left is too small
    spare: Array
    counts: Array  # Rows: each class's number in the node, totals, left counts
    sums: Array  # Rows: left sums, a direction
    cells: Array  # Per level: its count, then one sum for each class in the node
    present: Array
    score: Array
    sides: Array  # Rows: the best partition so far, a trial
    subsets: Array
    tried: Array
    agreement: Array
    state: Array


@inner_kernel
def _cut_numbers(
    keys: Array, centred: Array, weight: Array, minbucket: int, best: float
) -> tuple[float, int]:
    """Return the gain above ``best`` and how many rows lie below the cut, or 0 rows."""
    below, total, bar = 0, 0.0, best * _CLEARLY
    for i in range(np.uint64(len(keys) - minbucket)):
        total += centred[keys[i] & _ROW]
        gain = total * total * weight[i]
        if gain > bar and (keys[i] ^ keys[i + _ONE]) >> _HALF:
            best, below, bar = gain, np.int64(i) + 1, gain * _CLEARLY
    return best, below


@inner_kernel
def _cut_classes(
    keys: Array,
    label: Array,
    totals: Array,
    left: Array,
    weight: Array,
    minbucket: int,
    best: float,
) -> tuple[float, int]:
    """As ``_cut_numbers``, for classes numbered by ``label`` with counts ``totals``.

    The centred left counts have the squared length L.L - 2 f L.T + f f T.T, where f is the left
    share of the rows. Each product is kept up to date in O(1).
    """
    below, bar, ll, lt, tt, step = 0, best * _CLEARLY, 0, 0, 0, 1 / len(keys)
    for c in range(len(totals)):
        left[c] = 0
        tt += totals[c] * totals[c]
    for i in range(np.uint64(len(keys) - minbucket)):
        c = label[keys[i] & _ROW]
        ll += 2 * left[c] + 1
        lt += 2 * totals[c]
        left[c] += 1
        share = (np.int64(i) + 1) * step
        gain = (ll + share * (share * tt - lt)) * weight[i]
        if gain > bar and (keys[i] ^ keys[i + _ONE]) >> _HALF:
            best, below, bar = gain, np.int64(i) + 1, gain * _CLEARLY
    return best, below


@inner_kernel
def _cut_ranked_levels(
    cells: Array, width: int, present: Array, score: Array, n: int, minbucket: int,
    best: float, sides: Array, left: Array,
) -> float:  # fmt: skip
    """Sort ``present`` by ``score``, then by level, and try each cut of that order.

    Row ``level`` of ``cells`` holds its count and then ``width`` centred sums. A gain above
    ``best`` is returned, with its partition in ``sides``.
    """
    gap = len(present)
    while gap > 1:  # Shell sort: numba's own sorts take seconds to compile.
        gap = max(1, gap * 3 // 7)
        for i in range(gap, len(present)):
            level, j = present[i], i
            while j >= gap and (
                score[present[j - gap]] > score[level]
                or (score[present[j - gap]] == score[level] and present[j - gap] > level)
            ):
                present[j] = present[j - gap]
                j -= gap
            present[j] = level
    for c in range(width):
        left[c] = 0.0
    size, last = 0.0, -1
    for i in range(len(present) - 1):
        size += cells[present[i], 0]
        squares = 0.0
        for c in range(width):
            left[c] += cells[present[i], c + 1]
            squares += left[c] * left[c]
        gain = squares * n / (size * (n - size))
        if gain > best * _CLEARLY and minbucket <= size <= n - minbucket:
            best, last = gain, i
    for i in range(len(present) if last >= 0 else 0):
        sides[present[i]] = i > last
    return best


@inner_kernel
def _try_every_subset(
    cells: Array, width: int, present: Array, n: int, minbucket: int, best: float, sides: Array,
    work: Array,
) -> float:  # fmt: skip
    """As ``_cut_ranked_levels``, over all subsets, each tabulated from a smaller one in O(1)."""
    squares, sizes, added = work[0], work[1], work[2]
    squares[0] = sizes[0] = 0.0
    for i in range(len(present) - 1):
        for j in range(-1, i):
            product = 0.0
            for c in range(1, width + 1):
                product += cells[present[i], c] * cells[present[j if j >= 0 else i], c]
            if j < 0:
                added[0] = product
            else:
                for s in range(np.uint64(1 << j)):
                    added[np.uint64(1 << j) + s] = added[s] + 2 * product
        count = cells[present[i], 0]
        for s in range(np.uint64(1 << i)):
            squares[np.uint64(1 << i) + s] = squares[s] + added[s]
            sizes[np.uint64(1 << i) + s] = sizes[s] + count
    chosen, bar = 0, best * _CLEARLY / n
    for step in range(_ONE, np.uint64(1 << (len(present) - 1))):
        s = step ^ (step >> _ONE)  # In Gray-code order, ties fall as they do in rpart.
        pairs = sizes[s] * (n - sizes[s])
        if squares[s] > bar * pairs and minbucket <= sizes[s] <= n - minbucket:
            best, chosen = squares[s] * n / pairs, np.int64(s)
            bar = best * _CLEARLY / n
    for i in range(len(present) if chosen else 0):
        sides[present[i]] = (chosen >> i) & 1
    return best


@inner_kernel
def _search_subsets(
    cells: Array, width: int, present: Array, score: Array, n: int, minbucket: int,
    best: float, both: Array, sums: Array,
) -> float:  # fmt: skip
    """As ``_try_every_subset``, in polynomial time, for many levels.

    Levels are ranked along a direction in class space and cut; the cut's own contrast is the
    next direction, until the gain stops rising. The starts are the first principal component
    of the levels' class shares and up to eight single classes.
    """
    sides, trial, left, direction = both[0], both[1], sums[0], sums[1]
    for origin in range(-1, min(width, 8)):
        for c in range(width):
            direction[c] = np.sin(c + 1.0) if origin < 0 else c == origin
        reached = np.float64(0.0)
        for step in range(-8 if origin < 0 else 0, 20):  # Negative steps are power iterations.
            for level in present:
                score[level] = 0.0
                for c in range(width):
                    score[level] += cells[level, c + 1] * direction[c]
                score[level] /= cells[level, 0]
            if step >= 0:
                gain = _cut_ranked_levels(
                    cells, width, present, score, n, minbucket, reached, trial, left
                )
                if gain <= reached:
                    break
                reached = gain
            for c in range(width):
                direction[c] = 0.0
            for level in present:
                weight = score[level] / n if step < 0 else trial[level]
                for c in range(width):
                    direction[c] += weight * cells[level, c + 1]
        if reached > best * _CLEARLY:
            best = reached
            for level in present:
                sides[level] = trial[level]
    return best


@inner_kernel
def _tabulate(
    rows: Array, codes: Array, label: Array, amount: Array, width: int, cells: Array
) -> None:
    """Count the levels of every factor, and sum ``amount`` by level (and by class, if several)."""
    for slot in range(len(cells)):
        for c in range(width + 1):
            cells[slot, c] = 0.0
    for i in range(len(rows) if len(cells) else 0):
        row, value = rows[i], amount[i]
        c = np.uint64(label[row] + 1 if width > 1 else 1)
        for f in range(codes.shape[1]):
            cells[codes[row, f], 0] += 1.0
            cells[codes[row, f], c] += value


@inner_kernel
def _mimic(
    p: Problem, s: Scratch, j: int, start: int, n: int, n_second: int, tied_side: int
) -> tuple[int, int, int]:
    """Find the split on predictor ``j`` that sends the most rows to their ``s.side``.

    Returns that count, the rows below the cut and their side. A cut leaves two rows or more on
    each side; a factor's levels each go where most of their rows do, in ``s.sides``.
    """
    lead, agree, below, low_side, slot = 0, 0, 0, 0, p.slot[j]
    for level in range(p.n_levels[j]):
        second = np.int64(s.cells[slot + level, 1])
        first = np.int64(s.cells[slot + level, 0]) - second
        agree += max(first, second)
        s.sides[0, level] = tied_side if first == second else second > first
    if not p.n_levels[j]:
        keys = p.keys[slot][start : start + n]
        for i in range(_ONE, np.uint64(n - 1)):
            key = keys[i - _ONE]
            lead += 1 - 2 * np.int64(s.side[key & _ROW])
            same = n_second + lead
            if (max(same, n - same) if (key ^ keys[i]) >> _HALF else 0) > agree and i >= 2:
                agree, below, low_side = max(same, n - same), np.int64(i), np.int64(same < n - same)
    return agree, below, low_side


@inner_kernel
def _partition(keys: Array, side: Array, spare: Array) -> None:
    """Move the keys of rows on side 0 to the front, keeping the order within each side."""
    first = second = np.uint64(0)
    for i in range(len(keys)):
        key = keys[i]
        goes = np.uint64(side[key & _ROW])
        keys[first] = spare[second] = key
        first += _ONE - goes
        second += goes
    for i in range(second):
        keys[first + i] = spare[i]


@inner_kernel
def _weigh_classes(
    rows: Array, y: Array, label: Array, amount: Array, counts: Array
) -> tuple[float, float, int]:
    """Return a node's risk, impurity and number of classes, which it numbers afresh in ``label``
    so that small nodes cost little."""
    local, totals, n, width = counts[0], counts[1], len(rows), 0
    for i in range(n):
        code = np.uint64(y[rows[i]])
        if not local[code]:
            totals[width] = 0
            width += 1
            local[code] = width
        label[rows[i]], amount[i] = local[code] - 1, 1.0
        totals[label[rows[i]]] += 1
    for i in range(n):
        local[np.uint64(y[rows[i]])] = 0
    most, squares = 0.0, 0.0
    for c in range(width):
        most, squares = max(most, totals[c]), squares + totals[c] * totals[c]
    return n - most, n - squares / n, width


@inner_kernel
def _weigh_numbers(
    rows: Array, y: Array, mean: float, binary: bool, amount: Array, centred: Array
) -> tuple[float, float]:
    """Return a node's risk and impurity. Class shares are summed uncentred, to tie exactly."""
    squares, varies = 0.0, False
    for i in range(len(rows)):
        value = y[rows[i]]
        varies |= value != y[rows[0]]
        squares += (value - mean) * (value - mean)
        centred[rows[i]] = value - mean
        amount[i] = value if binary else value - mean
    return (np.rint(len(rows) * min(mean, 1 - mean)) if binary else squares * varies), squares


@inner_kernel
def _best_split(
    p: Problem, s: Scratch, start: int, end: int, mean: float, impurity: float, width: int
) -> tuple[int, int]:
    """Return the best predictor (or -1) and the rows below its cut; levels go in ``s.sides``."""
    n, many, tried = end - start, p.n_classes > 2, s.tried
    totals, left, sides = s.counts[1][:width], s.sums[0], s.sides[0]
    for i in range(n - p.minbucket):
        s.weight[i] = n / ((i + 1.0) * (n - i - 1.0)) if i + 1 >= p.minbucket else 0.0
    best, winner, below = np.float64(1e-10 * impurity), -1, 0
    for turn in range(p.mtry if p.mtry else len(tried)):
        if p.mtry:
            s.state[0] = s.state[0] * np.uint64(6364136223846793005) + np.uint64(
                1442695040888963407
            )
            pick = turn + np.int64(((s.state[0] >> _HALF) * np.uint64(len(tried) - turn)) >> _HALF)
            tried[turn], tried[pick] = tried[pick], tried[turn]
        j, gain, at = tried[turn], best, 0
        slot = p.slot[j]
        if p.n_levels[j]:
            cells, count = s.cells[slot : slot + p.n_levels[j]], 0
            for level in range(len(cells)):
                if cells[level, 0]:
                    s.present[count], s.score[level] = level, cells[level, 1] / cells[level, 0]
                    count += 1
                    for c in range(width if p.n_classes else 0):
                        cells[level, c + 1] -= cells[level, 0] * (totals[c] / n if many else mean)
            held = s.present[:count]
            if not many:
                gain = _cut_ranked_levels(
                    cells, width, held, s.score, n, p.minbucket, best, sides, left
                )
            elif count <= EXHAUSTIVE_LEVELS:
                gain = _try_every_subset(cells, width, held, n, p.minbucket, best, sides, s.subsets)
            else:
                gain = _search_subsets(
                    cells, width, held, s.score, n, p.minbucket, best, s.sides, s.sums
                )
        elif (p.keys[slot, start] ^ p.keys[slot, end - 1]) >> _HALF:
            keys = p.keys[slot][start:end]
            if many:
                gain, at = _cut_classes(
                    keys, s.label, totals, s.counts[2], s.weight, p.minbucket, best
                )
            else:
                gain, at = _cut_numbers(keys, s.centred, s.weight, p.minbucket, best)
        if gain > best:
            best, winner, below = gain, j, at
    return winner, below


@inner_kernel
def _write_rules(
    p: Problem, s: Scratch, rows: Array, start: int, mean: float, winner: int, below: int,
    rules: Array, thresholds: Array, pool: Array, used: Array,
) -> int:  # fmt: skip
    """Store the split and its surrogates, fill ``s.side``, and return the rows on side 1.

    Surrogates matter only to a level that is absent here, so the list ends with the first rule
    that decides every row. Forests have none.
    """
    n, split, cells = len(rows), s.sides[0], s.cells
    j, low_side, n_second, tied_side = winner, 0, np.int64(0), np.int64(0)
    for rank in range(MAX_SURROGATES + 1):
        values, slot, levels, threshold = p.x[p.predictors[j]], p.slot[j], p.n_levels[j], np.nan
        lacks_level = False
        for level in range(levels):
            pool[used[1] + level] = split[level] if cells[slot + level, 0] else ABSENT
            lacks_level |= not cells[slot + level, 0]
        if not levels:
            lower = values[p.keys[slot, start + below - 1] & _ROW]
            upper = values[p.keys[slot, start + below] & _ROW]
            threshold = lower / 2 + upper / 2 if lower / 2 + upper / 2 > lower else upper
            pool[used[1]], pool[used[1] + 1] = low_side, 1 - low_side
        rules[used[0], 0], rules[used[0], 1], thresholds[used[0]] = (
            p.predictors[j],
            used[1],
            threshold,
        )
        used[0] += 1
        used[1] += max(2, levels)
        if rank == 0:
            excess = 0.0
            for i in range(n):
                value = values[rows[i]]
                goes = split[np.uint64(value)] if levels else np.uint8(value >= threshold)
                s.side[rows[i]] = s.amount[i] = goes
                n_second += goes
                excess += goes * (p.y[rows[i]] - mean)
            # rpart gives a tied level to the larger child, or else the one with the higher mean.
            higher = (excess > 0) != (p.n_classes == 2)
            tied_side = np.int64(higher if 2 * n_second == n else 2 * n_second > n)
        if p.mtry or not lacks_level:
            break
        if rank == 0:
            _tabulate(rows, p.codes, s.label, s.amount, np.int64(1), cells)
            for other in range(len(p.predictors)):
                s.agreement[other] = _mimic(p, s, other, start, n, n_second, tied_side)[0]
        s.agreement[j], j, most = -1, np.int64(-1), max(n_second, n - n_second)
        for other in range(len(p.predictors)):
            if s.agreement[other] > most:
                most, j = s.agreement[other], other
        if j < 0:
            break
        _, below, low_side = _mimic(p, s, j, start, n, n_second, tied_side)
    return n_second


@lean_kernel
def grow_tree(
    p: Problem, s: Scratch, members: Array, minsplit: int, max_depth: int, cp: float,
    nodes: Array, costs: Array, rules: Array, thresholds: Array, pool: Array, used: Array,
) -> int:  # fmt: skip
    """Fill the arrays of a ``Tree`` and return the number of nodes. ``nodes`` starts as zeros.

    A row of ``costs`` is a node's risk and the most that splits below it could still save.
    ``used`` counts the entries of ``rules`` and ``pool``.
    """
    nodes[0, 1], costs[0, 1] = len(members), np.inf
    n_nodes, node = 1, 0
    while node >= 0:
        start, end, depth = np.int64(nodes[node, 0]), np.int64(nodes[node, 1]), nodes[node, 5]
        rows, n, mean, width = members[start:end], end - start, np.float64(0.0), np.int64(1)
        for i in range(n):
            mean += p.y[rows[i]]
        mean /= n
        if p.n_classes > 2:
            risk, impurity, width = _weigh_classes(rows, p.y, s.label, s.amount, s.counts)
        else:
            risk, impurity = _weigh_numbers(rows, p.y, mean, p.n_classes == 2, s.amount, s.centred)
        costs[node, 0] = risk
        budget, winner, below = (
            min(costs[node, 1], risk) - cp * costs[0, 0],
            np.int64(-1),
            np.int64(0),
        )
        if n >= minsplit and depth < max_depth and budget > 0:
            _tabulate(rows, p.codes, s.label, s.amount, width, s.cells)
            winner, below = _best_split(p, s, start, end, mean, impurity, width)
        # Depth first, so that a subtree's rows stay in the cache. Until a node is grown, its
        # child's place holds the node to visit after it, plus one.
        after, nodes[node, 2] = nodes[node, 2] - 1, 0
        if winner < 0:
            node = after
            continue
        nodes[node, 2], nodes[node, 3] = n_nodes, used[0]
        n_second = _write_rules(
            p, s, rows, start, mean, winner, below, rules, thresholds, pool, used
        )
        nodes[node, 4] = used[0]
        _partition(rows, s.side, s.spare)
        for i in range(len(p.keys) if max(n_second, n - n_second) >= minsplit else 0):
            _partition(p.keys[i][start:end], s.side, s.spare)
        node, second = n_nodes, n_nodes + 1
        nodes[node, 0], nodes[node, 1], nodes[node, 2] = start, end - n_second, second + 1
        nodes[second, 0], nodes[second, 1], nodes[second, 2] = end - n_second, end, after + 1
        nodes[node, 5] = nodes[second, 5] = depth + 1
        costs[node, 1] = costs[second, 1] = budget
        n_nodes += 2
    return n_nodes
