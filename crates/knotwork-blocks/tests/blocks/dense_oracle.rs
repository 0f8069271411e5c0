//! Every operation on every structure, against nalgebra on the full matrix.

use knotwork_blocks::BlockFactor;
use knotwork_core::{BlockMatrix, TotalPenalty};
use nalgebra::{DMatrix, DVector};

use crate::problems::{Problem, random_matrix};

fn full_penalty(problem: &Problem) -> DMatrix<f64> {
    let total = problem.penalty();
    let mut full = DMatrix::from_diagonal(&total.diagonal);
    for (lambda, range, root) in total.banded {
        let root = root.to_dense(range.len());
        let mut block = full.view_range_mut(range.clone(), range);
        block += root.tr_mul(&root) * lambda;
    }
    full
}

fn full_sum(problem: &Problem) -> DMatrix<f64> {
    full_penalty(problem).map_with_location(|i, j, s| s + problem.gram.get(i, j).unwrap_or(0.0))
}

fn full_inverse(problem: &Problem) -> DMatrix<f64> {
    full_sum(problem).cholesky().unwrap().inverse()
}

fn all_entries(factor: &BlockFactor) -> DMatrix<f64> {
    let covariance = factor.covariance();
    DMatrix::from_fn(factor.size(), factor.size(), |i, j| covariance.get(i, j))
}

#[track_caller]
fn assert_close(name: &str, found: &DMatrix<f64>, expected: &DMatrix<f64>, tolerance: f64) {
    let error = (found - expected).norm();
    assert!(error <= tolerance * expected.norm(), "{name}: off by {error:e}");
}

/// `found` where it has entries, and `rest` elsewhere.
fn completed(found: &BlockMatrix, rest: &DMatrix<f64>) -> DMatrix<f64> {
    rest.map_with_location(|i, j, value| found.get(i, j).unwrap_or(value))
}

#[test]
fn solves_and_determinants_agree() {
    for (name, problem) in Problem::gallery() {
        let (factor, oracle) = (problem.factor().unwrap(), full_sum(&problem).cholesky().unwrap());
        assert_eq!(
            (factor.dense_size(), factor.size()),
            (problem.gram.dense_size(), oracle.l().nrows())
        );
        assert!((factor.log_determinant() - oracle.ln_determinant()).abs() < 1e-10, "{name}");
        let rhs = random_matrix(factor.size(), 3, 1);
        let expected = oracle.solve(&rhs);
        assert_close(name, &factor.solve(&rhs), &expected, 1e-11);
        let vector = factor.solve_vector(&rhs.column(0).into_owned());
        assert!((vector - expected.column(0)).norm() <= 1e-11 * expected.norm(), "{name}");
        assert_eq!(factor.solve(&DMatrix::zeros(factor.size(), 0)).nrows(), factor.size());
    }
}

#[test]
fn whitening_and_colouring_are_roots_of_the_inverse() {
    for (name, problem) in Problem::gallery() {
        let (factor, expected) = (problem.factor().unwrap(), full_inverse(&problem));
        let identity = DMatrix::identity(factor.size(), factor.size());
        let white = factor.whiten(&identity);
        assert_close(name, &white.tr_mul(&white), &expected, 1e-11);
        assert_close(name, &factor.colour(&identity), &white.transpose(), 1e-11);
    }
}

#[test]
fn inverses_agree_on_and_off_the_pattern() {
    for (name, problem) in Problem::gallery() {
        let (factor, expected) = (problem.factor().unwrap(), full_inverse(&problem));
        assert_close(name, &all_entries(&factor), &expected, 1e-11);
        let inverse = factor.inverse(&problem.gram);
        assert_eq!(inverse.sparse.pattern(), problem.gram.sparse.pattern());
        assert_close(name, &completed(&inverse, &expected), &expected, 1e-11);
        let (root, p) = (factor.dense_root(), factor.dense_size());
        let product = root.tr_mul(root) * factor.covariance().dense();
        assert_close(name, &product, &DMatrix::identity(p, p), 1e-11);
    }
}

