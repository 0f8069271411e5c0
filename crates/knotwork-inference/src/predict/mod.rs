//! Predictions as tables: means, linear predictors, terms, residuals and the design matrix.

mod classes;
mod distribution;
mod options;
mod terms;

use knotwork_core::{Link, ResponseKind, Table, Wanted};
use knotwork_model::{Model, Prediction, Predictor};

pub(crate) use classes::likeliest;
pub(crate) use distribution::{NewRow, Predictive, add_group_variances};
use options::Included;
pub use options::{Interval, PredictOptions, PredictType};
use terms::Terms;

use crate::error::Result;
use crate::frames::{append, from_columns, if_present, in_runs, merged};
use crate::observed::{Observed, observed_columns};
use crate::posterior::check_size;
use crate::scales::{divisor, width};

/// A result for each row of a table, and the counts of rows that a user should hear of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Predicted {
    /// The results, which are missing where an input is.
    pub table: Table<'static>,
    /// The number of rows with an input beyond its training range.
    pub rows_outside: usize,
    /// The number of rows with a new level of a random effect, which take the population's value.
    pub rows_with_new_levels: usize,
}

impl Predicted {
    fn new(table: Table<'static>, counts: &Prediction) -> Self {
        let Prediction { rows_outside, rows_with_new_levels, .. } = *counts;
        Self { table, rows_outside, rows_with_new_levels }
    }
}

/// A model and options, made ready once and applied to any number of tables.
pub struct Predict<'m> {
    model: &'m Model,
    options: PredictOptions,
    included: Included,
    predictor: Predictor<'m>,
    /// A confidence interval's half-width in standard errors, if one is wanted.
    multiple: Option<f64>,
    predictive: Option<Predictive<'m>>,
    terms: Option<Terms<'m>>,
}

impl<'m> Predict<'m> {
    /// Checks the options against the model.
    pub fn new(model: &'m Model, options: PredictOptions) -> Result<Self> {
        options.check()?;
        let included = Included::new(model, &options.exclude)?;
        let mut predictor = Predictor::new(model, |index| included.terms[index], included.offset);
        let is_uncertain = options.se || options.interval.is_some();
        let is_terms = options.kind == PredictType::Terms;
        if is_uncertain && !is_terms {
            predictor = predictor.with_variances();
        }
        let wants = |interval| options.interval == Some(interval);
        Ok(Self {
            model,
            predictor,
            multiple: wants(Interval::Confidence)
                .then(|| divisor(model).critical_value(options.level)),
            predictive: wants(Interval::Prediction)
                .then(|| Predictive::new(model, options.level))
                .transpose()?,
            terms: is_terms.then(|| Terms::new(model, &included, is_uncertain)),
            included,
            options,
        })
    }

    /// The columns to read from data that have these names. A prediction interval uses each row's
    /// weight or trials, if they are there.
    pub fn wanted(&self, names: &[String]) -> Vec<Wanted> {
        if self.options.kind == PredictType::Residuals {
            return observed_columns(self.model, names);
        }
        let frame = &self.model.record().frame;
        let sizes = self.predictive.iter().flat_map(|_| self.size_variables(names).concat());
        merged(self.predictor.wanted(), frame.wanted(sizes))
    }

    /// Predicts each row of a table. A row's result does not depend on the other rows.
    pub fn apply(&self, table: &Table<'_>) -> Result<Predicted> {
        if self.options.kind == PredictType::Residuals {
            return self.residuals(table);
        }
        let mut prediction = self.predictor.predict(table)?;
        let mut predicted = Predicted::new(Table::new(), &prediction);
        predicted.table = match (&self.terms, self.options.kind) {
            (Some(terms), _) => terms.table(self, table, &prediction)?,
            (_, PredictType::Design) => self.design(table)?,
            _ if self.model.classes().is_some() => classes::table(self, &prediction)?,
            _ => self.means(table, &mut prediction)?,
        };
        Ok(predicted)
    }

    /// Those of the estimate, its standard error and its two bounds that are wanted, by their
    /// places in that list and their names.
    fn quantities(&self, estimate: &'static str) -> impl Iterator<Item = (usize, &'static str)> {
        let wanted = [true, self.options.se, self.multiple.is_some(), self.multiple.is_some()];
        [estimate, "se", "lower", "upper"].into_iter().enumerate().filter(move |(i, _)| wanted[*i])
    }

