//! Least squares on cubic B-splines, by each route.

use anyhow::Result;
use criterion::Criterion;
use knotwork::nalgebra::{DMatrix, DVector};
use knotwork::prelude::*;
use knotwork::solve::{BlockwiseQr, least_squares_on};
use knotwork_benches::{Sample, cubic_splines, numbers};

use crate::ROWS;

const SIZE: usize = 20;

pub fn bench(criterion: &mut Criterion) -> Result<()> {
    let table = Sample { inputs: 1, ..Sample::new(ROWS, "gaussian") }.table()?;
    let (x, y) = (numbers(&table, "x0")?, numbers(&table, "y")?);
    let mut group = criterion.benchmark_group("solvers");

    for (name, size) in [("local basis", SIZE), ("local basis, many knots", ROWS / 50)] {
        let basis = cubic_splines(size)?;
        group.bench_function(name, |bencher| {
            bencher.iter(|| least_squares_on(&basis, x, y).unwrap());
        });
    }

    let (design, y) = (cubic_splines(SIZE)?.design(&x[..ROWS / 10])?, &y[..ROWS / 10]);
    group.bench_function("pivoted QR", |bencher| {
        bencher.iter(|| least_squares(&design, y).unwrap())
    });
    group.bench_function("ridge", |bencher| {
        bencher.iter(|| LeastSquares::new(&design, y).ridge(1.0).solve().unwrap());
    });
    group.bench_function("blockwise QR", |bencher| {
        bencher.iter(|| {
            let mut qr = BlockwiseQr::new(SIZE);
            qr.add_rows(&design, y, None).unwrap();
            qr.solve().unwrap()
        });
    });

    let rise = |row, column| f64::from(column == row + 1) - f64::from(column == row);
    let (rises, zeros) = (DMatrix::from_fn(SIZE - 1, SIZE, rise), DVector::zeros(SIZE - 1));
    group.bench_function("increasing", |bencher| {
        bencher.iter(|| LeastSquares::new(&design, y).subject_to(&rises, &zeros).solve().unwrap());
    });
    Ok(())
}
