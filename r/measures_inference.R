# synthpop's fits by formula and their comparison; see measures.R. Formulas come from the trials.

# synthpop would fit a missing code as a number (I1).
inference_table <- function(table, codes) {
  for (name in names(table)) table[[name]][table[[name]] %in% codes[[name]]] <- NA
  table
}

inference_fit <- function(object, fitter, formula, proper, family = NULL, link = NULL) {
  # multinom and polr would keep a level of the response that no row has.
  tables <- lapply(measures_each(object$syn, object$m), inference_table, object$cont.na)
  tables <- lapply(tables, droplevels)
  object$syn <- if (object$m == 1) tables[[1]] else tables
  object$proper <- proper
  object$visit.sequence <- stats::setNames(seq_along(object$method), names(object$method))
  arguments <- list(formula = stats::as.formula(formula), data = object)
  if (!is.null(family)) arguments$family <- get(family, asNamespace("stats"))(link = link)
  if (fitter == "multinom") arguments <- c(arguments, reltol = 1e-15, maxit = 1000)
  if (fitter == "polr") arguments$control <- list(reltol = 1e-15, maxit = 1000)
  do.call(getExportedValue("synthpop", paste0(fitter, ".synds")), arguments)
}

measures_fit <- function(run, m) {
  fit <- run(function(object, original, ...) inference_fit(object, ...))
  rule <- function(...) summary(fit, ...)$coefficients
  list(
    mcoef = fit$mcoef, se = sqrt(fit$mvar), expected = rule(),
    population = rule(population.inference = TRUE),
    between = rule(population.inference = TRUE, incomplete = TRUE)
  )
}

measures_compare_fit <- function(run, m) {
  found <- run(function(object, original, population_inference = FALSE, ci_level = 0.95, ...) {
    do.call(synthpop::compare, list(
      inference_fit(object, ...), droplevels(inference_table(original, object$cont.na)),
      population.inference = population_inference, ci.level = ci_level, return.plot = FALSE
    ))
  })
  or_missing <- function(figure) if (is.null(figure)) NA else figure
  list(
    observed = found$coef.obs[, 1], se_observed = found$coef.obs[, 2],
    synthetic = found$coef.syn[, 1], se_synthetic = found$coef.syn[, 2],
    std_diff = found$coef.diff[, 4], ci_overlap = found$ci.overlap[, 1],
    mean_abs_std_diff = found$mean.abs.std.diff, mean_ci_overlap = found$mean.ci.overlap,
    lack_of_fit = or_missing(found$lack.of.fit), lof_pvalue = or_missing(found$lof.pvalue)
  )
}
