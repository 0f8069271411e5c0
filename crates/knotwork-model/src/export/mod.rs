//! A model in a form that needs no knotwork: JSON, SQL, a spreadsheet formula or Rust.
//!
//! ```no_run
//! use knotwork_model::{Model, export::Target};
//!
//! let model = Model::load("model.json")?;
//! println!("SELECT {} FROM claims", model.export(Target::Sql)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Coefficients become a `Shape` per term, which is the JSON as it stands. Shapes, variables and the
// link then become one `Tree`, and each language prints that.
mod code;
mod equation;
mod excel;
mod factor;
mod functions;
mod link;
mod program;
mod rust;
mod shape;
mod sql;
mod tree;
mod variables;

use std::fmt;
use std::str::FromStr;

use crate::Model;
use equation::Equation;
use program::Program;

/// The forms that a model can be exported to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// JSON with the polynomial coefficients of each term's pieces.
    Pieces,
    /// One SQL expression over the input columns.
    Sql,
    /// A spreadsheet formula over the cells `A2`, `B2` and so on.
    Excel,
    /// A Rust function with no dependency.
    Rust,
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] = &[Self::Pieces, Self::Sql, Self::Excel, Self::Rust];

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pieces => "pieces",
            Self::Sql => "sql",
            Self::Excel => "excel",
            Self::Rust => "rust",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Target {
    type Err = ExportError;

    fn from_str(name: &str) -> Result<Self> {
        let found =
            Self::ALL.iter().copied().find(|target| target.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| ExportError::UnknownTarget(name.to_owned()))
    }
}

/// Why a model could not be exported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// No target has this name.
    #[error("there is no export target `{0}`; use pieces, sql, excel or rust")]
    UnknownTarget(String),
    /// Part of the model cannot be written in the target.
    #[error("cannot export {part}: {reason}")]
    Inexpressible {
        /// The term, variable or link.
        part: String,
        /// Why not.
        reason: String,
    },
    /// The result would be larger than the target allows.
    #[error(
        "the export is past the limit of {limit}, and its largest part is {largest}; \
         use fewer terms, levels or knots (the default basis has a knot at each distinct value, \
         and bs=\"cr\" has only k)"
    )]
    TooLarge {
        /// The limit, with its unit.
        limit: String,
        /// The term or variable that takes the most room.
        largest: String,
    },
}

impl ExportError {
    fn inexpressible(part: impl ToString, reason: impl ToString) -> Self {
        Self::Inexpressible { part: part.to_string(), reason: reason.to_string() }
    }
}

type Result<T> = std::result::Result<T, ExportError>;

impl Model {
    /// Writes the mean response as a function of the input columns; for a multinomial model, the
    /// probability of each class.
    ///
    /// Where [`predict`](Self::predict) gives NaN or refuses a row, the exported code gives `NULL`,
    /// an error value or NaN.
    pub fn export(&self, target: Target) -> Result<String> {
        let equation = Equation::of(self)?;
        let print = match target {
            Target::Pieces => return equation.to_json(),
            Target::Sql => sql::print,
            Target::Excel => excel::print,
            Target::Rust => rust::print,
        };
        print(&Program::new(&equation)?)
    }
}
