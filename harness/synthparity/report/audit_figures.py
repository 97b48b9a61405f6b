"""The drawn figures of an audit's report. They show aggregates only."""

from collections.abc import Sequence

import numpy as np

from synthparity.report import figures


def correlations(real: Sequence[float], made: Sequence[float]) -> str:
    """Plot each correlation of the release against the original's."""
    with figures.drawing(3.3, 3.2) as figure:
        axes, ends = figure.add_subplot(), (-1.05, 1.05)
        axes.plot(ends, ends, color="#9aa4ad", linewidth=0.8, zorder=0)
        axes.scatter(real, made, s=9, color=figures.ORIGINAL, alpha=0.45, linewidths=0)
        axes.set(xlim=ends, ylim=ends, aspect="equal", xlabel="Original", ylabel="Release")
        axes.locator_params(nbins=5)
        return figures.data_uri(figure, "png")


def density_map(density: Sequence[Sequence[Sequence[float]]]) -> str:
    """Draw the two densities of a shared UMAP, and their difference, on one scale."""
    real, made = 100 * np.array(density)
    most = max(real.max(), made.max(), 1e-9)
    panels = {"Original": real, "Release": made, "Release less original": made - real}
    with figures.drawing(9.2, 2.9) as figure:
        for axes, (title, cells) in zip(figure.subplots(1, 3), panels.items(), strict=True):
            image = axes.imshow(cells.T, "RdBu", origin="lower", vmin=-most, vmax=most)
            axes.set(title=title, xticks=[], yticks=[])
            axes.spines[:].set(visible=True, color="#d5dae0")
        figure.colorbar(image, label="% of the table's rows")
        return figures.data_uri(figure, "png")
