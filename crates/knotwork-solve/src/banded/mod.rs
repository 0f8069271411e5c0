//! QR of banded rows, by Givens rotations.

mod solution;
mod triangle;

use knotwork_core::BandedRows;
pub(crate) use triangle::BandedTriangle;

use crate::{Fit, SolveError, checks};

/// A least-squares problem whose rows each hold a few neighbouring values, as those of B-splines do.
///
/// Rows may come in any order and with ties. Each is rotated into a small triangle kept for its
/// first column, and solving joins these from left to right. So a row costs O(width²), and the
/// memory and the solution are linear in the number of columns.
///
/// ```
/// use knotwork_core::BandedRows;
/// use knotwork_solve::BandedQr;
///
/// // Whittaker's smoother fills the gap between two observations with a line.
/// let mut problem = BandedQr::new(5, 1);
/// problem.add_row(4, &[1.0], 8.0, 1.0)?;
/// problem.add_row(0, &[1.0], 0.0, 1.0)?;
/// let mut bends = BandedRows::new(3);
/// (0..3).for_each(|start| bends.push(start, &[1.0, -2.0, 1.0]));
/// let fit = problem.solve_penalized(&bends, 10.0)?;
/// assert!((fit.coefficients()[1] - 2.0).abs() < 1e-12);
/// # Ok::<(), knotwork_solve::SolveError>(())
/// ```
#[derive(Clone, Debug)]
pub struct BandedQr {
    /// The columns of a row's values, counted from its start.
    offsets: Vec<usize>,
    /// For each column, the triangle of the rows that start there.
    triangles: Vec<Option<BandedTriangle>>,
    rows: usize,
    scratch: Vec<f64>,
}

impl BandedQr {
    /// A problem with no rows yet, each of which will have at most `width` values.
    pub fn new(columns: usize, width: usize) -> Self {
        Self::with_offsets(columns, (0..width.min(columns).max(1)).collect())
    }

    pub(crate) fn with_offsets(columns: usize, offsets: Vec<usize>) -> Self {
        Self { scratch: vec![0.0; offsets.len()], offsets, triangles: vec![None; columns], rows: 0 }
    }

    /// Adds a row whose values begin at column `start`. A row of weight zero counts for nothing.
    ///
    /// # Errors
    ///
    /// If the row reaches past the band or the last column, the weight is negative, or a value is
    /// not finite. The error numbers the row among those that counted so far.
    pub fn add_row(
        &mut self,
        start: usize,
        values: &[f64],
        response: f64,
        weight: f64,
    ) -> Result<(), SolveError> {
        let row = self.rows;
        checks::setting("weight", weight).map_err(|_| SolveError::BadWeight { row, weight })?;
        if weight == 0.0 {
            return Ok(());
        }
        if !checks::all_finite(values) {
            return Err(SolveError::NotFinite { what: "design", row });
        }
        if !response.is_finite() {
            return Err(SolveError::NotFinite { what: "response", row });
        }
        let end = self.triangles.len().min(start.saturating_add(self.offsets.len()));
        check_reach(start, values, end)?;
        self.add_checked_row(start, values, response, weight);
        Ok(())
    }

    /// Adds the rows of another problem.
    ///
    /// # Errors
    ///
    /// If the two differ in their number of columns or their width.
    pub fn merge(&mut self, other: &Self) -> Result<(), SolveError> {
        checks::count("columns", other.triangles.len(), self.triangles.len())?;
        checks::count("values in a row", other.offsets.len(), self.offsets.len())?;
        self.absorb(other);
        Ok(())
    }

    /// The least-squares fit to the rows so far.
    ///
    /// # Errors
    ///
    /// [`SolveError::Undetermined`] names the first column that depends on those before it.
    pub fn solve(&self) -> Result<Fit, SolveError> {
        self.triangle().fit(self.rows, None)
    }

    /// The fit with the penalty λ‖`root` β‖². The root's rows may have any width and order.
    ///
    /// # Errors
    ///
    /// As [`solve`](Self::solve); also if λ is negative, or the root is not finite or too long.
    pub fn solve_penalized(
        &self,
        root: &BandedRows,
        smoothing_parameter: f64,
    ) -> Result<Fit, SolveError> {
        self.triangle().fit(self.rows, Some((root, smoothing_parameter)))
    }

    #[inline]
    pub(crate) fn add_checked_row(
        &mut self,
        start: usize,
        values: &[f64],
        response: f64,
        weight: f64,
    ) {
        let root = weight.sqrt();
        self.scratch.iter_mut().zip(values).for_each(|(out, value)| *out = root * value);
        let width = self.offsets.len();
        let triangle =
            self.triangles[start].get_or_insert_with(|| BandedTriangle::zeros(width, width));
        triangle.add_row(0, &mut self.scratch, root * response);
        self.rows += 1;
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        let in_place = Vec::from_iter(0..self.offsets.len());
        for (own, other) in self.triangles.iter_mut().zip(&other.triangles) {
            match (own.as_mut(), other) {
                (Some(own), Some(other)) => spread(other, &in_place, own, 0, &mut self.scratch),
                (None, _) => own.clone_from(other),
                (_, None) => {}
            }
        }
        self.rows += other.rows;
    }

    /// The triangle of all the rows.
    pub(crate) fn triangle(&self) -> BandedTriangle {
        let width = self.offsets.last().map_or(1, |last| last + 1);
        let mut whole = BandedTriangle::zeros(self.triangles.len(), width);
        let mut scratch = vec![0.0; width];
        for (start, part) in self.triangles.iter().enumerate() {
            if let Some(part) = part {
                spread(part, &self.offsets, &mut whole, start, &mut scratch);
            }
        }
        whole
    }
}

/// Rotates a small triangle into `whole`, with its columns at `start` plus `offsets`.
fn spread(
    part: &BandedTriangle,
    offsets: &[usize],
    whole: &mut BandedTriangle,
    start: usize,
    zeros: &mut [f64],
) {
    for (i, (values, target)) in part.rows().enumerate() {
        offsets[i..].iter().zip(values).for_each(|(&offset, &value)| zeros[offset] = value);
        whole.add_row(start, zeros, target);
    }
    whole.leftover += part.leftover;
}

/// Checks that a row starts before column `end`, and is zero from there on.
fn check_reach(start: usize, values: &[f64], end: usize) -> Result<(), SolveError> {
    let inside = start < end && values.iter().skip(end - start).all(|&value| value == 0.0);
    inside.then_some(()).ok_or(SolveError::OutsideBand { start })
}

/// Checks that a penalty's root is finite and stays within the columns.
pub(crate) fn check_root(root: &BandedRows, columns: usize) -> Result<(), SolveError> {
    root.iter().enumerate().try_for_each(|(row, (start, values))| {
        check_reach(start, values, columns)?;
        checks::all_finite(values)
            .then_some(())
            .ok_or(SolveError::NotFinite { what: "penalty", row })
    })
}
