"""R's model matrix, with the same columns for every table. Matrices are (columns, rows)."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from synthparity.errors import InputError
from synthparity.measures.inference.formula import MOST_TERMS, Formula
from synthparity.measures.inference.variables import Variable
from synthparity.spec.syntax import Node

INTERCEPT = "(Intercept)"
_MOST_POLYNOMIAL_LEVELS = 20  # Beyond this, rounding error spoils the highest degrees.


@dataclass(frozen=True, eq=False)
class _Coding:
    """A variable's columns. A factor's ``scores`` are (columns, levels)."""

    variable: Variable
    suffixes: tuple[str, ...] = ("",)
    scores: np.ndarray | None = field(default=None, repr=False)

    def columns(self, table: int, out: np.ndarray | None = None) -> np.ndarray:
        cells = self.variable.cells[table]
        if self.scores is None:
            return np.positive(cells[None], out=out)
        # With the default mode, ``take`` would fill a buffer first.
        return self.scores.take(cells.astype(np.intp), 1, out, "clip")


class ModelMatrix:
    """The columns of a formula's terms, without the intercept."""

    def __init__(
        self, formula: Formula, variables: Mapping[Node, Variable], intercept: bool
    ) -> None:
        self.notes: dict[str, None] = {}
        self._terms: list[list[_Coding]] = []
        codings: dict[tuple[Node, bool], _Coding] = {}
        earlier: list[set[Node]] = []
        has_constant = intercept
        for term in formula.terms:
            self._terms.append([])
            for node in term:
                # A factor loses its baseline where an earlier term spans what that would add.
                rest = set(term) - {node}
                contrasts = not rest or any(rest <= other for other in earlier)
                if variables[node].labels is not None and not has_constant:
                    contrasts, has_constant = False, True
                if (node, contrasts) not in codings:
                    codings[node, contrasts] = self._coding(variables[node], contrasts)
                self._terms[-1].append(codings[node, contrasts])
            earlier.append(set(term))
        width = sum(math.prod(len(coding.suffixes) for coding in term) for term in self._terms)
        if width > MOST_TERMS:
            raise InputError(
                f"The model would have {width:,} coefficients, more than {MOST_TERMS:,}. Use fewer "
                "interactions, or group some categories."
            )
        self.names = [
            ":".join(reversed(parts))
            for term in self._terms
            for parts in product(*([c.variable.name + s for s in c.suffixes] for c in term[::-1]))
        ]

    def of(self, table: int, n_rows: int) -> np.ndarray:
        """Give one table's matrix. Within a term, the first variable changes fastest."""
        x, at = np.empty((len(self.names), n_rows)), 0
        for first, *others in self._terms:
            block = first.columns(table, x[at : at + len(first.suffixes)])
            for other in others:
                block = (other.columns(table)[:, None] * block).reshape(-1, n_rows)
                x[at : at + len(block)] = block
            at += len(block)
        return x

    def sources(self, table: int) -> Iterator[np.ndarray]:
        """Give the arrays from which one table's matrix is made."""
        for coding in dict.fromkeys(coding for term in self._terms for coding in term):
            yield coding.variable.cells[table]
            yield np.empty(0) if coding.scores is None else coding.scores

    def _coding(self, variable: Variable, contrasts: bool) -> _Coding:
        if (labels := variable.labels) is None:
            return _Coding(variable)
        if variable.ordered and contrasts:
            used, shared = variable.used_levels()
            if shared.all() and len(used) <= _MOST_POLYNOMIAL_LEVELS:
                scores = np.zeros((len(used) - 1, len(labels)))
                scores[:, used] = _polynomials(len(used))
                suffixes = (".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, len(used))))
                return _Coding(variable, suffixes[: len(scores)], scores)
            why = "has many levels" if shared.all() else "lacks a level in some table"
            self.notes[f"`{variable.name}` {why}, so each level is set against a baseline."] = None
        levels = variable.baseline_first()[int(contrasts) :]
        scores = (levels[:, None] == np.arange(len(labels))).astype(float)
        return _Coding(variable, tuple(labels[level] for level in levels), scores)


def _polynomials(n_levels: int) -> np.ndarray:
    """Give the orthonormal polynomials of degree 1 and up on equally spaced points."""
    powers = np.polynomial.legendre.legvander(np.linspace(-1, 1, n_levels), n_levels - 1)
    vectors, triangle = np.linalg.qr(powers)
    return (vectors * np.sign(triangle.diagonal())).T[1:]
