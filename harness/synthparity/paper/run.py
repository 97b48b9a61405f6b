"""Running one study with each engine, and saying where the paper's numbers fall."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from synthparity.measures.paper_standard import ALPHA, PaperStandard, paper_standard
from synthparity.paper import classifiers, columns, published, releases
from synthparity.paper.experiments import Experiment, Study
from synthparity.paper.spread import Details, spread
from synthparity.parallel import fan_out
from synthparity.table import Table

ENGINES = {"python": "Python", "r": "R", classifiers.REAL: "real data"}
SCORES = {
    "accuracy": "accuracy",
    "f1_negative": "F1 (negative)",
    "f1_positive": "F1 (positive)",
    "balanced_accuracy": "ROC of labels",
    "auc": "ROC of probabilities",
}

Made = Mapping[str, Mapping[str, Sequence[Table]]]
"""Releases by experiment and engine."""


@dataclass(frozen=True)
class Run:
    """The settings that the studies share. Without a folder of ``references``, R runs live."""

    seeds: int
    repeats: int
    seed: int
    references: Path | None
    with_umap: bool

    def study(self, study: Study, with_r: bool = True) -> Details:
        """Give a study's part of ``result.json``."""
        made = {each.name: self._releases(study, each, with_r) for each in study.experiments}
        whole = [each.name for each in study.experiments if not each.from_training]
        # One run measures the releases of one seed, so that they share the original's fits.
        keys = [(name, engine) for name in whole for engine in made[name]]
        places = {
            name: {engine: keys.index((name, engine)) for engine in made[name]} for name in whole
        }

        def measure(number: int) -> PaperStandard:
            tables = [made[name][engine][number] for name, engine in keys]
            seed = int(np.random.SeedSequence([self.seed, number]).generate_state(1)[0])
            models = classifiers.on_own_rows(study, tables, self.repeats, seed)
            return paper_standard(columns.as_tested(study, tables), models, seed=seed)

        runs = fan_out(measure, range(self.seeds), f"Measuring {', '.join(whole)}")
        first, drawn = whole[0], [name for name in study.features if name in runs[0].tested]
        return {
            "source": study.source,
            "rows": study.original.n_rows,
            "target": study.target,
            "classes": runs[0].models and runs[0].models.classes,
            "examined": first,
            "table_2": list(self._table_2(study, made, runs, places)),
            "table_3": [_table_3_row(study.source, name, runs, places[name]) for name in whole],
            "tests": columns.tests(study.source, runs, places[first]),
            "information": columns.information(study.source, runs, places[first]),
            "correlations": columns.correlations(study.original, made[first], drawn),
            "frequencies": columns.frequencies(study.original, made[first], drawn),
            "umap": columns.umap(study, made[first], self.seed) if self.with_umap else None,
        }

    def _releases(
        self, study: Study, experiment: Experiment, with_r: bool
    ) -> dict[str, Sequence[Table]]:
        from_r: dict[str, Sequence[Table]] = {}
        if with_r and self.references and study.source != "dipp":
            from_r["r"] = releases.from_recorded_r(study, experiment, self.seeds, self.references)
        elif with_r:
            from_r["r"] = releases.from_live_r(study, experiment, self.seeds)
        return {"python": releases.from_python(study, experiment, self.seeds, self.seed), **from_r}

    def _table_2(
        self,
        study: Study,
        made: Made,
        runs: Sequence[PaperStandard],
        places: Mapping[str, Mapping[str, int]],
    ) -> Iterator[Details]:
        own = [run.models.own for run in runs if run.models]
        fits = {classifiers.REAL: [found[0] for found in own]}
        row = classifiers.table_2_row(study.source, published.ORIGINAL, fits)
        yield {"name": published.ORIGINAL, "description": "not synthesized", **row}
        for experiment in study.experiments:
            name = experiment.name
            fits = {
                engine: [classifiers.on_real_rows(study, tables, self.seed)]
                if experiment.from_training
                else [found[1 + places[name][engine]] for found in own]
                for engine, tables in made[name].items()
            }
            row = classifiers.table_2_row(study.source, name, fits)
            yield {"name": name, "description": experiment.description, **row}


def findings(study: Details) -> list[str]:
    """Say plainly which of Table 2's scores lie within our spread, and which do not."""
    lines = []
    for row in study["table_2"] if study["source"] != "simulated" else ():
        for engine, found in row["engines"].items():
            placed = {key: score for key, score in found["scores"].items() if "place" in score}
            outside = [
                f"{SCORES[key]} {row['published'][key]:.3f} is {score['place']} our "
                f"{score['low']:.3f} to {score['high']:.3f} "
                f"({score['reached']:.0%} of fits reach it)"
                for key, score in placed.items()
                if score["place"] != "within"
            ]
            inside = len(placed) - len(outside)
            count = f"{inside} of {len(placed)} published scores lie within our spread"
            which = f"{study['source'].upper()}, {row['name']} ({ENGINES[engine]})"
            lines.append(f"{which}: {'; '.join([count, *outside])}.")
    return lines


def _table_3_row(
    source: str, name: str, runs: Sequence[PaperStandard], places: Mapping[str, int]
) -> Details:
    printed = published.TABLE_3.get(source, {}).get(name)
    p_values = np.array([run.models.p_values for run in runs if run.models])
    met = np.sum([run.met for run in runs], axis=0)
    engines = {
        engine: {
            **spread(p_values[:, i], printed),
            "met": int(np.sum(p_values[:, i] >= ALPHA)),
            "whole_standard_met": int(met[i]),
        }
        for engine, i in places.items()
    }
    return {"name": name, "published": printed, "engines": engines}
