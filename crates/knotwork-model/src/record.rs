//! Everything that a fitted model holds, as plain data.

use knotwork_blocks::BlockFactor;
use knotwork_core::matrix_format;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::Note;
use crate::design::Design;
use crate::family::NamedFamily;
use crate::frame::Frame;

/// A model's contents. [`Model::new`](crate::Model::new) checks that they agree.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// The formula, as it was written.
    pub formula: String,
    /// The family and link.
    pub family: NamedFamily,
    /// The variables.
    pub frame: Frame,
    /// The bases and terms.
    pub design: Design,
    /// What prediction needs of the fit.
    pub estimate: Estimate,
    /// How the smoothness was chosen.
    pub smoothing: Smoothing,
    /// How well it fits.
    pub statistics: Statistics,
    /// What a user should know about it.
    pub notes: Vec<Note>,
}

/// The estimates and their uncertainty.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Estimate {
    /// β: the dense coefficients and then the sparse ones, for each linear predictor in turn. A
    /// model with several linear predictors has no sparse ones.
    pub coefficients: Vec<f64>,
    /// XᵀWX + S with expected weights, factored. The covariance of β is the scale times its inverse.
    pub factor: BlockFactor,
    /// The scale φ.
    pub scale: f64,
    /// The family's own parameters, on the scale on which they are estimated.
    pub parameters: Vec<f64>,
}

/// The criterion for smoothness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Restricted marginal likelihood.
    #[default]
    Reml,
    /// Marginal likelihood.
    Ml,
    /// Generalized cross-validation, or UBRE where the scale is known.
    Gcv,
}

/// What tests and the corrected AIC need to know of the smoothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Smoothing {
    /// The criterion.
    pub method: Method,
    /// Whether every smooth was given a penalty on its null space too.
    pub select: bool,
    /// The criterion's minimum, as a negative log-likelihood, less terms that the data alone decide.
    pub score: f64,
    /// XᵀWX on the dense coefficients, with expected weights.
    #[serde(with = "matrix_format::symmetric")]
    pub information: DMatrix<f64>,
    /// The diagonal of each λⱼSⱼ on the dense coefficients, as pairs of index and value.
    pub penalties: Vec<Vec<(usize, f64)>>,
    /// For REML and ML.
    pub uncertainty: Option<Uncertainty>,
}

/// The uncertainty of the log smoothing parameters and then the family's parameters. A smoothing
/// parameter that was not estimated has rows of zeros.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Uncertainty {
    /// The criterion's Hessian.
    #[serde(with = "matrix_format")]
    pub hessian: DMatrix<f64>,
    /// Jᵀ(XᵀWX)J, where J holds the coefficients' derivatives in them.
    #[serde(with = "matrix_format")]
    pub influence: DMatrix<f64>,
}

/// Sums over the training rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statistics {
    /// The rows that were fitted.
    pub rows_used: usize,
    /// The rows left out for a missing value.
    pub rows_dropped: usize,
    /// The deviance.
    pub deviance: f64,
    /// The deviance of the constant model, which keeps the offset.
    pub null_deviance: f64,
    /// The constant model's intercept for each linear predictor.
    pub null_predictors: Vec<f64>,
    /// The log-likelihood, unless the family has none.
    pub log_likelihood: Option<f64>,
    /// Whether the fit met its tolerances.
    pub converged: bool,
}
