//! Errors that point at a place in a formula.

use std::ops::Range;
use std::sync::Arc;

pub(crate) type Result<T> = std::result::Result<T, FormulaError>;

/// The characters shown on each side of the start of a fault.
const WINDOW: usize = 48;

/// What is wrong with a formula, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}{}", self.excerpt().unwrap_or_default())]
pub struct FormulaError {
    message: String,
    span: Range<usize>,
    text: Option<Arc<str>>,
}

impl FormulaError {
    /// An error about a range of a formula's bytes.
    pub fn new(message: impl Into<String>, span: Range<usize>) -> Self {
        Self { message: message.into(), span, text: None }
    }

    /// Attaches the formula, unless the error has one, so that it is shown with the place marked.
    pub fn in_text(mut self, text: &str) -> Self {
        self.text.get_or_insert_with(|| text.into());
        self
    }

    /// What is wrong, without the formula.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The bytes at fault.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    fn excerpt(&self) -> Option<String> {
        let text = self.text.as_deref().filter(|text| !text.is_empty())?;
        // An expression that was built, not parsed, has no place.
        if self.span == (0..0) {
            return None;
        }
        let start = text.get(..self.span.start)?.chars().count();
        let marked = text.get(self.span.clone()).map_or(1, |fault| fault.chars().count().max(1));
        let (first, last) = (start.saturating_sub(WINDOW), start + WINDOW);
        let visible = |c: char| if c.is_control() { ' ' } else { c };
        let shown: String = text.chars().take(last).skip(first).map(visible).collect();
        let before = if first > 0 { "…" } else { "" };
        let after = if text.chars().count() > last { "…" } else { "" };
        let indent = " ".repeat(start - first + usize::from(first > 0));
        Some(format!("\n  {before}{shown}{after}\n  {indent}{}", "^".repeat(marked.min(WINDOW))))
    }
}
