# Answers the requests of random_models.py, one JSON line each, with how far knotwork is from mgcv.
suppressMessages(library(mgcv))

compare <- function(request) {
  data <- read.csv(request$data, stringsAsFactors = TRUE)
  formula <- as.formula(request$formula)
  cyclic <- Filter(function(s) grepl("^c[cp][.]", class(s)[1]), interpret.gam(formula)$smooth.spec)
  knots <- setNames(rep(list(c(0, 1)), length(cyclic)), vapply(cyclic, function(s) s$term, ""))
  fit <- function(...) suppressWarnings(gam(
    formula, family = eval(parse(text = request$family)), data = data, weights = w, knots = knots,
    method = request$method, select = request$select, ...,
    control = gam.control(epsilon = 1e-8, newton = list(conv.tol = 1e-7))))
  environment(formula) <- environment()
  model <- fit()
  rows <- unique(round(seq(1, nrow(data), length.out = 40)))
  want <- predict(model, data[rows, ], se.fit = TRUE)
  distance <- function(m) max(abs(m$linear.predictors[rows] - request$fit[rows]) / want$se.fit)
  reply <- list(gap = distance(model), se_gap = max(abs(request$se[rows] / want$se.fit - 1)),
                edf = c(request$edf, sum(model$edf)))
  if (reply$gap <= 0.02) return(reply)

  # knotwork's coefficients in mgcv's basis satisfy score = Σ λ S β, which is linear in λ.
  X <- model.matrix(model)
  beta <- qr.coef(qr(X), request$fit)
  beta[is.na(beta)] <- 0
  family <- model$family
  mu <- family$linkinv(request$fit)
  slope <- if (is.null(family$Dd)) -2 * data$w * (data$y - mu) / family$variance(mu) else
    family$Dd(data$y, mu, family$getTheta(), data$w)$Dmu
  score <- crossprod(X, -slope * family$mu.eta(request$fit) / 2)
  pulls <- do.call(cbind, lapply(model$smooth, function(s) sapply(s$S, function(S) {
    own <- s$first.para:s$last.para
    replace(numeric(ncol(X)), own, S %*% beta[own])
  })))
  lambda <- qr.coef(qr(pulls, tol = 1e-14), score)
  lambda <- pmin(ifelse(is.na(lambda) | lambda <= 0, 1e10, lambda), 1e10)
  ours <- fit(sp = c(lambda))
  # Where that is too rough, mgcv's own search finishes the job from there.
  if (distance(ours) > 0.02) ours <- fit(in.out = list(sp = c(lambda), scale = model$sig2))
  c(reply, matched = distance(ours), excess = unname(ours$gcv.ubre - model$gcv.ubre))
}

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1)) > 0) {
  reply <- tryCatch(compare(jsonlite::fromJSON(line)), error = function(e) list(error = conditionMessage(e)))
  cat(jsonlite::toJSON(reply, auto_unbox = TRUE, digits = I(4)), "\n", sep = "")
  flush(stdout())
}
