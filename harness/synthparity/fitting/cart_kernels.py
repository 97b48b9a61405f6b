"""The kernels that grow a CART tree. They share a file because they call each other.

A node owns positions ``start:end`` of ``members`` and of each row of ``keys``. A key is
``rank << 32 | i`` for the node's ``i``-th row, so small nodes touch little memory. A split's gain
is the fall in the sum of squares; for classes that is the sum over their 0/1 indicators, which is
the fall in Gini impurity. Two classes are searched as one 0/1 number.
"""

import numpy as np

from synthparity.fitting.cart_state import (
    EXHAUSTIVE_LEVELS,
    MAX_SURROGATES,
    Limits,
    Problem,
    Scratch,
)
from synthparity.fitting.features import HALF, ONE, ROW
from synthparity.fitting.tree import ABSENT, CHILD, CLEARLY, DEPTH, END, END_RULE, FIRST_RULE, START
from synthparity.jit import as_float, as_int, inner_kernel, lean_kernel, merged_kernel, prefetch

Array = np.ndarray

_STRIDE, _SHIFT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)  # Knuth's MMIX


@inner_kernel
def _cut_numbers(
    keys: Array, centred: Array, weight: Array, minbucket: int, best: float
) -> tuple[float, int]:
    """Return the gain above ``best`` and how many rows lie below the cut, or 0 rows."""
    below, total, bar = 0, 0.0, best * CLEARLY
    for i in range(np.uint64(len(keys) - minbucket)):
        total += centred[keys[i] & ROW]
        gain = total * total * weight[i]
        if gain > bar and (keys[i] ^ keys[i + ONE]) >> HALF:
            best, below, bar = gain, as_int(i) + 1, gain * CLEARLY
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
    below, bar, ll, lt, tt, step = 0, best * CLEARLY, 0, 0, 0, 1 / len(keys)
    for c in range(len(totals)):
        left[c] = 0
        tt += totals[c] * totals[c]
    for i in range(np.uint64(len(keys) - minbucket)):
        c = label[keys[i] & ROW]
        ll += 2 * left[c] + 1
        lt += 2 * totals[c]
        left[c] += 1
        share = (as_int(i) + 1) * step
        gain = (ll + share * (share * tt - lt)) * weight[i]
        if gain > bar and (keys[i] ^ keys[i + ONE]) >> HALF:
            best, below, bar = gain, as_int(i) + 1, gain * CLEARLY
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
        if gain > best * CLEARLY and minbucket <= size <= n - minbucket:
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
    chosen, bar = 0, best * CLEARLY / n
    for step in range(ONE, np.uint64(1 << (len(present) - 1))):
        bits = np.uint64(step) ^ (np.uint64(step) >> ONE)  # rpart's Gray code, for its ties
        pairs = sizes[bits] * (n - sizes[bits])
        if squares[bits] > bar * pairs and minbucket <= sizes[bits] <= n - minbucket:
            best, chosen = squares[bits] * n / pairs, as_int(bits)
            bar = best * CLEARLY / n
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
        reached = as_float(0.0)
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
        if reached > best * CLEARLY:
            best = reached
            for level in present:
                sides[level] = trial[level]
    return best


@inner_kernel
def _tabulate(
    rows: Array, codes: Array, label: Array, amount: Array, width: int, cells: Array
) -> None:
    """Count the levels of every factor, and sum ``amount`` by level or count several classes."""
    for slot in range(len(cells)):
        cells[slot, 0] = cells[slot, 1] = 0.0
        for c in range(2, width + 1):
            cells[slot, c] = 0.0
    for i in range(len(rows) if len(cells) else 0):
        row, value, c = rows[i], amount[i], label[i] + ONE
        prefetch(codes, rows[min(i + 24, len(rows) - 1)])
        for f in range(codes.shape[1]):
            slot = codes[row, f]
            if width > 1:
                cells[slot, c] += 1.0
            else:
                cells[slot, 0], cells[slot, 1] = cells[slot, 0] + 1.0, cells[slot, 1] + value
    for slot in range(len(cells) if width > 1 else 0):
        for c in range(1, width + 1):
            cells[slot, 0] += cells[slot, c]


