//! The solvers against the normal equations, exact answers and optimality conditions.

mod banded;
mod basis;
mod dense;
mod inequality;

use knotwork_core::BandedRows;
use knotwork_solve::Fit;
use nalgebra::{DMatrix, DVector};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

struct Draws(StdRng);

impl Draws {
    fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }

    fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    fn unit_interval(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.0.random()).collect()
    }

    fn matrix(&mut self, rows: usize, columns: usize) -> DMatrix<f64> {
        DMatrix::from_fn(rows, columns, |_, _| self.0.random_range(-1.0..1.0))
    }

    fn vector(&mut self, size: usize) -> DVector<f64> {
        self.matrix(size, 1).column(0).into_owned()
    }
}

fn second_differences(columns: usize) -> BandedRows {
    let mut root = BandedRows::new(3);
    (0..columns - 2).rev().for_each(|start| root.push(start, &[1.0, -2.0, 1.0]));
    root
}

#[track_caller]
fn assert_close(got: &[f64], expected: &[f64], tolerance: f64) {
    let (got, expected) = (DVector::from_row_slice(got), DVector::from_row_slice(expected));
    let error = (got - &expected).norm() / expected.norm();
    assert!(error <= tolerance, "relative error {error:e}");
}

/// Compares all that a fit reports with the textbook formulas, for the penalty ‖`root` β‖².
#[track_caller]
fn assert_textbook(
    fit: &Fit,
    design: &DMatrix<f64>,
    y: &[f64],
    weights: &[f64],
    root: &DMatrix<f64>,
) {
    let weighted = DMatrix::from_fn(y.len(), design.ncols(), |i, j| weights[i] * design[(i, j)]);
    let inverse = (weighted.tr_mul(design) + root.tr_mul(root)).try_inverse().unwrap();
    let coefficients = &inverse * weighted.tr_mul(&DVector::from_row_slice(y));
    let residuals = DVector::from_row_slice(y) - design * &coefficients;
    let squares: f64 = residuals.iter().zip(weights).map(|(r, w)| w * r * r).sum();
    let leverages = (design * &inverse).component_mul(&weighted).column_sum();
    let rows = weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
    let covariance = inverse * squares / (rows - leverages.sum());

    assert_close(fit.coefficients().as_slice(), coefficients.as_slice(), 1e-9);
    assert_close(&[fit.residual_sum_of_squares()], &[squares], 1e-9);
    assert_close(&[fit.effective_degrees_of_freedom()], &[leverages.sum()], 1e-9);
    assert_close(&fit.leverages(design, Some(weights)).unwrap(), leverages.as_slice(), 1e-9);
    assert_close(fit.covariance().as_slice(), covariance.as_slice(), 1e-9);
    assert_close(
        fit.standard_errors().as_slice(),
        covariance.map_diagonal(f64::sqrt).as_slice(),
        1e-9,
    );
}
