"""The texts that go with shared data. They are made from the synthetic tables alone."""

import textwrap
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from synthparity import __version__
from synthparity.printable import printable
from synthparity.table import Column, Table
from synthparity.table.binning import ContNa, missing_codes, ordinary
from synthparity.table.rarity import POOLED_LABEL, level_holders

_WIDTH = 88


def statement(files: Sequence[str], rows: int) -> str:
    """Say that the data is synthetic, and what follows from that for its users."""
    paragraphs = [
        "SYNTHETIC DATA",
        f"{', '.join(files)}: {rows:,} rows{' each' * (len(files) > 1)}, drawn by synthparity "
        f"{__version__} from statistical models of a confidential table. codebook.txt describes "
        "the columns.",
        "No row is the record of a real person. A row can resemble someone by chance; do not "
        "link rows to people, or use them for decisions about anyone.",
        "Identifiers and free text are stand-ins without meaning. Rare labels were merged with "
        f"others or pooled as {POOLED_LABEL}, rare numbers were moved, and extremes were pulled "
        "in, so small groups and tails are not as in the real data.",
        "Use the data to develop and test an analysis. Standard errors computed as if it were real "
        "are too small. Ask its owner to confirm a finding on the real data before relying on it.",
    ]
    return "\n\n".join(textwrap.fill(text, _WIDTH) for text in paragraphs) + "\n"


def codebook(synthetic: Table, stand_ins: Collection[str], cont_na: ContNa) -> str:
    """Describe each column of a synthetic table."""
    names = synthetic.schema.names
    codes = missing_codes(synthetic.schema, {n: c for n, c in cont_na.items() if n in names})
    lines = [f"Codebook of synthetic data. Every figure describes its {synthetic.n_rows:,} rows."]
    for column, cells in zip(synthetic.schema, synthetic.values, strict=True):
        facts = [column.notes.label] if column.notes.label else []
        if column.name in stand_ins:
            facts.append("stand-ins without meaning")
        else:
            facts += _values(column, cells, codes[column.name])
        if gaps := int(np.isnan(cells).sum()):
            facts.append(f"missing: {gaps:,}")
        lines += ["", column.name, *(f"  {fact}" for fact in facts)]
    return "".join(f"{printable(line)}\n" for line in lines)


def _values(column: Column, cells: np.ndarray, codes: Sequence[float]) -> list[str]:
    if column.levels is not None:
        counts = zip(column.levels, level_holders(column, cells), strict=True)
        head = "ordered categories:" if column.kind == "ordered" else "categories:"
        return [head, *(f"  {label}: {count:,}" for label, count in counts if count)]
    facts = []
    if len(seen := ordinary(cells, codes)):
        points = column.cells(np.quantile(seen, [0, 0.5, 1], method="lower"))
        low, middle, high = pd.Series(points).astype(str)
        what = "dates" if column.kind == "date" else "numbers"
        facts.append(f"{what} from {low} to {high}, median {middle}")
    meanings = dict.fromkeys(codes, "missing") | dict(column.notes.value_labels)
    for code, meaning in meanings.items():
        if not isinstance(code, str) and (count := int((cells == code).sum())):
            facts.append(f"{code:.12g} means {meaning}: {count:,}")
    return facts
