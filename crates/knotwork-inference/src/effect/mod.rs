//! One term's curve or surface, with its derivatives, contrasts and bands.

mod axes;
mod chain_rule;
mod gauge;
mod rows;
mod stand_ins;

use std::ops::Range;

use knotwork_core::{Column, Labels, Table, Wanted};
use knotwork_model::anatomy::{Inputs, Term, Variable};
use knotwork_model::{Model, Predictor};

pub(crate) use axes::Axis;
pub(crate) use gauge::{Gauge, centre_of};
pub(crate) use rows::{Points, Row};
pub(crate) use stand_ins::constant;

use crate::Predicted;
use crate::error::{InferenceError, Result, check_level, require};
use crate::frames::{append, in_runs};
use crate::scales::divisor;

/// The highest derivative.
const MAX_DERIVATIVE: usize = 4;

/// What to show of a term.
#[derive(Clone, Debug, PartialEq)]
pub struct EffectOptions {
    /// The order of the derivative; 0 is the term itself.
    pub derivative: usize,
    /// The column in which to differentiate. By default, the term's first one of numbers.
    pub along: Option<String>,
    /// Whether the band holds the whole curve at once, over its training range.
    pub simultaneous: bool,
    /// Columns and values, such as `("x", "70")`. The term's value there is subtracted.
    pub reference: Vec<(String, String)>,
    /// The label of a term to subtract, such as another level's curve.
    pub minus: Option<String>,
    /// Whether to exponentiate, for relative risks and odds ratios.
    pub exp: bool,
    /// The band's coverage.
    pub level: f64,
    /// The seed of a simultaneous band's draws.
    pub seed: u64,
    /// The grid's points along each input. By default 200 for a curve and 40 for a surface.
    pub points: Option<usize>,
}

impl Default for EffectOptions {
    fn default() -> Self {
        Self {
            derivative: 0,
            along: None,
            simultaneous: false,
            reference: Vec::new(),
            minus: None,
            exp: false,
            level: 0.95,
            seed: 1,
            points: None,
        }
    }
}

/// A term, made ready to be evaluated from its own inputs.
///
/// Results hold those inputs, then `fit`, `se`, `lower` and `upper`. A multinomial model's have a run
/// of rows for each class's discriminant, and a column `class` before `fit`.
pub struct Effect<'m> {
    model: &'m Model,
    options: EffectOptions,
    /// The term, and the one that is subtracted, with their signs.
    terms: Vec<(&'m Term, f64)>,
    /// Each term's own, which checks its inputs.
    predictors: Vec<Predictor<'m>>,
    gauges: Vec<Gauge<'m>>,
    /// The band's half-width in standard errors, for each gauge.
    multiples: Vec<f64>,
}

/// A term at a table's rows, and its sign in the effect.
struct Summand<'m, 't> {
    term: (&'m Term, f64),
    inputs: Inputs<'t>,
    series: Vec<Vec<Vec<f64>>>,
}

impl<'m> Effect<'m> {
    /// Prepares the term with a label.
    pub fn new(model: &'m Model, label: &str, options: EffectOptions) -> Result<Self> {
        check_level(options.level)?;
        let order = options.derivative;
        let message = format!("derivative {order} is past the limit of {MAX_DERIVATIVE}");
        require(order <= MAX_DERIVATIVE, message)?;
        let message = "a derivative goes with neither a reference nor exponentiation";
        require(order == 0 || (options.reference.is_empty() && !options.exp), message)?;

        let (mut terms, mut predictors) = (Vec::new(), Vec::new());
        for (label, sign) in [label].into_iter().chain(options.minus.as_deref()).zip([1.0, -1.0]) {
            let index = model.find_term(label)?;
            terms.push((&model.terms()[index], sign));
            predictors.push(Predictor::new(model, |other| other == index, false));
        }
        let gauges = Gauge::all(model, &terms, order == 0 && options.reference.is_empty());
        let multiples = vec![divisor(model).critical_value(options.level); gauges.len()];
        let mut effect = Self { model, options, terms, predictors, gauges, multiples };
        if effect.options.simultaneous {
            let grid = axes::grid(&effect.axes(), None)?;
            let reference = effect.reference_table(&grid)?;
            let rows = effect.rows(&effect.summands(&grid, reference.as_ref())?, 0..grid.rows());
            let EffectOptions { level, seed, .. } = effect.options;
            for (multiple, gauge) in effect.multiples.iter_mut().zip(&effect.gauges) {
                *multiple = multiple.max(gauge.simultaneous_multiple(&rows, level, seed));
            }
        }
        Ok(effect)
    }

