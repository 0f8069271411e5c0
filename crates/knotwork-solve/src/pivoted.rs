//! Solving a reduced problem by column-scaled, pivoted QR.

use knotwork_dense::{PivotedQr, invert_upper, product, solve_upper};
use nalgebra::{DMatrix, DVector};

use crate::fit::Precision;
use crate::geometry::length;
use crate::{BlockwiseQr, Fit, SolveError, checks, minimise_quadratic};

/// A column is redundant if less than this share of its length lies outside the others' span.
///
/// Rounding leaves about 1e-15 of an exact copy, and NIST's Filip problem needs 1e-9 kept.
pub(crate) const RANK_TOLERANCE: f64 = 1e-12;

/// The data's triangle under the penalties' roots, factorized on the columns that they determine.
pub(crate) struct PivotedProblem<'a> {
    data: &'a BlockwiseQr,
    penalized: bool,
    /// The columns in the order of the pivots, aliased ones last.
    order: Vec<usize>,
    /// U with UᵀU = XᵀWX + S on the leading columns of `order`.
    root: DMatrix<f64>,
    /// The free minimiser on those columns.
    solution: DVector<f64>,
}

impl<'a> PivotedProblem<'a> {
    pub(crate) fn new(
        data: &'a BlockwiseQr,
        penalty_roots: &[DMatrix<f64>],
        tolerance: f64,
    ) -> Result<Self, SolveError> {
        let (mut stacked, mut target) = stack(data, penalty_roots)?;
        // Powers of two scale exactly, and make the rank independent of the columns' units.
        let mut scales = Vec::new();
        for mut column in stacked.column_iter_mut() {
            scales.push(length(column.as_slice()).max(f64::MIN_POSITIVE).log2().floor().exp2());
            column /= scales[scales.len() - 1];
        }
        let qr = PivotedQr::new(stacked);
        let (rank, order) = (qr.rank(tolerance), qr.permutation().to_vec());
        let mut root = qr.r().resize(rank, rank, 0.0);
        root.column_iter_mut().zip(&order).for_each(|(mut column, &j)| column *= scales[j]);
        qr.apply_q_transposed(&mut target);
        let mut solution = target.resize_vertically(rank, 0.0);
        solve_upper(&root, &mut solution);
        let solution = solution.column(0).into_owned();
        Ok(Self { data, penalized: !penalty_roots.is_empty(), order, root, solution })
    }

    pub(crate) fn fit(&self) -> Result<Fit, SolveError> {
        self.fit_at(&self.solution, Vec::new())
    }

    /// The fit under `rows` β ≥ `bounds`.
    pub(crate) fn fit_subject_to(
        &self,
        rows: &DMatrix<f64>,
        bounds: &DVector<f64>,
    ) -> Result<Fit, SolveError> {
        checks::count("columns of the constraints", rows.ncols(), self.order.len())?;
        // Holding an aliased coefficient at zero would be one more constraint, and unasked for.
        if let Some(&column) = self.order.get(self.solution.len()) {
            return Err(SolveError::Undetermined { column });
        }
        let rows = DMatrix::from_fn(rows.nrows(), rows.ncols(), |i, j| rows[(i, self.order[j])]);
        let constrained = minimise_quadratic(&self.root, &self.solution, &rows, bounds)?;
        self.fit_at(&constrained.coefficients, constrained.active)
    }

    fn fit_at(&self, solution: &DVector<f64>, active: Vec<usize>) -> Result<Fit, SolveError> {
        let (columns, rank) = (self.order.len(), solution.len());
        let mut coefficients = DVector::zeros(columns);
        let mut inverse_root = DMatrix::zeros(columns, rank);
        let inverse = invert_upper(&self.root);
        for (i, &column) in self.order[..rank].iter().enumerate() {
            coefficients[column] = solution[i];
            inverse_root.set_row(column, &inverse.row(i));
        }
        let mut aliased = self.order[rank..].to_vec();
        aliased.sort_unstable();
        let design = self.data.triangle.columns(0, columns).into_owned();
        let residuals = self.data.triangle.column(columns) - &design * &coefficients;
        let degrees_of_freedom = if self.penalized {
            product(&design, &inverse_root).norm_squared()
        } else {
            rank as f64
        };
        let fit = Fit {
            coefficients,
            precision: Precision::InverseRoot(inverse_root),
            aliased,
            active,
            rows: self.data.rows,
            degrees_of_freedom,
            residual_sum_of_squares: residuals.norm_squared(),
        };
        fit.checked()
    }
}

/// The matrix and the right-hand side. Penalties go first, because Householder QR keeps the digits
/// of small rows only below the large ones (Powell and Reid 1969).
fn stack(
    data: &BlockwiseQr,
    penalty_roots: &[DMatrix<f64>],
) -> Result<(DMatrix<f64>, DMatrix<f64>), SolveError> {
    if !checks::all_finite(data.triangle.as_slice()) {
        return Err(SolveError::Overflow);
    }
    let columns = data.columns();
    let penalty_rows = penalty_roots.iter().map(DMatrix::nrows).sum();
    let mut stacked = data.triangle.clone().insert_rows(0, penalty_rows, 0.0);
    let mut first = 0;
    for root in penalty_roots {
        checks::count("columns of the penalty", root.ncols(), columns)?;
        checks::finite_matrix("penalty", root)?;
        stacked.view_mut((first, 0), root.shape()).copy_from(root);
        first += root.nrows();
    }
    Ok((stacked.columns(0, columns).into_owned(), stacked.columns(columns, 1).into_owned()))
}
