"""The trials of the utility measures."""

from collections.abc import Iterator
from typing import Any

from synthparity.measures.frequencies import compare
from synthparity.measures.propensity import Model, utility_gen
from synthparity.measures.tables import Tables
from synthparity.measures.tabular import utility_tab, utility_tables
from synthparity.validation.measure_level.pairs import PAIRS, SCHEMA, r_names
from synthparity.validation.measure_level.trial import (
    EXACT,
    ITERATIVE,
    TIED_SCORES,
    TIED_SPLITS,
    Figures,
    Trial,
)

_R_SPELLING = {"use_na": "useNA", "k_syn": "k.syn", "resamp_method": "resamp.method"}
_NUMBERS = ("age", "income", "bmi", "children", "nights")
_FEW = ("sex", "age", "region", "school", "income")


def trials() -> Iterator[Trial]:
    """Give each trial."""
    for pair in ("one", "three_smaller", "two_larger"):
        yield _compare(pair, "percents")
        yield _ks(pair)
        yield _tab(pair, "factors", ["region", "school"])
        yield _tab(pair, "numbers and codes", ["sex", "income", "nights"])
        yield _tables(pair, "twoway")
        yield _gen(pair, "logit, all pairs", _FEW, Model("logit"))
        yield _gen(pair, "cart", SCHEMA.names, Model(), nperms=1)
        yield _gen(pair, "cart, pruned hard", SCHEMA.names, Model(cp=0.007), nperms=1)
        yield _gen(pair, "ctree", SCHEMA.names, Model(tree_method="ctree"), nperms=1)
    yield _gen("large", "cart", SCHEMA.names, Model(), nperms=1)
    yield _gen("large", "ctree", SCHEMA.names, Model("cart", "ctree", mincriterion=0.5), nperms=1)
    yield _gen("large", "logit, triples", _FEW[:4], Model("logit", maxorder=2))
    yield _compare("three_smaller", "counts", breaks=8, ngroups=3)
    yield _tab("one", "without gaps", ["school", "bmi"], use_na=False, ngroups=7)
    yield _tab("two_larger", "drawn size", ["age", "children"], k_syn=True)
    yield _tables("three_smaller", "oneway", ngroups=10)
    yield _tables("one", "threeway", _FEW)
    yield _gen("one", "logit, main effects", SCHEMA.names, Model("logit", maxorder=0))
    # With a single synthesis R would group the missing code as a number (D22).
    yield _gen("three_smaller", "logit, grouped", _FEW, Model("logit"), ngroups=3)
    yield _gen("two_larger", "logit, drawn size", _FEW, Model("logit", maxorder=0), k_syn=True)
    yield _gen("partial", "logit, null from pairs", _FEW[:4], Model("logit"))
    yield _gen("partial", "logit, no null", _FEW[:4], Model("logit"), resamp_method="none")
    yield _gen("partial", "cart, null from pairs", SCHEMA.names, Model(minbucket=20))


def _in_r(options: dict[str, Any]) -> dict[str, Any]:
    return {_R_SPELLING.get(name, name): value for name, value in options.items()}


def _unequal_sizes(pair: str, options: dict[str, Any]) -> dict[str, str]:
    equal = PAIRS[pair].n == PAIRS[pair].k and options.get("use_na", True)
    return {} if equal else {"PO50": "D15"}


def _compare(pair: str, stat: str, **options: Any) -> Trial:
    def python(tables: Tables) -> Figures:
        found = compare(tables, stat=stat, **options)
        cells = [len(column.labels) for column in found.columns]
        return {**found.tab_utility, **found.to_frame(), "cells": cells}

    return Trial("compare", stat, pair, {"stat": stat, **options}, python)


def _ks(pair: str) -> Trial:
    def python(tables: Tables) -> Figures:
        columns = compare(tables, _NUMBERS).columns
        return {"ks": [c.ks for c in columns], "ks_p": [c.ks_p for c in columns]}

    return Trial("ks", "distance and p-value", pair, {"vars": r_names(_NUMBERS)}, python)


def _tab(pair: str, variant: str, names: list[str], **options: Any) -> Trial:
    def python(tables: Tables) -> Figures:
        found = utility_tab(tables, names, **options)
        cells = {"tab_syn": found.tab_syn.T, "tab_zdiff": found.tab_zdiff.T}
        return {**found.to_frame(), "tab_obs": found.tab_obs, **cells}

    arguments = {"vars": r_names(names), **_in_r(options)}
    return Trial(
        "utility_tab", variant, pair, arguments, python, EXACT, _unequal_sizes(pair, options)
    )


def _tables(pair: str, ways: str, names: tuple[str, ...] = SCHEMA.names, **options: Any) -> Trial:
    def python(tables: Tables) -> Figures:
        found = utility_tables(tables, ways, names, **options)
        return {**found.to_frame(), "var_scores": found.var_scores, "worstn": found.worstn}

    arguments = {"tables": ways, "vars": r_names(names), **options}
    return Trial(
        "utility_tables", ways, pair, arguments, python, EXACT, _unequal_sizes(pair, options)
    )


def _gen(pair: str, variant: str, names: tuple[str, ...], model: Model, **options: Any) -> Trial:
    def python(tables: Tables) -> Figures:
        found = utility_gen(tables, names, model, **options).to_frame()
        return {**found, "df": found["df"].iloc[-1]}  # R keeps that of the last synthesis only.

    arguments = {
        "vars": r_names(names),
        **{name: getattr(model, name) for name in ("method", "maxorder", "minbucket", "cp")},
        "mincriterion": model.mincriterion,
        "tree.method": model.tree_method,
        **_in_r(options),
    }
    tolerance, own = (ITERATIVE, {"U": TIED_SCORES}) if model.method == "logit" else (EXACT, {})
    if model.tree_method == "ctree":
        own = dict.fromkeys(("SPECKS", "U"), TIED_SPLITS)
    differences = _unequal_sizes(pair, options)
    return Trial("utility_gen", variant, pair, arguments, python, tolerance, differences, own)
