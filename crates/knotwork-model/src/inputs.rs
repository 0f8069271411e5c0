//! Reading the variables of some terms from new rows.

use std::borrow::Cow;

use knotwork_core::Table;
use knotwork_formula::format_number;
use knotwork_kernel::{TILE_ROWS, Tile};
use nalgebra::DMatrix;

use crate::ModelError;
use crate::design::{Design, Outside};
use crate::frame::{Frame, Variable};
use crate::placement::Placement;
use crate::rows::{UNSEEN, all};

/// What a predictor asks of one variable.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub outside: Outside,
    /// Whether only random effects read it.
    pub random: bool,
}

/// A table's variables, encoded. Those that are not used are empty.
pub struct Inputs<'t> {
    /// The values of each variable.
    pub values: Vec<Cow<'t, [f64]>>,
    /// Which rows have a missing input; empty if none has.
    pub missing: Vec<bool>,
    /// The number of rows with an input beyond its training range.
    pub rows_outside: usize,
    /// The number of rows with a new level of a random effect.
    pub rows_with_new_levels: usize,
}

/// Evaluates and checks the variables that some terms read.
pub(crate) struct Reader<'m> {
    frame: &'m Frame,
    pub uses: Vec<Option<Use>>,
    pub offsets: &'m [usize],
}

impl<'m> Reader<'m> {
    pub fn new(
        frame: &'m Frame,
        design: &Design,
        included: impl Fn(usize) -> bool,
        with_offset: bool,
    ) -> Self {
        let mut uses = vec![None; frame.variables.len()];
        let mut record = |variable: usize, outside: Outside, random: bool| {
            let entry = uses[variable].get_or_insert(Use { outside, random });
            entry.random &= random;
            if entry.outside == Outside::Ignore || outside == Outside::Refuse {
                entry.outside = outside;
            }
        };
        for (_, term) in design.terms.iter().enumerate().filter(|(index, _)| included(*index)) {
            let random = term.smooth().is_some_and(|smooth| smooth.random);
            for margin in term.parts.iter().flat_map(|part| &design.blocks[part.block].margins) {
                margin.inputs.iter().for_each(|&input| record(input, margin.outside, random));
            }
        }
        let offsets = if with_offset { frame.offsets.as_slice() } else { &[] };
        offsets.iter().for_each(|&offset| record(offset, Outside::Ignore, false));

        Self { frame, uses, offsets }
    }

    pub fn variables(&self) -> impl Iterator<Item = usize> {
        (0..self.uses.len()).filter(|&index| self.uses[index].is_some())
    }

    pub fn design_matrix(
        &self,
        placement: &Placement<'_>,
        table: &Table<'_>,
    ) -> Result<DMatrix<f64>, ModelError> {
        let inputs = self.inputs(table)?;
        let mut design = DMatrix::zeros(table.rows(), placement.sizes().1);
        let mut tile = Tile::new(&placement.layout);
        for start in (0..table.rows()).step_by(TILE_ROWS) {
            let rows = start..table.rows().min(start + TILE_ROWS);
            tile.fill(rows.len(), |input| &inputs.values[input][rows.clone()]);
            design.rows_range_mut(rows).tr_copy_from(&placement.reduce(&tile.to_columns()));
        }
        for row in (0..inputs.missing.len()).filter(|&row| inputs.missing[row]) {
            design.fill_row(row, f64::NAN);
        }
        Ok(design)
    }

    pub fn inputs<'t>(&self, table: &'t Table<'_>) -> Result<Inputs<'t>, ModelError> {
        self.encode(&self.frame.variables, table)
    }

    pub fn encode<'t>(
        &self,
        variables: &[Variable],
        table: &'t Table<'_>,
    ) -> Result<Inputs<'t>, ModelError> {
        let (mut values, mut missing) = (Vec::new(), Vec::new());
        let (mut outside, mut unseen) = (Vec::new(), Vec::new());
        for (variable, used) in variables.iter().zip(&self.uses) {
            let Some(used) = used else {
                values.push(Cow::Borrowed(&[][..]));
                continue;
            };
            let column = variable.evaluate(table)?;
            if let Some(&row) = variable.mark_missing(&column, table, &mut missing).first() {
                return Err(variable.not_finite(&column, table, row));
            }
            let encoded = variable.encode(column);
            let (low, high) = variable.range().unwrap_or((UNSEEN + 0.5, f64::INFINITY));
            let is_beyond = |x: f64| (x < low) | (x > high);
            let watched = variable.levels().is_some() || used.outside != Outside::Ignore;
            if watched && !all(&encoded, |x| !is_beyond(x)) {
                let mut beyond = (0..table.rows()).filter(|&row| is_beyond(encoded[row]));
                match variable.levels() {
                    Some(_) if used.random => unseen.extend(beyond),
                    None if used.outside == Outside::Count => outside.extend(beyond),
                    _ => return Err(variable.refuse_new_value(table, beyond.next().unwrap_or(0))),
                }
            }
            values.push(encoded);
        }
        let distinct = |mut rows: Vec<usize>| {
            rows.sort_unstable();
            rows.dedup();
            rows.iter().filter(|&&row| missing.get(row) != Some(&true)).count()
        };
        let (rows_outside, rows_with_new_levels) = (distinct(outside), distinct(unseen));
        Ok(Inputs { values, missing, rows_outside, rows_with_new_levels })
    }
}

impl Variable {
    /// The error for a row whose level is new, or whose value is beyond a range that must hold.
    pub fn refuse_new_value(&self, table: &Table<'_>, row: usize) -> ModelError {
        const MOST_LISTED: usize = 10;
        let row_alone = table.slice(row..row + 1);
        let (value, problem) = match self.evaluate(&row_alone).map(|column| column.into_numbers()) {
            Ok(Err(labels)) => {
                let levels = self.levels().unwrap_or_default();
                let listed = levels[..levels.len().min(MOST_LISTED)].join(", ");
                let more = if levels.len() > MOST_LISTED { ", …" } else { "" };
                let value = format!("\"{}\"", labels.get(0).unwrap_or_default());
                (value, format!("is not a level that the model was fitted with ({listed}{more})"))
            }
            Ok(Ok(numbers)) => {
                let (low, high) = self.range().unwrap_or_default();
                let range = format!("{} to {}", format_number(low), format_number(high));
                let problem = format!(
                    "is beyond the training range of {range}, and the term has extrapolate=\"error\""
                );
                (format_number(numbers[0]), problem)
            }
            Err(error) => return error,
        };
        self.refusal(table.place(row), value, &problem)
    }
}

impl Design {
    /// The design matrix of a table, with a row of NaN where an input is missing.
    pub fn matrix(&self, frame: &Frame, table: &Table<'_>) -> Result<DMatrix<f64>, ModelError> {
        Reader::new(frame, self, |_| true, false)
            .design_matrix(&Placement::new(self, |_| true), table)
    }
}
