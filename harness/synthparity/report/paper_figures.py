"""Our versions of the paper's figures, each as the ``src`` of an image."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from synthparity.paper.run import ENGINES
from synthparity.report.figures import ORIGINAL, SYNTHETIC, R, data_uri, drawing, label

Details = Mapping[str, Any]

_COLOURS = {"python": SYNTHETIC, "r": R}
_CLASS_COLOURS = ("#0072b2", "#d55e00")


def correlations(found: Details) -> str:
    """Draw the original's correlations below the diagonal, and a release's above it."""
    names, real = [label(name, 24) for name in found["columns"]], np.array(found["original"], float)
    below = np.tri(len(names), dtype=bool)
    with drawing(1.8 + 4.4 * len(found["engines"]), 6.2) as figure:
        panels = figure.subplots(1, len(found["engines"]), sharey=True, squeeze=False)[0]
        for axes, (engine, own) in zip(panels, found["engines"].items(), strict=True):
            both = np.where(below, real, np.array(own["first"], float))
            np.fill_diagonal(both, np.nan)
            axes.imshow(both, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")
            for row, column in np.argwhere(~np.isnan(both)):
                r = both[row, column]
                style = {"ha": "center", "va": "center", "color": "w" if abs(r) > 0.55 else "k"}
                axes.text(column, row, f"{r:z.1f}", fontsize=7, **style)
            axes.set_xticks(range(len(names)), names, rotation=90)
            axes.set_yticks(range(len(names)), names)
            axes.set_title(f"Original below, {ENGINES[engine]} above")
        return data_uri(figure, "png")


def frequencies(columns: Sequence[Details]) -> str:
    """Draw each column's shares by bin."""
    with drawing(10, 5.4) as figure:
        for number, found in enumerate(columns, 1):
            axes = figure.add_subplot(2, 3, number)
            _bars(axes, found["original"], found["engines"], 100)
            cuts = found["cuts"]
            axes.set_xticks(np.arange(len(cuts)) + 0.5, [f"{cut:g}" for cut in cuts], rotation=45)
            axes.set_title(label(found["column"]))
        figure.supylabel("Percent", fontsize=9)
        _legend(figure, axes)
        return data_uri(figure)


def entropy(found: Details) -> str:
    """Draw each column's entropy."""
    with drawing(10, 4.6) as figure:
        axes = figure.add_subplot()
        engines = {engine: own["entropy"] for engine, own in found["engines"].items()}
        _bars(axes, found["original"]["entropy"], engines, 1)
        axes.set_xticks(range(len(found["columns"])), map(label, found["columns"]), rotation=90)
        axes.set_ylabel("Bits")
        axes.margins(x=0.01)
        _legend(figure, axes)
        return data_uri(figure)


def umap(tables: Sequence[Details], target: str, classes: Sequence[str]) -> str:
    """Draw each table's part of the shared map, as points by class or as a density."""
    with drawing(3.3 * len(tables), 3.8) as figure:
        panels = figure.subplots(1, len(tables), sharex=True, sharey=True)
        for axes, table in zip(panels, tables, strict=True):
            if "density" in table:
                top = max(np.max(each["density"]) for each in tables)
                cells = np.transpose(table["density"])
                axes.imshow(cells, origin="lower", aspect="auto", cmap="Blues", vmin=0, vmax=top)
            else:
                points, own = np.array(table["points"]), np.array(table["classes"])
                for at, (name, colour) in enumerate(zip(classes, _CLASS_COLOURS, strict=True)):
                    name = label(f"{target} = {name}")
                    axes.scatter(*points[own == at].T, 7, colour, alpha=0.6, lw=0, label=name)
            axes.set(xticks=[], yticks=[], title=ENGINES.get(table["table"], "Original"))
        if "points" in tables[0]:
            _legend(figure, panels[0], markerscale=2.5)
        return data_uri(figure, "png")


def _bars(axes: Any, real: Sequence[float | None], engines: Details, scale: float) -> None:
    """Draw the original beside each engine's median, with a whisker over its spread."""
    width = 0.84 / (1 + len(engines))
    at = np.arange(len(real)) - 0.42 + width / 2
    axes.bar(at, scale * np.array(real, float), width, color=ORIGINAL, label="Original")
    for step, (engine, spreads) in enumerate(engines.items(), 1):
        parts = [[each[part] for each in spreads] for part in ("low", "median", "high")]
        low, median, high = scale * np.array(parts, float)
        axes.bar(at + step * width, median, width, color=_COLOURS[engine], label=ENGINES[engine])
        axes.vlines(at + step * width, low, high, "k", linewidth=0.8)


def _legend(figure: Any, axes: Any, **options: Any) -> None:
    handles, names = axes.get_legend_handles_labels()
    figure.legend(handles, names, loc="outside upper center", ncols=3, frameon=False, **options)
