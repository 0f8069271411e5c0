//! Null spaces of known rank, and constraints on a user's own basis.

use knotwork_constraints::{Basis, ConstraintError, Constraints, null_space};
use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// 1, x, x², sin x and a step at 1, with only numerical derivatives.
#[derive(Debug)]
struct Own;

impl Basis for Own {
    fn dimension(&self) -> usize {
        5
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        let x = point[0];
        out.copy_from_slice(&[1.0, x, x * x, x.sin(), f64::from(x >= 1.0)]);
    }

    fn breaks(&self) -> Vec<f64> {
        vec![1.0]
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 32,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn redundant_rows_of_any_scale_are_harmless(
        entries in prop::collection::vec(-1.0..1.0f64, 120),
        rank in 0..6usize,
        columns in 6..10usize,
    ) {
        let independent = DMatrix::from_column_slice(rank, columns, &entries[..rank * columns]);
        let mixing = DMatrix::from_fn(8, rank, |i, j| entries[60 + i * 6 + j] * 1e4f64.powi(i as i32 - 4));
        let truth = DVector::from_column_slice(&entries[110..110 + columns]);
        let rows = mixing * &independent;
        let found = null_space(&rows, &(&rows * &truth)).unwrap();
        prop_assert_eq!(found.basis.ncols(), columns - rank);
        prop_assert!(found.basis.tr_mul(&found.basis).is_identity(1e-13));
        prop_assert!((&independent * &found.basis).norm() < 1e-11);
        let shortest = &truth - &found.basis * found.basis.tr_mul(&truth);
        prop_assert!((found.particular - shortest).norm() < 1e-11);
    }
}

#[test]
fn the_constrained_functions_meet_every_constraint() {
    let constraints = Constraints::on(Own).value(0.0, 1.0).slope(0.5, 2.0).integral(0.0, 2.0, 3.0);
    let constrained = constraints.continuous(2).apply().unwrap();
    assert_eq!(constrained.dimension(), 1);
    let beta = constrained.expand(&[0.7]);
    let slope = beta[1] + beta[2] + beta[3] * 0.5f64.cos();
    let area = 2.0 * beta[0] + 2.0 * beta[1] + 8.0 / 3.0 * beta[2] + (1.0 - 2f64.cos()) * beta[3];
    for miss in [beta[0] - 1.0, slope - 2.0, area - 3.0, beta[4]] {
        assert!(miss.abs() < 1e-9, "{miss}");
    }
}

#[test]
fn sums_and_raw_rows_appear_in_the_matrix() {
    let constraints = Constraints::on(Own).sum_to_zero(&[&[-2.0, 2.0]]).row(&[1.0; 5], 4.0);
    let (rows, right) = constraints.matrix();
    assert_eq!(rows.transpose().as_slice(), [2.0, 0.0, 8.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
    assert_eq!(right.as_slice(), [0.0, 4.0]);
    let constrained = constraints.apply().unwrap();
    let (kept_rows, kept_right) = constrained.matrix();
    assert_eq!((nalgebra::DMatrix::from(kept_rows), kept_right), (rows, &right));
}

#[test]
fn only_the_constraints_that_clash_are_named() {
    let constraints = Constraints::on(Own).slope(0.0, 1.0).value(0.2, 1.0).continuous(1);
    let error = constraints.value(0.2, 2.0).value(3.0, 0.0).apply().unwrap_err();
    assert!(
        error.to_string().contains("value(0.2) == 1 and value(0.2) == 2 contradict"),
        "{error}"
    );
    assert!(matches!(error, ConstraintError::Contradictory { rows, .. } if rows == [1, 4]));

    let rows = DMatrix::from_row_slice(4, 3, &[1., 0., 0., 0., 0., 1., 0., 1., 0., 1., 1., 0.]);
    let error = null_space(&rows, &DVector::repeat(4, 1.0)).unwrap_err();
    assert!(matches!(error, ConstraintError::Contradictory { rows, .. } if rows == [0, 2, 3]));
}

#[test]
fn mistakes_are_errors() {
    let message = |constraints: Constraints<Own>| constraints.apply().unwrap_err().to_string();
    assert!(message(Constraints::on(Own).value(f64::NAN, 0.0)).contains("not finite"));
    assert!(message(Constraints::on(Own).value(0.0, f64::INFINITY)).contains("not finite"));
    assert!(message(Constraints::on(Own).natural()).contains("domain"));
    assert!(message(Constraints::on(Own).row(&[1.0], 0.0)).contains("1 entries for 5"));
    assert!(message(Constraints::on(Own).continuous(usize::MAX)).contains("limit"));
    assert!(message(Constraints::on(Own).value_at(&[0.0, 0.0], 0.0)).contains("2 input"));
}