@inner_kernel
def _mimic_cut(keys: Array, side: Array, n_second: int) -> tuple[int, int, int]:
    """Find the cut, with two rows or more on each side, that sends the most to their ``side``.

    Returns that count, the rows below the cut and their side.
    """
    n, agree, below, low_side = len(keys), max(n_second, len(keys) - n_second), 0, 0
    same = n_second + 1 - 2 * as_int(side[keys[0] & ROW])
    for i in range(np.uint64(2), np.uint64(max(n - 1, 2))):
        key = keys[i - ONE]
        same += 1 - 2 * as_int(side[key & ROW])
        if max(same, n - same) * ((key ^ keys[i]) > ROW) > agree:
            agree, below, low_side = max(same, n - same), as_int(i), as_int(same < n - same)
    return agree, below, low_side


@inner_kernel
def _mimic_levels(cells: Array, tied_side: int, sides: Array) -> int:
    """Send each level where most of its rows go, and count the rows that then agree."""
    agree = 0.0
    for level in range(len(cells)):
        first, second = cells[level, 0] - cells[level, 1], cells[level, 1]
        agree += max(first, second)
        sides[level] = tied_side if first == second else second > first
    return as_int(agree)


@inner_kernel
def _partition(
    rows: Array, keys: Array, start: int, n_first: int, side: Array, place: Array, spare: Array
) -> None:
    """Move side 0 to the front of ``rows`` and of each order in ``keys``, keeping the order."""
    n, middle, seconds = np.uint64(len(rows)), np.uint64(n_first), np.uint64(0)
    for i in range(n):
        place[i] = middle + seconds if side[i] else i - seconds
        spare[place[i]] = rows[i]
        seconds += side[i]
    for i in range(n):
        rows[i] = spare[i]
    for j in range(len(keys)):
        own, first, second = keys[j][start:], np.uint64(0), np.uint64(0)
        if (own[0] ^ own[n - ONE]) <= ROW:
            continue  # A predictor that is constant here is never scanned again.
        for i in range(n):  # In a loop of their own, these look-ups overlap.
            own[i] = own[i] & ~ROW | place[own[i] & ROW]
        for i in range(n):
            own[first] = spare[second] = key = own[i]
            goes = np.uint64(key & ROW >= middle)
            first, second = first + ONE - goes, second + goes
        for i in range(second):
            own[middle + i] = spare[i] - middle


@inner_kernel
def _weigh_classes(rows: Array, y: Array, label: Array, counts: Array) -> tuple[float, float, int]:
    """Return a node's risk, impurity and count of classes, which ``label`` numbers afresh."""
    n, width, most, squares = len(rows), 0, 0, 0.0
    for i in range(n):
        label[i] = y[rows[i]]
        counts[0, label[i]] += 1
    for c in range(counts.shape[1]):
        count, counts[0, c], counts[2, c] = counts[0, c], 0, width
        counts[1, width] = count
        most, squares, width = max(most, count), squares + count * count, width + (count > 0)
    for i in range(n if width < counts.shape[1] else 0):
        label[i] = counts[2, label[i]]
    return n - most + 0.0, n - squares / n, width


@inner_kernel
def _weigh_numbers(
    rows: Array, y: Array, binary: bool, amount: Array, centred: Array
) -> tuple[float, float, float]:
    """Return a node's risk, impurity and mean. ``amount`` is uncentred, so shares tie exactly."""
    n, total, squares, varies = len(rows), 0.0, 0.0, False
    for i in range(n):
        amount[i] = y[rows[i]]
        total += amount[i]
        varies |= amount[i] != amount[0]
    for i in range(n):
        centred[i] = amount[i] - total / n
        squares += centred[i] * centred[i]
    return (min(total, n - total) if binary else squares * varies), squares, total / n


