//! Matrices that cannot be factored.

use knotwork_blocks::{Analysis, BlockError, BlockFactor};
use knotwork_core::{BandedRows, Penalty, TotalPenalty};
use nalgebra::DMatrix;
use nalgebra_sparse::CscMatrix;

use crate::problems::Problem;

#[test]
fn a_bad_diagonal_entry_anywhere_is_not_positive_definite() {
    for (name, problem) in Problem::gallery() {
        let (analysis, size) = (problem.analysis().unwrap(), problem.gram.size());
        for (j, value) in (0..size).step_by(3).zip([-1e6, f64::NAN, f64::INFINITY].iter().cycle()) {
            let mut penalty = problem.penalty();
            penalty.diagonal[j] = *value;
            let error = BlockFactor::new(&analysis, &problem.gram, &penalty).err();
            assert_eq!(error, Some(BlockError::NotPositiveDefinite), "{name}: {value} at {j}");
        }
    }
}

#[test]
fn a_singular_matrix_is_not_positive_definite() {
    for mut problem in [Problem::effects(1, &[(30, 1)], true, 10), Problem::two_bands(1)] {
        problem.lambdas.fill(0.0);
        assert_eq!(problem.factor().err(), Some(BlockError::NotPositiveDefinite));
    }
    let root = DMatrix::from_row_slice(2, 2, &[1.0, 3.0, 0.0, 0.0]);
    let error = BlockFactor::from_root(&root, &TotalPenalty::new(2, &[], &[])).err();
    assert_eq!(error, Some(BlockError::NotPositiveDefinite));
}

#[test]
fn a_band_that_rounding_left_indefinite_is_factored() {
    let mut problem = Problem::two_bands(0);
    let exact = problem.factor().unwrap().log_determinant();
    for (row, column, value) in problem.gram.sparse.triplet_iter_mut() {
        *value *= if row == column { 1.0 - 1e-12 } else { 1.0 };
    }
    assert!((problem.factor().unwrap().log_determinant() - exact).abs() < 1e-9);
}

#[test]
fn mismatched_arguments_are_errors() {
    let inconsistent =
        |error: Option<BlockError>| matches!(error, Some(BlockError::Inconsistent(_)));
    let (mut crossed, mut bands) =
        (Problem::effects(2, &[(15, 1), (15, 1)], true, 40), Problem::two_bands(2));
    assert_eq!(Analysis::new(&crossed.gram, true).err(), Some(BlockError::NotBanded));

    let analysis = crossed.analysis().unwrap();
    assert!(inconsistent(BlockFactor::new(&analysis, &bands.gram, &crossed.penalty()).err()));
    assert!(inconsistent(BlockFactor::new(&analysis, &crossed.gram, &bands.penalty()).err()));
    let short = TotalPenalty::new(3, &[], &[]);
    assert!(inconsistent(BlockFactor::new(&analysis, &crossed.gram, &short).err()));
    assert!(inconsistent(BlockFactor::from_root(&DMatrix::identity(2, 2), &short).err()));

    crossed.gram.sparse = CscMatrix::zeros(30, 30);
    assert!(inconsistent(crossed.analysis().err()));

    let mut root = BandedRows::new(1);
    [1, 0].into_iter().for_each(|start| root.push(start, &[1.0]));
    bands.penalties[2] = Penalty::Banded { coefficients: 2..4, root };
    assert!(inconsistent(bands.factor().err()));
}
