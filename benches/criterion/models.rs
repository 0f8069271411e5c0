//! Prediction and whole fits, with the data in memory.

use std::hint::black_box;

use anyhow::Result;
use criterion::{Criterion, SamplingMode};
use knotwork::family::by_name;
use knotwork::prelude::*;
use knotwork_benches::Sample;

use crate::ROWS;

pub fn bench_prediction(criterion: &mut Criterion) -> Result<()> {
    let sample = Sample::new(ROWS, "gaussian");
    let table = sample.table()?;
    let model = Gam::formula(&sample.smooths("cr", 20))?.fit(&table)?;
    let (plain, with_variances) = (model.predictor(), model.predictor().with_variances());
    let mut single = plain.one_at_a_time();
    criterion
        .benchmark_group("prediction")
        .bench_function("all rows", |bencher| bencher.iter(|| plain.predict(&table).unwrap()))
        .bench_function("all rows, with variances", |bencher| {
            bencher.iter(|| with_variances.predict(&table).unwrap());
        })
        .bench_function("one row", |bencher| {
            bencher.iter(|| single.predict(black_box(&[0.1, 0.4, 0.6, 0.9])));
        });
    Ok(())
}

pub fn bench_fits(criterion: &mut Criterion) -> Result<()> {
    let mut group = criterion.benchmark_group("fits");
    group.sampling_mode(SamplingMode::Flat);
    let groups = Sample { levels: ROWS / 100, ..Sample::new(ROWS / 10, "poisson") };
    for (name, sample, basis, more) in [
        ("gaussian, small", Sample::new(2_000, "gaussian"), "cr", ""),
        ("binomial, small", Sample::new(2_000, "binomial"), "cr", ""),
        ("gaussian", Sample::new(ROWS, "gaussian"), "cr", ""),
        ("binomial", Sample::new(ROWS, "binomial"), "cr", ""),
        ("thin plate", Sample::new(ROWS, "gaussian"), "tp", ""),
        ("tensor", Sample::new(ROWS / 5, "poisson"), "cr", " + ti(x0, x1)"),
        ("random effect", groups, "cr", r#" + s(g, bs="re")"#),
    ] {
        let gam = Gam::formula(&(sample.smooths(basis, 10) + more))?;
        let (gam, table) = (gam.shared_family(by_name(sample.family, None)?), sample.table()?);
        group.bench_function(name, |bencher| bencher.iter(|| gam.fit(&table).unwrap()));
    }
    Ok(())
}
