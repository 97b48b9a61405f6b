"""Figures of ``compare`` and ``utility_tables``. Each is a plain Figure, unknown to pyplot."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from synthparity.errors import InputError, unknown
from synthparity.measures.frequencies import Comparison, Frequencies, heights
from synthparity.measures.tabular import TablesUtility
from synthparity.report.figures import ORIGINAL, SYNTHETIC, NotebookFigure, one_line
from synthparity.verdict import FEWEST_PEOPLE

_COLOURS = {"Original": ORIGINAL, "Synthetic": SYNTHETIC}
_HEAT = LinearSegmentedColormap.from_list("heat", ["#f0f0f0", "#fdae6b", "#b30000"])
_MOST_BARS = 40
_MOST_PANELS = 120
_MOST_ANNOTATED = 16


def comparison_figure(
    result: Comparison, vars: Sequence[str] | None = None, min_count: int = FEWEST_PEOPLE
) -> Figure:
    """Draw a panel per column and group, showing no cell of under ``min_count`` real people."""
    known = {column.name: column for column in result.columns}
    for name in set(vars or ()) - known.keys():
        raise unknown("column", name, known, "`vars`")
    columns = [known[name] for name in vars or known]
    sizes = columns[0].counts[0].sum(axis=1)
    groups = np.flatnonzero(sizes >= min_count).tolist()
    n_panels = len(columns) * len(groups)
    if not 0 < n_panels <= _MOST_PANELS:
        raise InputError(
            f"The figure would have {n_panels} panels, but can have 1 to {_MOST_PANELS}. "
            "Choose columns with plot(vars=[...]), or make fewer groups."
        )
    across = len(groups) if 1 < len(groups) <= 5 else min(4, math.ceil(math.sqrt(n_panels)))
    down = math.ceil(n_panels / across)
    figure = NotebookFigure(figsize=(max(3.8 * across, 6), 3 * down + 0.5), layout="constrained")
    scores, hid, drawn = result.tab_utility["S_pMSE"], False, 0
    for column in columns:
        labels, counts = _pooled(column, min_count)
        bars, shared = heights(counts, result.stat), None
        for group in groups:
            drawn += 1
            axes = shared = figure.add_subplot(down, across, drawn, sharey=shared)
            few = (counts[0, group] > 0) & (counts[0, group] < min_count)
            hid |= bool(few.any())
            _draw_bars(axes, labels, bars[:, group], few)
            where = [f"{by} = {at}" for by, at in zip(result.by, result.groups[group], strict=True)]
            detail = ", ".join(where) or f"S_pMSE {scores[column.name]:.2f}"
            axes.set_title(f"{one_line(column.name, 40)}\n{one_line(detail, 48)}", fontsize=10)
            if (drawn - 1) % across == 0:
                axes.set_ylabel("Percent" if result.stat == "percents" else "Rows")
    keys = [Patch(color=colour, label=name) for name, colour in _COLOURS.items()]
    figure.legend(handles=keys, loc="outside upper center", ncols=2, frameon=False)
    notes = [f"* Not shown: fewer than {min_count} real people."] * hid
    notes += [f"Groups of fewer than {min_count} are left out."] * (len(groups) < len(sizes))
    if notes:
        figure.supxlabel(" ".join(notes), fontsize=8)
    return figure


def _pooled(column: Frequencies, min_count: int) -> tuple[list[str], np.ndarray]:
    """Join thin outer bins, which would give away an extreme, and rare or surplus categories."""
    real, labels = column.counts[0].sum(axis=0), list(column.labels)
    if edges := column.edges:
        n_bins = len(edges) - 1
        labels[:n_bins] = [f"{edges[i]} to {edges[i + 1]}" for i in range(n_bins)]
        first = int(np.searchsorted(real[:n_bins].cumsum(), min_count))
        last = n_bins - 1 - int(np.searchsorted(real[:n_bins][::-1].cumsum(), min_count))
        if first >= last:
            first, last, labels[0] = 0, 0, "any value"
        elif min_count > 1:
            labels[first], labels[last] = f"up to {edges[first + 1]}", f"over {edges[last]}"
        kept = [*range(first, last + 1), *range(n_bins, len(labels))]
        return [labels[i] for i in kept], np.add.reduceat(column.counts, [0, *kept[1:]], axis=2)
    shown = real >= min_count
    shown[np.argsort(-real, kind="stable")[_MOST_BARS:]] = False
    rest = column.counts[..., ~shown].sum(axis=2, keepdims=True)
    labels, counts = [labels[i] for i in np.flatnonzero(shown)], column.counts[..., shown]
    return ([*labels, "(others)"], np.dstack([counts, rest])) if rest.any() else (labels, counts)


def _draw_bars(axes: Axes, labels: list[str], bars: np.ndarray, hidden: np.ndarray) -> None:
    at = np.arange(len(labels))
    # One outline per source draws far faster than a rectangle per bar.
    for values, start, colour in zip(bars, (-0.4, 0), _COLOURS.values(), strict=True):
        steps = np.zeros(2 * len(at) - 1)
        steps[::2] = np.where(hidden, 0, np.nan_to_num(values))
        sides = (at[:, None] + [start, start + 0.4]).ravel()
        axes.stairs(steps, sides, fill=True, color=colour, linewidth=0)
    for position in at[hidden]:
        axes.text(position, 0, "*", ha="center", va="bottom")
    texts = [one_line(label, 22) for label in labels]
    level = len(texts) * max(map(len, texts)) <= 44
    size = 8 if len(texts) <= 22 else 6
    slant: dict[str, Any] = (
        {} if level else {"rotation": 60, "ha": "right", "rotation_mode": "anchor"}
    )
    axes.set_xticks(at, texts, fontsize=size, **slant)
    axes.tick_params(axis="y", labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)


def heat_map(
    result: TablesUtility, third_var: str | None = None, max_scale: float | None = None
) -> Figure:
    """Colour each table by its ``plot_stat``; of three-way tables, those with ``third_var``."""
    scores = result.values[:, result.names.index(result.plot_stat)]
    names, ways = list(result.vars), len(result.combinations[0])
    title = f"{result.plot_stat} of {('one', 'two', 'three')[ways - 1]}-way tables"
    if ways == 3:
        third_var = result.var_scores.index[0] if third_var is None else third_var
        if third_var not in names:
            raise unknown("column", third_var, names, "`third_var`")
        names.remove(third_var)
        title += f" with {third_var}"
    position = {name: i for i, name in enumerate(names)}
    across, down = ([""], names) if ways == 1 else (names[:-1], names[1:])
    grid = np.full((len(down), len(across)), np.nan)
    for combination, score in zip(result.combinations, scores, strict=True):
        at = [position[name] for name in combination if name in position]
        if len(at) == 1:
            grid[at[0], 0] = score
        elif len(at) == 2:
            grid[at[1] - 1, at[0]] = score
    # Scaling to the largest score alone would paint a faultless synthesis red.
    least_top = 10 if result.plot_stat.startswith("S_") else 1e-12
    top = max_scale or max(np.nanmax(grid, initial=0), least_top)
    cell = 0.5 if len(down) <= _MOST_ANNOTATED else min(0.25, 16 / len(down))
    size = (max(cell * len(across), 1.5) + 3, max(cell * len(down), 1.5) + 2)
    figure = NotebookFigure(figsize=size, layout="constrained")
    axes = figure.add_subplot()
    mesh = axes.pcolormesh(grid, cmap=_HEAT, vmin=0, vmax=top, edgecolors="white", linewidth=0.5)
    axes.invert_yaxis()
    font = min(9, 55 * cell)
    axes.set_xticks(
        np.arange(len(across)) + 0.5, [one_line(name, 28) for name in across], rotation=90
    )
    axes.set_yticks(np.arange(len(down)) + 0.5, [one_line(name, 28) for name in down])
    axes.tick_params(length=0, labelsize=font)
    axes.spines[:].set_visible(False)
    for row, column in np.argwhere(~np.isnan(grid)) if len(down) <= _MOST_ANNOTATED else ():
        score = grid[row, column]
        text = f"{score:.0f}" if score >= 10 else f"{score:.2g}"
        ink = "white" if score > 0.7 * top else "black"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", fontsize=7, color=ink)
    figure.colorbar(mesh, ax=axes, shrink=0.7, label=result.plot_stat)
    figure.suptitle(one_line(title, 70), fontsize=11)
    return figure
