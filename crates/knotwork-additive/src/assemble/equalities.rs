//! A term's exact constraints, as rows on its coefficients.

use knotwork_constraints::{ConstraintError, Constraints, NullSpace, null_space};
use knotwork_core::Basis;
use nalgebra::{DMatrix, DVector};

use crate::error::{InTerm, Result};
use crate::{Constraint, GamError};

/// Equations rows·c = right on a local basis's coefficients c, each with its name.
pub(super) struct Equalities {
    rows: DMatrix<f64>,
    right: DVector<f64>,
    names: Vec<String>,
}

impl Equalities {
    /// No equations, on a basis of some dimension.
    pub fn none(dimension: usize) -> Self {
        Self { rows: DMatrix::zeros(0, dimension), right: DVector::zeros(0), names: Vec::new() }
    }

    pub fn new(basis: &dyn Basis, constraints: &[Constraint]) -> Self {
        let builder =
            constraints.iter().fold(Constraints::on(basis), |builder, rule| match *rule {
                Constraint::Value(x, value) => builder.value(x, value),
                Constraint::Slope(x, value) => builder.slope(x, value),
                Constraint::Curvature(x, value) => builder.curvature(x, value),
                Constraint::Integral(from, to, value) => builder.integral(from, to, value),
            });
        let (rows, right) = builder.matrix();
        Self { rows, right, names: constraints.iter().map(Constraint::to_string).collect() }
    }

    /// Adds the equation row·c = 0.
    pub fn with_zero(mut self, row: &DVector<f64>, name: &str) -> Self {
        let count = self.names.len();
        self.rows = self.rows.insert_row(count, 0.0);
        self.rows.set_row(count, &row.transpose());
        self.right = self.right.push(0.0);
        self.names.push(name.to_owned());
        self
    }

    /// The rows on coefficients β, where c = transform·β.
    pub fn on(&self, transform: &DMatrix<f64>) -> DMatrix<f64> {
        without_cancelled_rows(&self.rows, transform)
    }

    /// The coefficients that meet the equations.
    pub fn solve(&self, transform: &DMatrix<f64>, term: &str) -> Result<NullSpace> {
        match null_space(&self.on(transform), &self.right) {
            Err(ConstraintError::Contradictory { rows, .. }) => {
                let names = rows.iter().map(|&row| self.names[row].clone()).collect();
                let clash = ConstraintError::Contradictory { rows, names };
                Err(GamError::term(term, format!("cannot be fitted: {clash}")))
            }
            Ok(space) if space.basis.ncols() == 0 => Err(GamError::term(
                term,
                "has no freedom left under its constraints; use a larger basis",
            )),
            other => other.in_term(term),
        }
    }
}

/// rows·transform, with a row that is only rounding error set to zero: it states something that the
/// basis already meets, such as zero curvature at a natural end.
pub(super) fn without_cancelled_rows(
    rows: &DMatrix<f64>,
    transform: &DMatrix<f64>,
) -> DMatrix<f64> {
    let mut product = knotwork_dense::product(rows, transform);
    let sizes = knotwork_dense::product(&rows.abs(), &transform.abs());
    for (mut row, size) in product.row_iter_mut().zip(sizes.row_iter()) {
        if row.norm() <= 1e-11 * size.norm() {
            row.fill(0.0);
        }
    }
    product
}
