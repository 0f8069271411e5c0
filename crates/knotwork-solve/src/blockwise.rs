//! QR of rows that arrive in blocks.

use std::ops::Range;

use knotwork_dense::qr_triangle;
use nalgebra::DMatrix;

use crate::checks::{self, Weights};
use crate::chunks::{split, summarize};
use crate::pivoted::{PivotedProblem, RANK_TOLERANCE};
use crate::{Fit, SolveError};

/// A least-squares problem of any number of rows, held in one small triangle.
///
/// Blocks may come from files, threads or machines and merge in any grouping, with the accuracy of
/// one QR factorization (Demmel, Grigori, Hoemmen and Langou 2012).
///
/// ```
/// use knotwork_solve::BlockwiseQr;
/// use nalgebra::DMatrix;
///
/// let (mut first, mut second) = (BlockwiseQr::new(2), BlockwiseQr::new(2));
/// first.add_rows(&DMatrix::from_row_slice(2, 2, &[1.0, 0.0, 1.0, 1.0]), &[1.0, 3.0], None)?;
/// second.add_rows(&DMatrix::from_row_slice(1, 2, &[1.0, 2.0]), &[5.0], None)?;
/// first.merge(&second)?;
/// assert!((first.solve()?.coefficients()[1] - 2.0).abs() < 1e-12);
/// # Ok::<(), knotwork_solve::SolveError>(())
/// ```
#[derive(Clone, Debug)]
pub struct BlockwiseQr {
    /// R of √W [X y].
    pub(crate) triangle: DMatrix<f64>,
    pub(crate) rows: usize,
}

impl BlockwiseQr {
    /// A problem with no rows yet.
    pub fn new(columns: usize) -> Self {
        Self { triangle: DMatrix::zeros(columns + 1, columns + 1), rows: 0 }
    }

    /// The number of coefficients.
    pub fn columns(&self) -> usize {
        self.triangle.ncols() - 1
    }

    /// Adds a block of rows. It is efficient from about as many rows as columns on.
    ///
    /// # Errors
    ///
    /// If the sizes disagree, a weight is negative, or a value is not finite. Nothing is added then.
    pub fn add_rows(
        &mut self,
        design: &DMatrix<f64>,
        response: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<(), SolveError> {
        let (rows, columns) = design.shape();
        checks::count("columns of the design", columns, self.columns())?;
        checks::count("responses", response.len(), rows)?;
        let weights = Weights::new(weights, rows)?;
        let column = |j: usize| match j < columns {
            true => ("design", &design.as_slice()[j * rows..][..rows]),
            false => ("response", response),
        };
        let reduce = |chunk| {
            let mut part = Self::new(columns);
            for tile in split(chunk, Self::tile_rows(columns)) {
                for (what, values) in (0..=columns).map(column) {
                    weights.check_finite(what, values, tile.clone())?;
                }
                part.add_tile(tile, weights, |row, j| column(j).1[row]);
            }
            Ok(part)
        };
        self.absorb(&summarize(rows, columns, reduce, Self::absorb)?);
        Ok(())
    }

    /// Adds the rows of another problem.
    ///
    /// # Errors
    ///
    /// If the two differ in their number of columns.
    pub fn merge(&mut self, other: &Self) -> Result<(), SolveError> {
        checks::count("columns", other.columns(), self.columns())?;
        self.absorb(other);
        Ok(())
    }

    /// The least-squares fit to the rows so far. Redundant columns are [aliased](Fit::aliased).
    ///
    /// # Errors
    ///
    /// [`SolveError::Overflow`].
    pub fn solve(&self) -> Result<Fit, SolveError> {
        PivotedProblem::new(self, &[], RANK_TOLERANCE)?.fit()
    }

    /// The fit with the penalty λ‖`root` β‖².
    ///
    /// # Errors
    ///
    /// If the root has other columns, λ is negative, or a value is not finite.
    pub fn solve_penalized(
        &self,
        root: &DMatrix<f64>,
        smoothing_parameter: f64,
    ) -> Result<Fit, SolveError> {
        let root = root * checks::root_factor(smoothing_parameter)?;
        PivotedProblem::new(self, &[root], RANK_TOLERANCE)?.fit()
    }

    /// Rows that stay in the cache, yet outnumber those of the triangle that they are stacked under.
    pub(crate) fn tile_rows(columns: usize) -> usize {
        (4 * columns).max(512)
    }

    /// Adds checked rows, given by the entries of [X y].
    pub(crate) fn add_tile(
        &mut self,
        rows: Range<usize>,
        weights: Weights,
        entry: impl Fn(usize, usize) -> f64,
    ) {
        let used = rows.map(|row| (row, weights.of(row).sqrt())).filter(|&(_, root)| root > 0.0);
        let used: Vec<_> = used.collect();
        let size = self.triangle.nrows();
        let mut stacked = Vec::with_capacity((size + used.len()) * size);
        for (j, column) in self.triangle.as_slice().chunks(size).enumerate() {
            stacked.extend_from_slice(column);
            stacked.extend(used.iter().map(|&(row, root)| root * entry(row, j)));
        }
        self.triangle = qr_triangle(DMatrix::from_vec(size + used.len(), size, stacked));
        self.rows += used.len();
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        let rows = self.rows + other.rows;
        if self.rows == 0 {
            self.triangle.copy_from(&other.triangle);
        } else {
            self.add_tile(0..other.triangle.nrows(), Weights::default(), |i, j| {
                other.triangle[(i, j)]
            });
        }
        self.rows = rows;
    }
}
