"""Describing a table to its owner: a codebook, and a spec to edit."""

import re
import textwrap
import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from synthparity.api.synthesis import Source, Synthesizer, as_spec
from synthparity.errors import InputError
from synthparity.printable import printable
from synthparity.spec import Plan, Spec
from synthparity.spec.files import dump_spec, toml_of
from synthparity.table import Column, encode
from synthparity.table.binning import ordinary
from synthparity.table.files import as_frame
from synthparity.table.missing_codes import likely_missing_codes
from synthparity.table.rarity import level_holders, people_of
from synthparity.table.scales import CLOCKED
from synthparity.verdict import FEWEST_PEOPLE

_FEWEST_FOR_QUARTILES = 12
_LEVELS_SHOWN = 5
_WIDTH = 100

_PREAMBLE = """\
# A spec for `synthparity synth DATA --spec THIS_FILE`; docs/spec.md lists every setting.
# A line that starts with # is a comment. Take the # away to use the setting on it.
"""
_HINTS = {
    "method": 'method = "cart"  # or by column: { age = "sample" }',
    "m": "m = 1  # how many synthetic tables",
    "k": "k = 1000  # rows in each; by default as many as the original",
}
_COLUMNS_HINT = """
# What each column is: numeric, category, ordered, logical, date, identifier, text or constant.
# To order a column's labels, give it kind = "ordered" and levels = ["low", "high"]."""


@dataclass(frozen=True)
class Entry:
    """One column of a codebook. ``summary`` shows no label that fewer than three people hold."""

    name: str
    kind: str
    label: str | None
    decimals: int | None
    missing_share: float
    summary: str
    likely_missing_codes: tuple[float, ...]


@dataclass(frozen=True)
class Codebook:
    """What a table holds and how it would be synthesized.

    ``plan`` is ``None`` if the table cannot be synthesized as it stands; ``obstacle`` says why.
    """

    n_rows: int
    entries: tuple[Entry, ...]
    spec: Spec
    plan: Plan | None
    obstacle: str | None

    def __str__(self) -> str:
        width = min(max(6, *(len(entry.name) for entry in self.entries)), 30)
        lines = [f"{self.n_rows:,} rows, {len(self.entries)} columns", ""]
        lines.append(f"{'column':<{width}}  {'kind':<10}  missing  values")
        for entry in self.entries:
            share = f"{entry.missing_share:.1%}" if entry.missing_share else "-"
            lines.append(f"{entry.name:<{width}}  {entry.kind:<10}  {share:>7}  {entry.summary}")
            if entry.label and entry.label != entry.name:
                lines.append(f"{'':<{width}}  {entry.label}")
        if coded := [entry for entry in self.entries if entry.likely_missing_codes]:
            lines += ["", "These look like codes for missing values. If so, list them in cont_na:"]
            lines += [f"  {e.name}: {_listed(e.likely_missing_codes)}" for e in coded]
        if self.obstacle:
            lines += ["", f"Before it can be synthesized: {self.obstacle}"]
        return "\n".join(lines)

    def spec_text(self) -> str:
        """Give the commented spec file. Unedited, it changes nothing; it never holds the seed."""
        given = self.spec.changed(seed=None, columns={}, cont_na={})
        dumped = dump_spec(given)
        version, _, rest = dumped.partition("\n")
        lines = [_PREAMBLE, version]
        lines += [f"# {hint}" for key, hint in _HINTS.items() if key not in tomllib.loads(dumped)]
        if self.plan and given.visit_sequence is None:
            names = [f"#   {toml_of(name)}," for name in self.plan.visit_sequence]
            lines += ["# visit_sequence = [  # the order of synthesis", *names, "# ]"]
        lines += [rest, "# Numbers that mean a missing value, by column.", "[cont_na]"]
        lines += [f"{_key(name)} = {toml_of(codes)}" for name, codes in self.spec.cont_na.items()]
        lines += [
            f"# {_key(entry.name)} = [{_listed(entry.likely_missing_codes)}]"
            for entry in self.entries
            if entry.likely_missing_codes and entry.name not in self.spec.cont_na
        ]
        lines.append(_COLUMNS_HINT)
        for entry in self.entries:
            lines += ["", *self._column_lines(entry)]
        return "\n".join(lines) + "\n"

    def _column_lines(self, entry: Entry) -> list[str]:
        remarks = [entry.label] if entry.label else []
        if self.plan:
            step = self.plan[entry.name]
            used = step.predictors
            source = ", ".join(used) if len(used) <= 3 else f"{len(used)} predictors"
            how = (step.method or "real values") + (f" from {source}" if used else "")
            remarks += [f"Plan: {how}", *step.notes]
        settings = {"kind": entry.kind, "decimals": entry.decimals}
        if given := self.spec.columns.get(entry.name):
            settings |= given.model_dump(exclude_none=True)
        return [
            f"[columns.{_key(entry.name)}]",
            *(
                f"# {line}"
                for text in remarks
                for line in textwrap.wrap(printable(text), _WIDTH - 2)
            ),
            *(f"{key} = {toml_of(value)}" for key, value in settings.items() if value is not None),
        ]


