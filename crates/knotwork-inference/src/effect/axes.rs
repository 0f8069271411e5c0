//! The columns along which a term is shown, and grids on them.

use knotwork_core::{Column, Kind, Labels, Table};
use knotwork_formula::{BinaryOperator, Expr, Node};
use knotwork_model::Model;
use knotwork_model::anatomy::{Domain, Term, Variable};

use crate::error::{Result, require};

/// The most rows that a grid may have.
const MAX_GRID_ROWS: usize = 5_000_000;
/// The points along each axis of numbers, for one such axis, two and so on.
const POINTS: [usize; 5] = [200, 40, 12, 6, 3];

/// The inverse of one operation in an expression.
#[derive(Clone, Copy)]
enum Undo {
    Function(fn(f64) -> f64),
    Line { slope: f64, intercept: f64 },
}

/// A variable as a column that users know: `x` for `log(x)`, but `month(day)` for itself.
pub(crate) struct Axis<'m> {
    pub name: String,
    /// The variable's index in the frame.
    pub index: usize,
    variable: &'m Variable,
    /// From the variable's values to the column's.
    steps: Vec<Undo>,
    kind: Kind,
}

/// The column that an expression transforms one to one, and the steps back to it.
fn invert(mut expression: &Expr) -> Option<(&str, Vec<Undo>)> {
    let mut steps = Vec::new();
    loop {
        expression = match &expression.node {
            Node::Name(name) => return Some((name, steps)),
            Node::Group(inner) => inner,
            Node::Call(call) => {
                let function: Option<fn(f64) -> f64> = match (&*call.name, call.arguments.len()) {
                    ("I" | "as.numeric" | "factor" | "as.factor", 1) | ("relevel", 2) => None,
                    ("log", 1) => Some(f64::exp),
                    ("log1p", 1) => Some(f64::exp_m1),
                    ("log2", 1) => Some(f64::exp2),
                    ("log10", 1) => Some(|x| 10f64.powf(x)),
                    ("exp", 1) => Some(f64::ln),
                    ("sqrt", 1) => Some(|x| x * x),
                    _ => return None,
                };
                steps.extend(function.map(Undo::Function));
                &call.arguments[0].value
            }
            Node::Binary(operator, left, right) => {
                let is_left = right.columns().is_empty();
                let (inner, other) = if is_left { (left, right) } else { (right, left) };
                let constant = other.number().ok()?;
                let (slope, intercept) = match (operator, is_left) {
                    (BinaryOperator::Add, _) => (1.0, -constant),
                    (BinaryOperator::Subtract, true) => (1.0, constant),
                    (BinaryOperator::Subtract, false) => (-1.0, constant),
                    (BinaryOperator::Multiply, _) if constant != 0.0 => (1.0 / constant, 0.0),
                    (BinaryOperator::Divide, true) => (constant, 0.0),
                    _ => return None,
                };
                steps.push(Undo::Line { slope, intercept });
                inner
            }
            _ => return None,
        };
    }
}

impl<'m> Axis<'m> {
    /// The axes of some terms, without repeats or `by` variables.
    pub fn of(model: &'m Model, terms: &[&Term]) -> Vec<Self> {
        let mut axes: Vec<Self> = Vec::new();
        for term in terms {
            let by = term.smooth().and_then(|smooth| smooth.by).map(|(variable, _)| variable);
            let blocks = &model.record().design.blocks;
            let mut inputs: Vec<_> =
                term.parts.iter().flat_map(|p| blocks[p.block].inputs()).collect();
            if let Some(position) = inputs.iter().position(|&input| Some(input) == by) {
                inputs.remove(position);
            }
            for axis in inputs.into_iter().map(|index| Self::new(model, index)) {
                let is_by = Some(axis.index) == by && axis.variable.levels().is_some();
                if !is_by && axes.iter().all(|other| other.name != axis.name) {
                    axes.push(axis);
                }
            }
        }
        axes
    }

