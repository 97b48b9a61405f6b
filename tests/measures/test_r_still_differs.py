"""R still has each fault of "Known differences from R". When one of these fails, drop its row."""

import numpy as np
import pandas as pd
import pytest

from measures import fault_tables as tables
from synthparity import RError
from synthparity.rbridge import evaluate

pytestmark = pytest.mark.live

# `o` and `s` are the tables, with text as factors; `made` wraps syntheses as `syn` would.
_SETUP = """
suppressMessages(library(synthpop))
frame <- function(x) data.frame(x, stringsAsFactors = TRUE, check.names = FALSE)
as_text <- function(x) { x[] <- lapply(x, function(v) if (is.factor(v)) as.character(v) else v); x }
o <- frame(original); all <- lapply(synthetic, frame); s <- all[[1]]
made <- function(x = list(s), codes = NULL, kept = NULL) measures_object(o, x, codes, kept)
factors <- c("sex", "town")
utils::capture.output(found <- suppressMessages({%s}))
I(as.numeric(unlist(found)))
"""


def _columns(frame):
    return {
        name: cells.to_numpy(float, na_value=np.nan)
        if pd.api.types.is_numeric_dtype(cells)
        else [None if pd.isna(cell) else str(cell) for cell in cells]
        for name, cells in frame.items()
    }


def in_r(code, make):
    original, synthetic = make()
    synthetic = synthetic if isinstance(synthetic, list) else [synthetic]
    given = {"original": _columns(original), "synthetic": [_columns(s) for s in synthetic]}
    return evaluate(_SETUP % code, **given)


WRONG = {
    "D1": (
        tables.rare_number,
        "disclosure(made(), o, keys = 'unit', target = 'score')$attrib$DiSCO",
        lambda disco: disco < 50,
    ),
    "D2": (
        tables.aged_101,
        "replicated.uniques(made(), o)$res_tab[4, 1]",
        lambda count: count == 0,
    ),
    "D3": (
        tables.exact_copy,
        "nrow(sdc(made(), o, keys = 'dose', rm.replicated.uniques = TRUE)$syn)",
        lambda kept: kept == 100,
    ),
    "D4": (
        tables.two_numbers,
        "disclosure(made(), o, c('age', 'dose'), 'sex', ngroups_keys = c(0, 4))$ident$UiO",
        lambda unique: unique == 100,
    ),
    "D5": (
        tables.spelt_missing,
        "disclosure(made(), o, c('job', 'sex'), 'ill')$ident$UiO",
        lambda unique: unique == 0,
    ),
    "D6": (
        tables.keys_twice,
        "disclosure(made(), o, 'unit', 'ill', not.targetlev = 'n')$ident$UiO",
        lambda unique: unique == 50,
    ),
    "D8": (
        tables.some_copied,
        "once <- sdc(made(), o, rm.replicated.uniques = TRUE)\n"
        "c(nrow(once$syn), nrow(sdc(once, o, rm.replicated.uniques = TRUE)$syn))",
        lambda once, twice: (once, twice) == (80, 100),
    ),
    "D9": (
        tables.only_copies,
        "replicated.uniques(made(), o)$res_tab[4, 3]",
        lambda percent: percent == 100,
    ),
    "D10": (
        tables.named_t,
        "utility.gen(made(), o, resamp.method = 'none')$SPECKS",
        lambda specks: specks < 0.9,
    ),
    "D11": (
        tables.gaps_in_synthesis,
        "utility.gen(made(), o, method = 'logit', maxorder = 0)$pMSE",
        lambda pmse: pmse < 1 / 24,
    ),
    "D12": (
        tables.coded,
        "lapply(list(c('age', 'pay'), c('pay', 'age')), function(vars)\n"
        "  utility.gen(made(codes = list(pay = -8)), o, method = 'logit', vars = vars)$pMSE)",
        lambda in_order, swapped: swapped < in_order / 2,
    ),
    "D13": (
        tables.three_sets,
        "length(utility.tab(lapply(all, as_text), as_text(o), factors)$pMSE)",
        lambda scored: scored == 1,
    ),
    "D14": (
        tables.three_sets,
        "u <- utility.gen(made(all), o, method = 'logit', resamp.method = 'pairs')\n"
        "c(u$PO50[1] / u$S_PO50[1], u$SPECKS[1] / u$S_SPECKS[1])",
        lambda null, null_of_specks: null == pytest.approx(null_of_specks),
    ),
    "D15": (
        tables.smaller,
        "utility.gen(made(), o, method = 'logit', vars = factors)$PO50",
        lambda po50: po50 > 40,
    ),
    "D16": (
        tables.ordinary,
        "utility.gen(made(), o, method = 'logit', vars = factors, aggregate = TRUE)$PO50",
        np.isnan,
    ),
    "D17": (
        tables.ordinary,
        "s$sex <- o$sex\n"
        "lapply(c(TRUE, FALSE), function(loud) utility.gen(made(kept = 'sex'), o, vars = factors,\n"
        "  method = 'logit', resamp.method = 'none', print.flag = loud)$df)",
        lambda loud, quiet: (loud, quiet) == (4, 0),
    ),
    "D19": (
        tables.reordered,
        "s$ward <- factor(s$ward, c('c', 'b', 'a')); utility.tab(made(), o, names(o))$S_pMSE",
        lambda score: score > 10,
    ),
    "D21": (
        tables.ordinary,
        "utility.tab(s, o, factors, max.table = 2)$df",
        lambda df: df == 5,
    ),
    "D22": (
        tables.coded,
        "lapply(list(list(s), list(s, s)), function(x) utility.gen(made(x, list(pay = -8)), o,\n"
        "  method = 'logit', maxorder = 0, ngroups = 2)$df[1])",
        lambda one, two: (one, two) == (2, 3),
    ),
}
STOPS = {
    "D7": (tables.awkward_columns, "disclosure(made(), o, factors, 'target')$ident", "target"),
    "D18": (
        tables.three_sets,
        "utility.gen(made(all), o, resamp.method = 'none')$pMSE",
        "length zero",
    ),
    "D20": (
        tables.constant_and_date,
        "utility.tab(made(), o, c('sex', 'one'))$pMSE",
        "single unique",
    ),
}


@pytest.mark.parametrize("difference", WRONG)
def test_r_gives_a_wrong_figure(difference):
    make, code, is_wrong = WRONG[difference]
    found = in_r(code, make)
    assert is_wrong(*found), found


@pytest.mark.parametrize("difference", STOPS)
def test_r_stops(difference):
    make, code, message = STOPS[difference]
    with pytest.raises(RError, match=message):
        in_r(code, make)
