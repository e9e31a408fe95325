# Rscript bootstrap.R FOLDER RESAMPLES fits each of mclust's examples with default Mclust, and times
# MclustBootstrap on it. For each it writes FOLDER/NAME.json, and prints the name.

suppressPackageStartupMessages(library(mclust))
folder <- commandArgs(TRUE)[1]
resamples <- as.integer(commandArgs(TRUE)[2])
data(GvHD, wdbc)
sets <- list(
  acidity = acidity, faithful = faithful, iris = iris[1:4], diabetes = diabetes[-1],
  banknote = banknote[-1], thyroid = thyroid[-1], wdbc = wdbc[3:12], GvHD.pos = GvHD.pos
)
invisible(MclustBootstrap(Mclust(iris[1:4], 2, verbose = FALSE), 5)) # load the code before timing it

for (name in names(sets)) {
  set.seed(0)
  fit <- Mclust(sets[[name]], verbose = FALSE)
  time <- system.time(refits <- MclustBootstrap(fit, resamples, verbose = FALSE))
  rounds <- if (time[["elapsed"]] < 1) 9 else 1 # one short time is mostly noise
  if (rounds > 1) {
    times <- replicate(rounds, system.time(MclustBootstrap(fit, resamples, verbose = FALSE)))
    time <- apply(times, 1, median)
  }
  variance <- fit$parameters$variance
  vars <- if (fit$d == 1) rep_len(variance$sigmasq, fit$G) else aperm(variance$sigma)
  intervals <- summary(refits, "ci")
  jsonlite::write_json(
    list(rows = unname(fit$data), model = fit$modelName, priors = fit$parameters$pro,
         means = t(matrix(fit$parameters$mean, fit$d)), vars = vars, rounds = rounds,
         seconds = time[["elapsed"]], cpu_seconds = time[["user.self"]] + time[["sys.self"]],
         prior_ends = t(intervals$pro), mean_ends = aperm(intervals$mean)),
    file.path(folder, paste0(name, ".json")), auto_unbox = TRUE, digits = NA
  )
  writeLines(name)
}