    fn new(model: &'m Model, index: usize) -> Self {
        let frame = &model.record().frame;
        let raw = |index: usize| {
            let variable = &frame.variables[index];
            let (name, steps) = invert(&variable.expression)?;
            let kind = Expr::column(name).kind(&frame.fields).ok()?;
            let is_direct = match variable.levels() {
                Some(_) => steps.is_empty(),
                None => kind != Kind::Label,
            };
            is_direct.then(|| Self { name: name.to_owned(), index, variable, steps, kind })
        };
        // In `x + I(x^2)`, the first term knows the range of the second's column.
        let variable = &frame.variables[index];
        let sibling = || {
            let mut others = (0..frame.variables.len()).filter_map(raw);
            others.find(|other| {
                variable.range().is_some() && variable.expression.columns() == [&other.name]
            })
        };
        raw(index).or_else(sibling).unwrap_or_else(|| {
            let kind = match variable.domain {
                Domain::Numbers { kind, .. } => kind,
                Domain::Levels(_) => Kind::Label,
            };
            Self { name: variable.name(), index, variable, steps: Vec::new(), kind }
        })
    }

    /// The column for some encoded values of the variable.
    pub fn column(&self, values: impl Iterator<Item = f64>) -> Column<'static> {
        if let Some(levels) = self.variable.levels() {
            let code = |x: f64| if x >= 0.0 { x as u32 } else { Labels::MISSING };
            let codes = values.map(code).collect();
            return Column::Labels(Labels { codes, levels: levels.into(), ordered: true });
        }
        let undo = |x: f64, step: &Undo| match *step {
            Undo::Function(function) => function(x),
            Undo::Line { slope, intercept } => slope * x + intercept,
        };
        let values = values.map(|x| self.steps.iter().fold(x, undo)).collect();
        match self.kind {
            Kind::Date => Column::Dates(values),
            Kind::Boolean => Column::Booleans(values),
            _ => Column::Numbers(values),
        }
    }

    /// The number of values, unless there is a continuum.
    fn choices(&self) -> Option<usize> {
        self.variable.levels().map(<[_]>::len).or((self.kind == Kind::Boolean).then_some(2))
    }

    /// Evenly spaced values of the variable.
    fn ticks(&self, points: usize) -> Vec<f64> {
        let points = self.choices().unwrap_or(points);
        let (low, high) = self.variable.range().unwrap_or((0.0, points as f64 - 1.0));
        // The way to the column and back must not end a rounding error outside the range.
        let inset = if self.steps.is_empty() { 0.0 } else { 1e-13 * low.abs().max(high.abs()) };
        let are_days =
            self.kind == Kind::Date && self.steps.is_empty() && high - low >= points as f64;
        let tick = |index: usize| {
            let x = low + (high - low) * index as f64 / (points - 1).max(1) as f64;
            let x = if are_days || self.variable.levels().is_some() { x.round() } else { x };
            if index + 1 == points { high } else { x }.max(low + inset).min(high - inset)
        };
        (0..points).map(tick).collect()
    }
}

/// Every combination of the axes' ticks, the first axis running fastest.
pub(crate) fn grid(axes: &[Axis<'_>], points: Option<usize>) -> Result<Table<'static>> {
    let continuous = axes.iter().filter(|axis| axis.choices().is_none()).count();
    let cells = axes.iter().filter_map(Axis::choices).fold(1, usize::saturating_mul);
    let usual = POINTS[continuous.clamp(1, POINTS.len()) - 1];
    let points = points.unwrap_or(usual.min(MAX_GRID_ROWS / 10 / cells).max(2));
    let rows = cells.saturating_mul(points.saturating_pow(continuous as u32));
    require(points >= 2, "a grid needs at least 2 points")?;
    let message = format!("the grid is past the limit of {MAX_GRID_ROWS} rows; give the points");
    require(rows <= MAX_GRID_ROWS, message)?;

    let (mut table, mut stride) = (Table::of_length(rows), 1);
    for axis in axes {
        let ticks = axis.ticks(points);
        let values = (0..rows).map(|row| ticks[row / stride % ticks.len()]);
        table = table.with(&axis.name, axis.column(values))?;
        stride *= ticks.len();
    }
    Ok(table)
}
