# Times one R expression on the tables of the working directory, as timer.py does.
#
#   Rscript timer.R SETUP EXPRESSION

suppressMessages(library(synthpop))
runs <- 15
budget <- 2

read <- function(file) {
  kinds <- read.csv("kinds.csv")$kind
  table <- read.csv(file, colClasses = ifelse(kinds == "number", NA, "factor"), na.strings = "")
  table[kinds == "ordered"] <- lapply(table[kinds == "ordered"], as.ordered)
  table
}
d <- read("original.csv")
if (file.exists("synthetic.csv")) s <- read("synthetic.csv")

code <- lapply(commandArgs(trailingOnly = TRUE), function(text) parse(text = text))
eval(code[[1]])
once <- function() system.time(capture.output(eval(code[[2]], globalenv())))[["elapsed"]]

# R compiles nothing, so only a short first run is set aside as a warm-up.
first <- once()
times <- if (first > budget) first else numeric()
while (length(times) < runs && sum(times) < budget) times <- c(times, once())
cat("\nseconds", times, "\n")
