//! Design matrices and curves of 20 cubic B-splines, at unsorted points.

use std::hint::black_box;

use anyhow::Result;
use criterion::Criterion;
use knotwork::basis::knots::evenly;
use knotwork::prelude::*;
use knotwork_benches::{Sample, cubic_splines, numbers};

use crate::ROWS;

pub fn bench(criterion: &mut Criterion) -> Result<()> {
    let table = Sample { inputs: 1, ..Sample::new(ROWS, "gaussian") }.table()?;
    let (x, basis) = (numbers(&table, "x0")?, cubic_splines(20)?);
    let curve = basis.curve(&evenly(0.0, 1.0, 20));
    criterion
        .benchmark_group("bases")
        .bench_function("sparse design", |bencher| bencher.iter(|| basis.sparse_design(x).unwrap()))
        .bench_function("dense design", |bencher| bencher.iter(|| basis.design(x).unwrap()))
        .bench_function("values", |bencher| bencher.iter(|| curve.values(x)))
        .bench_function("one value", |bencher| bencher.iter(|| curve.value(black_box(0.37))))
        .bench_function("one inverse", |bencher| bencher.iter(|| curve.invert(black_box(0.37))));
    Ok(())
}
