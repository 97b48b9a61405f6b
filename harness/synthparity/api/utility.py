"""How closely synthetic tables resemble the original."""

from typing import TYPE_CHECKING

from synthparity.api.pairing import Codes, Columns, Source, Synthetic, listed, pair
from synthparity.measures import frequencies, propensity, tabular
from synthparity.measures.arguments import positive, whole_number

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Comparison(frequencies.Comparison):
    """Frequencies and one-way utility of each column, which can be drawn."""

    def plot(self, vars: Columns | None = None, *, min_count: int = 3) -> "Figure":
        """Draw the original beside the synthetic data, in a panel per column and group.

        Thin tails and rare categories are pooled, and any other cell of fewer than ``min_count``
        real people is blank. ``min_count=0`` draws everything.
        """
        from synthparity.report.measure_plots import comparison_figure

        return comparison_figure(self, listed(vars), whole_number(min_count, "min_count", 0))


class TablesUtility(tabular.TablesUtility):
    """The statistics of many cross-tables, which can be drawn."""

    def plot(self, *, third_var: object = None, max_scale: float | None = None) -> "Figure":
        """Draw the heat map of ``plot_stat``, up to ``max_scale``.

        Of three-way tables it shows those with ``third_var``, by default the worst column.
        """
        from synthparity.report.measure_plots import heat_map

        top = None if max_scale is None else positive(max_scale, "max_scale")
        return heat_map(self, None if third_var is None else str(third_var), top)


def compare(
    original: Source,
    synthetic: Synthetic,
    vars: Columns | None = None,
    *,
    by: Columns | None = None,
    stat: str = "percents",
    breaks: int = 20,
    ngroups: int = 5,
    cont_na: Codes | None = None,
) -> Comparison:
    """Set each column's distribution beside the original's: R's ``compare`` and ``multi.compare``.

    Parameters
    ----------
    vars
        The columns; by default all but identifiers and free text.
    by
        Columns whose groups are tabulated and drawn apart.
    stat
        ``"percents"``, or ``"counts"`` with the synthetic ones averaged over the syntheses.
    breaks
        About how many bins a histogram has.
    ngroups
        The quantile groups of a number, in ``tab_utility`` and in ``by``.
    cont_na
        Per column, numbers that stand for missing values. A result of ``syn`` brings its own.

    Examples
    --------
    >>> import pandas as pd
    >>> real, made = (pd.DataFrame({"smokes": list(cells)}) for cells in ("nnny", "nnyy"))
    >>> compare(real, made).tables["smokes"]
                  n     y
    observed   75.0  25.0
    synthetic  50.0  50.0
    """
    names, groups = listed(vars), listed(by) or []
    tables = pair(original, synthetic, cont_na).encoded(None if names is None else names + groups)
    found = frequencies.compare(tables, names, by=groups, stat=stat, breaks=breaks, ngroups=ngroups)
    return Comparison(**found.__dict__)


def utility_tab(
    original: Source,
    synthetic: Synthetic,
    vars: Columns,
    *,
    ngroups: int = 5,
    use_na: bool = True,
    max_table: float = 1e6,
    k_syn: bool = False,
    cont_na: Codes | None = None,
) -> tabular.TableUtility:
    """Compare one cross-table with the original's: R's ``utility.tab``.

    Parameters
    ----------
    vars
        The columns to cross.
    ngroups
        Numbers are cut at this many quantiles of all the tables together.
    use_na
        Whether missing is a category. If not, rows with a gap are left out.
    max_table
        The most cells that the table may have.
    k_syn
        Whether the number of synthetic rows was itself drawn, which adds a degree of freedom.

    Examples
    --------
    >>> import pandas as pd
    >>> real, made = (pd.DataFrame({"smokes": list(cells)}) for cells in ("nnny", "nnyy"))
    >>> round(utility_tab(real, made, "smokes").pMSE, 4)
    0.0167
    """
    names = listed(vars) or []
    tables = pair(original, synthetic, cont_na).encoded(names)
    return tabular.utility_tab(
        tables, names, ngroups=ngroups, use_na=use_na, max_table=max_table, k_syn=k_syn
    )