@merged_kernel
def _best_split(
    p: Problem, limits: Limits, s: Scratch, keys: Array, start: int, n: int, mean: float,
    impurity: float, width: int,
) -> tuple[int, int]:  # fmt: skip
    """Return the best predictor (or -1) and the rows below its cut; levels go in ``s.sides``."""
    many, tried, least, weight = p.n_classes > 2, s.tried, limits.minbucket, s.weight
    totals, left, sides = s.counts[1][:width], s.sums[0], s.sides[0]
    for i in range(n - least):
        weight[i] = n / ((i + 1.0) * (n - i - 1.0)) if i + 1 >= least else np.nan
    # A forest takes even a split that gains nothing, since later ones may.
    best, winner, below = as_float((-1e-10 if limits.mtry else 1e-10) * impurity), -1, 0
    for turn in range(limits.mtry if limits.mtry else len(tried)):
        if limits.mtry:
            s.state[0] = s.state[0] * _STRIDE + _SHIFT
            pick = turn + as_int(((s.state[0] >> HALF) * np.uint64(len(tried) - turn)) >> HALF)
            tried[turn], tried[pick] = tried[pick], tried[turn]
        j, gain, at = tried[turn], best, 0
        slot = p.slot[j]
        if p.n_levels[j]:
            cells, count = s.cells[slot : slot + p.n_levels[j]], 0
            for level in range(len(cells)):
                size = cells[level, 0]
                s.present[count], s.score[level] = level, cells[level, 1] / size
                count += size > 0
                for c in range(width if p.n_classes else 0):
                    cells[level, c + 1] -= size * (totals[c] / n if many else mean)
            held = s.present[:count]
            if not many:
                gain = _cut_ranked_levels(cells, width, held, s.score, n, least, best, sides, left)
            elif count <= EXHAUSTIVE_LEVELS:
                gain = _try_every_subset(cells, width, held, n, least, best, sides, s.subsets)
            else:
                gain = _search_subsets(cells, width, held, s.score, n, least, best, s.sides, s.sums)
        elif (keys[slot, start] ^ keys[slot, start + n - 1]) > ROW:
            own = keys[slot][start : start + n]
            if many:
                gain, at = _cut_classes(own, s.label, totals, s.counts[2], weight, least, best)
            else:
                gain, at = _cut_numbers(own, s.centred, weight, least, best)
        if gain > best:
            best, winner, below = gain, j, at
    return winner, below


@inner_kernel
def _absent_side(cells: Array, sides: Array, n_classes: int, mean: float) -> int:
    """Give the side to which randomForest sends the levels that a node lacks.

    They count as having the value 0, or among ten levels or fewer of a classification tree, go
    with the last level present.
    """
    last, highest_low, lowest_high = 0, -np.inf, np.inf
    for level in range(len(cells)):
        if cells[level, 0]:
            last, value = as_int(sides[level]), mean + cells[level, 1] / cells[level, 0]
            lowest_high = min(lowest_high, value) if last else lowest_high
            highest_low = highest_low if last else max(highest_low, value)
    if n_classes > 2 or (n_classes and len(cells) <= 10):
        return last
    return as_int(highest_low + lowest_high <= 0)


@merged_kernel
def _write_rules(
    p: Problem, s: Scratch, forest: bool, rows: Array, keys: Array, start: int, mean: float,
    winner: int, below: int, rules: Array, thresholds: Array, pool: Array, used: Array,
) -> int:  # fmt: skip
    """Store the split and its surrogates, fill ``s.side``, and return the rows on side 1.

    Surrogates matter only to a level that is absent here, so the list ends with the first rule
    that decides every row. Forests have none.
    """
    n, split, side = len(rows), s.sides[0], s.side
    j, low_side, n_second, tied_side = winner, 0, as_int(0), as_int(0)
    for rank in range(MAX_SURROGATES + 1):
        variable, slot, levels, threshold = p.predictors[j], p.slot[j], p.n_levels[j], np.nan
        cells, lacks_level, rule, table = s.cells[slot : slot + levels], False, used[0], used[1]
        absent = _absent_side(cells, split, p.n_classes, mean) if forest else ABSENT
        for level in range(levels):
            pool[table + level] = split[level] if cells[level, 0] else absent
            lacks_level |= not cells[level, 0]
        if not levels:
            lower = p.x[variable, rows[keys[slot, start + below - 1] & ROW]]
            upper = p.x[variable, rows[keys[slot, start + below] & ROW]]
            threshold = lower / 2 + upper / 2
            if forest or p.ordered[variable] or threshold <= lower:  # The midpoint counts as low.
                threshold = min(np.nextafter(threshold, np.inf), upper)
            pool[table], pool[table + 1] = low_side, 1 - low_side
        rules[rule, 0], rules[rule, 1], thresholds[rule] = variable, table, threshold
        used[0], used[1] = rule + 1, table + max(2, levels)
        if rank == 0:
            for i in range(0 if levels else n):
                side[keys[slot, start + i] & ROW] = i >= below
            n_second = 0 if levels else n - below
            for i in range(n if levels else 0):
                side[i] = split[p.codes[rows[i], p.column[j]] - np.uint64(slot)]
                n_second += side[i]
        if forest or not lacks_level:
            break
        if rank == 0:
            excess = 0.0
            for i in range(n):
                s.amount[i] = side[i]
                excess += side[i] * (p.y[rows[i]] - mean)
            # rpart gives a tied level to the larger child, or else the one with the higher mean.
            higher = (excess > 0) != (p.n_classes == 2)
            tied_side = as_int(higher if 2 * n_second == n else 2 * n_second > n)
            _tabulate(rows, p.codes, s.label, s.amount, as_int(1), s.cells)
            s.agreement[:] = n
        # Agreements are found once; then only the best is searched again, to get its split.
        s.agreement[j], j, most = 0, as_int(-1), max(n_second, n - n_second)
        for turn in range(len(p.predictors) + 1):
            other = turn if turn < len(p.predictors) else j
            if other >= 0 and s.agreement[other] and (rank == 0 or turn != other):
                slot, levels, agree = p.slot[other], p.n_levels[other], 0
                if levels:
                    agree = _mimic_levels(s.cells[slot : slot + levels], tied_side, split)
                elif (keys[slot, start] ^ keys[slot, start + n - 1]) > ROW:
                    own = keys[slot][start : start + n]
                    agree, below, low_side = _mimic_cut(own, side, n_second)
                s.agreement[other] = agree
            if other >= 0 and s.agreement[other] > most:
                most, j = s.agreement[other], other
        if j < 0:
            break
    return n_second


