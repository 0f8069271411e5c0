//! Why a model could not be fitted.

use std::fmt::Display;

use knotwork_core::DataError;
use knotwork_formula::FormulaError;
use knotwork_model::ModelError;

/// Why a model could not be fitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GamError {
    /// The formula is wrong, whatever the data.
    #[error(transparent)]
    Formula(#[from] FormulaError),
    /// The data could not be read.
    #[error(transparent)]
    Data(#[from] DataError),
    /// A value in the data cannot be used.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// No row is left to fit.
    #[error("there are no rows to fit{}", if *dropped > 0 {
        format!(": all {dropped} have a missing value in {}", columns.join(" or "))
    } else {
        String::new()
    })]
    NoRows {
        /// The number left out for a missing value.
        dropped: usize,
        /// The columns that the model reads.
        columns: Vec<String>,
    },
    /// A term, or the response, does not suit the data.
    #[error("{term} {problem}")]
    Term {
        /// Its label.
        term: String,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// The numerical fit failed.
    #[error("the model could not be fitted: {0}")]
    Numerical(String),
    /// The progress callback asked to stop.
    #[error("the fit was stopped")]
    Stopped,
    /// An engine failed, or gave the wrong kind of reply.
    #[error(transparent)]
    Engine(Box<dyn std::error::Error + Send + Sync>),
}

impl GamError {
    /// Whether the request is at fault, rather than the data.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Formula(_) | Self::Data(DataError::UnknownColumn { .. }))
    }

    pub(crate) fn term(term: &str, problem: impl Into<String>) -> Self {
        Self::Term { term: term.to_owned(), problem: problem.into() }
    }
}

pub(crate) type Result<T, E = GamError> = std::result::Result<T, E>;

/// Names the term in another crate's error.
pub(crate) trait InTerm<T> {
    fn in_term(self, term: &str) -> Result<T>;
}

impl<T, E: Display> InTerm<T> for Result<T, E> {
    fn in_term(self, term: &str) -> Result<T> {
        self.map_err(|error| GamError::term(term, format!("cannot be built: {error}")))
    }
}
