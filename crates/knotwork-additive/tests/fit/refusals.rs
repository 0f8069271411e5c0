//! What is refused, and in which words.

use knotwork_additive::{Gam, GamError};
use knotwork_core::Table;

use crate::data::{derived, simulated, table, with};
use crate::fitting::gam;

#[track_caller]
fn refusal(gam: &Gam, rows: &Table<'_>, words: &str) -> GamError {
    let Err(error) = gam.fit(rows) else { panic!("{gam:?} was fitted") };
    assert!(error.to_string().contains(words), "{gam:?}: \"{error}\" lacks \"{words}\"");
    error
}

#[test]
fn mistakes_in_a_formula_are_found_before_any_data() {
    let rows = simulated(20);
    for (terms, words) in [
        ("s(xx)", "xx"),
        ("s()", "inputs"),
        ("s(x, 5)", "inputs"),
        ("s(x):g", "interaction"),
        ("s(x, bs='cs')", "select"),
        ("s(x, sp=1)", "lambda"),
        ("s(x, k=3.5)", "whole number"),
        ("s(x, bs='cc')", "needs its period"),
        ("s(x, period=1)", "cyclic basis"),
        ("s(x, z, bs='cr')", "takes one input"),
        ("s(x, bs='ss', k=5)", "every distinct value"),
        ("s(x, bs='fs')", "a number and a factor"),
        ("s(x, df=3, lambda=1)", "already fixes"),
        ("s(x, fx=TRUE, df=3)", "no penalty"),
        ("s(x, lambda=-1)", "negative"),
        ("s(x, pc=c(1, 2))", "one value for each input"),
        ("s(x, continuity=0)", "knots="),
        ("s(x, knots=c(0, 0.5, 0.5, 1))", "given twice"),
        ("s(x, constrain=value(0) > 1)", "write a constraint"),
        ("s(x, z, shape='convex')", "one input"),
        ("s(x, shape='increasin')", "did you mean \"increasing\""),
        ("s(x, shape=c('convex', 'concave'))", "contradict"),
        ("s(x, shape='convex', extrapolate='constant')", "break the shape"),
        ("s(x, shape='increasing', bs='cc', period=1)", "is constant"),
        ("s(x, min_slope=-1)", "decreasing"),
        ("te(x, z, k=c(3, 4, 5))", "2 margins"),
        ("te(x, z, d=3)", "add up"),
        ("poly(x, z, degree=2)", "takes one input"),
        ("piecewise(x)", "needs `knots=`"),
        ("piecewise(x, knots=0.5, continuity=3)", "continuity goes from"),
        ("fourier(x, period=0)", "positive"),
        ("s(x, k=1e9)", "limit"),
        ("te(x, z, k=100)", "limit"),
        ("poly(x, 21)", "limit"),
        ("bs(x, df=2001)", "limit"),
        ("s(x, min_slope=1e300)", "limit"),
        ("s(x, lambda=1e308)", "limit"),
    ] {
        let gam = gam(&format!("y ~ {terms}"), "gaussian");
        assert!(refusal(&gam, &rows, words).is_usage(), "{terms}");
        assert!(gam.wanted(rows.names()).is_err(), "{terms}");
    }
}

#[test]
fn terms_that_do_not_suit_the_data_are_named() {
    let rows = derived(&simulated(120), "few", "floor(5 * z)");
    for (terms, words) in [
        ("0", "nothing to estimate"),
        ("s(g)", "`g` holds text"),
        ("s(0 * x)", "is constant at 0"),
        ("s(few, k=6)", "s(few) has only 5 distinct values"),
        ("s(x, knots=0.5)", "s(x) has only 1 knots"),
        ("s(x, 2 * x)", "collinear"),
        ("s(x, df=20)", "from 1 to 9"),
        ("s(x, lambda=c(1, 2))", "has one penalty"),
        ("s(x, knots=2, continuity=-1)", "no data beyond its knot at 2"),
        ("s(x, constrain=c(value(0) == 0, value(0) == 1))", "value(0) == 0 and value(0) == 1"),
        ("s(x, shape='increasing', constrain=slope(0.5) == -1)", "cannot be increasing"),
        ("poly(few, 5)", "only 5 distinct values"),
        ("bs(x, df=2000)", "only 120 distinct values"),
        ("piecewise(few, knots=c(1.2, 1.4), degree=0)", "no data between 1.2 and 1.4"),
        ("factor(x)", "bs=\"re\""),
        ("log(few)", "log(few)"),
        ("relevel(g, ref='q')", "\"q\""),
        ("I(x * 1e200)", "limit"),
        ("I(x * 1e-200)", "limit"),
    ] {
        refusal(&gam(&format!("y ~ {terms}"), "gaussian"), &rows, words);
    }
}

#[test]
fn responses_and_weights_must_suit_the_family() {
    let rows = simulated(120);
    for (formula, family, words) in [
        ("~ x", "gaussian", "needs a response"),
        ("g ~ x", "gaussian", "holds text"),
        ("g ~ x", "binomial", "multinomial"),
        ("count ~ x", "binomial", "`count` is"),
        ("y ~ x", "poisson", "negative"),
        ("claim ~ x", "gamma", "`claim` is 0"),
        ("yes ~ x", "beta", "`yes` is"),
        ("cbind(yes, count) ~ x", "poisson", "binomial"),
        ("I(x > 2) ~ z", "multinomial", "only one class"),
        ("y ~ x", "multinomial", "limit"),
        ("class ~ s(x, shape='convex')", "multinomial", "no order"),
        ("I(y * 1e-140) ~ s(x)", "gaussian", "limit"),
    ] {
        refusal(&gam(formula, family), &rows, words);
    }
    let weighted = gam("y ~ x", "gaussian").weights("prior");
    for (weights, words) in
        [("-w", "negative"), ("0 * w", "no rows"), ("NA * w", "missing"), ("1e-200 * w", "limit")]
    {
        refusal(&weighted, &derived(&rows, "prior", weights), words);
    }
    refusal(&gam("y ~ x", "gaussian"), &rows.slice(0..0), "no rows");
}

/// Each would take minutes if its bases were built first.
#[test]
fn large_models_are_refused_before_they_are_built() {
    let serial: Vec<String> = (0..3000).map(|row| row.to_string()).collect();
    let rows = with(&simulated(3000), "serial", serial);
    for (formula, family) in [
        ("y ~ serial", "gaussian"),
        ("y ~ s(x, by=serial)", "gaussian"),
        ("y ~ s(x, k=2000) + s(z, k=2000) + s(w, k=2000)", "gaussian"),
        ("y ~ s(x, k=2000, by=g)", "gaussian"),
        ("y ~ s(x, serial, bs='fs', k=2000)", "gaussian"),
        ("y ~ s(serial, factor(x), bs='re')", "gaussian"),
        ("y ~ s(x, serial, bs='fs', k=1000)", "gaussian"),
        ("y ~ fourier(z, 1000, 1) + fourier(w, 1000, 1) + s(x, k=1500)", "gaussian"),
        ("id ~ s(x, k=1000)", "multinomial"),
    ] {
        refusal(&gam(formula, family), &rows, "limit");
    }
    let wide = table((0..5100).map(|column| (format!("v{column}"), vec![0.0].into())));
    assert!(refusal(&gam("v0 ~ .", "gaussian"), &wide, "limit").is_usage());
}
