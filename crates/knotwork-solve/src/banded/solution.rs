//! From a banded triangle and a banded penalty to a fit.

use knotwork_core::BandedRows;

use super::{BandedTriangle, check_root};
use crate::fit::Precision;
use crate::geometry::dot;
use crate::pivoted::RANK_TOLERANCE;
use crate::{Fit, SolveError, checks};

/// What rotating a penalty's rows may leave of a column in its null space.
const PENALTY_ROUNDING: f64 = 32.0 * f64::EPSILON;

impl BandedTriangle {
    /// The fit to this triangle of `rows` rows, with a penalty's root and its λ.
    pub(crate) fn fit(
        &self,
        rows: usize,
        penalty: Option<(&BandedRows, f64)>,
    ) -> Result<Fit, SolveError> {
        let whole = match penalty {
            Some((root, lambda)) => self.with_penalty(root, checks::root_factor(lambda)?)?,
            None => self.clone(),
        };
        self.check_pivots(&whole)?;
        let coefficients = whole.solution();
        let misfit = self
            .rows()
            .enumerate()
            .map(|(i, (row, target))| (target - dot(row, &coefficients.as_slice()[i..])).powi(2));
        let fit = Fit {
            residual_sum_of_squares: self.leftover + misfit.sum::<f64>(),
            degrees_of_freedom: penalty.map_or(self.size() as f64, |_| self.influence(&whole)),
            coefficients,
            precision: Precision::Banded(whole),
            aliased: Vec::new(),
            active: Vec::new(),
            rows,
        };
        fit.checked()
    }

    fn with_penalty(&self, root: &BandedRows, factor: f64) -> Result<Self, SolveError> {
        check_root(root, self.size())?;
        let mut rows: Vec<_> =
            root.iter().map(|(start, values)| (start, values, factor, 0.0)).collect();
        rows.extend(self.rows().enumerate().map(|(i, (values, target))| (i, values, 1.0, target)));
        rows.sort_by_key(|&(start, ..)| start);
        let mut whole = Self::zeros(self.size(), self.width().max(root.width()));
        let mut scratch = vec![0.0; whole.width()];
        for (start, values, factor, target) in rows {
            scratch.iter_mut().zip(values).for_each(|(out, value)| *out = factor * value);
            whole.add_row(start, &mut scratch, target);
        }
        Ok(whole)
    }

    fn check_pivots(&self, whole: &Self) -> Result<(), SolveError> {
        let lengths = self.column_lengths().into_iter().zip(whole.column_lengths());
        for (column, ((row, _), (data, total))) in whole.rows().zip(lengths).enumerate() {
            if !total.is_finite() {
                return Err(SolveError::Overflow);
            }
            if row[0] <= RANK_TOLERANCE * data + PENALTY_ROUNDING * total {
                return Err(SolveError::Undetermined { column });
            }
        }
        Ok(())
    }

    /// tr((XᵀWX + S)⁻¹XᵀWX), which needs only the inverse's band.
    fn influence(&self, whole: &Self) -> f64 {
        let inverse = whole.inverse_band();
        let mut trace = 0.0;
        for (i, (row, _)) in self.rows().enumerate() {
            for (j, column) in
                (0..row.len()).zip(inverse.as_slice()[i * whole.width()..].chunks(whole.width()))
            {
                trace += row[j] * (2.0 * dot(&row[j..], column) - row[j] * column[0]);
            }
        }
        trace
    }
}
