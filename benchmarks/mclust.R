# Rscript mclust.R FOLDER runs default Mclust on FOLDER/rows.csv and writes FOLDER/result.json.

suppressPackageStartupMessages(library(mclust))
folder <- commandArgs(TRUE)[1]
rows <- as.matrix(read.csv(file.path(folder, "rows.csv"), header = FALSE))
invisible(Mclust(iris[1:4], G = 1:2, verbose = FALSE)) # load the code before timing it

# Mclust keeps only the winner's parameters, so note the others as they pass.
fits <- list()
note <- function(fit) fits[[length(fits) + 1]] <<- fit[c("modelName", "G", "parameters")]
invisible(suppressMessages(
  trace("me", exit = quote(note(returnValue())), where = asNamespace("mclust"), print = FALSE)
))

set.seed(0)
seconds <- system.time(best <- Mclust(rows, verbose = FALSE))[["elapsed"]]

bic <- -best$BIC[, , drop = FALSE]
degenerate <- array(FALSE, dim(bic), dimnames(bic))
units <- tcrossprod(apply(rows, 2, sd))
for (fit in fits) {
  k <- as.character(fit$G)
  if (is.na(bic[k, fit$modelName])) next
  variance <- fit$parameters$variance
  thinnest <- if (ncol(rows) == 1) min(variance$sigmasq) / c(units) else
    min(apply(variance$sigma, 3, function(s) eigen(s / units, TRUE, TRUE)$values))
  smallest <- min(fit$parameters$pro) * nrow(rows)
  degenerate[k, fit$modelName] <- smallest < ncol(rows) + 1 || thinnest < 1e-6
}

jsonlite::write_json(
  list(seconds = seconds, models = colnames(bic), bic = bic, degenerate = degenerate,
       k = best$G, model = best$modelName, labels = unname(best$classification) - 1),
  file.path(folder, "result.json"), auto_unbox = TRUE, digits = NA, na = "null"
)
