//! Every term, family, criterion and command, and awkward inputs.

use anyhow::Result;
use knotwork_benches::{Sample, Spread};

use crate::bench::Bench;
use crate::case::Case;
use crate::report::count;
use crate::task::Task;

/// The peers for models without penalties.
const UNPENALIZED: &[&str] = &["lm", "bam discrete", "bam"];

pub fn run(bench: &mut Bench) -> Result<()> {
    for rows in bench.rows(&[200, 20_000, 2_000_000]) {
        bench.start_comparison(&format!("Terms, families and commands: {} rows", count(rows)));
        let allowance = bench.allowance(if rows <= 20_000 { 5 } else { 90 }, 0.1);
        for (section, cases) in [
            ("term", expansions(rows)),
            ("term", smooths(rows)),
            ("input", inputs(rows)),
            ("family", families(rows)),
            ("option", options(rows)),
            ("command", commands(rows)),
        ] {
            for case in cases {
                let name = format!("{section}: {}", case.name);
                if bench.wants("wide", &name) {
                    bench.compare(&Case { name, ..case }, allowance)?;
                }
            }
        }
    }
    Ok(())
}

fn with_factors(rows: usize) -> Sample {
    Sample { levels: 10, ..Sample::new(rows, "gaussian") }
}

fn term(rows: usize, terms: &str) -> Case {
    Case::new(format!("`{terms}`"), with_factors(rows), format!("y ~ {terms}"))
}

fn four_smooths(name: impl Into<String>, sample: Sample) -> Case {
    Case::new(name, sample, sample.smooths("cr", 10))
}

fn expansions(rows: usize) -> Vec<Case> {
    let term = |terms| term(rows, terms).beside(UNPENALIZED);
    vec![
        term("1"),
        term("x0 + x1 + x2 + x3"),
        term("g + h * x0"),
        term("log(x0 + 1) + I(x1^2) + offset(x2)"),
        term("poly(x0, 5)"),
        term("bs(x0, df=10)"),
        term("ns(x0, df=10)"),
        term("piecewise(x0, knots=c(0.3, 0.6), degree=2, continuity=0)")
            .in_r("y ~ bs(x0, knots=c(0.3, 0.3, 0.6, 0.6), degree=2)"),
        term("fourier(x1, order=2, period=1)")
            .in_r("y ~ sin(2*pi*x1) + cos(2*pi*x1) + sin(4*pi*x1) + cos(4*pi*x1)"),
    ]
}

fn smooths(rows: usize) -> Vec<Case> {
    let term = |terms| term(rows, terms);
    vec![
        term("s(x0)"),
        term(r#"s(x0, bs="cr")"#),
        term(r#"s(x0, bs="cr", k=100)"#),
        term(r#"s(x0, bs="ps")"#),
        term(r#"s(x0, bs="bs")"#),
        term(r#"s(x1, bs="cc", period=1)"#).in_r(r#"y ~ s(x1, bs="cc")"#),
        term(r#"s(x1, bs="cp", period=1)"#).in_r(r#"y ~ s(x1, bs="cp")"#),
        term(r#"s(x0, bs="ss")"#).beside(&["smooth.spline"]),
        term("s(x0, x1)"),
        term("te(x0, x1)"),
        term("te(x0, x1, x2, k=4)"),
        term("ti(x0) + ti(x1) + ti(x0, x1)"),
        term(r#"s(x0, bs="cr", by=x1)"#),
        term(r#"h + s(x0, bs="cr", by=h)"#),
        term(r#"s(x0, bs="cr") + s(g, bs="re")"#),
        term(r#"s(g, bs="re") + s(h, bs="re") + s(x0, g, bs="re")"#),
        term(r#"s(x0, g, bs="fs", k=5)"#),
        term(r#"s(x0, bs="cr", fx=TRUE)"#),
        term(r#"s(x0, bs="cr", lambda=1)"#).in_r(r#"y ~ s(x0, bs="cr", sp=1)"#),
        term(r#"s(x0, bs="cr", df=5)"#).beside(&[]),
        term(r#"s(x2, bs="cr", k="auto")"#).beside(&["gamrs"]),
        term(r#"s(x0, bs="cr", constrain=c(value(0) == 0))"#).in_r(r#"y ~ s(x0, bs="cr", pc=0)"#),
        term(r#"s(x0, shape="increasing")"#)
            .in_r(r#"y ~ s(x0, bs="sc", xt="m+")"#)
            .beside(&["gamrs", "scasm"]),
    ]
}

fn inputs(rows: usize) -> Vec<Case> {
    let even = Sample::new(rows, "gaussian");
    let spread = |name, spread| four_smooths(name, Sample { spread, ..even });
    let levels = |count, terms| {
        let levels = (rows / 10).clamp(2, count);
        let formula = format!(r#"y ~ s(x0, bs="cr") + {terms}"#);
        Case::new(format!("`{terms}` with {levels} levels"), Sample { levels, ..even }, formula)
    };
    let inputs = (rows / 40).clamp(1, 57);
    vec![
        spread("sorted", Spread::Sorted),
        spread("tied", Spread::Tied),
        spread("skewed", Spread::Skewed),
        levels(200, "g"),
        levels(2_000, r#"s(g, bs="re")"#),
        four_smooths(
            format!("{inputs} smooths"),
            Sample { inputs, ..Sample::new(rows, "binomial") },
        ),
    ]
}

fn families(rows: usize) -> Vec<Case> {
    let family = |family| four_smooths(family, Sample::new(rows, family));
    let link = |link: &str| {
        let case = four_smooths(format!("binomial, {link}"), Sample::new(rows, "binomial"));
        case.with(|options| options.link = Some(link.into()))
    };
    let classes = family("multinomial").beside(&["gam"]);
    vec![
        family("gaussian"),
        family("binomial"),
        link("probit"),
        link("cloglog"),
        family("poisson"),
        family("gamma"),
        family("inverse-gaussian"),
        family("quasipoisson"),
        family("quasibinomial"),
        family("nb"),
        family("tweedie"),
        family("beta"),
        family("scaled-t"),
        Case { formula: classes.formula.replacen('y', "factor(y)", 1), ..classes },
    ]
}

fn options(rows: usize) -> Vec<Case> {
    let weighted = four_smooths("weights", with_factors(rows));
    let mut cases = vec![weighted.with(|options| options.weights = Some("w".into()))];
    for family in ["gaussian", "poisson"] {
        let case = |name| four_smooths(format!("{name}, {family}"), Sample::new(rows, family));
        for method in ["ml", "gcv"] {
            let case = case(method).beside(&["bam", "gam"]);
            cases.push(case.with(|options| options.method = Some(method.into())));
        }
        cases.push(case("select").with(|options| options.select = true));
    }
    cases
}

fn commands(rows: usize) -> Vec<Case> {
    let sample = Sample::new(rows, "gaussian");
    Task::COMMANDS
        .map(|task| Case { task, ..four_smooths(format!("`{}`", task.name()), sample) })
        .into()
}
