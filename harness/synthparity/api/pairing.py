"""From what a user passes as ``(original, synthetic)`` to tables that can be measured."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import pandas as pd

from synthparity.errors import InputError, unknown
from synthparity.measures.statistic import measured_columns
from synthparity.measures.tables import Tables, at_one_precision
from synthparity.spec import Spec
from synthparity.spec.plan import Plan
from synthparity.table import Table, align, encode
from synthparity.table.files import as_frame
from synthparity.table.infer import checked_names
from synthparity.table.names import counterparts

Source: TypeAlias = pd.DataFrame | str | Path
Columns = Hashable | Sequence[Hashable]
Codes = Mapping[Any, Any]


class Release(Protocol):
    """A result of ``syn`` or ``sdc``."""

    @property
    def tables(self) -> Sequence[pd.DataFrame]:
        """The synthetic tables."""


Synthetic: TypeAlias = Source | Sequence[Source] | Release


@dataclass(frozen=True, eq=False, repr=False)
class Pairing:
    """The frames that a user gave, with the spec and plan that made them where these are known.

    Without an original, the first synthetic table stands in for it. ``n`` is the original's row
    count, if known.
    """

    original: pd.DataFrame
    synthetic: tuple[pd.DataFrame, ...]
    spec: Spec
    plan: Plan | None
    n: int | None = None
    _already: list[Table] = field(default_factory=list, init=False)

    @property
    def tables(self) -> tuple[pd.DataFrame, ...]:
        """The synthetic tables, so that a pairing is a ``Release``."""
        return self.synthetic

    @property
    def real(self) -> tuple[str, ...]:
        """The columns that the plan released with their real values."""
        return () if self.plan is None else self.plan.real

    def encoded(
        self, needed: Iterable[str] | None = None, not_synthesised: Columns | None = None
    ) -> Tables:
        """Encode the ``needed`` columns; by default, those that the synthetic tables have too."""
        names, kept_real = self._names, listed(not_synthesised)
        wanted = self._shared() if needed is None else list(needed)
        encoded = self._encoded_original(wanted, kept_real or ())
        original, *synthetic = at_one_precision(align(encoded, self.synthetic))
        cont_na = {name: codes for name, codes in self.spec.cont_na.items() if name in wanted}
        absent = tuple(name for name in names if needed is None and name not in wanted)
        real = self.real if kept_real is None else tuple(kept_real)
        return Tables(original, synthetic, cont_na, real, absent)

    def encoded_synthetic(self, needed: Sequence[str], real: Sequence[str]) -> list[Table]:
        """Encode the ``needed`` columns of a pairing that has no original."""
        checked = [name for name in real if name not in self.real]
        return align(self._encoded_original(needed, checked), self.synthetic[1:])

    def varying(self) -> list[str]:
        """Give the columns of every table, less constants, identifiers and free text."""
        self._already[:] = [self._encoded_original(self._shared(), ())]
        columns = measured_columns(self._already[0].schema)
        return [column.name for column in columns if column.kind != "constant"]

    @cached_property
    def _names(self) -> list[str]:
        stands_in = any(self.original is frame for frame in self.synthetic)
        return checked_names(self.original, "The table" if stands_in else "The original table")

    def _encoded_original(self, wanted: Sequence[str], mentioned: Sequence[str]) -> Table:
        names = self._names
        for name in (*wanted, *mentioned):
            if name not in names:
                raise unknown("column", name, names)
        if not wanted:
            raise InputError("There is no column to measure. Name at least one.")
        for table in self._already:
            if set(wanted) <= set(table.schema.names):
                return table.select([name for name in names if name in wanted])
        chosen = [at for at, name in enumerate(names) if name in wanted]
        settings = {name: given for name, given in self.spec.columns.items() if name in wanted}
        whole = len(chosen) == len(names)
        return encode(self.original if whole else self.original.take(chosen, axis=1), settings)

    def _shared(self) -> list[str]:
        names = self._names
        found = {name for frame in self.synthetic for name in counterparts(names, frame)}
        shared = [name for name in names if name in found]
        if self.synthetic and not shared:
            raise InputError(
                "The original and synthetic tables share no column name. Check their headers."
            )
        return shared if self.synthetic else names


def pair(original: Source, synthetic: Synthetic, cont_na: Codes | None = None) -> Pairing:
    """Read any paths. ``cont_na`` adds to the missing codes that a result of ``syn`` carries."""
    if not isinstance(original, pd.DataFrame | str | PathLike):
        raise InputError(
            f"`original` must be a DataFrame or a path, not {type(original).__name__}. "
            "It comes first here, whereas R takes the synthetic data first."
        )
    frames, spec, plan = _released(synthetic)
    frame = as_frame(original, spec.read)
    return Pairing(frame, frames, _with_codes(spec, cont_na, frame), plan, len(frame))


def unpaired(synthetic: Synthetic, cont_na: Codes | None = None) -> Pairing:
    """Read synthetic tables for someone who has no original."""
    frames, spec, plan = _released(synthetic)
    if not frames:
        raise InputError("There is no synthetic table. Give at least one.")
    # pandas copies on writing, so later changes to the caller's frames do not reach these.
    frames = tuple(frame.copy(deep=False) for frame in frames)
    n = None if isinstance(synthetic, pd.DataFrame) else getattr(synthetic, "n", None)
    return Pairing(frames[0], frames, _with_codes(spec, cont_na, frames[0]), plan, n)


def _released(synthetic: Synthetic) -> tuple[tuple[pd.DataFrame, ...], Spec, Plan | None]:
    spec, plan, sources = Spec(), None, synthetic
    if isinstance(synthetic, pd.DataFrame | str | PathLike):
        sources = [synthetic]
    elif hasattr(synthetic, "tables"):
        sources = synthetic.tables
        spec, plan = getattr(synthetic, "spec", spec), getattr(synthetic, "plan", None)
    if not isinstance(sources, Sequence) or not all(
        isinstance(source, pd.DataFrame | str | PathLike) for source in sources
    ):
        raise InputError(
            "`synthetic` must be a DataFrame, a path, a list of these, or a result of `syn`."
        )
    return tuple(as_frame(source, spec.read) for source in sources), spec, plan


def _with_codes(spec: Spec, cont_na: Codes | None, frame: pd.DataFrame) -> Spec:
    if cont_na is None:
        return spec
    given, names = Spec(cont_na=cont_na).cont_na, checked_names(frame, "The table")
    for name in given.keys() - set(names):
        raise unknown("column", name, names, "`cont_na`")
    return spec.changed(cont_na={**spec.cont_na, **given})


def several(value: Any) -> list[Any]:
    """Accept one item where a list is expected, as R does."""
    return list(value) if pd.api.types.is_list_like(value) else [value]


def listed(columns: Columns | None) -> list[str] | None:
    """Give one column's name, or several, as a list of text."""
    return None if columns is None else [str(name) for name in several(columns)]
