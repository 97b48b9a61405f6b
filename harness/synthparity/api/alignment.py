"""How a synthetic table's columns differ in form from the original's."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd

from synthparity.api.pairing import Source, Synthetic, pair
from synthparity.errors import InputError
from synthparity.measures.result import Block, Result
from synthparity.table import Table, align, encode
from synthparity.table.names import counterparts


@dataclass(frozen=True)
class Mismatch:
    """One difference in one column. It names no category and no value."""

    synthesis: int
    column: str
    finding: str
    needsfix: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Alignment(Result):
    """The differences in form between an original and its syntheses."""

    measure = "synorig_compare"
    mismatches: tuple[Mismatch, ...]

    @property
    def unchanged(self) -> bool:
        """Whether the tables match as they are."""
        return not self.mismatches

    @property
    def needsfix(self) -> bool:
        """Whether some column cannot be measured until it is corrected."""
        return any(mismatch.needsfix for mismatch in self.mismatches)

    def to_frame(self) -> pd.DataFrame:
        """Give a row per difference."""
        columns = ["synthesis", "column", "finding", "needsfix"]
        return pd.DataFrame(map(astuple, self.mismatches), columns=columns)

    def _blocks(self) -> Iterator[Block]:
        if self.needsfix:
            yield "Some columns must be corrected before they can be measured"
        else:
            yield "The tables match" + ", once the measures align them" * (not self.unchanged)
        for found in self.mismatches:
            yield f"Synthesis {found.synthesis}, {found.column}: {found.finding}"


def synorig_compare(original: Source, synthetic: Synthetic) -> Alignment:
    """List differences in columns, types, categories and gaps: R's ``synorig.compare``.

    Every measure aligns its tables itself, so unlike R this returns no adjusted tables.

    Examples
    --------
    >>> import pandas as pd
    >>> real = pd.DataFrame({"age": [40, 35], "sex": ["F", "M"]})
    >>> synorig_compare(real, real.assign(sex=["F", "X"]))
    The tables match, once the measures align them
    Synthesis 1, sex: Categories that the original lacks: 1.
    """
    pairing = pair(original, synthetic)
    table, found = encode(pairing.original, pairing.spec.columns), []
    for i, frame in enumerate(pairing.synthetic, 1):
        own = counterparts(table.schema.names, frame)
        for name in table.schema.names:
            if name not in own:
                found.append(Mismatch(i, name, "Only in the original, so it is left out."))
                continue
            try:
                findings = _findings(table.select([name]), frame.iloc[:, [own[name]]])
            except InputError as error:
                found.append(Mismatch(i, name, str(error), needsfix=True))
            else:
                found += [Mismatch(i, name, finding) for finding in findings]
        found += [
            Mismatch(i, str(frame.columns[at]), "Only in the synthesis, so it is left out.")
            for at in sorted(set(range(frame.shape[1])) - set(own.values()))
        ]
    return Alignment(tuple(found))


def _findings(original: Table, frame: pd.DataFrame) -> list[str]:
    """Compare a table of one column with its counterpart."""
    (column,), key, dtype = original.schema, frame.columns[0], frame.dtypes.iloc[0]
    _, synthetic = align(original, [frame])
    added = synthetic.schema.columns[0].n_levels - column.n_levels
    findings = {
        f"Named `{key}` there.": str(key) != column.name,
        f"Stored as {dtype}, but as {column.dtype} in the original.": (
            str(dtype) != str(column.dtype)
        ),
        f"Categories that the original lacks: {added}.": added,
        "Has missing values, but the original has none.": (
            np.isnan(synthetic.values).any() and not np.isnan(original.values).any()
        ),
    }
    return [finding for finding, holds in findings.items() if holds]
