# One run of real synthpop: the synthetic cells, and for each stratum its settings and fits.
# `stratum` numbers each original row's stratum, from 1.
run_syn <- function(original, arguments, stratum) {
  # synthpop reads method options unevaluated (C17), so they stand in the call as literal values.
  run <- function(synthesizer, arguments) {
    do.call(synthesizer, c(list(data = quote(original), print.flag = FALSE), arguments))
  }
  first <- arguments$visit.sequence[1]
  if (arguments$method[first] == "parametric") arguments$method[first] <- "sample"
  # One "parametric" would replace every column's method (S3), so R first picks only those asked.
  open <- arguments$method == "parametric"
  if (any(open) && !all(arguments$method %in% c("parametric", "sample", ""))) {
    trial <- arguments[setdiff(names(arguments), c("strata", "minstratumsize"))]
    arguments$method[open] <- run(synthpop::syn, c(trial, m = 0))$method[open]
  }
  if (is.null(arguments$strata)) {
    result <- run(synthpop::syn, arguments)
    reports <- list(syn_report(
      result$method, names(result$visit.sequence), result$predictor.matrix, result$models
    ))
  } else {
    result <- run(synthpop::syn.strata, c(arguments, tab.strataobs = FALSE))
    reports <- lapply(seq_along(result$predictor.matrix), function(at) {
      syn_report(
        result$method[at, ], colnames(result$visit.sequence),
        result$predictor.matrix[[at]], result$models[[at]]
      )
    })
  }
  cells <- bridge_cells(result$syn, original)
  codes <- sapply(split(original, stratum), function(rows) vapply(rows, placeholder, 0))
  drawn <- if (is.null(arguments$strata)) rep(1, ncol(cells)) else as.integer(result$strata.syn)
  left <- cells == codes[, drawn] & names(original) %in% split_columns(original, arguments)
  left[is.na(left)] <- FALSE
  cells[left] <- NA
  list(cells = cells, blanked = I(unname(rowSums(left) > 0)), reports = reports)
}

syn_report <- function(method, visited, predictors, models) {
  list(
    method = I(unname(sub("^nested.*", "nested", method))),
    visited = I(visited),
    predictors = predictors != 0,
    fits = Filter(Negate(is.null), lapply(models, fit_numbers))
  )
}

# The number, 99 or 999 or so, that stands for "an ordinary value" while synthpop draws a column in
# two steps. It stays in the output wherever the second step fails (B7, B8).
placeholder <- function(cells) {
  if (!is.numeric(cells) || all(is.na(cells))) return(NA_real_)
  code <- 10^(nchar(round(max(cells, na.rm = TRUE))) + 1) - 1
  if (code %in% cells) NA_real_ else code
}

split_columns <- function(original, arguments) {
  c(names(Filter(anyNA, original)), names(arguments$cont.na), names(arguments$semicont))
}
