//! Whether a model suits its data.

mod basis_size;
mod concurvity;
mod display;
mod residuals;

use knotwork_core::{Source, Wanted};
use knotwork_model::Model;
use serde::Serialize;

pub use basis_size::BasisCheck;
pub use concurvity::Concurvity;
pub use residuals::{Autocorrelation, ResidualSummary};

use crate::error::Result;
use crate::frames::with_column;
use crate::observed::{Observed, observed_columns};
use crate::sample::Sampler;

/// The most rows that the basis check and the residuals' quantiles look at.
const SAMPLE_ROWS: usize = 100_000;

/// How to check.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CheckOptions {
    /// A column of numbers or dates in whose order to look for autocorrelation. By default, the rows'.
    pub order: Option<String>,
}

impl CheckOptions {
    /// The columns to read from data that have these names.
    pub fn wanted(&self, model: &Model, names: &[String]) -> Vec<Wanted> {
        with_column(observed_columns(model, names), self.order.as_deref())
    }
}

/// What a check concludes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether nothing needs doing.
    pub ok: bool,
    /// A sentence on what was found, and what to do.
    pub advice: String,
}

impl Verdict {
    fn fine(advice: impl Into<String>) -> Self {
        Self { ok: true, advice: advice.into() }
    }

    fn warning(advice: impl Into<String>) -> Self {
        Self { ok: false, advice: advice.into() }
    }
}

/// A model's diagnostics.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// The number of rows that count.
    pub rows: usize,
    /// Whether each smooth's basis is large enough.
    pub basis: Vec<BasisCheck>,
    /// How far the other terms can stand in for each smooth.
    pub concurvity: Vec<Concurvity>,
    /// The residuals' distribution.
    pub residuals: ResidualSummary,
    /// The residuals' dependence on their neighbours.
    pub autocorrelation: Autocorrelation,
}

/// Checks a model in one pass over its data, which need the columns of [`CheckOptions::wanted`].
pub fn check(model: &Model, source: &dyn Source, options: &CheckOptions) -> Result<Check> {
    let (predictor, mut sampler) = (model.predictor(), Sampler::new(SAMPLE_ROWS));
    let (mut moments, mut series) = (residuals::Moments::default(), residuals::Series::new());
    let mut overlap = concurvity::Overlap::new(model);
    for index in 0..source.parts() {
        let table = source.part(index)?;
        let observed = Observed::new(model, &predictor, &table)?;
        let residuals = observed.residuals();
        sampler.add(&observed, &residuals);
        moments.add(&residuals);
        series.add(&table, options.order.as_deref(), &observed, &residuals)?;
        overlap.add(&observed.rows);
    }
    let sample = sampler.finish()?;
    Ok(Check {
        rows: moments.rows,
        basis: model
            .terms()
            .iter()
            .filter_map(|term| BasisCheck::new(model, term, &sample))
            .collect(),
        concurvity: overlap.finish(),
        residuals: moments.summary(model, &sample),
        autocorrelation: series.finish(options.order.clone()),
    })
}
