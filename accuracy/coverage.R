# mgcv's half of coverage.py: prints each run's coverage and test as a line of CSV.
suppressMessages(library(mgcv))
arguments <- commandArgs(trailingOnly = TRUE)
set.seed(1)

# The share of the grid inside the pointwise band, and whether all of it is inside the simultaneous one.
band_coverage <- function(model, smooth, grid) {
  own <- smooth$first.para:smooth$last.para
  design <- PredictMat(smooth, grid)
  covariance <- vcov(model)[own, own]
  se <- sqrt(rowSums((design %*% covariance) * design))
  error <- abs(design %*% coef(model)[own] - grid[[paste0("true_", smooth$term)]]) / se
  draws <- abs(design %*% t(rmvn(2000, numeric(length(own)), covariance))) / se
  c(mean(error <= qnorm(0.975)), max(error) <= quantile(apply(draws, 2, max), 0.95))
}

one_run <- function(run) {
  read <- function(name) read.csv(file.path(arguments[1], run, name))
  model <- gam(as.formula(arguments[4]), arguments[3], read("data.csv"), method = "REML")
  grid <- read("grid.csv")
  bands <- rowMeans(sapply(model$smooth[1:3], band_coverage, model = model, grid = grid))
  new <- read("new.csv")
  predicted <- predict(model, new, se.fit = TRUE)
  margin <- qt(0.975, model$df.residual) * sqrt(predicted$se.fit^2 + model$sig2)
  c(pointwise = bands[[1]], simultaneous = bands[[2]], rejected = summary(model)$s.pv[4] < 0.05,
    prediction = mean(abs(new$y - predicted$fit) <= margin))
}

write.csv(t(sapply(seq_len(as.integer(arguments[2])), one_run)), row.names = FALSE)
