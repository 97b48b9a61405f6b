# synthpop's measures of fixed tables, each as a named list of numbers. Columns have neutral names.

# A synthesis object around given tables. Plain tables would go through synthpop's own alignment,
# which can change them and then scores only the first.
measures_object <- function(original, synthetic, cont_na, kept) {
  codes <- lapply(original, function(cells) NA)
  for (name in names(cont_na)) codes[[name]] <- c(cont_na[[name]], NA)
  method <- stats::setNames(ifelse(names(original) %in% kept, "", "cart"), names(original))
  structure(
    list(
      m = length(synthetic), n = nrow(original), k = nrow(synthetic[[1]]), method = method,
      syn = if (length(synthetic) == 1) synthetic[[1]] else synthetic,
      cont.na = codes, strata.syn = NULL
    ),
    class = "synds"
  )
}

measures_run <- function(measure, original, synthetic, cont_na, arguments, kept = NULL) {
  object <- measures_object(original, synthetic, cont_na, kept)
  run <- function(target, ...) {
    do.call(target, c(list(quote(object), quote(original)), arguments, list(...)))
  }
  read <- get(paste0("measures_", measure), envir = globalenv(), mode = "function")
  utils::capture.output(found <- suppressMessages(read(run, object$m)))
  lapply(found, function(figures) I(as.numeric(figures)))
}

measures_each <- function(value, m) if (m == 1) list(value) else value

measures_utility_tab <- function(run, m) {
  found <- run(synthpop::utility.tab, print.flag = FALSE)
  statistics <- c(
    "VW", "FT", "JSD", "SPECKS", "WMabsDD", "U", "G", "pMSE", "PO50", "MabsDD", "dBhatt", "S_VW",
    "S_FT", "S_JSD", "S_WMabsDD", "S_G", "S_pMSE", "df", "dfG", "nempty"
  )
  by_row <- function(table) aperm(as.array(table))
  c(found[statistics], list(
    tab_obs = by_row(found$tab.obs),
    tab_syn = unlist(lapply(measures_each(found$tab.syn, m), by_row)),
    tab_zdiff = unlist(lapply(measures_each(found$tab.zdiff, m), by_row))
  ))
}

measures_utility_tables <- function(run, m) {
  found <- run(synthpop::utility.tables, tab.stats = "all", plot = FALSE, print.flag = FALSE)
  c(as.list(as.data.frame(found$tabs)), list(var_scores = found$var.scores, worstn = found$worstn))
}

measures_compare <- function(run, m) {
  found <- run(synthpop::compare, nrow = 10, ncol = 10, plot = FALSE, print.flag = FALSE)
  tables <- if (is.matrix(found$tables[[1]])) found$tables else unlist(found$tables, FALSE)
  c(as.list(as.data.frame(found$tab.utility)), list(
    cells = vapply(tables, ncol, 1),
    observed = unlist(lapply(tables, function(table) table[1, ])),
    synthetic = unlist(lapply(tables, function(table) table[2, ]))
  ))
}

measures_utility_gen <- function(run, m) {
  found <- run(synthpop::utility.gen, print.flag = TRUE)
  given <- found[c("pMSE", "SPECKS", "U", "PO50", "S_pMSE", "S_SPECKS", "S_U", "df")]
  if (identical(found$resamp.method, "perm")) given$S_pMSE <- NULL # It is random.
  Filter(function(figures) !all(is.na(figures)), given)
}

measures_replicated_uniques <- function(run, m) {
  found <- run(synthpop::replicated.uniques)
  counts <- vapply(measures_each(found$res_tab, m), function(table) table[, 1], numeric(4))
  list(
    original_uniques = counts[1, ], synthetic_uniques = counts[2, ],
    synthetic_uniques_in_original = counts[3, ], replicated_uniques = counts[4, ],
    repU_rows = which(found$repU.rm) - 1, synU_rows = which(found$synU.rm) - 1
  )
}

measures_disclosure <- function(run, m) {
  found <- run(synthpop::disclosure, print.flag = FALSE)
  column <- function(checks, name) {
    flagged <- Filter(is.data.frame, measures_each(checks, m))
    sort(as.numeric(unlist(lapply(flagged, `[[`, name))))
  }
  one_way <- c("PctLevelAll", "totalDisclosive", "nLevelDis", "PctLevelDis")
  two_way <- c("npairs", "key_target_total", "key_total", "PctTargetKeyLevel")
  c(
    found$ident, found$attrib, found$allCAPs,
    sapply(one_way, column, checks = found$check_1way, simplify = FALSE),
    sapply(two_way, column, checks = found$check_2way, simplify = FALSE)
  )
}

measures_multi_disclosure <- function(run, m) {
  found <- run(synthpop::multi.disclosure, plot = FALSE, print.flag = FALSE)
  list(
    original = found$attrib.table$attrib.orig, synthetic = found$attrib.table$attrib.syn,
    UiO = found$ident.orig[1]
  )
}

measures_sdc <- function(run, m) {
  tables <- measures_each(run(synthpop::sdc)$syn, m)
  stacked <- do.call(rbind, tables)
  numbers <- lapply(Filter(is.numeric, stacked), utils::head, 40)
  c(list(k = vapply(tables, nrow, 1)), numbers)
}

# The limiting distribution is asked for by name: R would use the exact one for small samples.
measures_ks <- function(run, m) {
  run(function(object, original, vars) {
    tests <- lapply(vars, function(name) {
      ordinary <- function(table) table[[name]][!table[[name]] %in% object$cont.na[[name]]]
      lapply(measures_each(object$syn, m), function(table) {
        stats::ks.test(ordinary(original), ordinary(table), exact = FALSE)
      })
    })
    tests <- unlist(tests, recursive = FALSE)
    list(ks = vapply(tests, `[[`, 1, "statistic"), ks_p = vapply(tests, `[[`, 1, "p.value"))
  })
}