def utility_tables(
    original: Source,
    synthetic: Synthetic,
    tables: str = "twoway",
    *,
    vars: Columns | None = None,
    ngroups: int = 5,
    use_na: bool = True,
    k_syn: bool = False,
    plot_stat: str = "S_pMSE",
    nworst: int = 5,
    maxtables: int = 50_000,
    seed: int = 0,
    cont_na: Codes | None = None,
) -> TablesUtility:
    """Score all tables of one, two or three columns: R's ``utility.tables``.

    Parameters
    ----------
    tables
        ``"oneway"``, ``"twoway"`` or ``"threeway"``. Each is scored as by :func:`utility_tab`.
    plot_stat, nworst
        The statistic that ranks and colours the tables, and how many ``worstn`` lists.
    maxtables, seed
        If there are more tables than this, a random sample is scored.

    Examples
    --------
    >>> import pandas as pd
    >>> real = pd.DataFrame({"a": list("xxyy") * 9, "b": list("uuvv") * 9, "c": list("pqpq") * 9})
    >>> utility_tables(real, real.assign(b=list("vvuu") * 9)).worstn.index[0]
    'a:b'
    """
    names = listed(vars)
    found = tabular.utility_tables(
        pair(original, synthetic, cont_na).encoded(names),
        tables,
        names,
        ngroups=ngroups,
        use_na=use_na,
        k_syn=k_syn,
        plot_stat=plot_stat,
        nworst=nworst,
        maxtables=maxtables,
        seed=seed,
    )
    return TablesUtility(**found.__dict__)


def utility_gen(
    original: Source,
    synthetic: Synthetic,
    method: str = "cart",
    *,
    vars: Columns | None = None,
    maxorder: int = 1,
    tree_method: str = "rpart",
    resamp_method: str | None = None,
    nperms: int = 50,
    cp: float = 1e-3,
    minbucket: int = 5,
    mincriterion: float = 0.0,
    max_params: int = 400,
    maxit: int = 200,
    ngroups: int | None = None,
    k_syn: bool = False,
    not_synthesised: Columns | None = None,
    seed: int = 0,
    cont_na: Codes | None = None,
) -> propensity.GeneralUtility:
    """Measure how well a model tells synthetic rows from real ones: R's ``utility.gen``.

    Parameters
    ----------
    method
        ``"cart"`` or ``"logit"``.
    maxorder, max_params, maxit
        The logit model: 0 for main effects, 1 for all pairs too; its size limit; its most steps.
    tree_method, cp, minbucket, mincriterion
        The tree: ``"rpart"`` or ``"ctree"``, and its settings.
    resamp_method, nperms, seed
        Where the null expectation comes from: ``"perm"`` (shuffled labels), ``"pairs"`` of
        syntheses, or ``"none"``. By default it is a formula for logit and ``"perm"`` for cart, but
        ``"pairs"`` if a column keeps its real values. Only pairs give S_SPECKS, S_U and S_PO50.
    ngroups
        If given, numbers are cut into this many quantile groups.
    k_syn
        Whether the number of synthetic rows was itself drawn.
    not_synthesised
        Columns that keep their real values. A result of ``syn`` brings its own.

    Examples
    --------
    >>> import pandas as pd
    >>> real = pd.DataFrame({"dose": [1.0, 1.5, 2.5] * 10})
    >>> utility_gen(real, real).pMSE, utility_gen(real, real + 5).pMSE
    (0.0, 0.25)
    """
    model = propensity.Model(
        method, tree_method, maxorder, max_params, maxit, cp, minbucket, mincriterion
    )
    names = listed(vars)
    return propensity.utility_gen(
        pair(original, synthetic, cont_na).encoded(names, not_synthesised),
        names,
        model,
        ngroups=ngroups,
        resamp_method=resamp_method,
        nperms=nperms,
        k_syn=k_syn,
        seed=seed,
    )
