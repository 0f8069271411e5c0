//! Models side by side.

use std::fmt;

use knotwork_core::Table;
use knotwork_model::Model;
use serde::Serialize;

use crate::error::{InferenceError, Result, require};
use crate::frames::tabulate;
use crate::scales::{divisor, finite};
use crate::summary::aic;
use crate::tails::Divisor;
use crate::text::{fixed, p_value, paragraph, significant, table};

/// The test of a model against a larger one that contains it. There is none if either did not converge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RatioTest {
    /// The difference in degrees of freedom, each tr(2F − F²).
    pub df: Option<f64>,
    /// Twice the log of the likelihood ratio, or the change in deviance over an estimated scale.
    pub lrt: Option<f64>,
    /// From χ², or from F where the scale is estimated. With penalized terms it is approximate.
    pub p_value: Option<f64>,
}

fn test_df(model: &Model) -> f64 {
    model.terms().iter().map(|term| term.test_edf).sum()
}

impl RatioTest {
    pub(crate) fn new(smaller: &Model, larger: &Model) -> Self {
        if !(smaller.converged() && larger.converged()) {
            return Self::default();
        }
        let df = test_df(larger) - test_df(smaller);
        let likelihood = |model: &Model| model.record().statistics.log_likelihood;
        // Deviances at different values of a family's own parameters cannot be compared.
        let (statistic, divisor) = match likelihood(larger).zip(likelihood(smaller)) {
            Some((more, less)) if !larger.family().parameters().is_empty() => {
                (2.0 * (more - less), Divisor::Known)
            }
            _ => ((smaller.deviance() - larger.deviance()) / larger.scale(), divisor(larger)),
        };
        // A term that shrank to nothing still had a degree of freedom to spend.
        Self { df: Some(df), lrt: finite(statistic), p_value: divisor.tail(df.max(1.0), statistic) }
    }

    pub(crate) fn cells(&self) -> [String; 3] {
        [fixed(self.df, 2), fixed(self.lrt, 3), p_value(self.p_value)]
    }
}

/// One model among several.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Compared {
    /// The name that it was given.
    pub model: String,
    /// Its formula.
    pub formula: String,
    /// Its family.
    pub family: String,
    /// Its effective degrees of freedom.
    pub edf: f64,
    /// Its deviance.
    pub deviance: f64,
    /// Its corrected AIC.
    pub aic: Option<f64>,
    /// That less the least of all the models'.
    pub delta_aic: Option<f64>,
    /// The test against the model before it, if both have the same family and link.
    #[serde(flatten)]
    pub test: RatioTest,
}

/// Models of the same rows, side by side.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The models, in the order given.
    pub models: Vec<Compared>,
}

/// Refuses two models that were plainly fitted to different responses.
fn check_same_rows(
    (name, model): (&str, &Model),
    (other_name, other): (&str, &Model),
) -> Result<()> {
    let describe = |model: &Model| {
        let (frame, rows) = (&model.record().frame, model.record().statistics.rows_used);
        let response = frame.response.map(|index| &frame.variables[index]);
        let range = response.and_then(|response| response.range()).unwrap_or((0.0, 1.0));
        (rows, response.map(|response| response.name()).unwrap_or_default(), range)
    };
    let ((rows, response, range), theirs) = (describe(model), describe(other));
    let problem = if rows != theirs.0 {
        format!("{rows} and {} rows", theirs.0)
    } else if range == theirs.2 && response.eq_ignore_ascii_case(&theirs.1) {
        return Ok(());
    } else {
        format!("different responses (`{response}` and `{}`)", theirs.1)
    };
    Err(InferenceError::Unsuitable(format!(
        "{name} and {other_name} were fitted to {problem}, so they cannot be compared; \
         fit both to the same rows and response"
    )))
}

/// Compares named models by AIC, and tests each against the one before it.
pub fn compare(models: &[(&str, &Model)]) -> Result<Comparison> {
    require(models.len() >= 2, "a comparison needs at least two models")?;
    models.iter().try_for_each(|&other| check_same_rows(models[0], other))?;
    let criteria: Vec<_> = models.iter().map(|(_, model)| aic(model)).collect();
    let least = criteria.iter().flatten().copied().fold(f64::INFINITY, f64::min);
    let kind =
        |model: &Model| [model.family().name(), model.family().link().name()].map(str::to_owned);
    let compared = |(index, &(name, model)): (usize, &(&str, &Model))| {
        let before = index.checked_sub(1).map(|before| models[before].1);
        let test = match before.filter(|before| kind(before) == kind(model)) {
            Some(before) if test_df(before) < test_df(model) => RatioTest::new(before, model),
            Some(before) if test_df(before) > test_df(model) => RatioTest::new(model, before),
            _ => RatioTest::default(),
        };
        Compared {
            model: name.to_owned(),
            formula: model.formula().to_owned(),
            family: model.family().name().to_owned(),
            edf: model.edf(),
            deviance: model.deviance(),
            aic: criteria[index],
            delta_aic: criteria[index].map(|aic| aic - least),
            test,
        }
    };
    Ok(Comparison { models: models.iter().enumerate().map(compared).collect() })
}

impl Comparison {
    /// The columns `model`, `edf`, `deviance`, `aic`, `delta_aic`, `df`, `lrt` and `p_value`.
    pub fn to_table(&self) -> Result<Table<'static>> {
        let row = |m: &Compared| {
            let RatioTest { df, lrt, p_value } = m.test;
            (m.model.clone(), [Some(m.edf), Some(m.deviance), m.aic, m.delta_aic, df, lrt, p_value])
        };
        let names = ["edf", "deviance", "aic", "delta_aic", "df", "lrt", "p_value"];
        tabulate(("model", names), self.models.iter().map(row))
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Compared { model, formula, family, .. } in &self.models {
            paragraph(f, "", &format!("{model}: {formula} ({family})"))?;
        }
        let row = |m: &Compared| {
            let [edf, aic, delta] = [Some(m.edf), m.aic, m.delta_aic].map(|x| fixed(x, 2));
            let [df, lrt, p] = m.test.cells();
            [m.model.clone(), edf, significant(m.deviance, 5), aic, delta, df, lrt, p]
        };
        let header = ["Model", "edf", "Deviance", "AIC", "Above best", "df", "LRT", "p-value"];
        table(f, header, self.models.iter().map(row))?;
        if self.models.iter().any(|model| model.test.p_value.is_some()) {
            writeln!(
                f,
                "\nEach test is against the model above, and holds if one contains the other."
            )?;
        }
        Ok(())
    }
}
