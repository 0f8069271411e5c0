//! From a table to the rows that a likelihood sees.

use std::borrow::Cow;

use knotwork_core::{Column, Family, Table};
use knotwork_formula::{Expr, Node, format_number};

use crate::ModelError;
use crate::frame::{Frame, Variable};

/// The index of a level that training did not have.
pub const UNSEEN: f64 = -1.0;

/// A frame's variables on the rows that count: those with no missing value and a positive weight.
#[derive(Clone, Debug)]
pub struct Cases<'t> {
    /// One column per variable.
    pub columns: Vec<Column<'t>>,
    /// The number of rows that count.
    pub rows: usize,
    /// The number left out for a missing value.
    pub dropped: usize,
    /// The table's index of each row, unless all of its rows count.
    pub kept: Option<Vec<usize>>,
}

/// Cases as the numbers that bases and families read.
#[derive(Clone, Debug)]
pub struct Rows<'t> {
    /// The number of rows.
    pub rows: usize,
    /// Each variable, encoded.
    pub inputs: Vec<Cow<'t, [f64]>>,
    /// For counts of successes and failures, the share of successes and the weight times the trials.
    trials: Option<[Vec<f64>; 2]>,
    response: Option<usize>,
    weights: Option<usize>,
}

impl Rows<'_> {
    /// The response, which is empty if the frame has none.
    pub fn response(&self) -> &[f64] {
        match (&self.trials, self.response) {
            (Some([shares, _]), _) => shares,
            (None, Some(index)) => &self.inputs[index],
            (None, None) => &[],
        }
    }

    /// The prior weights, unless they are all 1.
    pub fn weights(&self) -> Option<&[f64]> {
        let given = self.weights.map(|index| &*self.inputs[index]);
        self.trials.as_ref().map(|[_, weights]| weights.as_slice()).or(given)
    }
}

/// Without an early exit, the loop becomes vector code.
pub(crate) fn all(values: &[f64], holds: impl Fn(f64) -> bool) -> bool {
    values.iter().fold(true, |all, &value| all & holds(value))
}

fn is_complete(column: &Column<'_>) -> bool {
    match column {
        Column::Labels(labels) => labels
            .codes
            .iter()
            .copied()
            .max()
            .is_none_or(|code| (code as usize) < labels.levels.len()),
        _ => all(column.numbers().unwrap_or_default(), f64::is_finite),
    }
}

/// Whether an expression holds `NA`, and so may mean to give a missing value.
fn mentions_missing(expression: &Expr) -> bool {
    expression.descendants().any(|part| matches!(part.node, Node::Number(value) if value.is_nan()))
}

impl Variable {
    pub(crate) fn refusal(&self, place: String, value: String, problem: &str) -> ModelError {
        ModelError::Value { place, variable: self.name(), value, problem: problem.to_owned() }
    }

    /// Marks the rows where the variable is missing, and returns those where it is infinite or
    /// undefined though its columns have values.
    pub(crate) fn mark_missing(
        &self,
        column: &Column<'_>,
        table: &Table<'_>,
        missing: &mut Vec<bool>,
    ) -> Vec<usize> {
        let mut undefined = Vec::new();
        if is_complete(column) {
            return undefined;
        }
        missing.resize(table.rows(), false);
        let names = self.expression.columns();
        let sources: Vec<_> =
            names.into_iter().filter_map(|name| table.column(name).ok()).collect();
        let meant = mentions_missing(&self.expression);
        for (row, missing) in missing.iter_mut().enumerate() {
            match column.numbers().map(|values| values[row]) {
                None => *missing |= column.is_missing(row),
                Some(value) if value.is_finite() => {}
                Some(value) if value.is_nan() && meant => *missing = true,
                Some(_) if sources.iter().any(|source| source.is_missing(row)) => *missing = true,
                Some(_) => undefined.push(row),
            }
        }
        undefined
    }

