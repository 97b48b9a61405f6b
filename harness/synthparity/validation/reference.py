"""What real R made of a case: from a live run, or as recorded from one."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from synthparity.errors import InputError
from synthparity.parallel import fan_out
from synthparity.spec import ColumnPlan, Plan
from synthparity.table import Table
from synthparity.validation import store
from synthparity.validation.case import Case

RELEASES = 100
TRAINING_RELEASES = 40  # Classifiers are costly, so model accuracies use fewer.
FILES = (store.MANIFEST, "models.json", "releases.parquet", "training.parquet")
_LEVELS_R_FINISHES = 24


@dataclass(frozen=True, eq=False)
class Reference:
    """R's plan, fitted models and releases. They hold real values of the case's table.

    Attributes
    ----------
    fits
        Each step's fitted model, without ``proper``; see ``RModel.fits``.
    scales
        The power of two by which R saw each rescaled column multiplied.
    releases, training_releases
        Made from the whole table, and from the case's training rows if it has a target.
    """

    source: Literal["live", "recorded"]
    versions: Mapping[str, str]
    first_seed: int
    plan: Plan
    fits: Mapping[str, Mapping[str, np.ndarray]]
    scales: Mapping[str, float]
    releases: Sequence[Table]
    training_releases: Sequence[Table]


def run_live(case: Case, count: int = RELEASES, first_seed: int = 1) -> Reference:
    """Run real R, with seeds counted up from ``first_seed``."""
    from synthparity.rbridge import fit_r, versions

    _refuse_endless_search(case)
    found, spec = versions(), case.engine_spec

    def run(table: Table, count: int, what: str) -> list[Table]:
        model, k = fit_r(table, spec), case.rows_from(table)
        seeds = range(first_seed, first_seed + count)
        return fan_out(lambda seed: model.run(seed, k), seeds, f"{case.name}: R, {what}")

    fixed = fit_r(case.original, spec.changed(proper=False))
    fits = fixed.fits()
    releases = run(case.original, count, "whole table")
    training = (
        run(case.split[0], min(count, TRAINING_RELEASES), "training rows") if case.target else []
    )
    return Reference("live", found, first_seed, fixed.plan, fits, fixed.scales, releases, training)


def save(reference: Reference, case: Case, folder: Path) -> None:
    """Write a reference, with what is needed to tell when it no longer applies."""
    seeds = {"first": reference.first_seed, "count": len(reference.releases)}
    store.write_manifest(
        folder, {**_hashes(case), "seeds": seeds, "scales": dict(reference.scales)}
    )
    fits = {
        step: {part: values.tolist() for part, values in fit.items()}
        for step, fit in reference.fits.items()
    }
    models = json.dumps({"plan": asdict(reference.plan), "fits": fits}, separators=(",", ":"))
    (folder / "models.json").write_text(models + "\n", "utf-8")
    store.write_tables(folder / "releases.parquet", reference.releases)
    if reference.training_releases:
        store.write_tables(folder / "training.parquet", reference.training_releases)


def load(case: Case, folder: Path) -> Reference:
    """Read a reference, refusing one that was recorded for another table or Spec."""
    manifest = store.read_manifest(folder, **_hashes(case))
    schema, training = case.original.schema, folder / "training.parquet"
    if case.target and not training.is_file():
        raise InputError(
            f"The R outputs in {folder} were recorded without a target. "
            "Leave out the target, or use `--r live`."
        )
    with store.reading(folder / "models.json") as path:
        models = json.loads(path.read_text("utf-8"))
        plan = _plan(models["plan"])
        fits = {
            step: {part: np.array(values) for part, values in fit.items()}
            for step, fit in models["fits"].items()
        }
    return Reference(
        source="recorded",
        versions=manifest["versions"],
        first_seed=manifest["seeds"]["first"],
        plan=plan,
        fits=fits,
        scales=manifest["scales"],
        releases=store.read_tables(folder / "releases.parquet", schema),
        training_releases=store.read_tables(training, schema) if case.target else [],
    )


def _hashes(case: Case) -> dict[str, str]:
    # Defaults are left out, so that a new field does not outdate what users have recorded.
    spec = case.engine_spec.model_dump(
        mode="json", exclude_defaults=True, exclude={"read", "columns"}
    )
    return {"input": store.fingerprint(case.original), "spec": store.fingerprint(spec)}


def _plan(stored: Mapping[str, Any]) -> Plan:
    columns = tuple(
        ColumnPlan(c["name"], c["method"], tuple(c["predictors"]), tuple(c["notes"]))
        for c in stored["columns"]
    )
    return Plan(columns, tuple(stored["visit_sequence"]), tuple(stored["notes"]))


def _refuse_endless_search(case: Case) -> None:
    """Plan in Python first: that finds mistakes in the Spec, and the trees on which R hangs."""
    from synthparity.synth.planning import make_program

    for step in make_program(case.original, case.engine_spec).steps:
        features = step.task.features
        if step.method != "cart" or features.n_levels[step.task.target] <= 2:
            continue
        for j in step.task.predictors:
            if features.n_levels[j] and not features.ordered[j]:
                levels = len(np.unique(features.values[j]))
                if levels > _LEVELS_R_FINISHES:
                    raise InputError(
                        f"R would not finish: to predict `{step.name}` it tries every subset of "
                        f"the {levels} categories of `{step.task.variables[j].name}`. Put that "
                        "column last in `visit_sequence`, group its categories, or drop it."
                    )
