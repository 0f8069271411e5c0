//! One error for all the crates.

use knotwork_additive::GamError;
use knotwork_basis::BasisError;
use knotwork_constraints::ConstraintError;
use knotwork_core::DataError;
use knotwork_family::FamilyError;
use knotwork_formula::FormulaError;
use knotwork_inference::InferenceError;
use knotwork_model::ModelError;
use knotwork_model::export::ExportError;
use knotwork_solve::SolveError;
use knotwork_solve::likelihood::FitError;

/// Any error of the knotwork crates, so that `?` works across them.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A basis could not be built or evaluated.
    #[error(transparent)]
    Basis(#[from] BasisError),
    /// Constraints could not be applied.
    #[error(transparent)]
    Constraint(#[from] ConstraintError),
    /// A least-squares problem could not be solved.
    #[error(transparent)]
    Solve(#[from] SolveError),
    /// A likelihood could not be maximised on a design matrix.
    #[error(transparent)]
    Likelihood(#[from] FitError<SolveError>),
    /// A formula or an expression is wrong.
    #[error(transparent)]
    Formula(#[from] FormulaError),
    /// A family could not be made.
    #[error(transparent)]
    Family(#[from] FamilyError),
    /// No criterion for smoothness has this name.
    #[error("there is no method `{0}`; use reml, ml or gcv")]
    UnknownMethod(String),
    /// A table could not be built or read.
    #[error(transparent)]
    Data(#[from] DataError),
    /// A file could not be read.
    #[cfg(feature = "data")]
    #[error(transparent)]
    Read(#[from] knotwork_data::ReadError),
    /// A model could not be fitted.
    #[error(transparent)]
    Fit(#[from] GamError),
    /// A model could not be used, loaded or saved.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A question about a model could not be answered.
    #[error(transparent)]
    Inference(#[from] InferenceError),
    /// A model could not be exported.
    #[error(transparent)]
    Export(#[from] ExportError),
    /// A picture could not be made.
    #[cfg(feature = "plot")]
    #[error(transparent)]
    Plot(#[from] knotwork_plot::PlotError),
}

impl Error {
    /// Whether the request is at fault, and not the data or a file.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::Basis(_) | Self::Constraint(_) | Self::Formula(_) => true,
            Self::UnknownMethod(_) | Self::Export(_) => true,
            Self::Solve(_) | Self::Likelihood(_) | Self::Data(_) => false,
            Self::Family(error) => !matches!(error, FamilyError::Classes(_)),
            Self::Fit(error) => error.is_usage(),
            Self::Model(error) => matches!(error, ModelError::UnknownTerm { .. }),
            Self::Inference(error) => error.is_usage(),
            #[cfg(feature = "data")]
            Self::Read(error) => matches!(error, knotwork_data::ReadError::Option { .. }),
            #[cfg(feature = "plot")]
            Self::Plot(error) => error.is_usage(),
        }
    }
}
