use knotwork_core::BandedRows;
use knotwork_solve::{BandedQr, SolveError};

use crate::{Draws, assert_close, assert_textbook, second_differences};

#[test]
fn rows_in_any_order_and_any_part_follow_the_textbook() {
    for width in 1..6 {
        let mut draws = Draws::new(width as u64);
        let (y, w) = (draws.unit_interval(120), draws.unit_interval(120));
        let mut parts = [BandedQr::new(9, width), BandedQr::new(9, width)];
        let mut rows = BandedRows::new(width);
        for row in 0..120 {
            let start = draws.below(9);
            let values = draws.vector(width.min(9 - start));
            rows.push(start, values.as_slice());
            parts[draws.below(2)].add_row(start, values.as_slice(), y[row], w[row]).unwrap();
        }
        let ([mut whole, other], root) = (parts, second_differences(9));
        whole.merge(&other).unwrap();
        let (design, dense_root) = (rows.to_dense(9), root.to_dense(9));
        assert_textbook(&whole.solve().unwrap(), &design, &y, &w, &(&dense_root * 0.0));
        assert_textbook(
            &whole.solve_penalized(&root, 4.0).unwrap(),
            &design,
            &y,
            &w,
            &(dense_root * 2.0),
        );
    }
}

#[test]
fn a_stiff_smoother_of_many_columns_keeps_a_line() {
    let line = Vec::from_iter((0..10_000).map(|i| 1.0 + f64::from(i)));
    let mut problem = BandedQr::new(line.len(), 1);
    line.iter().enumerate().for_each(|(i, &y)| problem.add_row(i, &[1.0], y, 1.0).unwrap());
    let fit = problem.solve_penalized(&second_differences(line.len()), 1e20).unwrap();
    assert_close(fit.coefficients().as_slice(), &line, 1e-7);
    assert_close(&[fit.effective_degrees_of_freedom()], &[2.0], 1e-4);
}

#[test]
fn ties_determine_no_more_than_one_row_does() {
    let mut problem = BandedQr::new(4, 2);
    (1..500).for_each(|i| problem.add_row(0, &[0.3, 0.7], 1.0, f64::from(i)).unwrap());
    assert_eq!(problem.solve().unwrap_err(), SolveError::Undetermined { column: 1 });
    let penalized = problem.solve_penalized(&second_differences(4), 1e12);
    assert_eq!(penalized.unwrap_err(), SolveError::Undetermined { column: 3 });
}

#[test]
fn rows_that_do_not_fit_are_refused() {
    let mut problem = BandedQr::new(4, 2);
    for (start, length) in [(0, 3), (3, 2), (4, 1), (usize::MAX, 1)] {
        let added = problem.add_row(start, &vec![1.0; length], 1.0, 1.0);
        assert_eq!(added, Err(SolveError::OutsideBand { start }));
    }
    assert!(matches!(problem.add_row(0, &[f64::NAN], 1.0, 1.0), Err(SolveError::NotFinite { .. })));
    let too_long = problem.solve_penalized(&second_differences(5), 1.0);
    assert_eq!(too_long.unwrap_err(), SolveError::OutsideBand { start: 2 });
}
