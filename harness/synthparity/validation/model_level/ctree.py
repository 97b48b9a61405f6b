"""Our tree against party's: each split, judged on its own node's rows.

Rounding decides between equal statistics in R, and one tie changes the whole subtree. So after a
tie, ours is grown afresh from each of R's two children.
"""

from collections import Counter

import numpy as np

from synthparity.fitting.tree import CHILD, FIRST_RULE
from synthparity.synth.methods.ctree import LeafDonors, grow_for
from synthparity.validation.model_level.agreement import Agreement, Pair

METHODS = ("ctree", "survctree")
EQUAL_SCORE = 1e-8  # Relative


def compare(pair: Pair) -> Agreement:
    """Walk down R's tree, whose nodes are numbered depth first from 1."""
    task, fitted, theirs = pair.task, pair.fitted, pair.r_fit
    assert isinstance(fitted, LeafDonors)
    statistics = theirs["statistics"].reshape(len(theirs["right"]), -1)
    sizes = (
        (len(theirs["leaf"]), statistics.shape[1]),
        (len(task.row_numbers), len(task.predictors)),
    )
    if sizes[0] != sizes[1]:
        return Agreement(
            problems=("R's rows and predictors number {}, Python's {}".format(*sizes),)
        )
    leaf = np.zeros(task.features.n_rows, np.int64)
    leaf[task.row_numbers] = theirs["leaf"]
    classes = bool(task.features.is_unordered(np.array(task.target)))

    counts: Counter[str] = Counter()
    problems = []
    pending = [(1, 0, task.row_numbers, fitted.tree, 0)]
    while pending:
        number, depth, rows, tree, node = pending.pop()
        right, child = int(theirs["right"][number - 1]), tree.nodes[node, CHILD]
        where = f"node {number} ({len(rows)} rows)"
        if bool(right) != bool(child):
            problems.append(f"{where} is split only in {'R' if right else 'Python'}")
        if not (right and child):
            continue
        second, our_second = leaf[rows] >= right, np.isin(rows, tree.rows_of(child + 1))
        halves = {number + 1: rows[~second], right: rows[second]}
        if len(np.unique(second ^ our_second)) == 1:
            counts["identical splits"] += 1
            sides = (child, child + 1) if second[0] == our_second[0] else (child + 1, child)
            pending += [
                (below, depth + 1, half, tree, side)
                for (below, half), side in zip(halves.items(), sides, strict=True)
            ]
            continue
        ours = task.predictors.index(tree.rules[tree.nodes[node, FIRST_RULE], 0])
        if ours != (chosen := int(theirs["variable"][number - 1]) - 1):
            ratio = statistics[number - 1, ours] / statistics[number - 1, chosen]
        else:
            y = fitted.response[rows]
            ratio = _score(y, classes, our_second) / _score(y, classes, second)
        if abs(ratio - 1) <= EQUAL_SCORE:
            counts["splits of equal score"] += 1
        else:
            what = "cut" if ours == chosen else "predictor"
            problems.append(f"at {where}, Python's {what} has {ratio:.6g} times the score of R's")
        pending += [
            (below, depth + 1, half, grow_for(task, fitted.response, half, depth + 1), 0)
            for below, half in halves.items()
        ]
    return Agreement(counts, tuple(problems))


def _score(y: np.ndarray, classes: bool, side: np.ndarray) -> float:
    """Give the largest absolute correlation of a cut with a column of the response."""
    columns = y == np.unique(y)[:, None] if classes else y
    return float(np.abs(np.corrcoef(side, columns)[0, 1:]).max())
