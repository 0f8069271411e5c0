//! Smoothing splines against the normal equations in 32 digits.

use std::ops::{Index, IndexMut};

use knotwork_core::BlockMatrix;
use nalgebra::DVector;

use crate::double_double::Wide;
use crate::problems::{Problem, random_matrix};

/// A symmetric band followed by two full rows, which stand for the dense coefficients.
struct Arrow(Vec<[Wide; 6]>);

impl Arrow {
    fn zeros(size: usize) -> Self {
        Self(vec![Default::default(); size])
    }

    /// The rows under the diagonal in column j.
    fn below(&self, j: usize) -> Vec<usize> {
        let q = self.0.len() - 2;
        (j + 1..q.min(j + 4)).chain(q.max(j + 1)..q + 2).collect()
    }

    fn slot(&self, i: usize, j: usize) -> usize {
        i.max(j).checked_sub(self.0.len() - 2).map_or(i.abs_diff(j), |dense| 4 + dense)
    }
}

impl Index<(usize, usize)> for Arrow {
    type Output = Wide;

    fn index(&self, (i, j): (usize, usize)) -> &Wide {
        &self.0[i.min(j)][self.slot(i, j)]
    }
}

impl IndexMut<(usize, usize)> for Arrow {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut Wide {
        let slot = self.slot(i, j);
        &mut self.0[i.min(j)][slot]
    }
}

/// H = LDLᵀ, with D on the diagonal of L.
struct Oracle(Arrow);

impl Oracle {
    fn new(problem: &Problem) -> Self {
        let size = problem.gram.size();
        let mut h = Arrow::zeros(size);
        for j in 0..size {
            for i in h.below(j).into_iter().chain([j]) {
                h[(i, j)] = gram_entry(&problem.gram, i, j);
            }
        }
        let (lambda, _, root) = problem.penalty().banded[0];
        for (start, row) in root.iter() {
            for (i, &a) in (start..size - 2).zip(row) {
                for (j, &b) in (start..=i).zip(row) {
                    h[(i, j)] = h[(i, j)] + Wide::from(lambda) * a.into() * b.into();
                }
            }
        }
        for j in 0..size {
            let below = h.below(j);
            for (done, &k) in below.iter().enumerate() {
                let multiplier = h[(k, j)] / h[(j, j)];
                below[done..].iter().for_each(|&i| h[(i, k)] = h[(i, k)] - h[(i, j)] * multiplier);
                h[(k, j)] = multiplier;
            }
        }
        Self(h)
    }

    fn log_determinant(&self) -> f64 {
        (0..self.0.0.len()).fold(Wide::default(), |sum, j| sum + self.0[(j, j)].0.ln().into()).0
    }

    fn solve(&self, rhs: &DVector<f64>) -> DVector<f64> {
        let (l, size) = (&self.0, rhs.len());
        let mut x: Vec<Wide> = rhs.iter().map(|&value| value.into()).collect();
        x.rotate_left(2);
        for j in 0..size {
            l.below(j).into_iter().for_each(|i| x[i] = x[i] - l[(i, j)] * x[j]);
        }
        for j in (0..size).rev() {
            x[j] = l.below(j).into_iter().fold(x[j] / l[(j, j)], |sum, i| sum - l[(i, j)] * x[i]);
        }
        x.rotate_right(2);
        DVector::from_fn(size, |j, _| x[j].0)
    }

    /// tr(H⁻¹G).
    fn degrees_of_freedom(&self, gram: &BlockMatrix) -> f64 {
        let (l, mut inverse, mut trace) = (&self.0, Arrow::zeros(gram.size()), Wide::default());
        for j in (0..gram.size()).rev() {
            let below = l.below(j);
            inverse[(j, j)] = Wide::from(1.0) / l[(j, j)];
            for &i in below.iter().chain([&j]) {
                for &k in &below {
                    inverse[(i, j)] = inverse[(i, j)] - l[(k, j)] * inverse[(i, k)];
                }
                let copies = if i == j { 1.0 } else { 2.0 };
                trace = trace + inverse[(i, j)] * gram_entry(gram, i, j) * copies.into();
            }
        }
        trace.0
    }
}

/// An entry of G with its two dense coefficients moved to the end.
fn gram_entry(gram: &BlockMatrix, i: usize, j: usize) -> Wide {
    gram.get((i + 2) % gram.size(), (j + 2) % gram.size()).unwrap_or(0.0).into()
}

fn random_knots(count: usize) -> Vec<f64> {
    let mut knots: Vec<f64> = random_matrix(count, 1, 7).iter().map(|x| x / 2.0).collect();
    knots.sort_by(f64::total_cmp);
    knots
}

/// The true degrees of freedom; and the errors in them, in log |H| and in the fitted values.
fn errors(problem: &Problem) -> (f64, [f64; 3]) {
    let (gram, oracle) = (&problem.gram, Oracle::new(problem));
    let factor = problem.factor().unwrap();
    let terms = factor.inverse(gram).entrywise(gram);
    let trace = terms.times(&DVector::repeat(gram.size(), 1.0)).sum();
    let expected = oracle.degrees_of_freedom(gram);

    let noise = random_matrix(gram.size(), 1, 8);
    let signal = |j: usize| (9.0 * j as f64 / gram.size() as f64).sin() + noise[j];
    let rhs = gram.times(&DVector::from_fn(gram.size(), |j, _| signal(j)));
    let gap = factor.solve_vector(&rhs) - oracle.solve(&rhs);
    let fitted = (gap.dot(&gram.times(&gap)).abs() / gram.size() as f64).sqrt();
    let determinant = factor.log_determinant() - oracle.log_determinant();
    (expected, [(trace / expected - 1.0).abs(), determinant.abs(), fitted])
}

#[test]
fn random_knots_are_accurate_from_interpolation_to_a_line() {
    let mut problem = Problem::spline(&random_knots(3000), 0.0);
    let mut degrees = Vec::new();
    for lambda in [1e-15, 1e-10, 1e-5, 1.0, 1e5] {
        problem.lambdas[0] = lambda;
        let (expected, errors) = errors(&problem);
        assert!(errors.iter().all(|&error| error < 1e-6), "λ = {lambda:e}: {errors:?}");
        degrees.push(expected);
    }
    assert!(degrees[0] > 2700.0 && degrees[4] < 2.001, "{degrees:?}");
}

#[test]
fn a_smoother_may_span_tens_of_thousands_of_knots() {
    let (degrees, errors) = errors(&Problem::spline(&random_knots(30_000), 30.0));
    assert!((2.5..4.0).contains(&degrees), "{degrees}");
    assert!(errors.iter().all(|&error| error < 1e-6), "{errors:?}");
}
