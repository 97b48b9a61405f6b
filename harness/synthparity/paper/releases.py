"""Each engine's releases for the experiments: made now, or recorded from live R."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from synthparity.errors import InputError
from synthparity.paper.experiments import Experiment, Study, cohort_study, wdbc_study
from synthparity.parallel import fan_out
from synthparity.synth.engine import fit_python
from synthparity.table import Table
from synthparity.validation import reference, store
from synthparity.validation.cases import find_case

FOLDER = "paper"
RECORDED_SEEDS = 20


def from_python(study: Study, experiment: Experiment, seeds: int, seed: int) -> list[Table]:
    """Give the Python engine's unprotected releases."""
    first = fit_python(study.source_of(experiment, 0), experiment.spec)

    def release(number: int) -> Table:
        source = study.source_of(experiment, number)
        model = fit_python(source, experiment.spec) if experiment.from_training else first
        made = model.release(np.random.SeedSequence([seed, number]))(source.n_rows)
        return Table(study.original.schema, made.values)

    return fan_out(release, range(experiment.count(seeds)), f"{experiment.name}: Python")


def from_live_r(study: Study, experiment: Experiment, seeds: int) -> list[Table]:
    """Give real R's releases, with seeds counted up from 1."""
    from synthparity.rbridge import fit_r

    def release(number: int) -> Table:
        made = fit_r(study.source_of(experiment, number), experiment.spec).run(number + 1)
        return Table(study.original.schema, made.values)

    return fan_out(release, range(experiment.count(seeds)), f"{experiment.name}: R")


def from_recorded_r(
    study: Study, experiment: Experiment, seeds: int, references: Path
) -> Sequence[Table]:
    """Give what :func:`from_live_r` gave when :func:`record` ran."""
    if seeds > RECORDED_SEEDS:
        raise InputError(
            f"R is recorded for {RECORDED_SEEDS} seeds. Ask for fewer, or use `--r live`."
        )
    if experiment.case:
        made = reference.load(find_case(experiment.case), references / experiment.case).releases
    else:
        folder = references / FOLDER / experiment.name
        store.read_manifest(folder, **_hashes(study, experiment))
        made = store.read_tables(folder / "releases.parquet", study.original.schema)
    return made[: experiment.count(seeds)]


def recorded_versions(references: Path) -> dict[str, str]:
    """Give the versions of R and its packages that made the recorded outputs."""
    return dict(store.read_manifest(references / FOLDER / "SynW2")["versions"])


def record(folder: Path) -> None:
    """Store live R's releases for the experiments that no validation case covers."""
    for study in (wdbc_study(), cohort_study()):
        for experiment in study.experiments:
            if experiment.case is None:
                made, own = from_live_r(study, experiment, RECORDED_SEEDS), folder / experiment.name
                seeds = {"first": 1, "count": len(made)}
                store.write_manifest(own, {**_hashes(study, experiment), "seeds": seeds})
                store.write_tables(own / "releases.parquet", made)


def _hashes(study: Study, experiment: Experiment) -> dict[str, str]:
    spec = experiment.spec.model_dump(mode="json", exclude_defaults=True)
    sources = (study.original, study.source_of(experiment, 0))
    return {"input": store.fingerprint(*sources), "spec": store.fingerprint(spec)}
