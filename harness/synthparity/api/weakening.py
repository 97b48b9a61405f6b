"""Naming the relations that a regression method has flattened, as it can in R too."""

import numpy as np

from synthparity.measures.associations import Terms, correlations
from synthparity.parallel import one_blas_thread
from synthparity.spec import Plan, Spec
from synthparity.spec.plan import DROPPED
from synthparity.synth.methods.registry import REGRESSIONS
from synthparity.table import Table, align, decode

_MOST_ROWS = 1000
_LEAST_LOSS = 0.2
_STANDARD_ERRORS = 4
_MOST_NAMED = 3


def regressed_pairs(plan: Plan) -> set[frozenset[str]]:
    """Pair each column that a regression draws with each of its released predictors."""
    dropped = {column.name for column in plan.columns if column.method == DROPPED}
    return {
        frozenset((column.name, predictor))
        for column in plan.columns
        if not {*column.method.split("/")}.isdisjoint(REGRESSIONS)
        for predictor in {*column.predictors} - dropped
    }


class RelationWatch:
    """Compares the rank correlations of some ``pairs`` of columns with a synthetic table's.

    It holds a sample of real rows, so it is confidential. Its notes hold only column names.
    """

    def __init__(self, original: Table, spec: Spec, pairs: set[frozenset[str]]) -> None:
        names = sorted({name for pair in pairs for name in pair}, key=original.schema.index)
        self._pairs = pairs
        self._original = original.take(_some_rows(original.n_rows)).select(names)
        self._cont_na = {name: codes for name, codes in spec.cont_na.items() if name in names}

    def notes(self, synthetic: Table) -> tuple[str, ...]:
        """Give a note on the pairs of columns that lost most, if any lost much."""
        if not (pairs := self._weakened(synthetic)):
            return ()
        named = "; ".join(f"{first} with {second}" for first, second in pairs[:_MOST_NAMED])
        more = f"; and {len(pairs) - _MOST_NAMED} more" if pairs[_MOST_NAMED:] else ""
        return (
            f"These relations are much weaker than in the original: {named}{more}. "
            "Try another method for these columns, such as cart.",
        )

    def _weakened(self, synthetic: Table) -> list[tuple[str, str]]:
        schema = self._original.schema
        tables = [self._original, synthetic.take(_some_rows(synthetic.n_rows)).select(schema.names)]
        if any(column.levels != synthetic.schema[column.name].levels for column in schema):
            tables = align(self._original, [decode(tables[1])])
        terms = Terms(tables[0], self._cont_na)
        with one_blas_thread:
            found_in = [correlations(terms(table)) for table in tables]
        (real, real_variance), (drawn, drawn_variance) = found_in
        loss = np.abs(real) - np.sign(real) * drawn
        # A few rows can understate a variance, so none counts as less than that of no relation.
        variance = np.maximum(np.maximum(real_variance, drawn_variance), 1)
        error = np.sqrt(variance * sum(1 / table.n_rows for table in tables))
        found = np.argwhere(np.triu(loss > np.maximum(_LEAST_LOSS, _STANDARD_ERRORS * error)))
        columns = [term.column for term in terms.terms]
        worst_first = found[np.argsort(-loss[*found.T], kind="stable")]
        pairs = ((columns[first], columns[second]) for first, second in worst_first)
        return list(dict.fromkeys(pair for pair in pairs if frozenset(pair) in self._pairs))


def _some_rows(n_rows: int) -> np.ndarray:
    """Pick at random, as a table may be sorted or have so many rows for each person."""
    return np.random.default_rng(0).choice(n_rows, min(n_rows, _MOST_ROWS), replace=False)
