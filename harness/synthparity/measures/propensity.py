"""How well a model tells synthetic rows from real ones: R's ``utility.gen``."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from synthparity import progress
from synthparity.errors import InputError
from synthparity.fitting.features import Features
from synthparity.measures.arguments import fraction, one_of, whole_number
from synthparity.measures.distances import separation
from synthparity.measures.grouping import binned
from synthparity.measures.propensity_models import Fit, ctree_fit, logit_basis, logit_fit, rpart_fit
from synthparity.measures.result import Block, Mean, Scores
from synthparity.measures.tables import Tables
from synthparity.parallel import in_threads
from synthparity.table.binning import Bins, level_groups

_RAW = ("pMSE", "SPECKS", "U", "PO50")
_NAMES = (*_RAW, *(f"S_{name}" for name in _RAW), "df", "null_pMSE")


@dataclass(frozen=True, eq=False, repr=False)
class GeneralUtility(Scores):
    """Propensity-score statistics. Each attribute is a mean over the syntheses.

    A statistic that the method does not give is NaN, and ``notes`` says why. ``null_pMSE`` is what
    ``pMSE`` is divided by to give ``S_pMSE``.
    """

    measure = "utility_gen"
    vars: tuple[str, ...]
    method: str
    resamp_method: str | None
    notes: tuple[str, ...]

    pMSE, SPECKS, U, PO50, df, null_pMSE = Mean(), Mean(), Mean(), Mean(), Mean(), Mean()
    S_pMSE, S_SPECKS, S_U, S_PO50 = Mean(), Mean(), Mean(), Mean()

    def _blocks(self) -> Iterator[Block]:
        null = {"perm": ", null by permutation", "pairs": ", null from pairs of syntheses"}
        count = f"{len(self.vars)} column{'s' * (len(self.vars) > 1)}"
        yield f"General utility of {count} by {self.method}{null.get(str(self.resamp_method), '')}"
        yield self._shown("pMSE", "S_pMSE", "SPECKS", "PO50", "df").dropna(axis=1, how="all")
        yield "pMSE is 0 when the model cannot tell the tables apart; S_pMSE should be near 1."
        yield from self.notes


@dataclass(frozen=True)
class Model:
    """The propensity model, with the arguments of :func:`synthparity.utility_gen`."""

    method: str = "cart"
    tree_method: str = "rpart"
    maxorder: int = 1
    max_params: int = 400
    maxit: int = 200
    cp: float = 1e-3
    minbucket: int = 5
    mincriterion: float = 0.0

    def __post_init__(self) -> None:
        one_of(self.method, "method", ("cart", "logit"))
        one_of(self.tree_method, "tree_method", ("rpart", "ctree"))
        for name, least in (("maxorder", 0), ("max_params", 1), ("maxit", 1), ("minbucket", 1)):
            whole_number(getattr(self, name), name, least)
        fraction(self.cp, "cp")
        fraction(self.mincriterion, "mincriterion")

    def fitter(self, features: Features) -> tuple[Callable[[np.ndarray], Fit], float]:
        """Prepare to fit labels on all but the last of ``features``; also give the df, or NaN."""
        if self.method == "logit":
            basis = logit_basis(features, self.maxorder, self.max_params)
            return lambda label: logit_fit(basis, label, self.maxit), basis.rank - 1
        if self.tree_method == "rpart":
            return lambda label: rpart_fit(features, label, self.minbucket, self.cp), np.nan
        # R gives ctree the label as a number.
        numeric = replace(features, n_levels=np.append(features.n_levels[:-1], 0))
        return lambda label: ctree_fit(numeric, label, self.minbucket, self.mincriterion), np.nan


def utility_gen(
    tables: Tables,
    vars: Sequence[str] | None = None,
    model: Model | None = None,
    *,
    ngroups: int | None = None,
    resamp_method: str | None = None,
    nperms: int = 50,
    k_syn: bool = False,
    seed: int = 0,
) -> GeneralUtility:
    """Fit propensity models; see :func:`synthparity.utility_gen`."""
    model, m = model or Model(), len(tables.synthetic)
    # Ties between splits go to the earlier column, so the order of `vars` must not matter.
    names = sorted(tables.names(vars, "vars"), key=tables.schema.index)
    kept_real = [name for name in names if name in tables.not_synthesised]
    resampling, notes = _resampling(resamp_method, model, m, bool(kept_real), k_syn)
    notes += tables.left_out(vars)
    n_perms = whole_number(nperms, "nperms", 1) if resampling == "perm" else 0
    seeds = np.random.SeedSequence(whole_number(seed, "seed", 0)).spawn(m)
    stack = _Stacker(tables, ngroups)
    pairs = list(combinations(range(1, m + 1), 2)) if resampling == "pairs" else []
    raw, df, null = np.empty((m, len(_RAW))), np.empty(m), np.full((m, len(_RAW)), np.nan)

    with progress.task("Fitting propensity models", m * (1 + n_perms) + len(pairs)) as advance:

        def score(fit: Callable[[np.ndarray], Fit], label: np.ndarray) -> list[float]:
            found, share = fit(label), 0.5 if k_syn else label.mean()
            if not found.converged:
                notes.append("A logit model did not converge. Raise `maxit`, or use method='cart'.")
            advance()
            pmse = (found.zeros + found.ones) @ (found.score - share) ** 2 / len(label)
            with np.errstate(invalid="ignore", divide="ignore"):
                return [pmse, *separation(found.zeros, found.ones, found.score)]

        def of_synthesis(i: int) -> None:
            features = stack(names, i + 1, 0)
            (fit, df[i]), label = model.fitter(features), features.values[-1]
            raw[i] = score(fit, label)
            df[i] += k_syn
            if kept_real and model.method == "logit":
                df[i] -= model.fitter(stack(kept_real, i + 1, 0))[1]
            if resampling == "perm":

                def shuffled(seed: np.random.SeedSequence) -> float:
                    rng = np.random.default_rng(seed)
                    drawn = rng.integers(2, size=len(label)) if k_syn else rng.permutation(label)
                    return score(fit, drawn.astype(float))[0]

                null[i, 0] = np.mean(in_threads(shuffled, seeds[i].spawn(n_perms))) / 2
            elif resampling is None:
                share = 0.5 if k_syn else label.mean()
                null[i, 0] = df[i] * share * (1 - share) ** 2 / len(label)

        def of_pair(pair: tuple[int, int]) -> list[float]:
            features = stack(names, *pair)
            return score(model.fitter(features)[0], features.values[-1])

        for i in range(m):
            of_synthesis(i)
        if pairs:
            null[:] = np.mean(in_threads(of_pair, pairs), axis=0) / 2

    if (null[:, 0] == 0).any():
        notes.append("The null models found no difference at all, so S_pMSE is undefined.")
    values = np.column_stack([raw, raw / np.where(null == 0, np.nan, null), df, null[:, 0]])
    method = "ctree" if (model.method, model.tree_method) == ("cart", "ctree") else model.method
    return GeneralUtility(
        _NAMES, values, tuple(names), method, resampling, tuple(dict.fromkeys(notes))
    )


def _resampling(
    asked: str | None, model: Model, m: int, incomplete: bool, k_syn: bool
) -> tuple[str | None, list[str]]:
    """Choose where the null comes from; ``None`` is the logit model's formula."""
    if asked is None and not incomplete:
        return "perm" if model.method == "cart" else None, []
    if asked is None and m == 1:
        return "none", ["S_pMSE needs two syntheses or more when some columns keep real values."]
    chosen = one_of(asked or "pairs", "resamp_method", ("perm", "pairs", "none"))
    if chosen == "pairs" and m == 1:
        raise InputError("resamp_method='pairs' needs two syntheses or more. Use 'perm'.")
    if chosen == "pairs" and k_syn:
        raise InputError("Pairs of syntheses give no null for `k_syn`. Use resamp_method='none'.")
    if chosen == "perm" and incomplete:
        raise InputError(
            "Shuffled labels give no null when some columns keep real values. Use "
            "resamp_method='pairs', or leave those columns out of `vars`."
        )
    return chosen, []


