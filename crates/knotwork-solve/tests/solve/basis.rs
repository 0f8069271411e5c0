use knotwork_core::{Basis, RowBlock};
use knotwork_solve::{BasisLeastSquares, SolveError, least_squares, least_squares_on};
use nalgebra::DMatrix;

use crate::{Draws, assert_close, assert_textbook, second_differences};

/// Cubic B-splines on equal spans of [0, 1], whose four values are `stride` columns apart.
struct Cubics {
    spans: usize,
    stride: usize,
}

impl Cubics {
    fn local(&self, x: f64) -> (usize, [f64; 4]) {
        let span = ((x * self.spans as f64) as usize).min(self.spans - 1);
        let t = x * self.spans as f64 - span as f64;
        let inner = |t: f64| 4.0 + t * t * (3.0 * t - 6.0);
        (span, [(1.0 - t).powi(3), inner(t), inner(1.0 - t), t.powi(3)].map(|value| value / 6.0))
    }

    fn design(&self, x: &[f64]) -> DMatrix<f64> {
        let mut columns = DMatrix::zeros(self.dimension(), x.len());
        for (mut column, &x) in columns.column_iter_mut().zip(x) {
            self.values(&[x], column.as_mut_slice());
        }
        columns.transpose()
    }
}

impl Basis for Cubics {
    fn dimension(&self) -> usize {
        self.spans + 3 * self.stride
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        let (span, values) = self.local(point[0]);
        out.fill(0.0);
        self.offsets().iter().zip(values).for_each(|(offset, value)| out[span + offset] = value);
    }

    fn offsets(&self) -> Vec<usize> {
        (0..4).map(|i| i * self.stride).collect()
    }

    fn fill(&self, inputs: &[&[f64]], block: &mut RowBlock) {
        let (starts, rows) = block.reshape(inputs[0].len(), 4);
        for ((start, row), &x) in starts.iter_mut().zip(rows.as_chunks_mut().0).zip(inputs[0]) {
            let (span, values) = self.local(x);
            (*start, *row) = (span as u32, values);
        }
    }
}

const SPLINES: Cubics = Cubics { spans: 7, stride: 1 };

#[test]
fn dense_local_and_spread_bases_follow_the_textbook() {
    for (spans, stride, reach) in [(1, 1, 1.0), (7, 1, 1.0), (7, 2, 1.0), (7, 2, 0.87)] {
        let (basis, mut draws) = (Cubics { spans, stride }, Draws::new(1));
        let x = Vec::from_iter(draws.unit_interval(700).iter().map(|x| x * reach));
        let (mut y, mut w) = (draws.unit_interval(700), draws.unit_interval(700));
        (y[300], w[300]) = (1e300, 0.0);
        let (root, inputs) = (second_differences(basis.dimension()), [&x[..]]);
        let problem = BasisLeastSquares::new(&basis, &inputs, &y).weights(&w);
        let fit = problem.penalty_root(&root, 4.0).solve().unwrap();
        assert_textbook(&fit, &basis.design(&x), &y, &w, &(root.to_dense(basis.dimension()) * 2.0));
    }
}

#[test]
fn nearly_dependent_functions_keep_the_digits_of_qr() {
    let basis = Cubics { spans: 2, stride: 1 };
    let x = Vec::from_iter(Draws::new(2).unit_interval(300).iter().map(|x| 0.495 + 0.01 * x));
    let truth = nalgebra::DVector::from_vec(vec![1.0, -2.0, 3.0, 0.5, 2.0]);
    let fit = least_squares_on(&basis, &x, (basis.design(&x) * &truth).as_slice()).unwrap();
    assert_close(fit.coefficients().as_slice(), truth.as_slice(), 1e-7);
}

#[test]
fn a_nearly_exact_fit_keeps_its_residuals() {
    let mut draws = Draws::new(3);
    let x = draws.unit_interval(400);
    let y = Vec::from_iter(draws.unit_interval(400).iter().map(|noise| 1e8 + noise));
    let (fit, dense) = (least_squares_on(&SPLINES, &x, &y), least_squares(&SPLINES.design(&x), &y));
    assert_close(&[fit.unwrap().residual_variance()], &[dense.unwrap().residual_variance()], 1e-7);
}

#[test]
fn chunks_merge_to_the_same_bits_on_any_number_of_threads() {
    let mut draws = Draws::new(4);
    let x = draws.unit_interval(70_000);
    let y = Vec::from_iter(x.iter().zip(draws.unit_interval(70_000)).map(|(x, u)| x + 0.1 * u));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| least_squares_on(&SPLINES, &x, &y).unwrap())
    });
    assert_eq!(one.coefficients(), three.coefficients());
    // The noise is uniform on [0, 0.1], and the coefficients of x are the knots.
    let line = Vec::from_iter((-1..9).map(|knot| f64::from(knot) / 7.0 + 0.05));
    assert_close(one.coefficients().as_slice(), &line, 0.02);
    assert_close(&[one.residual_variance()], &[0.01 / 12.0], 0.02);
}

#[test]
fn empty_spans_and_bad_rows_are_named() {
    let mut x = Draws::new(5).unit_interval(600);
    let (y, low) = (x.clone(), Vec::from_iter(x.iter().map(|x| 0.8 * x)));
    assert_eq!(
        least_squares_on(&SPLINES, &low, &y).unwrap_err(),
        SolveError::Undetermined { column: 9 }
    );
    assert_eq!(
        least_squares_on(&SPLINES, &[], &[]).unwrap_err(),
        SolveError::Undetermined { column: 0 }
    );
    for (bad, what) in [(f64::NAN, "input"), (1e200, "design")] {
        x[400] = bad;
        let error = least_squares_on(&SPLINES, &x, &y).unwrap_err();
        assert_eq!(error, SolveError::NotFinite { what, row: 400 });
    }
}
