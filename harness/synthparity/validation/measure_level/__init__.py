"""The measure level: on fixed pairs of tables, each deterministic statistic equals R's."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from synthparity.measures.result import plain
from synthparity.measures.tables import Tables
from synthparity.parallel import fan_out
from synthparity.table import Table
from synthparity.validation import store
from synthparity.validation.measure_level import inference_trials, risk_trials, utility_trials
from synthparity.validation.measure_level.pairs import CONT_NA, PAIRS, SCHEMA
from synthparity.validation.measure_level.trial import Figures
from synthparity.verdict import Check

__all__ = ["checks", "record"]

TRIALS = (*utility_trials.trials(), *risk_trials.trials(), *inference_trials.trials())
_FIGURES = "figures.json"

_Pairs = Mapping[str, list[Table]]


def record(folder: Path) -> None:
    """Write the pairs of tables, and what live R makes of them, into ``folder``."""
    pairs = _simulated()
    figures = _run_r(pairs)
    folder.mkdir(parents=True, exist_ok=True)
    for name, tables in pairs.items():
        store.write_tables(folder / f"{name}.parquet", tables)
    lines = [f"{json.dumps(name)}: {json.dumps(found)}" for name, found in figures.items()]
    (folder / _FIGURES).write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    seeds = {name: pair.seed for name, pair in PAIRS.items()}
    store.write_manifest(folder, {"spec": _spec(), "input": _input(pairs), "seeds": seeds})


def checks(live: bool, folder: Path) -> list[Check]:
    """Judge every trial against live R, or else against what ``folder`` has recorded."""
    if live:
        pairs = _simulated()
        figures = _run_r(pairs)
    else:
        pairs, figures = recorded(folder)
    measured, source = _measured(pairs), "live" if live else "recorded"
    return [t.judge(measured[t.pair], figures.get(t.name, {}), source) for t in TRIALS]


def recorded(folder: Path) -> tuple[_Pairs, dict[str, Figures]]:
    """Read the tables and R's figures, refusing them if the trials or the tables have changed.

    The tables are stored, not simulated again, as NumPy's random stream may change.
    """
    store.read_manifest(folder, spec=_spec())
    pairs = {name: store.read_tables(folder / f"{name}.parquet", SCHEMA) for name in PAIRS}
    with store.reading(folder / _FIGURES) as path:
        figures = dict(json.loads(path.read_text("utf-8")))
    store.read_manifest(folder, input=_input(pairs))
    return pairs, figures


def _simulated() -> _Pairs:
    return {name: pair.simulate() for name, pair in PAIRS.items()}


def _measured(pairs: _Pairs) -> dict[str, Tables]:
    return {name: PAIRS[name].measured(tables) for name, tables in pairs.items()}


def _run_r(pairs: _Pairs) -> dict[str, Figures]:
    measured = _measured(pairs)
    found = fan_out(lambda trial: trial.run_r(measured[trial.pair]), TRIALS, "Measures in R")
    return {trial.name: plain(figures) for trial, figures in zip(TRIALS, found, strict=True)}


def _spec() -> str:
    pairs = {name: asdict(pair) for name, pair in PAIRS.items()}
    return store.fingerprint(pairs, CONT_NA, {trial.name: trial.arguments for trial in TRIALS})


def _input(pairs: _Pairs) -> str:
    return store.fingerprint(*(table for tables in pairs.values() for table in tables))