class _Stacker:
    """Makes the variables of a model of two tables; the label is the last of them."""

    def __init__(self, tables: Tables, ngroups: int | None) -> None:
        self._tables = tables
        self._ngroups = None if ngroups is None else whole_number(ngroups, "ngroups", 2)

    def __call__(self, names: Sequence[str], ones: int, zeros: int) -> Features:
        """Stack table number ``ones`` on table ``zeros``; the original is number 0."""
        tables = self._tables

        def stacked(pooled: np.ndarray) -> np.ndarray:
            parts = tables.split(pooled)
            return np.concatenate([parts[ones], parts[zeros]])

        variables, flags = [], []
        for name in names:
            column, codes = tables.schema[name], tables.codes[name]
            if column.is_factor:
                groups = level_groups(stacked(tables.pooled(name)), column.n_levels)
                used = np.bincount(groups) > 0  # R drops unused levels, which ctree would count.
                groups = (used.cumsum() - 1)[groups]
                variables.append((groups, used.sum(), column.kind == "ordered"))
            elif self._ngroups:
                grouping = binned(tables, name, self._ngroups, at_least_three=False)
                variables.append((stacked(grouping.groups), grouping.size, False))
            else:
                values = stacked(tables.pooled(name))
                gaps = Bins(codes=codes)(values)
                variables.append((np.where(gaps > 0, 0.0, values), 0, False))
                flags += [(gaps == gap, 0, False) for gap in np.roll(range(1, len(codes) + 2), 1)]
        varying = [entry for entry in variables + flags if (entry[0] != entry[0][0]).any()]
        label = np.repeat([1.0, 0.0], [tables.sizes[ones], tables.sizes[zeros]])
        rows, n_levels, ordered = zip(*varying, (label, 2, False), strict=True)
        return Features(np.array(rows, float), np.array(n_levels, np.int64), np.array(ordered))
