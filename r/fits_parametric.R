# The fits of the regression and table methods; see fits.R.

# The norm family, pmm and ipf return lists without a class.
fit_numbers.list <- function(fit) {
  if (!is.null(fit$margins)) return(list(table = fitted_table(fit$margins, fit$margins.data)))
  if (is.null(fit$sigma)) return(NULL)
  list(coefficients = c(if (is.null(fit$coef)) fit$beta else fit$coef), sigma = fit$sigma)
}

fit_numbers.summary.glm <- function(fit) list(coefficients = unname(fit$coefficients[, 1]))

# The rows that synthpop adds come after the real ones. With two classes, multinom gives only the
# second one's probability.
fit_numbers.summary.multinom <- function(fit) {
  list(probabilities = t(unname(round(fit$fitted.values, 6))))
}

fit_numbers.summary.polr <- fit_numbers.summary.multinom

# catall's table with its prior, and the sizes of satcat's groups.
fit_numbers.table <- function(fit) list(table = array(fit, dim(fit)))

# synthpop keeps only ipf's margins, so the table is fitted to those again, by the same package.
fitted_table <- function(margins, targets) {
  sizes <- integer(0)
  sizes[unlist(margins)] <- unlist(lapply(targets, dim))
  unname(mipfp::Ipfp(array(1, sizes), margins, targets, iter = 5000, tol = 1e-3)$p.hat)
}