    pub(crate) fn not_finite(
        &self,
        column: &Column<'_>,
        table: &Table<'_>,
        row: usize,
    ) -> ModelError {
        let value = format_number(column.numbers().map_or(f64::NAN, |values| values[row]));
        let problem = "is not a finite number; change the expression, or leave out such rows";
        self.refusal(table.place(row), value, problem)
    }
}

impl Frame {
    /// Evaluates every variable, and leaves out the rows that do not count.
    pub fn cases<'t>(&self, table: &'t Table<'_>) -> Result<Cases<'t>, ModelError> {
        let columns = self.variables.iter().map(|variable| variable.evaluate(table));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        let mut missing = Vec::new();
        let marked = self.variables.iter().zip(&columns);
        let undefined: Vec<_> =
            marked.map(|(v, c)| v.mark_missing(c, table, &mut missing)).collect();

        let numbers = |role: Option<usize>| role.and_then(|index| columns[index].numbers());
        let weights = numbers(self.weights);
        let trials = numbers(self.response).zip(numbers(self.failures));
        let is_void = |row: usize| {
            weights.is_some_and(|w| w[row] == 0.0)
                || trials.is_some_and(|(yes, no)| yes[row] == 0.0 && no[row] == 0.0)
        };
        let is_missing = |row: usize| missing.get(row) == Some(&true);
        let counts = |row: &usize| !is_void(*row) && !is_missing(*row);

        for (index, rows) in undefined.iter().enumerate() {
            if let Some(row) = rows.iter().copied().find(counts) {
                return Err(self.variables[index].not_finite(&columns[index], table, row));
            }
        }
        let sizes = [self.weights, self.failures, self.failures.and(self.response)];
        for (index, values) in sizes.into_iter().filter_map(|role| role.zip(numbers(role))) {
            if let Some(row) = (0..table.rows()).find(|row| values[*row] < 0.0 && counts(row)) {
                let problem = "is negative, and a weight or count cannot be";
                return Err(self.variables[index].refusal(
                    table.place(row),
                    format_number(values[row]),
                    problem,
                ));
            }
        }

        let any_void = (weights.is_some() || trials.is_some()) && (0..table.rows()).any(is_void);
        if missing.is_empty() && !any_void {
            return Ok(Cases { columns, rows: table.rows(), dropped: 0, kept: None });
        }
        let kept: Vec<usize> = (0..table.rows()).filter(counts).collect();
        Ok(Cases {
            dropped: (0..missing.len()).filter(|&row| missing[row] && !is_void(row)).count(),
            columns: columns.iter().map(|column| column.select(&kept)).collect(),
            rows: kept.len(),
            kept: Some(kept),
        })
    }

    /// Refuses the first response that the family cannot have.
    pub fn check_response(
        &self,
        family: &dyn Family,
        cases: &Cases<'_>,
        table: &Table<'_>,
    ) -> Result<(), ModelError> {
        let Some(index) = self.response.filter(|_| self.failures.is_none()) else { return Ok(()) };
        let response = cases.columns[index].numbers().unwrap_or_default();
        family.check(response).map_err(|(row, problem)| {
            let place = table.place(cases.kept.as_ref().map_or(row, |kept| kept[row]));
            self.variables[index].refusal(place, format_number(response[row]), problem)
        })
    }

    /// Encodes cases.
    pub fn rows<'t>(&self, Cases { columns, rows, .. }: Cases<'t>) -> Rows<'t> {
        let encoded = self.variables.iter().zip(columns).map(|(v, column)| v.encode(column));
        let inputs: Vec<_> = encoded.collect();
        let trials = self.response.zip(self.failures).map(|(yes, no)| {
            let share_and_weight = |row: usize| {
                let trials = inputs[yes][row] + inputs[no][row];
                (inputs[yes][row] / trials, trials * self.weights.map_or(1.0, |w| inputs[w][row]))
            };
            <(Vec<_>, Vec<_>)>::from_iter((0..rows).map(share_and_weight)).into()
        });
        Rows { rows, inputs, trials, response: self.response, weights: self.weights }
    }
}
