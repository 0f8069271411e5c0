use knotwork_dense::*;
use nalgebra::DMatrix;

use crate::{SHAPES, assert_close, assert_orthonormal, random};

/// Each shape at full rank, with a zero and a repeated column, and all zero.
fn matrices() -> impl Iterator<Item = DMatrix<f64>> {
    SHAPES.into_iter().flat_map(|(rows, columns)| {
        let a = random(rows, columns);
        let deficient = DMatrix::from_fn(rows, columns, |i, j| match j {
            0 => 0.0,
            2 => a[(i, 1)],
            _ => a[(i, j)],
        });
        [&a * 0.0, deficient, a]
    })
}

#[test]
fn cholesky_factors_solves_and_inverts() {
    for (size, columns) in SHAPES {
        let (root, identity) = (random(size, size), DMatrix::identity(size, size));
        let a = root.transpose() * root + &identity;
        let u = cholesky(&a).unwrap();
        assert!((0..size).all(|i| (0..i).all(|j| u[(i, j)] == 0.0)));
        assert_close(&(u.transpose() * &u), &a);
        assert_close(&(invert_upper(&u) * &u), &identity);
        assert_close(&(inverse_from_cholesky(&u) * &a), &identity);
        let solution = random(size, columns);
        let (mut plain, mut transposed) = (&u * &solution, u.transpose() * &solution);
        solve_upper(&u, &mut plain);
        solve_upper_transposed(&u, &mut transposed);
        assert_close(&plain, &solution);
        assert_close(&transposed, &solution);
    }
}

#[test]
fn cholesky_refuses_singular_and_indefinite_matrices() {
    for corner in [1.0, 0.5] {
        let a = DMatrix::from_row_slice(2, 2, &[1.0, 1.0, 1.0, corner]);
        assert_eq!(cholesky(&a), Err(DenseError::NotPositiveDefinite));
    }
}

#[test]
fn the_triangle_has_the_same_cross_product() {
    for a in matrices() {
        let r = qr_triangle(a.clone());
        assert!((0..a.ncols()).all(|i| r[(i, i)] >= 0.0 && (0..i).all(|j| r[(i, j)] == 0.0)));
        assert_close(&(r.transpose() * r), &(a.transpose() * a));
    }
}

#[test]
fn the_triangle_keeps_small_rows_under_a_huge_one() {
    let a = DMatrix::from_row_slice(3, 2, &[1e15, 1e15, 1.0, 0.0, 0.0, 1.0]);
    assert!((qr_triangle(a)[(1, 1)] - 2f64.sqrt()).abs() < 0.05);
}

#[test]
fn pivoted_qr_reproduces_the_matrix() {
    for a in matrices() {
        let qr = PivotedQr::new(a.clone());
        let (r, q) = (qr.r(), qr.full_q());
        let permuted = DMatrix::from_fn(a.nrows(), a.ncols(), |i, j| a[(i, qr.permutation()[j])]);
        assert_close(&(qr.full_q().columns(0, r.nrows()) * &r), &permuted);
        assert_orthonormal(&q);
        assert!((1..r.nrows()).all(|i| r[(i, i)].abs() <= r[(i - 1, i - 1)].abs() + 1e-12));
        let mut rhs = a.clone();
        qr.apply_q_transposed(&mut rhs);
        assert_close(&rhs, &(q.transpose() * &a));
        assert_eq!(qr.rank(1e-10), if a.is_empty() { 0 } else { a.rank(1e-9) });
    }
}

#[test]
fn a_faint_column_comes_before_dependent_ones() {
    for rank in 2..20 {
        let mut a = random(40, rank) * random(rank, 30);
        a.set_column(29, &(random(40, 1).column(0) * 1e-10));
        assert_eq!(PivotedQr::new(a).rank(1e-13), rank + 1);
    }
}

#[test]
fn eigenpairs_reproduce_the_matrix_at_any_scale() {
    for (a, scale) in matrices().zip([1.0, 1e-200, 1e200, 7.0].into_iter().cycle()) {
        let a = a.transpose() * &a - DMatrix::identity(a.ncols(), a.ncols());
        let Eigen { values, vectors } = symmetric_eigen(&(&a * scale)).unwrap();
        assert!(values.as_slice().is_sorted_by(|a, b| a >= b));
        assert_orthonormal(&vectors);
        assert_close(
            &(&vectors * DMatrix::from_diagonal(&(values / scale)) * vectors.transpose()),
            &a,
        );
    }
}

#[test]
fn singular_triples_reproduce_the_matrix() {
    for a in matrices() {
        let Svd { left, values, right } = svd(&a).unwrap();
        assert!(values.as_slice().is_sorted_by(|a, b| a >= b) && right.is_square());
        assert_orthonormal(&left);
        assert_orthonormal(&right);
        let sigma = DMatrix::from_partial_diagonal(values.len(), a.ncols(), values.as_slice());
        assert_close(&(left * sigma * right.transpose()), &a);
    }
}

#[test]
fn entries_that_are_not_finite_give_an_error_or_nan() {
    for (bad, place) in [(f64::NAN, (2, 1)), (f64::INFINITY, (4, 4)), (f64::NAN, (0, 0))] {
        let mut a = DMatrix::identity(5, 5);
        a[place] = bad;
        assert_eq!(cholesky(&a), Err(DenseError::NotPositiveDefinite));
        assert_eq!(symmetric_eigen(&a), Err(DenseError::NotFinite));
        assert_eq!(svd(&a), Err(DenseError::NotFinite));
        assert_eq!(leading_eigenpairs(5, 2, &|_, out| out.fill(bad)), Err(DenseError::NotFinite));
        assert!(qr_triangle(a.clone()).sum().is_nan());
        let qr = PivotedQr::new(a);
        assert!(qr.r().sum().is_nan() && qr.full_q().sum().is_nan());
    }
}
