//! The variables that a model reads from a table.

use std::borrow::Cow;

use foldhash::HashMap;
use knotwork_core::{Column, Field, Kind, Reading, Table, Wanted};
use knotwork_formula::{Argument, Call, Expr, Node};
use serde::{Deserialize, Serialize};

use crate::ModelError;
use crate::rows::UNSEEN;

/// The values that a variable took in training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Domain {
    /// Numbers, dates or booleans taken as numbers.
    Numbers {
        /// Which of them.
        kind: Kind,
        /// The least value.
        low: f64,
        /// The greatest value.
        high: f64,
    },
    /// A factor, with its levels in order.
    Levels(Vec<String>),
}

/// A column, or an expression over columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// How it is computed.
    pub expression: Expr,
    /// Its values in training.
    pub domain: Domain,
}

impl Variable {
    /// Its text in labels and messages.
    pub fn name(&self) -> String {
        self.expression.to_string()
    }

    /// The levels, if it is a factor.
    pub fn levels(&self) -> Option<&[String]> {
        match &self.domain {
            Domain::Levels(levels) => Some(levels),
            Domain::Numbers { .. } => None,
        }
    }

    /// The least and greatest training value, if it is not a factor.
    pub fn range(&self) -> Option<(f64, f64)> {
        match self.domain {
            Domain::Numbers { low, high, .. } => Some((low, high)),
            Domain::Levels(_) => None,
        }
    }

    /// Its value in each row of a table: labels for a factor, whatever the table holds.
    pub fn evaluate<'t>(&self, table: &'t Table<'_>) -> Result<Column<'t>, ModelError> {
        self.expression.columns().into_iter().try_for_each(|name| table.column(name).map(drop))?;
        let evaluate = |expression: &Expr| {
            let failed = |source| ModelError::Expression { expression: self.name(), source };
            expression.evaluate(table).map_err(failed)
        };
        let column = evaluate(&self.expression)?;
        match (self.levels().is_some(), column.kind() == Kind::Label) {
            (false, true) => Err(ModelError::NotNumbers(self.name())),
            (true, false) => {
                let argument = Argument { name: None, value: self.expression.clone(), span: 0..0 };
                let call = Call { name: "factor".into(), arguments: vec![argument] };
                evaluate(&Expr { node: Node::Call(call), span: 0..0 })
            }
            _ => Ok(column),
        }
    }

    /// Evaluated values as the numbers that bases read: a factor's are the indices of its levels,
    /// or [`UNSEEN`]. Missing values are NaN.
    pub fn encode<'t>(&self, column: Column<'t>) -> Cow<'t, [f64]> {
        column.into_numbers().unwrap_or_else(|labels| {
            let known: HashMap<&str, usize> =
                self.levels().unwrap_or_default().iter().map(String::as_str).zip(0..).collect();
            let index = |level: &String| known.get(level.as_str()).map_or(UNSEEN, |&i| i as f64);
            let indices: Vec<f64> = labels.levels.iter().map(index).collect();
            labels
                .codes
                .iter()
                .map(|&c| indices.get(c as usize).copied().unwrap_or(f64::NAN))
                .collect()
        })
    }
}

/// A model's variables, and the role of each that no term reads. Roles are indices of `variables`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frame {
    /// The columns that the variables read, as they were read in training.
    pub fields: Vec<Field>,
    /// The variables.
    pub variables: Vec<Variable>,
    /// The response, or with `failures` the count of successes.
    pub response: Option<usize>,
    /// The count of failures.
    pub failures: Option<usize>,
    /// The prior weights.
    pub weights: Option<usize>,
    /// The offsets, which add up.
    pub offsets: Vec<usize>,
}

impl Frame {
    /// The columns that some of the variables need from a reader.
    pub fn wanted(&self, variables: impl IntoIterator<Item = usize>) -> Vec<Wanted> {
        let expressions = variables.into_iter().filter_map(|index| self.variables.get(index));
        let names: Vec<&str> = expressions.flat_map(|v| v.expression.columns()).collect();
        let needed = self.fields.iter().filter(|field| names.contains(&field.name.as_str()));
        needed.map(|f| Wanted { name: f.name.clone(), reading: Reading::As(f.kind) }).collect()
    }
}
