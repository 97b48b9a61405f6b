"""Real R, called as its users call it, still has each fault in docs/known-differences.md."""

import numpy as np
import pandas as pd
import pytest

from synth import fault_tables as tables
from synthparity.errors import RError
from synthparity.rbridge import evaluate

pytestmark = pytest.mark.live

_PRELUDE = """
d <- as.data.frame(columns, check.names = FALSE, stringsAsFactors = TRUE)
run <- function(data = d, ...) syn(data, seed = 1, print.flag = FALSE, ...)$syn
"""


def in_r(table, code):
    """Run ``code`` with the table as ``d``, under its own names and labels."""
    columns = {
        name: [None if pd.isna(x) else str(x) for x in cells]
        if cells.dtype == "category"
        else cells.to_numpy(float)
        for name, cells in table.items()
    }
    return evaluate(_PRELUDE + code, columns=columns)


def rule(condition, value="yes", column="paid"):
    return f"run(rules = list({column} = '{condition}'), rvalues = list({column} = '{value}'))"


WRONG = {
    "A1": (tables.infinite, "identical(run()$y, d$y)"),
    "A2": (tables.tiny, "identical(run()$y, d$y)"),
    "A3": (tables.flag, "identical(run(method = 'sample')$y, d$y)"),
    "A8": (lambda: tables.related("abc"), "identical(run(visit.sequence = 2:3)$a, d$a)"),
    "A9": (
        lambda: tables.related("abcd"),
        "s <- run(visit.sequence = 3:4, k = 1000); all(s$b == d$b[match(s$a, d$a)])",
    ),
    "A10": (
        lambda: tables.related("abc"),
        "identical(unname(syn(d, models = TRUE, print.flag = FALSE)$models$c$y), d$c)",
    ),
    "A11": (lambda: tables.related()[:1], "all(abs(run() - d) < 1e-12)"),
    "A12": (tables.shared_outlier, "nrow(merge(run(), d)) == 500"),
    "B1": (lambda: tables.related("abc"), "d$b <- d$b / 1024; cor(run())[2, 3] < 0.5"),
    "B2": (tables.related, "cor(run())[2, 3] < 0.5"),
    "B5": (tables.two_decimals, "x <- run(method = 'norm')$c; mean(x == round(x, 2)) < 0.05"),
    "B6": (tables.multiple, "all(is.na(run(method = 'norm')$d))"),
    "B7": (tables.multiple_with_gaps, "99 %in% run()$d"),
    "B8": (tables.two_shared_rows, "x <- run()$c; 99 %in% x && length(unique(x)) < 6"),
    "B14": (
        lambda: tables.answers().drop(columns="age"),
        f"s <- {rule('is.na(job)')}; mean(s$paid[is.na(s$job)] == 'yes') < 0.8",
    ),
    "B15": (
        lambda: tables.answers()[["size", "paid"]],
        f"s <- {rule('size < 9', 'exempt')}; identical(is.na(s$paid), s$size < 9)",
    ),
    "B16": (tables.answers, "levels(d$paid)[1] <- 'NAtemp'; mean(is.na(run()$paid)) > 0.4"),
    "B17": (
        lambda: tables.answers()[["size", "paid"]].assign(z=tables.related()["z"]),
        """d$paid <- as.character(d$paid)
        is.character(run(method = c('', 'cart', 'cart'), drop.pred.only = TRUE)$z)""",
    ),
    "B18": (
        lambda: tables.answers()[["paid", "size"]],
        "d$size <- as.integer(d$size); is.double(run()$size)",
    ),
    "B19": (
        tables.answers,
        "after <- function(seed) { set.seed(seed); run(); runif(1) }; after(1) == after(2)",
    ),
    "S1": (
        tables.skipped_predictor,
        """s <- run(rules = list(b = 'a < 0'), rvalues = list(b = NA))
        cor(s$b, s$c, use = 'complete.obs') < 0.5""",
    ),
    "S2": (
        tables.near_copy,
        "s <- run(cont.na = list(c = -8)); cor(s[s$c != -8, ])[2, 3] < 0.5",
    ),
    "S3": (
        lambda: tables.related("abc"),
        "syn(d, c('sample', 'parametric', 'ctree'), print.flag = FALSE)$method[[3]] == 'normrank'",
    ),
    "S4": (
        tables.survival,
        """s <- run(method = c('sample', 'cart', 'survctree', ''), event = list(time = 'died'))
        anyNA(s$time) && all((s$died == d$died)[is.na(s$time)])""",
    ),
}


@pytest.mark.parametrize("known", WRONG)
def test_r_gives_a_wrong_result(known):
    table, code = WRONG[known]
    assert in_r(table(), code) is True


_DATED = "d$c <- as.Date('2020-01-01') + round(100 * d$c); "
# Each has the table, the change that trips R, and a call that works without that change.
STOPS = {
    "C2": (tables.answers, "d$age[is.na(d$age)] <- NaN", "run()"),
    "C3": (lambda: tables.related("abc"), _DATED + "d$c[1] <- NA", "run()"),
    "C4": (lambda: tables.related("abc"), _DATED, "run(method = 'parametric')"),
    "C10": (tables.answers, "names(d)[2] <- 'a-ge'", "run()"),
    "C11": (tables.answers, "names(d)[1] <- 'age.0'", "run()"),
    "C12": (
        lambda: tables.answers()[["age", "size"]].fillna(40),
        "d$age[1:10] <- NA",
        "run(rules = list(size = 'age < 35'), rvalues = list(size = 0))",
    ),
    "C13": (
        lambda: tables.skipped().assign(visits=pd.Categorical(np.arange(tables.N) % 2)),
        "d$visits <- factor(as.integer(d$size >= 9))",
        rule("size < 9", "0", "visits"),
    ),
    "C14": (
        lambda: tables.answers()[["size", "paid"]],
        "text <- 'size %in% c(9, 10)'",
        "run(rules = list(paid = text), rvalues = list(paid = 'yes'))",
    ),
    "C15": (tables.answers, "k <- 1", "run(method = 'parametric', k = k)"),
    "C16": (
        lambda: tables.answers()[["size", "age", "paid"]],
        "d$paid <- as.character(d$paid)",
        "run(visit.sequence = 2:3, drop.not.used = TRUE)",
    ),
    "C17": (
        tables.answers,
        "local <- TRUE",
        "leaf <- 9; if (local) syn(d, cart.minbucket = leaf) else syn(d, cart.minbucket = 9); 0",
    ),
}


@pytest.mark.parametrize("known", STOPS)
def test_r_stops(known):
    table, change, call = STOPS[known]
    harmless = "text <- 'size == 9'; k <- 50; local <- FALSE\n"
    assert in_r(table(), f"{harmless}{call}; TRUE") is True
    with pytest.raises(RError, match="R stopped with an error"):
        in_r(table(), f"{harmless}{change}\n{call}")
