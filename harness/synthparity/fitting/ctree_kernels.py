"""The kernels that grow party's tree. They share a file because they call each other.

The response is a number or a set of class indicators: row ``i`` of a node adds ``amount[i]`` to
column ``label[i]``. ``share`` and ``spread`` are each column's mean and sum of squares in the node.
"""

import math

import numpy as np

from synthparity.fitting.features import HALF, ONE, ROW
from synthparity.fitting.tree import CHILD, CLEARLY, DEPTH, END, END_RULE, FIRST_RULE, START
from synthparity.jit import as_int, inner_kernel, lean_kernel

Array = np.ndarray

_SAME_RANK = 1e-11


@inner_kernel
def _chi_square_tail(statistic: float, df: int) -> float:
    """Sum the gamma series away from its largest term, so that nothing underflows."""
    z, order = statistic / 2, df / 2
    term, total = math.exp(order * math.log(z) - z - math.lgamma(order + 1)), 0.0
    if z < order:
        while term > 1e-17 * total:
            order += 1
            total, term = total + term, term * z / order
        return 1 - total
    while order >= 1 and term > 1e-17 * total:
        term *= order / z
        total, order = total + term, order - 1
    return total + (math.erfc(math.sqrt(z)) if df % 2 else 0.0)


@inner_kernel
def _associate(
    values: Array, unit: float, levels: int, rows: Array, label: Array, amount: Array,
    width: int, columns: Array, cells: Array,
) -> tuple[float, int]:  # fmt: skip
    """Return the quadratic statistic of one predictor, and the predictor's share of its df.

    The covariance is a Kronecker product, so its pseudo-inverse needs no decomposition. For a
    factor, row ``level`` of ``cells`` is left holding the centred sums and then the count.
    """
    n, first, total, squares = len(rows), values[rows[0]] * unit, 0.0, 0.0
    for level in range(max(levels, 1)):
        for c in range(width + 1):
            cells[level, c] = 0.0
    for i in range(n if levels else 0):
        code = np.uint64(values[rows[i]])
        cells[code, label[i]] += amount[i]
        cells[code, np.uint64(width)] += 1.0
    for i in range(0 if levels else n):
        value = values[rows[i]] * unit - first
        total, squares = total + value, squares + value * value
        cells[0, label[i]] += value * amount[i]
    statistic, rank = 0.0, -1 if levels else 0
    for level in range(max(levels, 1)):
        size = cells[level, width] if levels else total
        scale = size if levels else squares - total * total / n
        if scale > 0:
            rank += 1
            for c in range(width):
                cells[level, c] -= size * columns[0, c]
                statistic += cells[level, c] * cells[level, c] / (scale * columns[2, c])
    return (n - 1) * statistic, rank


@inner_kernel
def _cut_numbers(
    keys: Array, where: Array, label: Array, amount: Array, least: float, width: int, columns: Array
) -> int:
    """Return how many rows lie below the best cut, or 0. ``where`` is each row's place."""
    n, best, below = len(keys), 0.0, 0
    for c in range(width):
        columns[3, c] = 0.0
    for size in range(1, as_int(n - least) + 1):
        i = where[keys[size - 1] & ROW]
        columns[3, label[i]] += amount[i]
        if size >= least and (keys[size - 1] ^ keys[size]) >> HALF:
            for c in range(width):
                excess = columns[3, c] - size * columns[0, c]
                score = excess * excess / (columns[1, c] * size * (n - size))
                if score > best * CLEARLY:
                    best, below = score, size
    return below


@inner_kernel
def _cut_levels(
    cells: Array, n: int, least: float, width: int, columns: Array, order: Array, ranks: Array,
    sides: Array,
) -> bool:  # fmt: skip
    """Rank the levels by each response column in turn, and put the best cut in ``sides``."""
    best = 0.0
    for column in range(width):
        count = 0
        for level in range(len(sides)):
            size, ranks[level] = cells[level, width], 0.0
            if size:
                ranks[level] = cells[level, column] / math.sqrt(
                    size * (n - size) * columns[1, column]
                )
                at = count
                while at and ranks[order[at - 1]] > ranks[level]:
                    order[at] = order[at - 1]
                    at -= 1
                order[at] = level
                count += 1
        size, last = 0.0, np.inf
        for c in range(width):
            columns[3, c] = 0.0
        for at in range(count - 1):
            level = order[at]
            size += cells[level, width]
            apart = ranks[order[at + 1]] > ranks[level] + _SAME_RANK
            for c in range(width):
                columns[3, c] += cells[level, c]
                score = columns[3, c] * columns[3, c] / (columns[1, c] * size * (n - size))
                if score > best * CLEARLY and apart and least <= size <= n - least:
                    best, last = score, ranks[level]
        for level in range(len(sides) if last < np.inf else 0):
            sides[level] = ranks[level] > last + _SAME_RANK
    return best > 0


