# Answers the requests of shapes.py, one JSON line each, with scasm's error and time.
suppressMessages(library(mgcv))

measure <- function(request) {
  data <- read.csv(request$data)
  setTimeLimit(elapsed = 10, transient = TRUE)
  start <- Sys.time()
  model <- suppressWarnings(scasm(y ~ s(x, bs = "sc", xt = "m+"), family = get(request$family)(), data = data))
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  list(error = sqrt(mean((predict(model) - data$truth)^2)), seconds = seconds)
}

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1)) > 0) {
  reply <- tryCatch(measure(jsonlite::fromJSON(line)), error = function(e) list(failure = conditionMessage(e)))
  setTimeLimit()
  cat(jsonlite::toJSON(reply, auto_unbox = TRUE, digits = I(6)), "\n", sep = "")
  flush(stdout())
}
