"""Synthesizing a DataFrame."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from synthparity.api.weakening import RelationWatch, regressed_pairs
from synthparity.errors import InputError, unknown
from synthparity.parallel import in_threads
from synthparity.spec import Engine, Model, Plan, Spec
from synthparity.spec.checks import check_rows
from synthparity.spec.columns import real_columns
from synthparity.spec.plan import DROPPED
from synthparity.synth.engine import fit_python
from synthparity.synth.planning import make_program
from synthparity.synth.protection import protect
from synthparity.table import Table, decode, encode
from synthparity.table.files import as_frame

EngineName = Literal["python", "r"]
Source: TypeAlias = pd.DataFrame | str | Path

_CHUNK_ROWS = 100_000


def as_spec(spec: Spec | str | Path | None, **changes: Any) -> Spec:
    """Give a Spec from one, from a TOML file or from nothing, with ``changes`` applied."""
    if isinstance(spec, str | Path):
        from synthparity.spec.files import load_spec

        spec = load_spec(spec)
    return Spec(**changes) if spec is None else spec.changed(**changes)


def find_engine(name: str) -> Engine:
    """Give the Python engine or the R one."""
    if name == "python":
        return fit_python
    if name == "r":
        return _fit_in_r
    raise unknown("engine", name, ("python", "r"))


def _fit_in_r(original: Table, spec: Spec) -> Model:
    from synthparity.rbridge import fit_r

    make_program(original, spec)  # A mistake in the Spec gets the same message from either engine.
    return fit_r(original, spec)


@dataclass(frozen=True, eq=False)
class Synthesis:
    """Synthetic tables and how they were made. It holds no model, and so no real rows.

    Attributes
    ----------
    tables
        The ``m`` synthetic tables. Share these alone.
    plan
        What was done to each column, and why.
    spec
        The Spec, with the seed that was used. The seed tells which real rows gave their values,
        so it is as confidential as the original.
    n
        The number of original rows, which inference needs.
    """

    tables: tuple[pd.DataFrame, ...] = field(repr=False)
    plan: Plan = field(repr=False)
    spec: Spec = field(repr=False)
    n: int | None = None

    def __repr__(self) -> str:
        rows, columns = self.tables[0].shape
        return f"{len(self.tables)} synthetic table(s), {rows} x {columns}\n{self.plan}"


class Synthesizer:
    """Fits once and samples many times. A fitted one holds real data, so it is confidential.

    Parameters
    ----------
    spec
        A Spec or the path of a spec file. Keyword arguments change it.
    engine
        ``"r"`` runs real R synthpop.

    Examples
    --------
    >>> original = pd.DataFrame({"age": [30, 40, 50] * 20, "smokes": [True, False] * 30})
    >>> Synthesizer(Spec(method="cart")).fit(original).sample(10, seed=1).shape
    (10, 2)
    """

    def __init__(
        self,
        spec: Spec | str | Path | None = None,
        *,
        engine: EngineName = "python",
        **changes: Any,
    ) -> None:
        self.spec = as_spec(spec, **changes)
        self._engine = find_engine(engine)
        self._model: Model | None = None
        self._n_rows = 0
        self._real: tuple[str, ...] = ()
        self._watch: RelationWatch | None = None
        self._weakened: tuple[str, ...] = ()

    def fit(self, original: Source) -> Self:
        """Fit the models to a DataFrame or a file."""
        spec = self.spec
        table = encode(as_frame(original, spec.read), spec.columns)
        self._model = (
            protect(self._engine, table, spec) if spec.protect else self._engine(table, spec)
        )
        self._n_rows, self._real = table.n_rows, real_columns(spec, table.schema)
        pairs, self._weakened = regressed_pairs(self._model.plan), ()
        self._watch = RelationWatch(table, spec, pairs) if pairs else None
        return self

    @property
    def plan(self) -> Plan:
        """What is done to each column, and why.

        After a draw of table number 0, it also names the relations that a regression weakened.
        """
        plan = self._fitted().plan
        return replace(plan, notes=plan.notes + self._weakened)

    def sample(
        self, k: int | None = None, seed: int | None = None, *, number: int = 0
    ) -> pd.DataFrame:
        """Draw a table of ``k`` rows.

        ``k`` and ``seed`` default to the Spec's, and then to the original's row count and 128
        random bits. ``number`` picks among the independent tables of one seed, as ``m`` does.
        """
        chunks = list(self.chunks(k, seed, number=number))
        return chunks[0] if len(chunks) == 1 else _joined(chunks)

    def chunks(
        self, k: int | None = None, seed: int | None = None, *, number: int = 0
    ) -> Iterator[pd.DataFrame]:
        """Give the rows of :meth:`sample` in parts, so that memory does not grow with ``k``."""
        given = {name: value for name, value in (("k", k), ("seed", seed)) if value is not None}
        spec = self.spec.changed(**given) if given else self.spec
        draw = self._fitted().release(np.random.SeedSequence(spec.seed, spawn_key=(number,)))
        k, plan = spec.k or self._n_rows, self.plan
        check_rows([n for n in self._real if plan[n].method in ("", DROPPED)], k, self._n_rows)
        shown = [column.name for column in plan.columns if column.method != DROPPED]
        # Parts of equal size, as a smoother would do little to a last part of a few rows.
        count = -(-k // max(_CHUNK_ROWS, self._n_rows))
        tables = (draw((k + part) // count) for part in range(count))
        watched = tables if number else self._watched(tables)
        return (decode(t.select(shown) if len(shown) < len(t.schema) else t) for t in watched)

    def _watched(self, tables: Iterator[Table]) -> Iterator[Table]:
        for part, table in enumerate(tables):
            if self._watch and not part:
                self._weakened = self._watch.notes(table)
            yield table

    def _fitted(self) -> Model:
        if self._model is None:
            raise InputError("Call `fit(original)` first.")
        return self._model


def syn(
    original: Source,
    spec: Spec | str | Path | None = None,
    *,
    engine: EngineName = "python",
    **arguments: Any,
) -> Synthesis:
    """Synthesize a table, as R's ``syn()`` does.

    Parameters
    ----------
    original
        A DataFrame or a file. It is not changed.
    spec, **arguments
        R's arguments in snake case; see :class:`Spec`. Unlike R's, the output is protected by
        default; ``protect=False`` gives R's raw model.
    engine
        ``"r"`` runs real R synthpop.

    Examples
    --------
    >>> original = pd.DataFrame({"age": [30, 40, 50] * 20, "smokes": [True, False] * 30})
    >>> len(syn(original, method="cart", m=5, seed=1).tables)
    5
    """
    spec = as_spec(spec, **arguments)
    if spec.seed is None:
        spec = spec.changed(seed=secrets.randbits(128))
    fitted = Synthesizer(spec, engine=engine).fit(original)
    tables = in_threads(lambda number: fitted.sample(number=number), range(spec.m))
    return Synthesis(tuple(tables), fitted.plan, spec, fitted._n_rows)


def _joined(chunks: list[pd.DataFrame]) -> pd.DataFrame:
    whole = pd.concat(chunks, ignore_index=True)
    # Stand-ins for identifiers have other categories in each chunk, so concat drops the dtype.
    for position, dtype in enumerate(chunks[0].dtypes):
        if isinstance(dtype, pd.CategoricalDtype) and whole.dtypes.iloc[position] != dtype:
            whole.isetitem(position, whole.iloc[:, position].astype("category"))
    whole.attrs = chunks[0].attrs
    return whole
