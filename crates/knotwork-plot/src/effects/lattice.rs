//! A term's grid, from which panels take lines and planes.

use knotwork_core::{Column, Kind, Table};
use knotwork_formula::format_date;
use knotwork_inference::{Effect, EffectOptions, InferenceError};
use knotwork_model::Model;
use knotwork_model::anatomy::Term;

use crate::PlotError;
use crate::drawing::Scale;
use crate::html::estimate;
use crate::sample::last_columns;

/// The lattice is made coarser to stay within this many points.
const MOST_POINTS: usize = 300_000;
const SURFACE_SIDE: usize = 61;

/// The effect at one point, with its interval.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    pub fit: f64,
    pub lower: f64,
    pub upper: f64,
}

/// One of a term's inputs, with the values that the lattice gives it.
pub(super) struct Input {
    pub name: String,
    values: Column<'static>,
    /// The distance between the lattice's rows for one of its values and the next.
    pub stride: usize,
}

/// The number of values that a column can take, unless there is a continuum.
fn choices(column: &Column<'_>) -> Option<usize> {
    match column {
        Column::Labels(labels) => Some(labels.levels.len()),
        Column::Booleans(_) => Some(2),
        _ => None,
    }
}

impl Input {
    pub fn size(&self) -> usize {
        self.values.rows()
    }

    pub fn is_discrete(&self) -> bool {
        choices(&self.values).is_some()
    }

    pub fn numbers(&self) -> &[f64] {
        self.values.numbers().unwrap_or_default()
    }

    pub fn scale(&self) -> Scale {
        if self.values.kind() == Kind::Date { Scale::Dates } else { Scale::Numbers }
    }

    /// Which of its values a row of the lattice has.
    pub fn index_in(&self, row: usize) -> usize {
        row / self.stride % self.size()
    }

    /// Its value in a row of the lattice, in words.
    pub fn text_in(&self, row: usize) -> String {
        let index = self.index_in(row);
        match &self.values {
            Column::Labels(labels) => labels.get(index).unwrap_or_default().to_owned(),
            Column::Booleans(values) => {
                if values[index] == 0.0 { "FALSE" } else { "TRUE" }.to_owned()
            }
            Column::Dates(days) => format_date(days[index]),
            Column::Numbers(values) => estimate(values[index]),
        }
    }

    /// Which of its values is nearest to a row of data.
    pub fn nearest(&self, data: &Column<'_>, row: usize) -> usize {
        let value = match data {
            Column::Labels(labels) => return labels.codes[row] as usize,
            _ => data.numbers().unwrap_or_default()[row],
        };
        let distance = |index: &usize| (self.numbers()[*index] - value).abs();
        (0..self.size()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    }
}

/// Every combination of a term's inputs. Only the rows that a panel asks for are evaluated.
pub(super) struct Lattice<'m> {
    effect: Effect<'m>,
    points: Table<'static>,
    pub inputs: Vec<Input>,
}

impl<'m> Lattice<'m> {
    /// A lattice as fine as the term needs, unless its levels alone are too many.
    pub fn new(model: &'m Model, term: &Term) -> Result<Option<Self>, PlotError> {
        let effect = |side| {
            Effect::new(
                model,
                &term.label,
                EffectOptions { points: Some(side), ..Default::default() },
            )
        };
        let corners = match effect(2)?.grid() {
            Err(InferenceError::Options(_)) => return Ok(None),
            corners => corners?,
        };
        let cells: usize = corners.columns().iter().filter_map(choices).product();
        let continuous =
            corners.columns().iter().filter(|column| choices(column).is_none()).count();
        let wanted = if continuous > 1 {
            SURFACE_SIDE
        } else {
            (10.0 * term.edf).clamp(400.0, 2000.0) as usize
        };
        let affordable = ((MOST_POINTS / cells.max(1)) as f64).powf(1.0 / continuous.max(1) as f64);
        let side = wanted.min(affordable as usize).max(2);

        let effect = effect(side)?;
        let (points, mut next_stride) = (effect.grid()?, 1);
        let input = |(name, column): (&String, &Column<'_>)| {
            let (size, stride) = (choices(column).unwrap_or(side), next_stride);
            next_stride *= size;
            let rows: Vec<usize> = (0..size).map(|index| index * stride).collect();
            Input { name: name.clone(), values: column.select(&rows), stride }
        };
        let inputs = points.names().iter().zip(points.columns()).map(input).collect();
        Ok(Some(Self { effect, points, inputs }))
    }

    /// The positions of the inputs that are numbers or dates.
    pub fn continuous(&self) -> Vec<usize> {
        (0..self.inputs.len()).filter(|&index| !self.inputs[index].is_discrete()).collect()
    }

    pub fn factors(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(|input| input.is_discrete())
    }

    /// The first row of each combination of levels. A term with no factors has one.
    pub fn cells(&self) -> Vec<usize> {
        self.factors().fold(vec![0], |cells, factor| {
            let levels =
                |cell: usize| (0..factor.size()).map(move |level| cell + level * factor.stride);
            cells.into_iter().flat_map(levels).collect()
        })
    }

    /// The levels in a row, in words.
    pub fn levels_in(&self, row: usize) -> String {
        self.factors().map(|factor| factor.text_in(row)).collect::<Vec<_>>().join(", ")
    }

    /// The effect at some rows: a list for each class of a multinomial model, or else just one.
    pub fn evaluate(&self, rows: Vec<usize>) -> Result<Vec<Vec<Estimate>>, PlotError> {
        let count = rows.len().max(1);
        let table = self.effect.at(&self.points.select(rows))?.table;
        let [fit, _, lower, upper] = last_columns(&table);
        let at = |row: usize| Estimate { fit: fit[row], lower: lower[row], upper: upper[row] };
        Ok((0..table.rows())
            .step_by(count)
            .map(|first| (first..first + count).map(at).collect())
            .collect())
    }
}
