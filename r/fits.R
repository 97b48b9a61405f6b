# What the model level compares: a named list of arrays for each fit of syn(models = TRUE).
# To cover another kind of fit, add a method for its class.
fit_numbers <- function(fit) UseMethod("fit_numbers")

fit_numbers.default <- function(fit) NULL

# `where` counts rows of the frame, whose row names are the node numbers.
fit_numbers.rpart <- function(fit) {
  list(leaf = as.integer(row.names(fit$frame))[fit$where])
}
