# What the Python bridge itself needs in R. A worker loads every file of this folder but install.R.

# Some of synthpop's functions plot as they go, which would leave Rplots.pdf with real data in it.
options(device = function(...) grDevices::pdf(NULL))

# Gives list(error message or NULL, value). The arguments travel as names, so that no stored call
# or message holds a table.
bridge_call <- function(name, arguments) {
  tryCatch(
    {
      target <- get(name, envir = globalenv(), mode = "function", inherits = FALSE)
      slots <- sprintf("argument_%d", seq_along(arguments))
      holder <- list2env(stats::setNames(arguments, slots), parent = globalenv())
      symbols <- stats::setNames(lapply(slots, as.name), names(arguments))
      list(NULL, suppressWarnings(do.call(target, symbols, envir = holder)))
    },
    error = function(problem) list(paste(conditionMessage(problem), collapse = " "), NULL)
  )
}

bridge_evaluate <- function(code, variables) {
  eval(parse(text = code), list2env(variables, parent = globalenv()))
}

bridge_frame <- function(columns) list2DF(columns)

bridge_logical <- function(codes) codes == 1

bridge_factor <- function(codes, labels, ordered) {
  structure(as.integer(codes) + 1L, levels = labels, class = c(if (ordered) "ordered", "factor"))
}

# The way back: a matrix with a row for each column of `original`, holding the cells of `frame` as
# Python encodes them.
bridge_cells <- function(frame, original) {
  encode <- function(cells, like) {
    if (is.factor(like)) return(match(as.character(cells), levels(like)) - 1)
    if (is.factor(cells)) cells <- as.character(cells)
    as.numeric(if (is.logical(like)) as.logical(cells) else cells)
  }
  do.call(rbind, Map(encode, frame[names(original)], original))
}

bridge_versions <- function() {
  packages <- c(
    "synthpop", "rpart", "party", "randomForest", "ranger", "nnet", "MASS", "survival",
    "polspline", "classInt", "mipfp"
  )
  found <- lapply(stats::setNames(nm = packages), utils::packageDescription, fields = "Version")
  c(list(R = format(getRversion())), found, list(platform = R.version$platform))
}

package_columns <- function(name, package) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  if (!is.data.frame(found[[name]])) stop("package ", package, " has no data frame ", name)
  lapply(found[[name]], function(cells) {
    kind <- intersect(class(cells), c("ordered", "factor", "Date", "POSIXct"))
    list(
      kind = c(kind, typeof(cells))[1],
      cells = I(as.vector(unclass(cells))),
      levels = I(as.character(levels(cells)))
    )
  })
}
