//! A term's grid, from which panels take lines and planes.

use knotwork_core::{Column, Table};
use knotwork_inference::{Effect, EffectOptions, InferenceError};
use knotwork_model::Model;
use knotwork_model::anatomy::Term;

use super::input::{Input, choices};
use crate::PlotError;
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

/// Every combination of a term's inputs. Only the rows that a panel asks for are evaluated.
pub(super) struct Lattice<'m> {
    effect: Effect<'m>,
    points: Table<'static>,
    pub inputs: Vec<Input>,
}

impl<'m> Lattice<'m> {
    /// A lattice as fine as the term needs, unless its levels alone are too many.
    pub fn new(model: &'m Model, term: &Term) -> Result<Option<Self>, PlotError> {
        let options = |side| EffectOptions { points: Some(side), ..Default::default() };
        let effect = |side| Effect::new(model, &term.label, options(side));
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
        let input = |(position, column): (usize, &Column<'_>)| {
            let (size, stride) = (choices(column).unwrap_or(side), next_stride);
            next_stride *= size;
            let rows: Vec<usize> = (0..size).map(|index| index * stride).collect();
            Input::new(&points.names()[position], position, column.select(&rows), stride)
        };
        let mut inputs: Vec<Input> = points.columns().iter().enumerate().map(input).collect();
        // An interaction's margins are stored last to first, for R's order of coefficients.
        if term.smooth().is_none() {
            inputs.reverse();
        }
        Ok(Some(Self { effect, points, inputs }))
    }

    /// The inputs that are numbers or dates.
    pub fn continuous(&self) -> Vec<&Input> {
        self.inputs.iter().filter(|input| !input.is_discrete()).collect()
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
