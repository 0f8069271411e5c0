//! A whole formula.

use std::fmt;

use crate::error::Result;
use crate::{Expr, Terms, parser, terms};

/// A parsed formula: a response, a `~` and terms.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    text: String,
    response: Option<Expr>,
    terms: Expr,
}

impl Formula {
    /// Parses a formula. The response may be left out.
    pub fn parse(text: &str) -> Result<Self> {
        let (response, terms) = parser::formula(text).map_err(|error| error.in_text(text))?;
        Ok(Self { text: text.to_owned(), response, terms })
    }

    /// The formula as it was written, which spans refer to.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What stands before the `~`.
    pub fn response(&self) -> Option<&Expr> {
        self.response.as_ref()
    }

    /// Multiplies out the terms, as R's `terms` does.
    ///
    /// A `.` stands for each of `columns` that neither the response nor an offset uses.
    pub fn expand(&self, columns: &[String]) -> Result<Terms> {
        let terms = terms::expand(self.response(), &self.terms, columns);
        terms.map_err(|error| error.in_text(&self.text))
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}
