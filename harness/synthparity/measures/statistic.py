"""The name of one number that describes a table, and the columns that are worth describing."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from synthparity.table.schema import Column, Schema

Family = Literal["marginals", "correlations", "accuracy", "information"]


@dataclass(frozen=True)
class Statistic:
    """One number of a family of measures. It holds no label and no single real value.

    Attributes
    ----------
    family, name
        What is measured.
    columns
        The columns that it is measured on.
    level
        The position of a factor's level, or of a code among a column's rising missing codes.
    unit
        Its natural scale: the original column's SD for a mean, an SD or a quantile, else 1.
    """

    family: Family
    name: str
    columns: tuple[str, ...]
    level: int | None = None
    unit: float = 1.0


def measured_columns(schema: Schema) -> list[Column]:
    """Leave out identifiers and free text, which have no distribution to preserve."""
    return [column for column in schema if not column.is_personal]


def unmeasured_columns(schema: Schema) -> list[Column]:
    """Give the identifiers and free text."""
    return [column for column in schema if column.is_personal]


def centre_and_scale(values: np.ndarray) -> tuple[float, float]:
    """Give the mean and SD of complete values, or 0 and 1 where these say nothing."""
    if len(values) == 0:
        return 0.0, 1.0
    if values.min() == values.max():
        return float(values[0]), 1.0
    return float(values.mean()), float(values.std(ddof=1)) or 1.0
