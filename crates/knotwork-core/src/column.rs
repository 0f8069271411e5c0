//! One column of a table.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Numbers.
    Number,
    /// Dates and times.
    Date,
    /// True or false.
    Boolean,
    /// Text.
    Label,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "numbers",
            Self::Date => "dates",
            Self::Boolean => "booleans",
            Self::Label => "text",
        })
    }
}

/// Text, stored as a code per row into a list of levels.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels<'a> {
    /// Each row's index into `levels`. One past their end, such as [`Labels::MISSING`], is missing.
    pub codes: Cow<'a, [u32]>,
    /// The texts. Some may be unused.
    pub levels: Arc<[String]>,
    /// Whether the order of `levels` was chosen, as in a pandas category. If not, models sort them.
    pub ordered: bool,
}

impl Labels<'_> {
    /// The code of a missing value.
    pub const MISSING: u32 = u32::MAX;

    /// Encodes texts, with the levels in order of first appearance.
    pub fn encode<S: AsRef<str>>(texts: impl IntoIterator<Item = Option<S>>) -> Labels<'static> {
        let mut known: HashMap<String, u32> = HashMap::new();
        let mut levels = Vec::new();
        let mut code = |text: &str| {
            known.get(text).copied().unwrap_or_else(|| {
                known.insert(text.to_owned(), levels.len() as u32);
                levels.push(text.to_owned());
                levels.len() as u32 - 1
            })
        };
        let codes = texts.into_iter().map(|t| t.map_or(Self::MISSING, |t| code(t.as_ref())));
        Labels { codes: codes.collect(), levels: levels.into(), ordered: false }
    }

    /// A row's text, unless it is missing.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.levels.get(*self.codes.get(row)? as usize).map(String::as_str)
    }
}

/// A column, borrowed or owned. Except in labels, NaN is a missing value.
#[derive(Clone, Debug, PartialEq)]
pub enum Column<'a> {
    /// Numbers.
    Numbers(Cow<'a, [f64]>),
    /// Days since 1970-01-01, with the time of day as a fraction.
    Dates(Cow<'a, [f64]>),
    /// 0 for false and 1 for true.
    Booleans(Cow<'a, [f64]>),
    /// Text.
    Labels(Labels<'a>),
}

impl<'a> Column<'a> {
    /// What the column holds.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Numbers(_) => Kind::Number,
            Self::Dates(_) => Kind::Date,
            Self::Booleans(_) => Kind::Boolean,
            Self::Labels(_) => Kind::Label,
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(v) | Self::Dates(v) | Self::Booleans(v) => v.len(),
            Self::Labels(labels) => labels.codes.len(),
        }
    }

    /// The values of any column but text.
    pub fn numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Numbers(v) | Self::Dates(v) | Self::Booleans(v) => Some(v),
            Self::Labels(_) => None,
        }
    }

    /// Takes the values of any column but text, or else gives the text back.
    pub fn into_numbers(self) -> Result<Cow<'a, [f64]>, Labels<'a>> {
        match self {
            Self::Numbers(v) | Self::Dates(v) | Self::Booleans(v) => Ok(v),
            Self::Labels(labels) => Err(labels),
        }
    }

    /// Whether a row's value is missing.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numbers(v) | Self::Dates(v) | Self::Booleans(v) => v[row].is_nan(),
            Self::Labels(labels) => labels.get(row).is_none(),
        }
    }

    /// Borrows a range of rows.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn slice(&self, rows: std::ops::Range<usize>) -> Column<'_> {
        self.rebuild(|v| v[rows.clone()].into(), |codes| codes[rows.clone()].into())
    }

    /// Copies the listed rows.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn select(&self, rows: &[usize]) -> Column<'static> {
        self.rebuild(
            |v| rows.iter().map(|&row| v[row]).collect(),
            |codes| rows.iter().map(|&row| codes[row]).collect(),
        )
    }

    /// Copies the values, so that the column borrows nothing.
    pub fn to_static(&self) -> Column<'static> {
        self.rebuild(|v| v.to_vec().into(), |codes| codes.to_vec().into())
    }

    fn rebuild<'own, 'new>(
        &'own self,
        numbers: impl FnOnce(&'own [f64]) -> Cow<'new, [f64]>,
        codes: impl FnOnce(&'own [u32]) -> Cow<'new, [u32]>,
    ) -> Column<'new> {
        match self {
            Self::Numbers(v) => Column::Numbers(numbers(v)),
            Self::Dates(v) => Column::Dates(numbers(v)),
            Self::Booleans(v) => Column::Booleans(numbers(v)),
            Self::Labels(own) => Column::Labels(Labels {
                codes: codes(&own.codes),
                levels: own.levels.clone(),
                ordered: own.ordered,
            }),
        }
    }
}

impl<'a> From<&'a [f64]> for Column<'a> {
    fn from(values: &'a [f64]) -> Self {
        Self::Numbers(values.into())
    }
}

impl<'a, const N: usize> From<&'a [f64; N]> for Column<'a> {
    fn from(values: &'a [f64; N]) -> Self {
        Self::Numbers(values.into())
    }
}

impl<'a> From<&'a Vec<f64>> for Column<'a> {
    fn from(values: &'a Vec<f64>) -> Self {
        Self::Numbers(values.into())
    }
}

impl From<Vec<f64>> for Column<'_> {
    fn from(values: Vec<f64>) -> Self {
        Self::Numbers(values.into())
    }
}

impl From<Vec<bool>> for Column<'_> {
    fn from(values: Vec<bool>) -> Self {
        Self::Booleans(values.into_iter().map(f64::from).collect())
    }
}

impl From<Vec<&str>> for Column<'_> {
    fn from(texts: Vec<&str>) -> Self {
        Self::Labels(Labels::encode(texts.into_iter().map(Some)))
    }
}

impl From<Vec<String>> for Column<'_> {
    fn from(texts: Vec<String>) -> Self {
        Self::Labels(Labels::encode(texts.into_iter().map(Some)))
    }
}
