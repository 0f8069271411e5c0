# Times R's peers on request. The protocol is described in ../src/interpreter.rs.
suppressPackageStartupMessages({
  library(mgcv)
  library(splines)
  library(data.table)
})
options(warn = -1)
setDTthreads(0)
cores <- getDTthreads()

skip <- function() stop(errorCondition("skipped", class = "skip"))

family_of <- function(request) {
  link <- request[["link"]]
  switch(request$family,
    "binomial" = binomial(if (is.null(link)) "logit" else link),
    "gamma" = Gamma("log"),
    "inverse-gaussian" = inverse.gaussian("log"),
    "tweedie" = tw(),
    "beta" = betar(),
    "scaled-t" = scat(),
    "multinomial" = multinom(K = 2),
    get(request$family)()
  )
}

# A function that fits the request's model to some data.
fitter <- function(request) {
  select <- !is.null(request[["select"]])
  criterion <- function(default) {
    if (is.null(request[["method"]])) default else c(ml = "ML", gcv = "GCV.Cp")[[request$method]]
  }
  function(data, formula = as.formula(request$formula), ...) {
    if (request$family == "multinomial") formula <- list(formula, formula[-2])
    family <- family_of(request)
    # mgcv looks for the weights by name, among the data.
    weights <- if (!is.null(request[["weights"]])) as.name(request$weights)
    eval(bquote(switch(request$engine,
      "lm" = lm(formula, data),
      "smooth.spline" = smooth.spline(data$x0, data$y, all.knots = TRUE),
      "scasm" = scasm(formula, family, data),
      "gam" = gam(formula, family, data, .(weights), method = criterion("REML"), select = select),
      "bam" = bam(formula, family, data, .(weights), method = criterion("fREML"), select = select),
      "bam discrete" = bam(
        formula, family, data, .(weights),
        select = select, discrete = TRUE, nthreads = cores
      )
    )))
  }
}

cross_validate <- function(fit, data) {
  fold <- sample(rep_len(1:5, nrow(data)))
  fit(data)
  for (held in 1:5) predict(fit(data[fold != held, ]), data[fold == held, ])
}

# The design matrix of a formula's smooths.
design <- function(formula, data) {
  build <- function(term) smoothCon(term, data, absorb.cons = TRUE)[[1]]$X
  do.call(cbind, lapply(interpret.gam(formula)$smooth.spec, build))
}

drop_each <- function(fit, model, data) {
  labels <- attr(terms(model$formula), "term.labels")
  for (left_out in seq_along(labels)) fit(data, reformulate(labels[-left_out], "y"))
}

draw <- function(model) {
  svg(tempfile())
  on.exit(dev.off())
  plot(model, pages = 1, rug = FALSE)
}

# Remembers the value of each slot for its last key.
remembered <- new.env()
remember <- function(slot, key, value) {
  if (!identical(remembered[[slot]]$key, key)) {
    remembered[[slot]] <- NULL
    remembered[[slot]] <- list(key = key, value = value)
  }
  remembered[[slot]]$value
}

# Evaluates an expression, or skips it once it has taken too long.
within_limit <- function(seconds, expression) {
  start <- Sys.time()
  setTimeLimit(elapsed = seconds)
  on.exit(setTimeLimit())
  withCallingHandlers(expression, error = function(error) {
    if (seconds_since(start) >= seconds) skip()
  })
}

seconds_since <- function(start) as.numeric(Sys.time() - start, units = "secs")

# Does what is not to be timed, and returns the function that is.
prepare <- function(request) {
  path <- request$data
  data <- remember("data", path, fread(path, stringsAsFactors = TRUE, data.table = FALSE))
  out <- file.path(dirname(path), "peer.csv")
  fit <- fitter(request)
  switch(request$engine,
    "fread" = return(function() fread(path)),
    "fwrite" = return(function() fwrite(data, out)),
    "fread and fwrite" = return(function() fwrite(fread(path)[, "y"], out))
  )
  switch(request$task,
    "fit" = return(function() fit(data)),
    "fit --cv" = return(function() cross_validate(fit, data)),
    "basis" = if (request$engine == "gam") {
      return(function() design(as.formula(request$formula), data))
    }
  )
  if (request$task %in% c("basis", "export")) skip()

  attempt <- function() within_limit(as.numeric(request$preparation), fit(data))
  key <- request[c("data", "formula")]
  model <- remember(request$engine, key, tryCatch(attempt(), skip = function(skipped) NULL))
  if (is.null(model)) skip()
  first <- data[1, ]
  grid <- data.frame(x0 = seq(0, 1, length.out = 100), x1 = 0, x2 = 0, x3 = 0)
  switch(request$task,
    "summary" = function() capture.output(summary(model)),
    "predict" = function() predict(model, data, type = "response"),
    "predict --se" = function() predict(model, data, type = "response", se.fit = TRUE),
    "predict --type terms" = function() predict(model, data, type = "terms"),
    "predict one row" = function() predict(model, first),
    "effect" = function() predict(model, grid, type = "terms", terms = "s(x0)", se.fit = TRUE),
    "score" = function() {
      predicted <- predict(model, data, type = "response", se.fit = TRUE)
      sum(model$family$dev.resids(data$y, predicted$fit, 1))
    },
    "check" = function() list(k.check(model), concurvity(model), acf(resid(model), plot = FALSE)),
    "drop1" = function() drop_each(fit, model, data),
    "compare" = function() list(AIC(model), AIC(model), anova(model, model)),
    "plot" = function() draw(model)
  )
}

best_time <- function(run, request) {
  begun <- Sys.time()
  best <- Inf
  for (count in seq_len(as.integer(request$runs))) {
    # A late run that is cut short does not undo the earlier ones.
    seconds <- tryCatch(
      within_limit(as.numeric(request$cutoff), {
        start <- Sys.time()
        run()
        seconds_since(start)
      }),
      skip = function(skipped) if (count == 1) skip() else Inf
    )
    best <- min(best, seconds)
    if (seconds_since(begun) > as.numeric(request$budget)) break
  }
  best
}

answer <- function(text) {
  cat(gsub("\n", " ", text), "\n", sep = "")
  flush(stdout())
}

serve <- function(line) {
  fields <- strsplit(line, "\t")[[1]]
  request <- as.list(setNames(sub("^[^=]*=", "", fields), sub("=.*", "", fields)))
  run <- prepare(request)
  answer("ready")
  format(best_time(run, request), digits = 6)
}

# R loads code when it is first used, which should not count against the first case.
invisible(local({
  data <- data.frame(x = 1:50, y = sin(1:50))
  gam(y ~ s(x), data = data, method = "REML")
  bam(y ~ s(x), data = data, discrete = TRUE)
}))

engines <- c("gam", "bam", "bam discrete", "lm", "smooth.spline", if (exists("scasm")) "scasm")
answer(paste(c(engines, "fread", "fwrite", "fread and fwrite"), collapse = "\t"))
requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  answer(tryCatch(
    serve(line),
    skip = function(skipped) "skipped",
    error = function(error) paste("failed", conditionMessage(error))
  ))
}
