//! Least squares on a basis, without its design matrix.

mod sums;
mod tiles;

use knotwork_core::{BandedRows, Basis};

use self::tiles::{Sample, Tile};
use crate::banded::{BandedTriangle, check_root};
use crate::{BandedQr, BlockwiseQr, Fit, SolveError};

/// Rows whose values stay in the first-level cache between being written and being summed.
const TILE_ROWS: usize = 256;

/// The combination of a one-input basis that is closest to `y` at `x`, which may be in any order.
///
/// [`BasisLeastSquares`] has the method and the options.
///
/// # Errors
///
/// As [`BasisLeastSquares::solve`].
pub fn least_squares_on(basis: &dyn Basis, x: &[f64], y: &[f64]) -> Result<Fit, SolveError> {
    BasisLeastSquares::new(basis, &[x], y).solve()
}

/// A least-squares problem on any [`Basis`], whose design matrix is never stored.
///
/// Rows are evaluated in small tiles, in parallel, with the same bits for any number of threads. A
/// local basis costs time linear in both its rows and its functions: it goes through banded sums of
/// squares where these lose under three digits, and through [`BandedQr`] otherwise. Any other basis
/// goes through [`BlockwiseQr`].
#[derive(Clone, Copy)]
#[must_use]
pub struct BasisLeastSquares<'a> {
    basis: &'a dyn Basis,
    inputs: &'a [&'a [f64]],
    response: &'a [f64],
    weights: Option<&'a [f64]>,
    penalty: Option<(&'a BandedRows, f64)>,
}

impl<'a> BasisLeastSquares<'a> {
    /// The problem with equal weights and no penalty, from one slice per input of the basis.
    pub fn new(basis: &'a dyn Basis, inputs: &'a [&'a [f64]], response: &'a [f64]) -> Self {
        Self { basis, inputs, response, weights: None, penalty: None }
    }

    /// Sets one weight per row. A row of weight zero counts for nothing, whatever it holds.
    pub fn weights(self, weights: &'a [f64]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Sets the penalty λ‖`root` β‖².
    pub fn penalty_root(self, root: &'a BandedRows, smoothing_parameter: f64) -> Self {
        Self { penalty: Some((root, smoothing_parameter)), ..self }
    }

    /// Solves the problem.
    ///
    /// # Errors
    ///
    /// [`SolveError::Undetermined`] if the data leave a function free, as a span with no rows does.
    /// Also if the sizes disagree, a value is not finite, or a weight or λ is negative.
    pub fn solve(&self) -> Result<Fit, SolveError> {
        let sample = Sample::new(self.basis, self.inputs, self.response, self.weights)?;
        if sample.offsets.len() == self.basis.dimension() {
            return self.solve_dense(&sample);
        }
        let triangle = match sums::triangle(&sample)? {
            Some(triangle) => triangle,
            None => rotated_triangle(&sample)?,
        };
        triangle.fit(sample.weights.used(0..self.response.len()), self.penalty)
    }

    fn solve_dense(&self, sample: &Sample) -> Result<Fit, SolveError> {
        let columns = self.basis.dimension();
        let add = |problem: &mut BlockwiseQr, tile: &Tile| {
            tile.check_values()?;
            let (first, values) = (tile.rows.start, tile.block.values());
            problem.add_tile(tile.rows.clone(), tile.weights, |row, j| {
                if j < columns { values[(row - first) * columns + j] } else { sample.response[row] }
            });
            Ok(())
        };
        let (tile_rows, empty) = (BlockwiseQr::tile_rows(columns), BlockwiseQr::new(columns));
        let problem = sample.pass(tile_rows, empty, add, BlockwiseQr::absorb)?;
        let fit = match self.penalty {
            Some((root, smoothing_parameter)) => {
                check_root(root, columns)?;
                problem.solve_penalized(&root.to_dense(columns), smoothing_parameter)?
            }
            None => problem.solve()?,
        };
        match fit.aliased().first() {
            Some(&column) => Err(SolveError::Undetermined { column }),
            None => Ok(fit),
        }
    }
}

fn rotated_triangle(sample: &Sample) -> Result<BandedTriangle, SolveError> {
    let add = |problem: &mut BandedQr, tile: &Tile| {
        tile.check_values()?;
        for (start, values, response, weight) in tile.iter() {
            problem.add_checked_row(start, values, response, weight);
        }
        Ok(())
    };
    let empty = BandedQr::with_offsets(sample.basis.dimension(), sample.offsets.clone());
    Ok(sample.pass(TILE_ROWS, empty, add, BandedQr::absorb)?.triangle())
}
