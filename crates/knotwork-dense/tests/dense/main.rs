//! Every function against its defining identity, with nalgebra's products as the oracle.

mod factorizations;
mod lanczos;
mod products;

use nalgebra::DMatrix;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

const SHAPES: [(usize, usize); 11] =
    [(0, 0), (0, 3), (3, 0), (1, 1), (1, 4), (4, 1), (8, 8), (9, 20), (20, 9), (41, 41), (70, 33)];

fn random(rows: usize, columns: usize) -> DMatrix<f64> {
    let mut generator = StdRng::seed_from_u64((rows * 1000 + columns) as u64);
    DMatrix::from_fn(rows, columns, |_, _| generator.random_range(-1.0..1.0))
}

#[track_caller]
fn assert_close(got: &DMatrix<f64>, expected: &DMatrix<f64>) {
    assert_eq!(got.shape(), expected.shape());
    let error = (got - expected).norm();
    assert!(
        error <= 1e-12 * (1.0 + expected.norm()),
        "off by {error:e} at shape {:?}",
        got.shape()
    );
}

#[track_caller]
fn assert_orthonormal(q: &DMatrix<f64>) {
    assert_close(&(q.transpose() * q), &DMatrix::identity(q.ncols(), q.ncols()));
}