@inner_kernel
def _weigh(
    rows: Array, y: Array, classes: bool, local: Array, label: Array, amount: Array, columns: Array
) -> int:
    """Describe a node's response, and return its number of columns; 0 if it is constant.

    Rows 0 to 2 of ``columns`` get the share, the spread, and the divisor in the statistic.
    """
    n, width, total, squares = len(rows), 0, 0.0, 0.0
    for i in range(n):
        if classes:
            code = np.uint64(y[rows[i]])
            local[code] += 1
        else:
            label[i], amount[i] = 0, y[rows[i]] - y[rows[0]]
            total, squares = total + amount[i], squares + amount[i] * amount[i]
    if not classes:
        columns[0, 0] = total / n
        columns[1, 0] = columns[2, 0] = squares - total * total / n
        return as_int(columns[1, 0] > 0)
    for c in range(len(local)):
        if local[c]:
            columns[0, width], columns[2, width] = local[c] / n, local[c]
            columns[1, width] = local[c] * (1 - local[c] / n)
            local[c] = width
            width += 1
    for i in range(n):
        label[i], amount[i] = local[np.uint64(y[rows[i]])], 1.0
    for c in range(len(local)):
        local[c] = 0
    return width if width > 1 else 0


@lean_kernel
def grow_tree(
    x: Array, units: Array, predictors: Array, keys: Array, y: Array, classes: bool,
    minbucket: int, minsplit: int, max_depth: int, mincriterion: float, power: float,
    nodes: Array, rules: Array, thresholds: Array, pool: Array,
    tests: Array, columns: Array, cells: Array, local: Array, order: Array, ranks: Array,
    where: Array, label: Array, amount: Array, spare: Array,
) -> int:  # fmt: skip
    """Fill the arrays of a ``Tree`` and return the number of nodes. ``nodes`` starts as zeros.

    Row ``j`` of ``predictors`` is a variable of ``x``, its number of unordered levels, and else
    its row of ``keys`` (see ``sorted_sample``). Values are multiplied by ``units[j]``.
    A threshold is the highest value on side 0. The arrays from ``tests`` on are work space.
    """
    nodes[0, END] = keys.shape[1]
    n_nodes, node, used = 1, -1, 0
    while node + 1 < n_nodes:
        node += 1
        start, end = as_int(nodes[node, START]), as_int(nodes[node, END])
        rows, n = keys[-1][start:end], end - start
        if n < minsplit or nodes[node, DEPTH] >= max_depth:
            continue
        width = _weigh(rows, y, classes, local, label, amount, columns)
        if not width:
            continue
        for j in range(len(predictors)):
            statistic, rank = _associate(
                x[predictors[j, 0]], units[j], predictors[j, 1], rows, label, amount, width,
                columns, cells,
            )  # fmt: skip
            df = rank * (width - classes)
            tail = _chi_square_tail(statistic, df) if df and statistic > 1e-20 else 1.0
            tests[j, 0], tests[j, 1], tests[j, 2] = math.pow(1 - tail, power), statistic, df
        least, winner, levels, threshold = max(1.0 * minbucket, 0.01 * n + 1), -1, 0, np.nan
        for _ in range(2):
            j = 0
            for other in range(len(predictors)):
                if tests[other, 2] == tests[j, 2] or tests[other, 0] == tests[j, 0]:
                    j = other if tests[other, 1] > tests[j, 1] * CLEARLY else j
                elif tests[other, 0] > tests[j, 0]:
                    j = other
            if not tests[j, 0] > mincriterion:
                break
            values, levels = x[predictors[j, 0]], predictors[j, 1]
            tests[j, 0] = tests[j, 1] = -1.0
            if levels:
                _associate(values, units[j], levels, rows, label, amount, width, columns, cells)
                sides = pool[used : used + levels]
                if _cut_levels(cells, n, least, width, columns, order, ranks, sides):
                    winner = j
                    break
            else:
                for i in range(n):
                    where[rows[i]] = i
                own = keys[predictors[j, 2]][start:end]
                below = _cut_numbers(own, where, label, amount, least, width, columns)
                if below:
                    winner, threshold = j, values[own[below - 1] & ROW]
                    pool[used], pool[used + 1] = 0, 1
                    break
        if winner < 0:
            continue
        values, rule, middle = x[predictors[winner, 0]], n_nodes // 2, start
        for i in range(n):
            value = values[rows[i]]
            where[rows[i]] = pool[used + (as_int(value) if levels else value > threshold)]
        for j in range(len(keys)):
            own, kept, moved = keys[j][start:end], np.uint64(0), np.uint64(0)
            for i in range(n):
                own[kept] = spare[moved] = key = own[i]
                goes = np.uint64(where[key & ROW])
                kept, moved = kept + ONE - goes, moved + goes
            for back in range(moved):
                own[kept + back] = spare[back]
            middle = start + as_int(kept)
        rules[rule, 0], rules[rule, 1], thresholds[rule] = predictors[winner, 0], used, threshold
        nodes[node, CHILD], nodes[node, FIRST_RULE], nodes[node, END_RULE] = n_nodes, rule, rule + 1
        nodes[n_nodes, START], nodes[n_nodes, END] = start, middle
        nodes[n_nodes + 1, START], nodes[n_nodes + 1, END] = middle, end
        nodes[n_nodes, DEPTH] = nodes[n_nodes + 1, DEPTH] = nodes[node, DEPTH] + 1
        n_nodes, used = n_nodes + 2, used + max(2, levels)
    return n_nodes
