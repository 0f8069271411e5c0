use knotwork_solve::{BlockwiseQr, LeastSquares, SolveError, least_squares};
use nalgebra::{DMatrix, DVector};

use crate::{Draws, assert_close, assert_textbook, second_differences};

#[test]
fn weights_and_penalties_follow_the_textbook() {
    let mut draws = Draws::new(1);
    let (x, y, w) = (draws.matrix(700, 6), draws.unit_interval(700), draws.unit_interval(700));
    let root = second_differences(6).to_dense(6);
    let problem = || LeastSquares::new(&x, &y).weights(&w);
    assert_textbook(&least_squares(&x, &y).unwrap(), &x, &y, &[1.0; 700], &(&root * 0.0));
    let ridge = problem().ridge(4.0).ridge(5.0).solve().unwrap();
    assert_textbook(&ridge, &x, &y, &w, &(DMatrix::identity(6, 6) * 3.0));
    for penalized in
        [problem().penalty_root(&root, 9.0), problem().penalty(&root.tr_mul(&root), 9.0)]
    {
        assert_textbook(&penalized.solve().unwrap(), &x, &y, &w, &(&root * 3.0));
    }
}

#[test]
fn a_huge_penalty_leaves_its_null_space_free() {
    let line = Vec::from_iter((0..12).map(|i| 2.0 + f64::from(i)));
    let (identity, root) = (DMatrix::identity(12, 12), second_differences(12).to_dense(12));
    let fit =
        LeastSquares::new(&identity, &line).penalty(&root.tr_mul(&root), 1e20).solve().unwrap();
    assert_close(fit.coefficients().as_slice(), &line, 1e-10);
    assert_close(&[fit.effective_degrees_of_freedom()], &[2.0], 1e-8);
}

#[test]
fn raw_powers_keep_their_digits_in_any_units() {
    for unit in [1.0, 2f64.powi(100), 2f64.powi(-100)] {
        let design = DMatrix::from_fn(21, 6, |i, j| (i as f64 * unit).powi(j as i32));
        let y =
            Vec::from_iter((0..21_i32).map(|i| (0..6).map(|j| f64::from(i.pow(j))).sum::<f64>()));
        let fit = least_squares(&design, &y).unwrap();
        let ones =
            Vec::from_iter(fit.coefficients().iter().zip(0..).map(|(b, j)| b * unit.powi(j)));
        assert_close(&ones, &[1.0; 6], 1e-9);
    }
}

#[test]
fn redundant_columns_are_aliased() {
    let mut draws = Draws::new(2);
    let (independent, y) = (draws.matrix(30, 3), draws.unit_interval(30));
    let design = (&independent * draws.matrix(3, 5)).insert_column(2, 0.0);
    let (fit, plain) =
        (least_squares(&design, &y).unwrap(), least_squares(&independent, &y).unwrap());
    assert_eq!(fit.rank(), 3);
    assert!(
        fit.aliased().contains(&2) && fit.aliased().iter().all(|&j| fit.coefficients()[j] == 0.0)
    );
    let fitted = independent * plain.coefficients();
    assert_close((&design * fit.coefficients()).as_slice(), fitted.as_slice(), 1e-12);
    assert_close(&[fit.residual_variance()], &[plain.residual_variance()], 1e-12);
    let (rows, bounds) = (DMatrix::identity(6, 6), DVector::zeros(6));
    let constrained = LeastSquares::new(&design, &y).subject_to(&rows, &bounds).solve();
    assert!(matches!(constrained, Err(SolveError::Undetermined { .. })));
}

#[test]
fn short_and_empty_designs_have_the_rank_that_they_can() {
    for (rows, columns) in [(0, 0), (0, 3), (3, 0), (2, 5)] {
        let fit = least_squares(&Draws::new(3).matrix(rows, columns), &vec![1.0; rows]).unwrap();
        assert_eq!((fit.rank(), fit.standard_errors().len()), (rows.min(columns), columns));
        assert_eq!(fit.residual_variance().is_nan(), rows <= columns);
    }
}

#[test]
fn blocks_merge_into_the_whole() {
    let mut draws = Draws::new(4);
    let (x, y, w) = (draws.matrix(50, 5), draws.unit_interval(50), draws.unit_interval(50));
    let mut parts = [BlockwiseQr::new(5), BlockwiseQr::new(5)];
    for (part, rows) in [(0, 0..2), (1, 2..3), (0, 3..3), (1, 3..50)] {
        let block = x.rows_range(rows.clone()).into_owned();
        parts[part].add_rows(&block, &y[rows.clone()], Some(&w[rows])).unwrap();
    }
    let ([mut whole, other], root) = (parts, draws.matrix(2, 5));
    whole.merge(&other).unwrap();
    assert_textbook(&whole.solve().unwrap(), &x, &y, &w, &(&root * 0.0));
    assert_textbook(&whole.solve_penalized(&root, 1.0).unwrap(), &x, &y, &w, &root);
    assert!(matches!(whole.merge(&BlockwiseQr::new(4)), Err(SolveError::Mismatch { .. })));
}

#[test]
fn bad_input_is_named_unless_its_weight_is_zero() {
    let (x, y) = (DMatrix::from_column_slice(3, 1, &[1.0, f64::NAN, 1.0]), [1.0, f64::NAN, 3.0]);
    let problem = || LeastSquares::new(&x, &y).weights(&[1.0, 0.0, 1.0]);
    assert_close(&[problem().solve().unwrap().residual_variance()], &[2.0], 1e-14);
    assert_eq!(
        least_squares(&x, &y).unwrap_err(),
        SolveError::NotFinite { what: "design", row: 1 }
    );
    assert!(matches!(least_squares(&x, &y[..2]), Err(SolveError::Mismatch { .. })));
    let negative = problem().weights(&[1.0, 0.0, -1.0]).solve();
    assert_eq!(negative.unwrap_err(), SolveError::BadWeight { row: 2, weight: -1.0 });
    assert!(matches!(problem().ridge(-1.0).solve(), Err(SolveError::BadSetting { .. })));
    let indefinite = problem().penalty(&-DMatrix::identity(1, 1), 1.0).solve();
    assert_eq!(indefinite.unwrap_err(), SolveError::IndefinitePenalty);
}
