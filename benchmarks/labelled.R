# Rscript labelled.R FOLDER writes real labelled measurements as CSV files, labels first,
# and prints their names. Add new sources at the end: the order decides which are held out.

folder <- commandArgs(TRUE)[1]

from <- function(package, name) get(data(list = name, package = package, envir = environment()))

export <- function(name, rows, labels, most = 10000) {
  table <- na.omit(data.frame(label = as.integer(factor(labels)), data.matrix(rows)))
  set.seed(0)
  if (nrow(table) > most) table <- table[sample(nrow(table), most), ]
  write.csv(table, file.path(folder, paste0(name, ".csv")), row.names = FALSE)
  writeLines(name)
}

d <- from("mclust", "banknote"); export("banknote", d[-1], d$Status)
d <- from("mclust", "diabetes"); export("diabetes", d[-1], d$class)
d <- from("mclust", "thyroid"); export("thyroid", d[-1], d$Diagnosis)
d <- from("mclust", "wdbc")
export("wdbc_3", d[c("Texture_mean", "Area_extreme", "Smoothness_extreme")], d$Diagnosis)
export("wdbc_10", d[3:12], d$Diagnosis)
d <- from("MASS", "crabs"); export("crabs", d[4:8], paste(d$sp, d$sex))
d <- from("MASS", "fgl"); export("glass", d[1:9], d$type)
d <- from("MASS", "Pima.te"); export("pima", d[1:7], d$type)
d <- from("MASS", "cats"); export("cats", d[-1], d$Sex)
d <- from("MASS", "biopsy"); export("biopsy", d[2:10], d$class)
d <- from("mlbench", "Vehicle"); export("vehicle", d[1:18], d$Class)
d <- from("mlbench", "Satellite")
export("satellite", d[17:20], d$classes)
export("satellite_20", d[9:28], d$classes, 600)
d <- from("mlbench", "Shuttle"); export("shuttle", d[c(1, 3, 5, 7, 9)], d$Class, 3000)
d <- from("mlbench", "Vowel"); export("vowel", d[2:10], d$Class)
d <- from("locfit", "ais")
export("athletes_11", d[3:13], d$sex)
export("athletes_2", d[c("BMI", "BFat")], d$sex)
d <- from("carData", "Davis"); export("davis", d[c("weight", "height")], d$sex)
d <- from("ks", "hsct"); d <- d[d$label > 0, ]
export("cytometry_5", d[d$subject == 5, 1:4], d$label[d$subject == 5])
export("cytometry_12", d[d$subject == 12, 1:4], d$label[d$subject == 12], 2000)
d <- rbind(from("ddalpha", "ecoli_cpvsim"), subset(from("ddalpha", "ecoli_cpvspp"), C == 3))
export("ecoli", d[1:5], d$C)
d <- from("ddalpha", "vertebral_column"); export("vertebrae", d[1:6], d$C)
d <- from("ipred", "dystrophy"); export("dystrophy", d[c("CK", "H", "PK", "LD")], d$Class)
d <- from("MASS", "survey"); export("students", d[c("Wr.Hnd", "NW.Hnd", "Height")], d$Sex)
d <- from("lattice", "singer")
export("singers", d["height"], grepl("Bass|Tenor", d$voice.part))
d <- from("MASS", "beav2"); export("beaver", d["temp"], d$activ)
d <- from("carData", "Prestige"); export("occupations", d[1:4], d$type)
d <- from("carData", "UN"); export("nations", d[3:7], d$group)
d <- from("locfit", "kangaroo"); export("kangaroos", d[3:12], d$spec)
d <- from("modeldata", "cells")
export("cells", d[c("avg_inten_ch_2", "fiber_width_ch_1", "entropy_inten_ch_1",
                    "convex_hull_area_ratio_ch_1", "shape_p_2_a_ch_1")], d$class)
d <- from("ks", "cardio")
export("cardiotocograms", d[c("LB", "ASTV", "MSTV", "MLTV", "Width", "Mean")], d$NSP)
d <- from("modeldata", "scat"); export("scat", d[c("Diameter", "Mass", "d13C", "d15N", "CN")], d$Species)
