//! What an expression evaluates to, and arithmetic a column at a time.

use std::borrow::Cow;

use knotwork_core::{Column, Kind, Labels};

use crate::calendar::parse_date;
use crate::error::Result;
use crate::{Expr, MAX_SEQUENCE};

/// A value for each row, or a list of constants, with the expression that gave it.
#[derive(Clone)]
pub(crate) struct Value<'e, 't> {
    pub column: Column<'t>,
    pub is_constant: bool,
    pub source: &'e Expr,
}

/// Numbers as a column of a kind that is not text.
pub(crate) fn column_of(kind: Kind, values: Cow<'_, [f64]>) -> Column<'_> {
    match kind {
        Kind::Date => Column::Dates(values),
        Kind::Boolean => Column::Booleans(values),
        _ => Column::Numbers(values),
    }
}

/// Looks up each row's level in `per_level`.
pub(crate) fn by_level<T: Copy>(labels: &Labels<'_>, per_level: &[T], missing: T) -> Vec<T> {
    labels.codes.iter().map(|&code| *per_level.get(code as usize).unwrap_or(&missing)).collect()
}

/// A row's value, where a single value serves for every row.
pub(crate) fn broadcast<T: Copy>(values: &[T], row: usize) -> T {
    values[if values.len() == 1 { 0 } else { row }]
}

/// The length of the result of combining values, and whether it is constant.
pub(crate) fn common_shape(values: &[&Value<'_, '_>]) -> Result<(usize, bool)> {
    let rows = values.iter().find(|value| !value.is_constant).map(|value| value.column.rows());
    let mut lists = values.iter().filter(|value| value.is_constant && value.column.rows() != 1);
    let length = lists.clone().next().map_or(1, |list| list.column.rows());
    match lists.find(|list| rows.is_some() || list.column.rows() != length) {
        Some(list) => Err(list.not_single()),
        None => Ok((rows.unwrap_or(length), rows.is_none())),
    }
}

/// Checks the length of a list of constants before it is made.
pub(crate) fn checked_length(length: f64, source: &Expr) -> Result<usize> {
    if length <= MAX_SEQUENCE as f64 {
        return Ok(length as usize);
    }
    Err(source.error(format!("this has more values than the limit of {MAX_SEQUENCE}")))
}

impl<'e, 't> Value<'e, 't> {
    pub fn constant(column: impl Into<Column<'t>>, source: &'e Expr) -> Self {
        Self { column: column.into(), is_constant: true, source }
    }

    pub fn kind(&self) -> Kind {
        self.column.kind()
    }

    /// The same rows, holding something else.
    pub fn holding(&self, column: Column<'t>) -> Self {
        Self { column, is_constant: self.is_constant, source: self.source }
    }

    pub fn not_single(&self) -> crate::FormulaError {
        let (source, count) = (self.source, self.column.rows());
        source.error(format!("`{source}` has {count} values, but one is needed here"))
    }

    pub fn numbers(&self) -> Result<&[f64]> {
        self.column.numbers().ok_or_else(|| self.not_numbers())
    }

    pub fn into_numbers(self) -> Result<Cow<'t, [f64]>> {
        self.numbers()?;
        Ok(self.column.into_numbers().unwrap_or_default())
    }

    fn not_numbers(&self) -> crate::FormulaError {
        self.source.error(format!("`{}` is text, but numbers are needed here", self.source))
    }

    /// Reads text as another kind, and leaves other values as they are.
    pub fn read_as(self, kind: Kind) -> Result<Self> {
        let (Column::Labels(labels), false) = (&self.column, kind == Kind::Label) else {
            return Ok(self);
        };
        let read = |text: &String| match kind {
            Kind::Date => parse_date(text),
            Kind::Boolean => text.to_lowercase().parse::<bool>().ok().map(f64::from),
            _ => text.trim().parse().ok(),
        };
        let levels: Vec<_> = labels.levels.iter().map(read).collect();
        let is_unread = |row: &usize| levels.get(labels.codes[*row] as usize) == Some(&None);
        if let Some(text) = (0..labels.codes.len()).find(is_unread).and_then(|at| labels.get(at)) {
            let wanted = match kind {
                Kind::Date => "a date in the form 2012-11-30",
                Kind::Boolean => "TRUE or FALSE",
                _ => "a number",
            };
            return Err(self.source.error(format!("{text:?} is not {wanted}")));
        }
        let levels: Vec<_> = levels.iter().map(|level| level.unwrap_or(f64::NAN)).collect();
        Ok(self.holding(column_of(kind, by_level(labels, &levels, f64::NAN).into())))
    }

    /// Applies a function to each number, in place if the numbers are not borrowed.
    pub fn map(self, kind: Kind, function: impl Fn(f64) -> f64) -> Result<Self> {
        let (is_constant, source) = (self.is_constant, self.source);
        let values = match self.into_numbers()? {
            Cow::Borrowed(values) => values.iter().map(|&x| function(x)).collect(),
            Cow::Owned(values) => values.into_iter().map(function).collect(),
        };
        Ok(Self { column: column_of(kind, values), is_constant, source })
    }

    /// Applies a function to each pair of numbers.
    pub fn zip(self, other: Self, kind: Kind, function: impl Fn(f64, f64) -> f64) -> Result<Self> {
        common_shape(&[&self, &other])?;
        match (self.numbers()?, other.numbers()?) {
            (_, &[b]) if other.is_constant => self.map(kind, |a| function(a, b)),
            (&[a], _) if self.is_constant => other.map(kind, |b| function(a, b)),
            (a, b) => {
                let values = a.iter().zip(b).map(|(&a, &b)| function(a, b)).collect();
                Ok(self.holding(column_of(kind, values)))
            }
        }
    }
}
