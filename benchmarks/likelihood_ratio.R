# Rscript likelihood_ratio.R DRAWS times mclustBootstrapLRT on some of mclust's examples, up to the
# first K that it does not accept, and prints the outcome as JSON.

suppressPackageStartupMessages(library(mclust))
draws <- as.integer(commandArgs(TRUE)[1])
cases <- list(
  faithful = list(faithful, "EEE"), acidity = list(acidity, "V"), iris = list(iris[1:4], "VEV"),
  diabetes = list(diabetes[-1], "VVV"), thyroid = list(thyroid[-1], "VVI")
)
invisible(mclustBootstrapLRT(faithful, "EEE", 3, maxG = 1, verbose = FALSE)) # load the code first

found <- lapply(cases, function(case) {
  set.seed(0)
  time <- system.time(test <- mclustBootstrapLRT(case[[1]], case[[2]], draws, verbose = FALSE))
  list(rows = unname(as.matrix(case[[1]])), model = case[[2]], p = I(test$p.value),
       seconds = time[["elapsed"]], cpu_seconds = time[["user.self"]] + time[["sys.self"]])
})
cat(jsonlite::toJSON(found, auto_unbox = TRUE, digits = NA))
