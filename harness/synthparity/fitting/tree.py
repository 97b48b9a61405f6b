"""A grown tree as flat arrays, and how rows find their way down it."""

from dataclasses import dataclass, field

import numpy as np

from synthparity.fitting.cart_kernels import ABSENT
from synthparity.jit import lean_kernel

START, END, CHILD, FIRST_RULE, END_RULE, DEPTH = range(6)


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
        values = np.ascontiguousarray(values, np.float64)
        reached, block = np.zeros(values.shape[1], np.int64), np.empty(256, np.uint64)
        _route(values, self.nodes, self.rules, self.thresholds, self.sides, block, reached)
        return reached

    def donors(self, reached: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Give each row a fitting row drawn evenly from the node that it reached."""
        start = self.nodes[reached, START]
        size = self.nodes[reached, END] - start
        return self.members[start + (rng.random(len(reached)) * size).astype(np.int64)]


@lean_kernel
def _route(
    x: np.ndarray, nodes: np.ndarray, rules: np.ndarray, thresholds: np.ndarray,
    sides: np.ndarray, moving: np.ndarray, reached: np.ndarray,
) -> None:  # fmt: skip
    # A block of rows steps down together, so that their memory look-ups overlap.
    for first in range(0, x.shape[1] if nodes[0, CHILD] else 0, len(moving)):
        count = min(len(moving), x.shape[1] - first)
        for i in range(count):
            moving[i] = first + i
        while count:
            still = np.uint64(0)
            for i in range(count):
                row = moving[i]
                node = np.uint64(reached[row])
                rule, child = np.uint64(nodes[node, FIRST_RULE]), np.uint64(nodes[node, CHILD])
                while True:
                    value, threshold = x[np.uint64(rules[rule, 0]), row], thresholds[rule]
                    position = value if threshold != threshold else np.float64(value >= threshold)
                    side = sides[np.uint64(rules[rule, 1] + np.int64(position))]
                    rule += np.uint64(1)
                    if side != ABSENT or rule == nodes[node, END_RULE]:
                        break
                if side == ABSENT:
                    lead = 2 * nodes[child, END] - nodes[node, START] - nodes[node, END]
                    if lead == 0:
                        continue
                    side = np.uint8(lead < 0)
                reached[row] = child + side
                moving[still] = row
                still += np.uint64(nodes[child + side, CHILD] != 0)
            count = np.int64(still)
