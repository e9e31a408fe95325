# Rscript scripts/record_mclust.R, from the project's root, records what the tests compare with:
# each covariance model's free parameters, and the log-likelihood that mclust's EM converges to.

suppressPackageStartupMessages(library(mclust))
control <- emControl(tol = c(1e-10, 1e-10))

record <- function(file, columns, start) {
  table <- read.csv(file.path("data", file))
  rows <- as.matrix(table[columns])
  z <- unmap(eval(str2lang(start), table))
  models <- if (ncol(rows) == 1) c("E", "V") else mclust.options("emModelNames")
  fit <- function(model) list(
    parameters = nMclustParams(model, ncol(rows), ncol(z)),
    log_likelihood = me(data = rows, modelName = model, z = z, control = control)$loglik
  )
  list(file = file, columns = I(columns), start = start, clusters = ncol(z),
       models = sapply(models, fit, simplify = FALSE))
}

recorded <- list(
  mclust = as.character(packageVersion("mclust")),
  cases = list(
    iris = record("iris.csv", c("sepal_length", "sepal_width", "petal_length", "petal_width"),
                  "species"),
    old_faithful = record("old_faithful.csv", c("eruptions", "waiting"), "eruptions > 3"),
    waiting = record("old_faithful.csv", "waiting", "eruptions > 3")
  )
)
jsonlite::write_json(recorded, "tests/engine/model/mclust.json",
                     auto_unbox = TRUE, digits = 8, pretty = TRUE)
