use knotwork_dense::{PivotedQr, product, qr_triangle};
use knotwork_solve::{ConstrainedSolution, LeastSquares, SolveError, minimise_quadratic};
use nalgebra::{DMatrix, DVector};

use crate::{Draws, assert_close, second_differences};

const SEEDS: u64 = 150;

#[derive(Clone)]
struct Problem {
    root: DMatrix<f64>,
    free: DVector<f64>,
    rows: DMatrix<f64>,
    bounds: DVector<f64>,
}

impl Problem {
    /// A feasible problem in which many rows, some repeated, opposed or summed, meet in one point.
    fn degenerate(draws: &mut Draws, condition: f64) -> Self {
        let size = 1 + draws.below(12);
        let count = 1 + draws.below(4 * size);
        let mut rows = draws.matrix(count, size);
        if draws.below(2) == 0 {
            rows.apply(|entry| *entry = entry.round());
        }
        for i in 1..count {
            let (first, second) = (rows.row(draws.below(i)), rows.row(draws.below(i)));
            let choices = [first * 3.0, -first, first + second];
            if let Some(row) = choices.get(draws.below(6)) {
                rows.set_row(i, row);
            }
        }
        let slack = draws.vector(count).map(|slack| slack.max(0.0));
        let bounds = &rows * draws.vector(size) * draws.below(3) as f64 - slack;
        Self { root: root(draws, size, condition), free: draws.vector(size) * 5.0, rows, bounds }
    }

    fn solve(&self) -> Result<ConstrainedSolution, SolveError> {
        minimise_quadratic(&self.root, &self.free, &self.rows, &self.bounds)
    }

    fn only(&self, kept: &[usize]) -> Self {
        Self {
            rows: self.rows.select_rows(kept),
            bounds: self.bounds.select_rows(kept),
            ..self.clone()
        }
    }

    /// The Karush-Kuhn-Tucker conditions, which are sufficient for a convex problem.
    #[track_caller]
    fn assert_optimal(&self, seed: u64) {
        let ConstrainedSolution { coefficients, active, multipliers } =
            self.solve().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let slack = &self.rows * &coefficients - &self.bounds;
        for (i, row) in self.rows.row_iter().enumerate() {
            let rounding = 1e-12 * row.norm() * coefficients.norm();
            assert!(slack[i] >= -rounding, "seed {seed}: row {i} is short by {:e}", slack[i]);
            assert!(multipliers[i] >= 0.0);
            assert!(if active.contains(&i) { slack[i] <= rounding } else { multipliers[i] == 0.0 });
        }
        let gradient = self.root.tr_mul(&(&self.root * (&coefficients - &self.free)));
        let error = (gradient - self.rows.tr_mul(&multipliers)).norm();
        let pull = self.root.norm_squared() * (coefficients.norm() + self.free.norm());
        let scale = pull + self.rows.abs().tr_mul(&multipliers).norm();
        assert!(error <= 1e-13 * scale, "seed {seed}: the gradient is off by {:e}", error / scale);
    }
}

/// The root of a Hessian of the given condition, along the axes or in random directions.
fn root(draws: &mut Draws, size: usize, condition: f64) -> DMatrix<f64> {
    let scales =
        DVector::from_fn(size, |i, _| condition.powf(0.5 * i as f64 / (size.max(2) - 1) as f64));
    let diagonal = DMatrix::from_diagonal(&scales);
    match draws.below(2) {
        0 => diagonal,
        _ => qr_triangle(product(&diagonal, &PivotedQr::new(draws.matrix(size, size)).full_q())),
    }
}

#[test]
fn degenerate_problems_meet_the_optimality_conditions() {
    for seed in 0..SEEDS {
        for condition in [1.0, 1e6, 1e16] {
            Problem::degenerate(&mut Draws::new(seed), condition).assert_optimal(seed);
        }
    }
}

#[test]
fn a_contradiction_is_named_with_no_row_to_spare() {
    for seed in 0..SEEDS {
        let mut draws = Draws::new(seed);
        let mut problem = Problem::degenerate(&mut draws, [1.0, 1e16][seed as usize % 2]);
        let mix = draws.vector(problem.bounds.len()).map(|weight| weight.round().max(0.0));
        let (opposed, bound) = (-mix.tr_mul(&problem.rows), 0.1 - mix.dot(&problem.bounds));
        problem.rows = problem.rows.insert_row(0, 0.0);
        problem.rows.set_row(0, &opposed);
        problem.bounds = problem.bounds.insert_row(0, bound);
        let Err(SolveError::Infeasible { rows }) = problem.solve() else {
            panic!("seed {seed}: {:?}", problem.solve());
        };
        assert!(rows.contains(&0), "seed {seed}");
        assert!(
            matches!(problem.only(&rows).solve(), Err(SolveError::Infeasible { .. })),
            "seed {seed}"
        );
        problem.only(&rows[1..]).assert_optimal(seed);
    }
}

fn rises(size: usize) -> DMatrix<f64> {
    DMatrix::from_fn(size - 1, size, |i, j| f64::from(j == i + 1) - f64::from(j == i))
}

#[test]
fn isotonic_regression_equals_the_max_min_formula() {
    let y = Vec::from_iter(
        Draws::new(1).unit_interval(30).iter().zip(0..).map(|(u, i)| u + 0.02 * f64::from(i)),
    );
    let mean = |from: usize, to: usize| y[from..=to].iter().sum::<f64>() / (to - from + 1) as f64;
    let lowest = |from, i| (i..30).map(|to| mean(from, to)).fold(f64::MAX, f64::min);
    let expected = (0..30).map(|i| (0..=i).map(|from| lowest(from, i)).fold(f64::MIN, f64::max));
    let (design, rows, bounds) = (DMatrix::identity(30, 30), rises(30), DVector::zeros(29));
    let fit = LeastSquares::new(&design, &y).subject_to(&rows, &bounds).solve().unwrap();
    assert_close(fit.coefficients().as_slice(), &Vec::from_iter(expected), 1e-14);
}

#[test]
fn a_stiff_rising_curve_through_falling_data_is_their_mean() {
    let y = Vec::from_iter((0..20).map(|i| -f64::from(i * i)));
    let (design, rows, bounds) = (DMatrix::identity(20, 20), rises(20), DVector::zeros(19));
    let root = second_differences(20).to_dense(20);
    for lambda in [1.0, 1e8, 1e16, 1e20] {
        let problem = LeastSquares::new(&design, &y).penalty_root(&root, lambda);
        let fit = problem.subject_to(&rows, &bounds).solve().unwrap();
        assert_close(fit.coefficients().as_slice(), &[-123.5; 20], 1e-9);
    }
}

#[test]
fn a_feasible_start_is_kept_and_bad_input_refused() {
    let mut problem = Problem::degenerate(&mut Draws::new(1), 1e6);
    problem.bounds = (&problem.rows * &problem.free).add_scalar(-1.0);
    assert_eq!(problem.solve().unwrap().coefficients, problem.free);
    problem.bounds[0] = f64::NAN;
    assert_eq!(problem.solve(), Err(SolveError::NotFinite { what: "bounds", row: 0 }));
    problem.root[(0, 0)] = 0.0;
    assert_eq!(problem.solve(), Err(SolveError::Undetermined { column: 0 }));
}