    /// The columns to read from data that have these names. A numeric `by` is 1 unless they hold it.
    pub fn wanted(&self, names: &[String]) -> Vec<Wanted> {
        let frame = &self.model.record().frame;
        stand_ins::wanted(frame, &self.read_variables(names))
    }

    /// The term's inputs over their training range: evenly spaced numbers and every level, with the
    /// first column running fastest. An input that cannot be traced back to one column, such as
    /// `month(day)`, stands for itself under that name.
    pub fn grid(&self) -> Result<Table<'static>> {
        axes::grid(&self.axes(), self.options.points)
    }

    /// The effect on its [`grid`](Self::grid).
    pub fn on_grid(&self) -> Result<Table<'static>> {
        Ok(self.at(&self.grid()?)?.table)
    }

    /// The effect at each row of a table. A row's result does not depend on the other rows.
    pub fn at(&self, table: &Table<'_>) -> Result<Predicted> {
        let reference = self.reference_table(table)?;
        let summands = self.summands(table, reference.as_ref())?;
        let mut columns: [Vec<f64>; 4] = Default::default();
        for (gauge, &multiple) in self.gauges.iter().zip(&self.multiples) {
            let measure = |range: Range<usize>| {
                let rows = self.rows(&summands, range);
                let errors = gauge.standard_errors(&rows);
                rows.iter().zip(errors).map(|(row, se)| (gauge.estimate(row), se)).collect()
            };
            for (fit, se) in in_runs(table.rows(), measure) {
                let se = if fit.is_nan() { fit } else { se };
                let (lower, upper) = (fit - multiple * se, fit + multiple * se);
                let values = match self.options.exp {
                    true => [fit.exp(), fit.exp() * se, lower.exp(), upper.exp()],
                    false => [fit, se, lower, upper],
                };
                columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
            }
        }
        let mut named = ["fit", "se", "lower", "upper"].into_iter().zip(columns);
        let Inputs { rows_outside, rows_with_new_levels, .. } = summands[0].inputs;
        let table =
            named.try_fold(self.leading_columns(table)?, |t, (name, c)| append(t, name, c))?;
        Ok(Predicted { table, rows_outside, rows_with_new_levels })
    }

    fn axes(&self) -> Vec<Axis<'m>> {
        Axis::of(self.model, &self.terms.iter().map(|(term, _)| *term).collect::<Vec<_>>())
    }

    /// The terms' variables in order, as they are computed from data with these names.
    fn read_variables(&self, names: &[String]) -> Vec<Variable> {
        let blocks = &self.model.record().design.blocks;
        let own = |&(term, _): &(&Term, f64)| {
            let all = stand_ins::variables(self.model, term, names);
            let by = term.smooth().and_then(|smooth| smooth.by).map(|(variable, _)| variable);
            let mut inputs: Vec<_> =
                term.parts.iter().flat_map(|p| blocks[p.block].inputs()).collect();
            inputs.sort_by_key(|&input| Some(input) == by);
            inputs.into_iter().map(move |input| all[input].clone())
        };
        self.terms.iter().flat_map(own).collect()
    }

    /// The inputs, repeated for each class, and the class.
    fn leading_columns(&self, table: &Table<'_>) -> Result<Table<'static>> {
        let repeated: Vec<_> = self.gauges.iter().flat_map(|_| 0..table.rows()).collect();
        let mut leading = Table::of_length(repeated.len());
        for Wanted { name, .. } in self.wanted(table.names()) {
            leading = append(leading, &name, table.column(&name)?.select(&repeated))?;
        }
        let Some(classes) = self.model.classes() else { return Ok(leading) };
        let codes = (0..repeated.len()).map(|row| (row / table.rows()) as u32).collect();
        append(
            leading,
            "class",
            Column::Labels(Labels { codes, levels: classes.into(), ordered: true }),
        )
    }

    fn reference_table<'t>(&self, table: &'t Table<'_>) -> Result<Option<Table<'t>>> {
        let reference = &self.options.reference;
        let fixed = || stand_ins::with_values(table, &self.wanted(table.names()), reference);
        (!reference.is_empty()).then(fixed).transpose()
    }

    /// The column in which to differentiate.
    fn along(&self, names: &[String]) -> Result<String> {
        let variables = self.read_variables(names);
        let numeric = variables.iter().filter(|variable| variable.range().is_some());
        let columns: Vec<&str> =
            numeric.flat_map(|variable| variable.expression.columns()).collect();
        let asked = self.options.along.as_deref();
        let found = columns.iter().find(|name| asked.is_none_or(|asked| asked == **name));
        found.map(|name| name.to_string()).ok_or_else(|| {
            let (label, name) = (&self.terms[0].0.label, asked.map(|name| format!(" `{name}`")));
            let name = name.unwrap_or_default();
            InferenceError::Options(format!(
                "{label} has no numeric input{name} to differentiate in"
            ))
        })
    }

    fn summands<'t>(
        &self,
        table: &'t Table<'_>,
        reference: Option<&'t Table<'_>>,
    ) -> Result<Vec<Summand<'m, 't>>> {
        let order = self.options.derivative;
        let along = (order > 0).then(|| self.along(table.names())).transpose()?;
        let mut summands = Vec::new();
        for (&(term, sign), predictor) in self.terms.iter().zip(&self.predictors) {
            let variables = stand_ins::variables(self.model, term, table.names());
            let mut series = vec![Vec::new(); variables.len()];
            let inputs = predictor.encode(&variables, table)?;
            for index in predictor.variables().filter(|&index| variables[index].range().is_some()) {
                let (expression, along) = (&variables[index].expression, along.as_deref());
                series[index] =
                    chain_rule::taylor_series(expression, along.unwrap_or(""), order, table)?;
            }
            let blocks =
                term.parts.iter().map(|part| &self.model.record().design.blocks[part.block]);
            let moving =
                |inputs: &[usize]| inputs.iter().filter(|&&i| !series[i].is_empty()).count();
            let is_simple = blocks.flat_map(|block| &block.margins).all(|m| moving(&m.inputs) <= 1);
            require(is_simple, format!("two inputs of {} read the same column", term.label))?;
            summands.push(Summand { term: (term, sign), inputs, series });
            if let Some(reference) = reference {
                let inputs = predictor.encode(&variables, reference)?;
                summands.push(Summand { term: (term, -sign), inputs, series: Vec::new() });
            }
        }
        Ok(summands)
    }

    fn rows(&self, summands: &[Summand<'_, '_>], range: Range<usize>) -> Vec<Row> {
        let mut rows = vec![Row::default(); range.len()];
        for Summand { term, inputs, series } in summands {
            let points = Points { values: &inputs.values, order: self.options.derivative, series };
            points.add(self.model, *term, range.clone(), &mut rows);
            let missing = inputs.missing.get(range.clone()).unwrap_or_default();
            let gaps = rows.iter_mut().zip(missing).filter(|(_, missing)| **missing);
            gaps.for_each(|(row, _)| row.constant = f64::NAN);
        }
        rows
    }
}
