"""The simulated originals and syntheses on which the measures are compared with R's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from synthparity.measures.tables import Tables
from synthparity.rbridge import neutral_name
from synthparity.table import Column, Schema, Table

CONT_NA = {"income": (-8.0,)}


def _factor(name: str, *levels: str, ordered: bool = False) -> Column:
    dtype = pd.CategoricalDtype(list(levels), ordered)
    return Column(name, name, "ordered" if ordered else "category", dtype, levels)


SCHEMA = Schema(
    (
        _factor("sex", "female", "male"),
        Column("age", "age", "numeric", np.dtype(float), decimals=0),
        _factor("region", "north", "east", "south", "west", "abroad"),
        _factor("school", "primary", "secondary", "higher", ordered=True),
        Column("income", "income", "numeric", np.dtype(float), decimals=0),
        Column("bmi", "bmi", "numeric", np.dtype(float), decimals=2),
        Column("children", "children", "numeric", np.dtype(float), decimals=0),
        Column("nights", "nights", "numeric", np.dtype(float), decimals=0),
        _factor("smokes", "no", "yes"),
    )
)


def r_names(names: Sequence[str]) -> list[str]:
    """Give the names under which R sees these columns."""
    return [neutral_name(SCHEMA.index(name)) for name in names]


@dataclass(frozen=True)
class Pair:
    """The rows of an original and of each of its ``m`` syntheses, and the seed that makes them."""

    n: int
    k: int
    m: int
    seed: int
    not_synthesised: tuple[str, ...] = ()

    def simulate(self) -> list[Table]:
        """Make the original and then the syntheses, which copy some rows and are a little off."""
        rng = np.random.default_rng(self.seed)
        tables = [_people(self.n, 0.0, rng)]
        for _ in range(self.m):
            values, copies = _people(self.k, 0.3, rng), self.k // 5
            values[:, :copies] = tables[0][:, rng.integers(self.n, size=copies)]
            for name in self.not_synthesised:
                values[SCHEMA.index(name)] = tables[0][SCHEMA.index(name)]
            tables.append(values)
        return [Table(SCHEMA, values) for values in tables]

    def measured(self, tables: Sequence[Table]) -> Tables:
        """Give the tables of this pair, simulated or stored, as the measures take them."""
        return Tables(tables[0], tables[1:], CONT_NA, self.not_synthesised)


PAIRS: Mapping[str, Pair] = {
    "one": Pair(n=400, k=400, m=1, seed=1),
    "three_smaller": Pair(n=400, k=260, m=3, seed=2),
    "two_larger": Pair(n=200, k=330, m=2, seed=3),
    "large": Pair(n=3000, k=3000, m=2, seed=5),
    "partial": Pair(n=250, k=250, m=3, seed=4, not_synthesised=("sex", "region")),
    "partial_many": Pair(n=150, k=150, m=8, seed=6, not_synthesised=("sex",)),
}


def _people(n: int, drift: float, rng: np.random.Generator) -> np.ndarray:
    sex, age = rng.integers(2, size=n), rng.integers(18, 90, size=n)
    region = rng.choice(4, size=n, p=[0.4, 0.3, 0.2, 0.1])  # The last level is never used.
    school = np.digitize(rng.normal(size=n) - (age - 50) / 40 + drift, [-0.6, 0.6])
    income = np.round(np.exp(rng.normal(7 + 0.3 * school - 0.2 * sex, 0.5)), -1)
    bmi = np.round(rng.normal(24 + drift + age / 25, 3.5), 2)
    children = np.minimum(rng.poisson(age / 45), 3)
    nights = rng.geometric(0.2, size=n) * (rng.random(n) < 0.15)
    smokes = rng.random(n) < np.where(region == 2, 0.3, 0.04)
    values = np.array([sex, age, region, school, income, bmi, children, nights, smokes], float)
    values[SCHEMA.index("income"), rng.random(n) < 0.1] = CONT_NA["income"][0]
    for name, share in (("school", 0.06), ("income", 0.08), ("bmi", 0.05), ("smokes", 0.05)):
        values[SCHEMA.index(name), rng.random(n) < share] = np.nan
    return values
