# Installs the releases that cran.csv pins, in its order, into this R's own library.
#
#   Rscript install.R [CRAN]
#
# CRAN is a mirror's address or a folder laid out like one. It defaults to SYNTHPARITY_CRAN, and
# then to the first mirror in R's own list.

cran_location <- function() {
  given <- c(commandArgs(trailingOnly = TRUE), Sys.getenv("SYNTHPARITY_CRAN"))
  if (!any(nzchar(given))) given <- utils::getCRANmirrors(local.only = TRUE)$URL
  location <- sub("/+$", "", given[nzchar(given)][1])
  if (dir.exists(location)) paste0("file://", normalizePath(location)) else location
}

is_installed <- function(package, version) {
  found <- suppressWarnings(utils::packageDescription(package, .Library, fields = "Version"))
  identical(found, version)
}

# CRAN moves a release to its archive once a newer one is out.
fetch_release <- function(cran, package, version) {
  name <- sprintf("%s_%s.tar.gz", package, version)
  target <- file.path(tempdir(), name)
  folders <- c("src/contrib", file.path("src/contrib/Archive", package))
  problems <- character()
  for (source in file.path(cran, folders, name)) {
    outcome <- tryCatch(
      utils::download.file(source, target, mode = "wb", quiet = TRUE),
      warning = conditionMessage, error = conditionMessage
    )
    if (!is.character(outcome)) return(target)
    problems <- c(problems, outcome)
  }
  stop(
    "Cannot get ", name, ":\n", paste0("  ", problems, "\n"),
    "Set SYNTHPARITY_CRAN to a CRAN mirror that can be reached, or to a folder laid out like one.",
    call. = FALSE
  )
}

# Rscript writes a space in the script's path as ~+~.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
here <- dirname(gsub("~+~", " ", script, fixed = TRUE))
pinned <- utils::read.csv(file.path(here, "cran.csv"), colClasses = "character")
wanted <- pinned[!mapply(is_installed, pinned$package, pinned$version), ]

# Fetching everything first means that a missing release leaves the library as it was.
tarballs <- Map(fetch_release, package = wanted$package, version = wanted$version,
                MoreArgs = list(cran = cran_location()))
for (row in seq_len(nrow(wanted))) {
  utils::install.packages(tarballs[[row]], lib = .Library, repos = NULL, type = "source")
  if (!is_installed(wanted$package[row], wanted$version[row])) {
    stop(wanted$package[row], " did not install; R's reason is above.", call. = FALSE)
  }
}
