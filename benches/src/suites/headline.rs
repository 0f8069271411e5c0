//! Eight fits, from small to large.

use anyhow::Result;
use knotwork_benches::Sample;

use crate::bench::Bench;
use crate::case::Case;
use crate::report::count;

pub fn run(bench: &mut Bench) -> Result<()> {
    bench.start_comparison("Headline fits");
    for case in cases() {
        for rows in bench.rows(&[case.sample.rows]) {
            let name = format!("{}, {} rows", case.name, count(rows));
            let sample = Sample { rows, levels: case.sample.levels.min(rows / 10), ..case.sample };
            if bench.wants("headline", &name) {
                bench.compare(&Case { name, sample, ..case.clone() }, bench.allowance(90, 4.0))?;
            }
        }
    }
    Ok(())
}

fn cases() -> [Case; 8] {
    let smooths = |sample: Sample, basis, size| {
        let name = format!("{}, {} `{basis}` of {size}", sample.family, sample.inputs);
        Case::new(name, sample, sample.smooths(basis, size))
    };
    let tensor = r#"y ~ te(x0, x1, k=10) + s(x2, bs="cr") + s(x3, bs="cr")"#;
    let groups = Sample { levels: 2_000, ..Sample::new(100_000, "poisson") };
    [
        smooths(Sample::new(2_000, "gaussian"), "cr", 10),
        smooths(Sample::new(2_000, "binomial"), "cr", 10),
        smooths(Sample::new(1_000_000, "gaussian"), "cr", 20),
        smooths(Sample::new(1_000_000, "binomial"), "cr", 20),
        smooths(Sample::new(1_000_000, "gaussian"), "tp", 10),
        Case::new("poisson, a tensor and 2 `cr`", Sample::new(200_000, "poisson"), tensor),
        smooths(Sample { inputs: 24, ..Sample::new(100_000, "binomial") }, "cr", 10),
        Case::new(
            "poisson, 4 `cr` and a random effect",
            groups,
            groups.smooths("cr", 10) + r#" + s(g, bs="re")"#,
        ),
    ]
}
