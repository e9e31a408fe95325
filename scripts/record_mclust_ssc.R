# Rscript scripts/record_mclust_ssc.R, from the project's root, records MclustSSC's fits of iris
# with the label of every tenth flower held.

suppressPackageStartupMessages(library(mclust))
table <- read.csv("data/iris.csv")
held <- ifelse(seq_len(nrow(table)) %% 10 == 1, table$species, NA)

fit <- function(model) {
  found <- MclustSSC(table[1:4], held, modelNames = model, verbose = FALSE,
                     control = emControl(tol = c(1e-11, 1e-11)))
  list(log_likelihood = found$loglik, parameters = found$df, priors = found$parameters$pro,
       means = unname(t(found$parameters$mean)),
       vars = unname(aperm(found$parameters$variance$sigma)))
}

models <- c("EII", "VII", "VVI", "EEE", "VEV", "VVV")
recorded <- list(mclust = as.character(packageVersion("mclust")),
                 models = sapply(models, fit, simplify = FALSE))
jsonlite::write_json(recorded, "tests/engine/model/mclust_ssc.json",
                     auto_unbox = TRUE, digits = 8)
