//! Why a question about a model could not be answered.

use knotwork_additive::GamError;
use knotwork_core::DataError;
use knotwork_formula::FormulaError;
use knotwork_model::ModelError;

/// Why a question about a model could not be answered.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InferenceError {
    /// The model could not be applied to the data.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The data could not be read.
    #[error(transparent)]
    Data(#[from] DataError),
    /// A refit failed.
    #[error(transparent)]
    Fit(#[from] GamError),
    /// A condition or a value could not be understood.
    #[error(transparent)]
    Expression(#[from] FormulaError),
    /// The options do not go with each other or with the model.
    #[error("{0}")]
    Options(String),
    /// The data or the models do not suit the question.
    #[error("{0}")]
    Unsuitable(String),
}

impl InferenceError {
    /// Whether the request is at fault, and not the data or a file.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::Fit(error) => error.is_usage(),
            Self::Model(error) => matches!(error, ModelError::UnknownTerm { .. }),
            Self::Expression(_) | Self::Options(_) => true,
            Self::Data(_) | Self::Unsuitable(_) => false,
        }
    }

    pub(crate) fn no_rows() -> Self {
        Self::Unsuitable("no row of the data has all the values that the model needs".into())
    }
}

pub(crate) type Result<T, E = InferenceError> = std::result::Result<T, E>;

/// Refuses options with a message, unless a condition holds.
pub(crate) fn require(holds: bool, message: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { Err(InferenceError::Options(message.into())) }
}

pub(crate) fn check_level(level: f64) -> Result<()> {
    require(0.0 < level && level < 1.0, format!("the level is {level}; give a share, such as 0.95"))
}