#[test]
fn sandwiches_agree() {
    for (name, problem) in Problem::gallery() {
        let (factor, inverse) = (problem.factor().unwrap(), full_inverse(&problem));
        let expected = &inverse * full_penalty(&problem) * &inverse;
        let (analysis, selected) = (problem.analysis().unwrap(), factor.inverse(&problem.gram));
        let found = factor.sandwich(&analysis, &problem.gram, &problem.penalty(), &selected);
        let tolerance = if factor.size() == factor.dense_size() { 1e-12 } else { 1e-7 };
        assert_close(name, &completed(&found.unwrap(), &expected), &expected, tolerance);
    }
}

#[test]
fn a_change_of_dense_basis_is_a_congruence() {
    for (name, problem) in Problem::gallery() {
        let (p, size) = (problem.gram.dense_size(), problem.gram.size());
        let mut change = random_matrix(p, p, 2).upper_triangle();
        change.set_diagonal(&DVector::from_fn(p, |j, _| if j % 2 == 0 { -2.0 } else { 1.5 }));
        let mut whole = DMatrix::identity(size, size);
        whole.view_mut((0, 0), (p, p)).copy_from(&change);
        let oracle = (whole.tr_mul(&full_sum(&problem)) * whole).cholesky().unwrap();
        let factor = problem.factor().unwrap().with_dense_basis(&change);
        assert_close(name, &all_entries(&factor), &oracle.inverse(), 1e-11);
        assert!((factor.log_determinant() - oracle.ln_determinant()).abs() < 1e-10, "{name}");
    }
}

#[test]
fn an_analysis_serves_fewer_dense_coefficients() {
    let whole = Problem::effects(4, &[(6, 1), (9, 1)], true, 50);
    let gram = whole.gram.select_dense(&[0, 2]);
    let ridge = knotwork_core::Penalty::Diagonal((2..17).map(|j| (j, 1.0)).collect());
    let part = Problem { gram, penalties: vec![ridge], lambdas: vec![1.0] };
    let factor = BlockFactor::new(&whole.analysis().unwrap(), &part.gram, &part.penalty()).unwrap();
    assert_close("part", &all_entries(&factor), &full_inverse(&part), 1e-11);
}

#[test]
fn a_singular_root_keeps_its_digits_under_huge_penalties() {
    let mut root = random_matrix(8, 8, 3).upper_triangle() + DMatrix::identity(8, 8) * 2.0;
    root.row_mut(5).fill(0.0);
    for lambda in [1e-3, 1.0, 1e10, 1e20] {
        let diagonal = DVector::from_vec(vec![1.0, 0.0, 3.0, 0.0, 0.0, 2.0, 0.5, 0.0]) * lambda;
        // Cholesky is indifferent to diagonal scaling, so it is an accurate oracle here.
        let oracle = (root.tr_mul(&root) + DMatrix::from_diagonal(&diagonal)).cholesky().unwrap();
        let penalty = TotalPenalty { diagonal, banded: Vec::new() };
        let factor = BlockFactor::from_root(&root, &penalty).unwrap();
        assert!((factor.log_determinant() - oracle.ln_determinant()).abs() < 1e-10);
        let ratios = all_entries(&factor).component_div(&oracle.inverse());
        assert_close("entry by entry", &ratios, &DMatrix::repeat(8, 8, 1.0), 1e-10);
    }
}

#[test]
fn a_root_resolves_what_its_square_cannot() {
    let root = DMatrix::from_row_slice(2, 2, &[1.0, 1.0, 0.0, 1e-10]);
    let factor = BlockFactor::from_root(&root, &TotalPenalty::new(2, &[], &[])).unwrap();
    assert!((factor.log_determinant() - 1e-20_f64.ln()).abs() < 1e-12);
}