def codebook(original: Source, spec: Spec | str | Path | None = None) -> Codebook:
    """Describe each column, find likely missing codes, and plan the synthesis.

    R's counterpart is ``codebook.syn()``. Unlike it, this shows no extremes and no rare labels.

    Examples
    --------
    >>> original = pd.DataFrame({"age": [30, 40, 50, -8] * 20, "smokes": [True, False] * 40})
    >>> codebook(original).entries[0].likely_missing_codes
    (-8.0,)
    """
    spec = as_spec(spec)
    frame = as_frame(original, spec.read)
    table = encode(frame, spec.columns)
    people = people_of(table)
    entries = tuple(
        _entry(column, table[column.name], spec.cont_na.get(column.name, ()), people)
        for column in table.schema
    )
    try:
        return Codebook(table.n_rows, entries, spec, Synthesizer(spec).fit(frame).plan, None)
    except InputError as error:
        # The spec is where such a problem gets fixed, so it is still worth writing.
        return Codebook(table.n_rows, entries, spec, None, str(error))


def _entry(
    column: Column,
    numbers: np.ndarray,
    declared: tuple[float | None, ...],
    people: np.ndarray | None,
) -> Entry:
    codes = [*column.missing_codes, *(code for code in declared if code is not None)]
    seen = ordinary(numbers, () if column.is_factor else codes)
    plain = column.kind == "numeric" and column.scale.form not in CLOCKED
    likely = likely_missing_codes(seen) if plain else ()
    if column.is_personal or column.kind == "constant":
        summary = f"{len(np.unique(seen)):,} distinct"
    elif column.is_factor:
        summary = _commonest(column, level_holders(column, numbers, people))
    else:
        summary = _quartiles(column, seen[~np.isin(seen, likely)])
    return Entry(
        column.name,
        column.kind,
        column.notes.label,
        column.decimals if plain else None,
        1 - len(seen) / len(numbers),
        summary,
        likely,
    )


def _commonest(column: Column, counts: np.ndarray) -> str:
    top = sorted(np.argsort(-counts, kind="stable")[:_LEVELS_SHOWN])
    levels = column.levels or ()
    shown = [printable(str(levels[at]))[:24] for at in top if counts[at] >= FEWEST_PEOPLE]
    more = ["..."] if len(shown) < len(levels) else []
    between = " < " if column.kind == "ordered" else ", "
    return f"{len(levels)} level{'s' * (len(levels) != 1)}: {between.join(shown + more)}"


def _quartiles(column: Column, seen: np.ndarray) -> str:
    if len(seen) < _FEWEST_FOR_QUARTILES:
        return "too few values to summarize"
    quartiles = column.round(np.quantile(seen, [0.25, 0.5, 0.75]))
    if column.scale.form in CLOCKED:
        return "quartiles " + ", ".join(pd.Series(column.cells(quartiles)).astype(str))
    places = {None: "; full precision", 0: "", 1: "; 1 decimal"}
    precision = places.get(column.decimals, f"; {column.decimals} decimals")
    return f"quartiles {', '.join(f'{x:.6g}' for x in quartiles)}{precision}"


def _listed(codes: tuple[float, ...]) -> str:
    return ", ".join(f"{code:.12g}" for code in codes)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml_of(name)
