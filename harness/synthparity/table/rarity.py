"""What counts as rare. Protection hides it, and the audit expects it to be hidden."""

import numpy as np

from synthparity.table.encoded import Table
from synthparity.table.labels import level_counts
from synthparity.table.schema import Column
from synthparity.verdict import FEWEST_PEOPLE

POOLED_LABEL = "(other)"
"""The label that stands for a column's rare labels together."""

_MOST_ROWS_OF_A_PERSON = 50


def people_of(original: Table) -> np.ndarray | None:
    """Number the person behind each row; ``None`` if no identifier repeats.

    Of several identifiers the coarsest counts, so a household is one holder. A row without an
    identifier is a person of its own.
    """
    people, fewest = None, original.n_rows
    for column, cells in zip(original.schema, original.values, strict=True):
        if column.kind == "identifier":
            found, codes = np.unique(cells, return_inverse=True, equal_nan=False)
            if max(original.n_rows / _MOST_ROWS_OF_A_PERSON, FEWEST_PEOPLE) <= len(found) < fewest:
                people, fewest = codes, len(found)
    return people


def level_holders(
    column: Column, cells: np.ndarray, people: np.ndarray | None = None
) -> np.ndarray:
    """Count the people who hold each level of a factor. Without ``people``, each row is one."""
    if people is not None:
        cells = np.unique(cells * len(cells) + people) // len(cells)
    return level_counts(cells, column.n_levels)


def rare_levels(column: Column, cells: np.ndarray, people: np.ndarray | None = None) -> np.ndarray:
    """Mark the levels that fewer than three people hold, the unused ones among them.

    A protected release has none of them. In their place it has :data:`POOLED_LABEL` or, where
    that would itself be rare or cannot be stored, the column's other labels.
    """
    return level_holders(column, cells, people) < FEWEST_PEOPLE
