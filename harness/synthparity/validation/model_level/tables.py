"""The cell probabilities of ``catall`` and ``ipf`` against R's."""

import numpy as np

from synthparity.synth.methods.crosstab import FittedTable, RowsAndPrior, cross_table
from synthparity.validation.model_level.agreement import Agreement, Pair

METHODS = ("catall", "ipf")
CATALL_ROWS = 1e-8
IPF_ROWS = 1e-2  # Both engines stop when no cell moves by 1e-3 rows in a cycle.


def compare(pair: Pair) -> Agreement:
    """Compare each cell's expected number of rows."""
    fitted, theirs = pair.fitted, pair.r_fit["table"]
    assert isinstance(fitted, FittedTable | RowsAndPrior)
    shape = fitted.shares.shape if isinstance(fitted, FittedTable) else fitted.shape
    if theirs.shape != shape:
        return Agreement(problems=(f"R's table has shape {theirs.shape}, Python's {shape}",))
    possible = np.broadcast_to(fitted.possible, shape)
    if isinstance(fitted, FittedTable):
        # R empties the structural zeros after the fit that it reports.
        ours, theirs, tolerance = fitted.shares, theirs * possible, IPF_ROWS
    else:
        prior = fitted.prior * possible / possible.sum()
        ours, tolerance = cross_table(fitted.rows, shape) + prior, CATALL_ROWS
    gap = len(pair.task.row_numbers) * np.abs(ours / ours.sum() - theirs / theirs.sum()).max()
    if gap <= tolerance:
        return Agreement({"cells of equal probability": ours.size})
    return Agreement(problems=(f"a cell's expected count differs from R's by {gap:.3g}",))
