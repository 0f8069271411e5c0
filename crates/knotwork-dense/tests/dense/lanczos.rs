use knotwork_dense::{leading_eigenpairs, product, symmetric_eigen};
use nalgebra::{DMatrix, DVector};

use crate::{assert_orthonormal, random};

/// Compares with the full decomposition, which shares no iteration with Lanczos.
#[track_caller]
fn check(a: &DMatrix<f64>, count: usize) {
    let multiply = |x: &[f64], out: &mut [f64]| {
        out.copy_from_slice(product(a, &DMatrix::from_column_slice(x.len(), 1, x)).as_slice());
    };
    let found = leading_eigenpairs(a.nrows(), count, &multiply).unwrap();
    let mut expected = Vec::from_iter(symmetric_eigen(a).unwrap().values.iter().map(|v| v.abs()));
    expected.sort_by(|a, b| b.total_cmp(a));
    assert_eq!(found.values.len(), count);
    assert_orthonormal(&found.vectors);
    let images = product(a, &found.vectors);
    for (i, &value) in found.values.iter().enumerate() {
        let tolerance = 1e-10 * expected[i] + 1e-14 * expected[0];
        assert!((value.abs() - expected[i]).abs() <= tolerance, "value {i} of {count}");
        let residual = (images.column(i) - found.vectors.column(i) * value).norm();
        assert!(residual <= tolerance, "vector {i} of {count}: {residual:e}");
    }
}

#[test]
fn thin_plate_kernel_in_one_input() {
    let x = random(150, 1);
    let kernel = DMatrix::from_fn(150, 150, |i, j| (x[i] - x[j]).abs().powi(3));
    [10, 60].into_iter().for_each(|count| check(&kernel, count));
}

#[test]
fn thin_plate_kernel_on_a_grid_has_double_eigenvalues() {
    let kernel = DMatrix::from_fn(144, 144, |i, j| {
        let square = ((i / 12).abs_diff(j / 12).pow(2) + (i % 12).abs_diff(j % 12).pow(2)) as f64;
        square * square.max(1.0).ln()
    });
    [2, 3, 5, 10, 30].into_iter().for_each(|count| check(&kernel, count));
}

#[test]
fn few_distinct_eigenvalues_break_the_recurrence_down() {
    let values = DVector::from_fn(12, |i, _| [-3.0, 2.0, 0.0][i % 3]);
    for a in [DMatrix::from_diagonal(&values), DMatrix::identity(12, 12), DMatrix::zeros(12, 12)] {
        (0..=12).for_each(|count| check(&a, count));
    }
}

#[test]
fn a_spectrum_without_gaps_at_every_count() {
    for (size, count) in [(0, 0), (1, 1), (40, 1), (40, 20), (40, 40), (120, 5)] {
        let a = random(size, size);
        check(&(a.transpose() + a), count);
    }
}
