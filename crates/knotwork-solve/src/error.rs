//! Why a problem could not be solved.

use knotwork_dense::DenseError;

/// Why a problem could not be solved. Rows and columns count from zero.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// Two arguments disagree about a size.
    #[error("the number of {what} is {found}, but must be {expected}")]
    Mismatch {
        /// What was counted.
        what: &'static str,
        /// The number that the other arguments call for.
        expected: usize,
        /// The number given.
        found: usize,
    },
    /// A value is NaN or infinite.
    #[error("row {row} of the {what} is not finite")]
    NotFinite {
        /// The argument that holds it.
        what: &'static str,
        /// Its row.
        row: usize,
    },
    /// A weight is negative or not finite.
    #[error("the weight of row {row} is {weight}; weights must be finite and not negative")]
    BadWeight {
        /// Its row.
        row: usize,
        /// The weight.
        weight: f64,
    },
    /// A likelihood cannot use a row's response.
    #[error("the response in row {row} {problem}")]
    Observation {
        /// Its row.
        row: usize,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// A setting is negative or not finite.
    #[error("the {what} is {value}; it must be finite and not negative")]
    BadSetting {
        /// The setting.
        what: &'static str,
        /// Its value.
        value: f64,
    },
    /// A penalty matrix rewards some direction.
    #[error("the penalty matrix has a negative eigenvalue; it must be positive semidefinite")]
    IndefinitePenalty,
    /// A row has entries outside its band or its matrix.
    #[error("the row that starts at column {start} reaches past the band or the last column")]
    OutsideBand {
        /// The row's first column.
        start: usize,
    },
    /// The data and the penalty leave a coefficient free.
    #[error("the data do not determine coefficient {column}; add rows or a penalty, or remove it")]
    Undetermined {
        /// The coefficient.
        column: usize,
    },
    /// The sums of the data do not fit in a float.
    #[error("the values are too large to be summed; rescale them")]
    Overflow,
    /// No coefficients satisfy all the inequalities.
    #[error("the constraints in rows {rows:?} contradict each other")]
    Infeasible {
        /// Rows that cannot hold together, though they can without any one of them.
        rows: Vec<usize>,
    },
    /// Rounding kept the search for the binding inequalities from settling.
    #[error("the constraints are too nearly dependent to be resolved; remove near duplicates")]
    Unsettled,
    /// A factorization failed.
    #[error(transparent)]
    Dense(#[from] DenseError),
}
