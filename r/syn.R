# One run of real synthpop: the synthetic cells, the settings that it reports, and its fits.
run_syn <- function(original, arguments) {
  # synthpop reads method options unevaluated (C17), so they stand in the call as literal values.
  result <- do.call(synthpop::syn, c(list(data = quote(original), print.flag = FALSE), arguments))
  list(
    cells = bridge_cells(result$syn, original),
    method = I(unname(result$method)),
    visited = I(names(result$visit.sequence)),
    predictors = result$predictor.matrix != 0,
    fits = Filter(Negate(is.null), lapply(result$models, fit_numbers))
  )
}