@lean_kernel
def grow_tree(
    p: Problem, limits: Limits, s: Scratch, keys: Array, members: Array,
    nodes: Array, costs: Array, rules: Array, thresholds: Array, pool: Array, used: Array,
) -> int:  # fmt: skip
    """Fill the arrays of a ``Tree`` and return the number of nodes. ``nodes`` starts as zeros.

    ``keys`` and ``members`` come from ``sorted_sample``, and are rearranged.
    A row of ``costs`` is a node's risk and the most that splits below it could still save.
    ``used`` counts the entries of ``rules`` and ``pool``.
    """
    for i in range(len(members)):
        s.place[members[i]] = i
    for j in range(len(keys)):
        last, copy = ~np.uint64(0), np.uint64(0)
        for i in range(len(members)):  # Copies of a row are neighbours; each has its own place.
            last, copy = keys[j, i], (copy + ONE) * np.uint64(keys[j, i] == last)
            keys[j, i] = last & ~ROW | s.place[last & ROW] - copy
    nodes[0, END], costs[0, 1] = len(members), np.inf
    n_nodes, node = 1, 0
    while node >= 0:
        start, end = as_int(nodes[node, START]), as_int(nodes[node, END])
        rows, n, mean, width = members[start:end], end - start, as_float(0.0), as_int(1)
        if p.n_classes > 2:
            risk, impurity, width = _weigh_classes(rows, p.y, s.label, s.counts)
        else:
            risk, impurity, mean = _weigh_numbers(rows, p.y, p.n_classes == 2, s.amount, s.centred)
        costs[node, 0], size, depth = risk, n, nodes[node, DEPTH]
        budget = min(costs[node, 1], risk) - limits.cp * costs[0, 0]
        for i in range(1, n if limits.count_distinct else 0):
            size -= rows[i] == rows[i - 1]
        winner, below = as_int(-1), as_int(0)
        if size >= limits.minsplit and depth < limits.max_depth and budget > 0:
            _tabulate(
                rows, p.codes, s.label, s.amount if p.n_classes else s.centred, width, s.cells
            )
            winner, below = _best_split(p, limits, s, keys, start, n, mean, impurity, width)
        # Depth first, so that a subtree's rows stay in the cache. Until a node is grown, its
        # child's place holds the node to visit after it, plus one.
        after, nodes[node, CHILD] = nodes[node, CHILD] - 1, 0
        if winner < 0:
            node = after
            continue
        nodes[node, CHILD], nodes[node, FIRST_RULE] = n_nodes, used[0]
        n_second = _write_rules(
            p, s, limits.mtry > 0, rows, keys, start, mean, winner, below,
            rules, thresholds, pool, used,
        )  # fmt: skip
        nodes[node, END_RULE], middle = used[0], end - n_second
        needed = len(keys) if max(n_second, n - n_second) >= limits.minsplit else 0
        _partition(rows, keys[:needed], start, n - n_second, s.side, s.place, s.spare)
        node, second = n_nodes, n_nodes + 1
        nodes[node, START], nodes[node, END], nodes[node, CHILD] = start, middle, second + 1
        nodes[second, START], nodes[second, END], nodes[second, CHILD] = middle, end, after + 1
        nodes[node, DEPTH] = nodes[second, DEPTH] = depth + 1
        costs[node, 1] = costs[second, 1] = budget
        n_nodes += 2
    return n_nodes