    fn means(&self, table: &Table<'_>, prediction: &mut Prediction) -> Result<Table<'static>> {
        let (family, rows) = (self.model.family(), table.rows());
        let (predictors, variances) = (&prediction.predictors, &prediction.variances);
        let is_mapped = self.options.kind == PredictType::Response && !family.is_least_squares();
        let link = is_mapped.then(|| family.link());
        let mut columns = Vec::new();
        if self.options.se {
            let slope =
                |row: usize| link.map_or(1.0, |link| link.mean_derivatives(predictors[row])[1]);
            let error = |row: usize| variances[row].sqrt() * slope(row).abs();
            columns.push(("se", in_runs(rows, |run| run.map(error).collect())));
        }
        let bounds = if let Some(predictive) = &self.predictive {
            let (weights, variances) =
                (self.weights(table)?, self.new_variances(table, prediction)?);
            let interval = |row: usize| {
                let (predictor, variance, weight) = (predictors[row], variances[row], weights[row]);
                predictive.interval(NewRow { predictor, variance, weight })
            };
            Some(in_runs(rows, |run| run.map(interval).collect()))
        } else {
            self.multiple.map(|multiple| {
                let interval =
                    |row: usize| ends(link, predictors[row], multiple * variances[row].sqrt());
                in_runs(rows, |run| run.map(interval).collect())
            })
        };
        if let Some(bounds) = bounds {
            let side = |side: usize| bounds.iter().map(|ends| ends[side]).collect();
            columns.extend([("lower", side(0)), ("upper", side(1))]);
        }
        let prediction = std::mem::take(prediction);
        let fit = if is_mapped { prediction.into_means(family) } else { prediction.predictors };
        from_columns([("fit", fit)].into_iter().chain(columns))
    }

    /// The variances of new rows' linear predictors.
    fn new_variances(&self, table: &Table<'_>, prediction: &Prediction) -> Result<Vec<f64>> {
        let mut variances = prediction.variances.clone();
        if prediction.rows_with_new_levels > 0 {
            let inputs = self.predictor.encode(&self.model.record().frame.variables, table)?;
            let terms = self.model.terms().iter().zip(&self.included.terms);
            let terms = terms.filter_map(|(term, included)| included.then_some(term));
            add_group_variances(self.model, terms, &inputs.values, &mut variances);
        }
        Ok(variances)
    }

    /// The variables that give the weight, and those that add up to the trials, where the data have them.
    fn size_variables(&self, names: &[String]) -> [Vec<usize>; 2] {
        let frame = &self.model.record().frame;
        let counts = frame.failures.and(frame.response).into_iter().chain(frame.failures);
        [Vec::from_iter(frame.weights), counts.collect()].map(|variables| {
            let columns = if_present(frame.wanted(variables.iter().copied()), names);
            if columns.is_empty() { Vec::new() } else { variables }
        })
    }

    fn weights(&self, table: &Table<'_>) -> Result<Vec<f64>> {
        let [weight, counts] = self.size_variables(table.names());
        // Trials are whole, so with counts a prior weight can only repeat the row.
        let is_counted = self.model.family().response_kind() == ResponseKind::Proportion
            && self.model.record().frame.failures.is_some();
        let summed = if is_counted { counts } else { weight };
        let mut weights = vec![f64::from(summed.is_empty()); table.rows()];
        for index in summed {
            let column = self.model.record().frame.variables[index].evaluate(table)?;
            weights.iter_mut().zip(column.numbers().unwrap_or_default()).for_each(|(a, b)| *a += b);
        }
        Ok(weights)
    }

    fn residuals(&self, table: &Table<'_>) -> Result<Predicted> {
        let observed = Observed::new(self.model, &self.predictor, table)?;
        let mut columns = [(); 4].map(|()| vec![f64::NAN; table.rows()]);
        for (row, own) in observed.residuals().into_iter().enumerate() {
            let values = [own.fit, own.response, own.deviance, own.pearson];
            columns.iter_mut().zip(values).for_each(|(column, x)| column[observed.origin(row)] = x);
        }
        let table =
            from_columns(["fit", "residual", "deviance", "pearson"].into_iter().zip(columns))?;
        Ok(Predicted::new(table, &observed.prediction))
    }

    fn design(&self, table: &Table<'_>) -> Result<Table<'static>> {
        check_size("the design matrix", table.rows(), width(self.model))?;
        let matrix = self.predictor.design_matrix(table)?;
        let names = self.model.record().design.coefficient_names();
        let mut named = names.into_iter().zip(matrix.column_iter());
        named.try_fold(Table::of_length(table.rows()), |design, (name, column)| {
            append(design, &name, column.as_slice().to_vec())
        })
    }
}

/// The ends of η ± margin, or the means there in increasing order.
fn ends(link: Option<&dyn Link>, predictor: f64, margin: f64) -> [f64; 2] {
    let ends = [predictor - margin, predictor + margin];
    let Some(link) = link.filter(|_| !margin.is_nan()) else { return ends };
    let [mean, slope, ..] = link.mean_derivatives(predictor);
    let [first, second] = ends.map(|end| {
        // Links such as the inverse and the root end at η = 0, and so does the interval.
        let [value, own_slope, ..] = link.mean_derivatives(end);
        let goes_on = own_slope * slope >= 0.0 && (value - mean) * (end - predictor) * slope >= 0.0;
        if goes_on || end * predictor > 0.0 {
            value
        } else {
            link.mean(f64::MIN_POSITIVE.copysign(predictor))
        }
    });
    if first <= second { [first, second] } else { [second, first] }
}
