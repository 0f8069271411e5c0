//! Why a model could not be used, read or written.

use std::io;
use std::path::PathBuf;

use knotwork_core::DataError;
use knotwork_formula::FormulaError;

/// Why a model could not be used, read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The data could not be read.
    #[error(transparent)]
    Data(#[from] DataError),
    /// An expression could not be evaluated on the data.
    #[error("cannot evaluate `{expression}`: {}", source.message())]
    Expression {
        /// The expression.
        expression: String,
        /// What went wrong.
        source: FormulaError,
    },
    /// A row holds a value that the model cannot use.
    #[error("{place}: `{variable}` is {value}, which {problem}")]
    Value {
        /// The row's place in its file or table.
        place: String,
        /// The column or expression.
        variable: String,
        /// The value.
        value: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A variable that must be numbers holds text.
    #[error("`{0}` holds text where numbers are needed")]
    NotNumbers(String),
    /// No term has this label.
    #[error("the model has no term `{label}`; its terms are {}", terms.join(", "))]
    UnknownTerm {
        /// The label that was asked for.
        label: String,
        /// The labels that there are.
        terms: Vec<String>,
    },
    /// The model's parts do not agree with each other.
    #[error("the model is not whole: {0}")]
    Damaged(String),
    /// A later release wrote the model.
    #[error("the model has format version {0}, from a newer release; upgrade knotwork to read it")]
    NewerVersion(u64),
    /// The model holds a user's own basis or family, which a file cannot.
    #[error("{0} is defined in Rust code, so the model cannot be saved")]
    NotSaveable(String),
    /// The model's text is past [`MAX_FILE_BYTES`](crate::MAX_FILE_BYTES).
    #[error("the model takes {0} bytes, past the limit of {limit}", limit = crate::MAX_FILE_BYTES)]
    TooLarge(u64),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Something went wrong with a file.
    #[error("{}: {problem}", path.display())]
    InFile {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        problem: Box<ModelError>,
    },
}
