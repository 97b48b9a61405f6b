"""The trials of the disclosure measures."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from synthparity.measures.control import control
from synthparity.measures.disclosure import Options, disclosure, multi_disclosure
from synthparity.measures.disclosure_results import IDENT
from synthparity.measures.tables import Tables
from synthparity.measures.uniques import replicated_uniques
from synthparity.rbridge import neutral_level
from synthparity.validation.measure_level.pairs import SCHEMA, r_names
from synthparity.validation.measure_level.trial import EXACT, Figures, Trial

_FACTORS = ("sex", "region", "school")
_WITH_AGE = ("sex", "age", "region")
_ONE_WAY = ("PctLevelAll", "totalDisclosive", "nLevelDis", "PctLevelDis")
_TWO_WAY = ("npairs", "key_target_total", "key_total", "PctTargetKeyLevel")
_ROWS_COMPARED = 40


def trials() -> Iterator[Trial]:
    """Give each trial."""
    for pair in ("one", "three_smaller", "two_larger"):
        yield _uniques(pair, (*_WITH_AGE, "school"))
        yield _disclosure(pair, "factors", _FACTORS, "smokes", Options(), {})
        yield _disclosure(pair, "exact numbers", _WITH_AGE, "school", Options(), {})
    grouped = Options(ngroups={"age": 8, "income": 3})
    in_r: dict[str, Any] = {"ngroups_keys": [0, 8, 0], "ngroups_target": 3}
    yield _disclosure("three_smaller", "grouped numbers", _WITH_AGE, "income", grouped, in_r)
    exclusions: dict[str, tuple[Options, dict[str, Any]]] = {
        "a level left out": (
            Options(not_levels={"smokes": ["no"]}),
            {"not.targetlev": neutral_level(0)},
        ),
        "missing targets left out": (
            Options(without_na=frozenset({"smokes"})),
            {"usetargetNA": False},
        ),
        "large cells left out": (
            Options(denom_lim=3),
            {"exclude_ov_denom_lim": True, "denom_lim": 3},
        ),
        "a pair left out": (
            Options(not_pairs={"smokes": [("region", "north", "no")]}),
            {
                "exclude.keys": r_names(["region"]),
                "exclude.keylevs": neutral_level(0),
                "exclude.targetlevs": neutral_level(0),
            },
        ),
    }
    keys = (*_FACTORS, "children")
    for variant, (options, in_r) in exclusions.items():
        yield _disclosure("one", variant, keys, "smokes", options, in_r, dict.fromkeys(IDENT, "D6"))
    no_gaps = Options(without_na=frozenset(keys))
    yield _disclosure("one", "missing keys left out", keys, "smokes", no_gaps, {"usekeysNA": False})
    yield _multi("three_smaller", "DiSCO")
    yield _multi("one", "DCAP")
    yield _sdc(
        "two_larger",
        "clip and remove",
        {"keys": _WITH_AGE, "rm_replicated_uniques": True, "bottom_top_coding": {"bmi": (20, 30)}},
        {
            "keys": r_names(_WITH_AGE),
            "rm.replicated.uniques": True,
            "recode.vars": r_names(["bmi"]),
            "bottom.top.coding": [20, 30],
        },
    )


def _uniques(pair: str, keys: tuple[str, ...]) -> Trial:
    def python(tables: Tables) -> Figures:
        found = replicated_uniques(tables, keys)
        rows = {"repU_rows": found.repU_rm, "synU_rows": found.synU_rm}
        return {**found.to_frame(), **{name: np.flatnonzero(flags) for name, flags in rows.items()}}

    return Trial("replicated_uniques", "four keys", pair, {"keys": r_names(keys)}, python)


def _disclosure(
    pair: str,
    variant: str,
    keys: tuple[str, ...],
    target: str,
    options: Options,
    in_r: Mapping[str, Any],
    differences: Mapping[str, str] | None = None,
) -> Trial:
    def python(tables: Tables) -> Figures:
        found = disclosure(tables, keys, target, options)
        flagged = {
            name: sorted(getattr(item, name) for item in items)
            for names, items in ((_ONE_WAY, found.check_1way), (_TWO_WAY, found.check_2way))
            for name in names
        }
        return {**found.to_frame(), **flagged}

    arguments = {"keys": r_names(keys), "target": r_names([target]), **in_r}
    return Trial("disclosure", variant, pair, arguments, python, EXACT, differences or {})


def _multi(pair: str, measure: str) -> Trial:
    targets = ("school", "children", "smokes")

    def python(tables: Tables) -> Figures:
        found = multi_disclosure(tables, _WITH_AGE, targets, attrib_meas=measure)
        original, synthetic = found.to_frame().iloc[:, :2].T.to_numpy()
        return {"original": original, "synthetic": synthetic, "UiO": found.UiO}

    arguments = {"keys": r_names(_WITH_AGE), "targets": r_names(targets), "attrib.meas": measure}
    return Trial("multi_disclosure", measure, pair, arguments, python)


def _sdc(pair: str, variant: str, options: Mapping[str, Any], in_r: Mapping[str, Any]) -> Trial:
    def python(tables: Tables) -> Figures:
        made = [table for table, _ in control(tables, **options)]
        cells = made[0].values[:, :_ROWS_COMPARED]
        return {
            "k": [t.n_rows for t in made],
            **dict(zip(r_names(SCHEMA.names), cells, strict=True)),
        }

    return Trial("sdc", variant, pair, in_r, python)
