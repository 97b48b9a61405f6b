# What the rules and formulas that Python prints need. They see a column as synthpop holds it, which
# may be as a factor with a level for missing (B14), and work on its cells as Python encodes them.

term_cells <- function(cells) {
  if (is.character(cells)) cells <- factor(cells)
  if (!is.factor(cells)) return(as.numeric(cells))
  labels <- sub("^L", "", sub("FALSE", "0", sub("TRUE", "1", levels(cells))))
  suppressWarnings(as.numeric(labels))[cells]
}

term_blank <- function(cells, codes) replace(cells, cells %in% codes, NA)

term_numbers <- function(cells, scale) replace(cells, !is.finite(cells), NA) * scale

term_factor <- function(codes, count, ordered) {
  labels <- sprintf("L%08d", seq_len(count) - 1L)
  bridge_factor(replace(codes, which(codes < 0), NA), labels, ordered == 1)
}
