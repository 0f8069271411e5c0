//! The seam between the fitting loop and the data: a request goes in, and sums come out.

use nalgebra::{DMatrix, DVector};

use crate::{BlockMatrix, Curvature, SecondOrder};

/// What to sum, at which coefficients, on which share of the rows.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The coefficients β.
    pub coefficients: &'a DVector<f64>,
    /// The family's own parameters θ.
    pub parameters: &'a [f64],
    /// The scale at which to sum the saturated likelihood, if that is wanted.
    pub saturated_at: Option<f64>,
    /// Which weights make up W.
    pub curvature: Curvature,
    /// A matrix M. With it, the pass also sums how tr(M·XᵀWX) changes with β and θ.
    pub probe: Option<&'a BlockMatrix>,
    /// Whether to return XᵀWX as a triangular root too, by blockwise QR. It needs expected weights.
    pub root: bool,
    /// Use about one row in this many. 1 is every row.
    pub thinning: usize,
}

/// XᵀWX.
#[derive(Clone, Debug)]
pub struct Gram {
    /// The matrix itself.
    pub matrix: BlockMatrix,
    /// If asked for, the upper triangle R of the QR factorization of √W·X.
    pub root: Option<DMatrix<f64>>,
}

/// How the sums change with the family's t own parameters.
#[derive(Clone, Debug)]
pub struct ParameterSums {
    /// Xᵀ ∂u/∂θ: one column per parameter.
    pub score_slopes: DMatrix<f64>,
    /// ∂tr(M·XᵀWX)/∂θ, or zeros without a probe M.
    pub tilts: DVector<f64>,
}

/// Sums over rows: a quadratic picture of the deviance around the requested coefficients,
/// D(β + δ) ≈ D − 2·scoreᵀδ + δᵀ·gram·δ.
#[derive(Clone, Debug)]
pub struct Sums {
    /// The number of rows that were summed.
    pub rows: usize,
    /// The sum of their weights w, for the first linear predictor.
    pub weight: f64,
    /// The deviance, as a function of θ.
    pub deviance: SecondOrder,
    /// The saturated log-likelihood as a function of log φ and θ, if asked for.
    pub saturated: Option<SecondOrder>,
    /// Xᵀu.
    pub score: DVector<f64>,
    /// XᵀWX.
    pub gram: Gram,
    /// ∂tr(M·XᵀWX)/∂β = Xᵀ(h ∘ w′) with hᵢ = xᵢᵀMxᵢ, or zeros without a probe M.
    pub tilt: DVector<f64>,
    /// Derivatives in θ.
    pub parameters: ParameterSums,
}

/// Rows that can be summed again and again: in memory, in files or on other machines.
pub trait Pass {
    /// Why a pass may fail.
    type Error;

    /// Goes over the rows once.
    fn sums(&self, request: &Request<'_>) -> Result<Sums, Self::Error>;

    /// Whether [`Request::root`] may be asked for.
    fn offers_root(&self) -> bool {
        false
    }
}
