"""What every measure's result does: stay frozen, print, show in a notebook, and convert."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from html import escape
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd

FORMAT = 1
_ROWS_SHOWN = 40

Block: TypeAlias = str | pd.DataFrame
"""A line of text or a table in a result's display."""


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The base of results. Declare a subclass as ``dataclass(frozen=True, eq=False, repr=False)``.

    A subclass sets ``measure``, and gives ``to_frame`` and ``_blocks``. Its array fields become
    read-only. Its fields go into the JSON form, except those with ``metadata={"json": False}``.
    """

    measure: ClassVar[str]

    def __post_init__(self) -> None:
        for value in vars(self).values():
            for item in value if isinstance(value, tuple) else (value,):
                if isinstance(item, np.ndarray):
                    item.flags.writeable = False

    def to_frame(self) -> pd.DataFrame:
        """Give the main figures as a new DataFrame."""
        raise NotImplementedError

    def _blocks(self) -> Iterator[Block]:
        """Give the display: a heading first, then any text and tables."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Give plain values, with the format's version. NaN and infinity become ``None``."""
        return {"format": FORMAT, "measure": self.measure, **_plain_fields(self)}

    def to_json(self, indent: int | None = None) -> str:
        """Give ``to_dict`` as strict JSON."""
        return json.dumps(self.to_dict(), indent=indent, allow_nan=False)

    def __repr__(self) -> str:
        return "\n".join(
            block
            if isinstance(block, str)
            else block.to_string(float_format=_number, max_rows=_ROWS_SHOWN)
            for block in self._blocks()
        )

    def _repr_html_(self) -> str:
        heading, *rest = self._blocks()
        parts = [
            f"<p>{escape(block)}</p>"
            if isinstance(block, str)
            else block.to_html(float_format=_number, max_rows=_ROWS_SHOWN, border=0)
            for block in rest
        ]
        # The classes keep a notebook from reading dollar signs in labels as mathematics.
        start = '<div class="tex2jax_ignore mathjax_ignore">'
        return f"{start}<p><b>{escape(str(heading))}</b></p>{''.join(parts)}</div>"


class Mean:
    """An attribute of a ``Scores``: the statistic of its own name, averaged over the syntheses."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, scores: "Scores | None", owner: type | None = None) -> float:
        if scores is None:
            raise AttributeError(f"`{self._name}` belongs to a result, not to its class.")
        return float(scores.values[:, scores.names.index(self._name)].mean())


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Result):
    """A result with the same statistics for each synthesis.

    Attributes
    ----------
    names, values
        The statistics, and their values of shape (syntheses, statistics).
    """

    names: tuple[str, ...] = field(metadata={"json": False})
    values: np.ndarray = field(metadata={"json": False})

    @property
    def m(self) -> int:
        """The number of syntheses."""
        return len(self.values)

    def to_frame(self) -> pd.DataFrame:
        """Give each statistic as a column, with a row per synthesis, numbered from 1."""
        index = pd.RangeIndex(1, self.m + 1, name="synthesis")
        return pd.DataFrame(self.values, index, list(self.names), copy=True)

    def to_dict(self) -> dict[str, Any]:
        """Give plain values; ``statistics`` has a list per name, with a value per synthesis."""
        statistics = dict(zip(self.names, self.values.T, strict=True))
        return {**super().to_dict(), "m": self.m, "statistics": plain(statistics)}

    def _shown(self, *names: str) -> pd.DataFrame:
        frame = self.to_frame()[list(names)].rename(index=lambda i: f"synthesis {i}")
        if self.m > 1:
            frame.loc["mean"] = frame.mean(skipna=False)
        return frame.rename_axis(None)


def plain(value: Any) -> Any:
    """Turn arrays, frames, dataclasses and their contents into JSON values."""
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("split"))
    if isinstance(value, pd.Series):
        return plain(value.to_dict())
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Result):
        return value.to_dict()
    if is_dataclass(value):
        return _plain_fields(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)


def _plain_fields(record: Any) -> dict[str, Any]:
    kept = [item.name for item in fields(record) if item.metadata.get("json", True)]
    return {name: plain(getattr(record, name)) for name in kept}


def _number(value: float) -> str:
    return f"{value:.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
