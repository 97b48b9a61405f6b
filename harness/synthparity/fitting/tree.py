"""A grown tree as flat arrays, and how rows find their way down it."""

from dataclasses import dataclass, field, replace

import numpy as np

from synthparity.jit import lean_kernel
from synthparity.parallel import in_threads, worker_count

START, END, CHILD, FIRST_RULE, END_RULE, DEPTH = range(6)
ABSENT = 2  # The side of a level that no row of the node has; the other sides are 0 and 1.
# A later split must win by more than rounding error, so equal ones go to the earlier.
CLEARLY = 1 + 1e-10
_ROWS_PER_THREAD = 20_000


@dataclass(frozen=True, eq=False)
class Tree:
    """A binary tree over rows of a ``Features``. It holds real values, so it is confidential.

    Attributes
    ----------
    nodes
        int32 (nodes, 6), with the columns named above. Node 0 is the root. A node's rows are
        ``members[START:END]``; its children are ``CHILD`` and ``CHILD + 1``, and ``CHILD`` is 0 in
        a leaf. Its first rule is the split, and any others are surrogates, best first.
    members
        The fitting rows, grouped by leaf.
    rules, thresholds, sides
        Rule ``r`` looks at variable ``rules[r, 0]`` and picks the child ``sides[rules[r, 1] + i]``,
        where ``i`` is the level if ``thresholds[r]`` is NaN and else ``x >= thresholds[r]``.
    """

    nodes: np.ndarray = field(repr=False)
    members: np.ndarray = field(repr=False)
    rules: np.ndarray = field(repr=False)
    thresholds: np.ndarray = field(repr=False)
    sides: np.ndarray = field(repr=False)

    def rows_of(self, node: int) -> np.ndarray:
        """Give the fitting rows in a node, in rising order."""
        return np.sort(self.members[self.nodes[node, START] : self.nodes[node, END]])

    def route(self, values: np.ndarray) -> np.ndarray:
        """Give the node that each row of ``values`` (variables, rows) reaches.

        A level that was absent from a node follows the surrogates and then the larger child.
        Between children of equal size the row stops, as in rpart, so the node may not be a leaf.
        """
        n = values.shape[1]
        reached = np.empty(n, np.int64)
        parts = min(worker_count(), n // _ROWS_PER_THREAD) if n > _ROWS_PER_THREAD else 1
        shares = [np.arange(part * n // parts, (part + 1) * n // parts) for part in range(parts)]
        in_threads(lambda rows: self._descend(values, rows, reached), shares)
        return reached

    def refilled(self, values: np.ndarray, rows: np.ndarray) -> "Tree":
        """Give the tree with these ``rows`` of ``values`` as its members. No side may be absent."""
        order, spans = self._descend(values, rows, np.empty(values.shape[1], np.int64))
        nodes = self.nodes.copy()
        nodes[:, START : END + 1] = spans
        return replace(self, nodes=nodes, members=order.view(np.int32))

    def _descend(
        self, values: np.ndarray, rows: np.ndarray, reached: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        order, spans = rows.astype(np.uint32), np.zeros((len(self.nodes), 2), np.int64)
        _route(
            np.ascontiguousarray(values, np.float64), self.nodes, self.rules, self.thresholds,
            self.sides, order, np.empty_like(order), spans, reached,
        )  # fmt: skip
        return order, spans

    def spans(self, reached: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give where each of these nodes starts in ``members``, and its size."""
        start = self.nodes[:, START]
        return start.take(reached), (self.nodes[:, END] - start).take(reached)

    def donors(self, reached: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Give each row a fitting row drawn evenly from the node that it reached."""
        start, size = self.spans(reached)
        return self.members[start + (rng.random(len(reached)) * size).astype(np.int64)]


@lean_kernel
def _route(
    x: np.ndarray, nodes: np.ndarray, rules: np.ndarray, thresholds: np.ndarray,
    sides: np.ndarray, order: np.ndarray, spare: np.ndarray, spans: np.ndarray, reached: np.ndarray,
) -> None:  # fmt: skip
    """Deal the rows in ``order`` down the tree, a node at a time. Children follow parents."""
    spans[0, 1] = len(order)
    for node in range(len(nodes)):
        rows, child = order[spans[node, 0] : spans[node, 1]], nodes[node, CHILD]
        for i in range(0 if child else len(rows)):
            reached[rows[i]] = node
        if not (child and len(rows)):
            continue
        rule, first, second = nodes[node, FIRST_RULE], np.uint64(0), np.uint64(0)
        values, threshold, table = x[rules[rule, 0]], thresholds[rule], sides[rules[rule, 1] :]
        for i in range(len(rows)):  # In a loop of their own, these look-ups overlap.
            value = values[rows[i]]
            spare[i] = np.int64(value) if threshold != threshold else value >= threshold
        for i in range(len(rows)):
            row, side = rows[i], table[spare[i]]
            if side == ABSENT:
                for other in range(rule + 1, nodes[node, END_RULE]):
                    value, cut = x[rules[other, 0], row], thresholds[other]
                    side = sides[rules[other, 1] + np.int64(value >= cut if cut == cut else value)]
                    if side != ABSENT:
                        break
                lead = 2 * nodes[child, END] - nodes[node, START] - nodes[node, END]
                if side == ABSENT and lead == 0:
                    reached[row] = node
                    continue
                side = np.uint8(lead < 0) if side == ABSENT else side
            rows[first] = spare[second] = row
            first, second = first + np.uint64(1) - side, second + side
        for i in range(second):
            rows[first + i] = spare[i]
        spans[child, 0] = spans[node, 0]
        spans[child, 1] = spans[child + 1, 0] = spans[node, 0] + np.int64(first)
        spans[child + 1, 1] = spans[child, 1] + np.int64(second)
