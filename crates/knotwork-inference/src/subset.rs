//! Sources that keep some rows of another.

use knotwork_core::{DataError, Field, Kind, Reading, Source, Table, Wanted};
use knotwork_formula::Expr;

use crate::error::{InferenceError, Result, require};
use crate::frames::merged;

/// A condition on rows, such as `date < "2012-11-01" & site != "b"`.
#[derive(Clone, Debug)]
pub struct Condition {
    text: String,
    expression: Expr,
}

impl Condition {
    /// Parses a condition, in the language of formulas.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { text: text.to_owned(), expression: Expr::parse(text)? })
    }

    /// The condition that both this and another hold.
    pub fn and(&self, other: &Self) -> Result<Self> {
        Self::parse(&format!("({}) & ({})", self.text, other.text))
    }

    /// The columns that are wanted already, and those that the condition reads.
    pub fn wanted(&self, already: Vec<Wanted>) -> Vec<Wanted> {
        let column = |name: &str| Wanted { name: name.to_owned(), reading: Reading::Detect };
        merged(already, self.expression.columns().into_iter().map(column))
    }

    /// The indices of the rows where it is true. Where it is missing, it is not.
    pub fn rows(&self, table: &Table<'_>) -> Result<Vec<usize>> {
        self.check(&table.fields())?;
        let values = self.expression.evaluate(table).map_err(|error| error.in_text(&self.text))?;
        let values = values.numbers().unwrap_or_default().iter().enumerate();
        Ok(values.filter(|(_, value)| **value == 1.0).map(|(row, _)| row).collect())
    }

    fn check(&self, fields: &[Field]) -> Result<()> {
        let kind = self.expression.kind(fields).map_err(|error| error.in_text(&self.text))?;
        let message = format!("`{}` gives {kind}; a condition compares, as in `x > 0`", self.text);
        require(kind == Kind::Boolean, message)
    }
}

type Choice<'s> = dyn Fn(usize, &Table<'_>) -> Result<Vec<usize>> + Sync + 's;

/// Some rows of a source. They keep their places, so a message still names the file's own line.
pub struct Filtered<'s> {
    source: &'s dyn Source,
    choose: Box<Choice<'s>>,
}

impl<'s> Filtered<'s> {
    /// The rows for which a condition is true.
    pub fn new(source: &'s dyn Source, condition: Condition) -> Result<Self> {
        condition.check(&source.fields())?;
        Ok(Self::by(source, move |_, table| condition.rows(table)))
    }

    /// The rows that a function picks, given a part's index and the part.
    pub(crate) fn by(
        source: &'s dyn Source,
        choose: impl Fn(usize, &Table<'_>) -> Result<Vec<usize>> + Sync + 's,
    ) -> Self {
        Self { source, choose: Box::new(choose) }
    }
}

impl Source for Filtered<'_> {
    fn fields(&self) -> Vec<Field> {
        self.source.fields()
    }

    fn parts(&self) -> usize {
        self.source.parts()
    }

    fn part(&self, index: usize) -> Result<Table<'_>, DataError> {
        let table = self.source.part(index)?;
        let failed = |error: InferenceError| DataError::Reader(Box::new(error));
        let rows = (self.choose)(index, &table).map_err(failed)?;
        Ok(if rows.len() == table.rows() { table } else { table.select(rows) })
    }

    fn fits_in_memory(&self) -> bool {
        self.source.fits_in_memory()
    }
}
