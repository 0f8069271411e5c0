# Writes mgcv.tsv, the answers that mgcv.rs compares with. Run it in this folder.
suppressPackageStartupMessages({ library(mgcv); library(splines) })

# The same rows as `simulated` in data.rs.
simulated <- function(n) {
  state <- 20240229
  uniform <- function() replicate(n, (state <<- (state * 48271) %% 2147483647) / 2147483647)
  normal <- function() sqrt(-2 * log(uniform())) * cos(2 * pi * uniform())
  x <- uniform(); z <- uniform(); w <- 0.5 + uniform()
  g <- floor(3 * uniform()); id <- floor(12 * uniform()); site <- floor(5 * uniform())
  f <- sin(2 * pi * x) + x * cos(4 * z) + 0.3 * g * x + 0.4 * sin(7 * id) + 0.3 * cos(5 * site)
  y <- f + 0.3 * normal()
  yes <- as.numeric(uniform() < plogis(f))
  count <- floor(-exp(1 + f / 2) * log(uniform()))
  size <- -exp(f / 2) * (log(uniform()) + log(uniform()) + log(uniform())) / 3
  share <- plogis(f + 0.5 * normal())
  heavy <- f + 0.2 * normal() / uniform()^0.3
  data.frame(x, z, w, g = factor(letters[g + 1]), id = factor(sprintf("i%02d", id)),
             site = factor(paste0("s", site)), y, yes, count, size, claim = yes * size, share, heavy)
}

tables <- list(simulated = simulated(200), co2 = na.omit(read.csv("../../../../data/co2.csv")),
               randhie = read.csv("../../../../data/randhie.csv")[seq(1, 20190, by = 10), ])

# By default mgcv stops early where the criterion is flat.
tight <- gam.control(epsilon = 1e-10, newton = list(conv.tol = 1e-9))

case <- function(formula, family = "gaussian", method = "reml", option = "", data = "simulated",
                 as = formula, knots = NULL) {
  rows <- tables[[data]]
  rows$prior <- if (option == "weights") rows$w else 1
  fit <- gam(as.formula(as), eval(str2lang(family)), rows, weights = prior, knots = knots,
             method = c(reml = "REML", ml = "ML", gcv = "GCV.Cp")[[method]],
             select = option == "select", control = tight)
  at <- predict(fit, rows[1 + (0:3) * (nrow(rows) %/% 4), ], se.fit = TRUE)
  numbers <- sprintf("%.8g", c(sum(fit$edf), deviance(fit), at$fit, at$se.fit))
  paste(c(data, formula, family, method, option, numbers), collapse = "\t")
}

terms <- c(
  "x * g + I(z^2)", "0 + g + g:x", "poly(x, 3) + offset(z)", "bs(x, df=6) + ns(z, df=3)",
  "cut(x, c(0, 0.3, 0.6, 1)) + log(w)", "s(x)", "s(x, m=3)", "s(x, z)", "s(x, bs='cr') + s(z, bs='cr')",
  "s(x, bs='ps')", "s(x, bs='ps', m=c(1, 1))", "s(x, bs='bs')", "s(x, k=6, fx=TRUE)", "s(x, pc=0.5)",
  "te(x, z)", "te(x, z, bs='ps', k=c(5, 4))", "ti(x) + ti(z) + ti(x, z)", "g + s(x, bs='cr', by=g)",
  "s(x, bs='cr') + s(z, bs='cr', by=w)", "s(x, bs='cr') + s(id, bs='re') + s(site, bs='re')",
  "s(x, bs='cr') + s(id, z, bs='re')", "s(x, bs='cr') + s(site, bs='re') + s(site, g, bs='re')")
smooth <- function(response) paste(response, "~ s(x, bs='cr') + z")
families <- c(
  binomial = "yes", `binomial(link=probit)` = "yes", `binomial(link=cloglog)` = "yes",
  binomial = "cbind(count, yes + 2)", quasibinomial = "share", poisson = "count",
  `poisson(link=sqrt)` = "count", quasipoisson = "count", nb = "count", `Gamma(link=log)` = "size",
  `inverse.gaussian(link=log)` = "size", `gaussian(link=log)` = "size", tw = "claim",
  betar = "share", scat = "heavy")
cyclic <- function(basis) case(sprintf("y ~ s(x, bs='%s', period=1)", basis),
                               as = sprintf("y ~ s(x, bs='%s')", basis), knots = list(x = 0:1))

writeLines(con = "mgcv.tsv", c(
  sapply(paste("y ~", terms), case), cyclic("cc"), cyclic("cp"),
  mapply(case, smooth(families), names(families)),
  case(smooth("y"), method = "ml"), case(smooth("y"), method = "gcv"),
  case(smooth("yes"), "binomial", "ml"), case(smooth("yes"), "binomial", "gcv"),
  case(smooth("size"), "Gamma(link=log)", "gcv"),
  case(smooth("y"), option = "weights"), case(smooth("count"), "poisson", option = "weights"),
  case("y ~ s(x, bs='cr') + s(w, bs='cr')", option = "select"),
  case("co2 ~ s(time, bs='cr', k=20) + s(day, bs='cc', period=366)", data = "co2",
       as = "co2 ~ s(time, bs='cr', k=20) + s(day, bs='cc')", knots = list(day = c(0, 366))),
  case("mdvis ~ s(disea, bs='cr') + s(lpi, bs='cr') + idp", "nb", data = "randhie"),
  case("I(mdvis > 0) ~ s(disea, bs='cr') + physlm", "binomial", data = "randhie")))
