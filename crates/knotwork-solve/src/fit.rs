//! The result of a least-squares problem.

use std::borrow::Cow;

use knotwork_dense::{outer_product, product};
use nalgebra::{DMatrix, DVector};

use crate::SolveError;
use crate::banded::BandedTriangle;
use crate::checks::{self, Weights};
use crate::chunks::split;

/// Coefficients that minimise (y − Xβ)ᵀW(y − Xβ) + βᵀSβ, and their uncertainty.
///
/// Under inequalities, the covariance, the leverages and the degrees of freedom are those of the
/// problem without them.
#[derive(Clone, Debug)]
pub struct Fit {
    pub(crate) coefficients: DVector<f64>,
    pub(crate) precision: Precision,
    pub(crate) aliased: Vec<usize>,
    pub(crate) active: Vec<usize>,
    pub(crate) rows: usize,
    pub(crate) degrees_of_freedom: f64,
    pub(crate) residual_sum_of_squares: f64,
}

/// H = XᵀWX + S, in a form that gives its inverse.
#[derive(Clone, Debug)]
pub(crate) enum Precision {
    /// B with BBᵀ = H⁻¹.
    InverseRoot(DMatrix<f64>),
    /// R with RᵀR = H.
    Banded(BandedTriangle),
}

impl Fit {
    /// The coefficients. Those of [`aliased`](Self::aliased) columns are zero.
    pub fn coefficients(&self) -> &DVector<f64> {
        &self.coefficients
    }

    /// The number of coefficients that the data and the penalties determine.
    pub fn rank(&self) -> usize {
        self.coefficients.len() - self.aliased.len()
    }

    /// The columns that were left out as combinations of the others, in increasing order.
    pub fn aliased(&self) -> &[usize] {
        &self.aliased
    }

    /// The inequalities that bind, in increasing order.
    pub fn active_constraints(&self) -> &[usize] {
        &self.active
    }

    /// The weighted sum of squared residuals, without the penalty.
    pub fn residual_sum_of_squares(&self) -> f64 {
        self.residual_sum_of_squares
    }

    /// The sum of the leverages, which is the rank if there is no penalty.
    pub fn effective_degrees_of_freedom(&self) -> f64 {
        self.degrees_of_freedom
    }

    /// The estimated variance σ² of a row of weight one; NaN if the fit leaves no rows to spare.
    pub fn residual_variance(&self) -> f64 {
        let spare = self.rows as f64 - self.degrees_of_freedom;
        if spare > 0.0 { self.residual_sum_of_squares / spare } else { f64::NAN }
    }

    /// (XᵀWX + S)⁻¹, with zeros in the rows and columns of aliased coefficients.
    pub fn unscaled_covariance(&self) -> DMatrix<f64> {
        let root = self.inverse_root();
        outer_product(&root, &root)
    }

    /// σ²(XᵀWX + S)⁻¹. With a penalty this is the Bayesian covariance of Wahba (1983).
    pub fn covariance(&self) -> DMatrix<f64> {
        self.unscaled_covariance() * self.residual_variance()
    }

    /// The square roots of the covariance's diagonal. A banded fit forms no square matrix for them.
    pub fn standard_errors(&self) -> DVector<f64> {
        let variance = self.residual_variance();
        let diagonal = match &self.precision {
            Precision::InverseRoot(root) => root.component_mul(root).column_sum(),
            Precision::Banded(triangle) => triangle.inverse_band().row(0).transpose(),
        };
        diagonal.map(|entry| (variance * entry).sqrt())
    }

    /// wᵢxᵢᵀ(XᵀWX + S)⁻¹xᵢ for each row of a design. For the fitted rows, the hat matrix's diagonal.
    ///
    /// # Errors
    ///
    /// If the sizes disagree, or a weight is negative or not finite.
    pub fn leverages(
        &self,
        design: &DMatrix<f64>,
        weights: Option<&[f64]>,
    ) -> Result<Vec<f64>, SolveError> {
        checks::count("columns of the design", design.ncols(), self.coefficients.len())?;
        let weights = Weights::new(weights, design.nrows())?;
        let root = self.inverse_root();
        let mut leverages = vec![0.0; design.nrows()];
        for tile in split(0..design.nrows(), 256) {
            let whitened = product(&design.rows_range(tile.clone()).into_owned(), &root);
            for (row, values) in tile.zip(whitened.row_iter()) {
                if weights.of(row) > 0.0 {
                    leverages[row] = weights.of(row) * values.norm_squared();
                }
            }
        }
        Ok(leverages)
    }

    /// Refuses a fit whose arithmetic left the range of floats.
    pub(crate) fn checked(self) -> Result<Self, SolveError> {
        checks::all_finite(self.coefficients.as_slice()).then_some(self).ok_or(SolveError::Overflow)
    }

    fn inverse_root(&self) -> Cow<'_, DMatrix<f64>> {
        match &self.precision {
            Precision::InverseRoot(root) => Cow::Borrowed(root),
            Precision::Banded(triangle) => Cow::Owned(triangle.inverse()),
        }
    }
}
