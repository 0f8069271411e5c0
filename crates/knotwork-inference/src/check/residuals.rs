//! The distribution of the deviance residuals, and their autocorrelation.

use knotwork_core::{ResponseKind, Scale, Table};
use knotwork_model::Model;
use serde::Serialize;

use super::Verdict;
use crate::error::{InferenceError, Result};
use crate::observed::{Observed, Residuals};
use crate::sample::{Least, Sampled};
use crate::scales::{dot, finite};
use crate::tails::Divisor;
use crate::text::{fixed, significant};

const LAGS: usize = 10;
/// Autocorrelation is measured on the first so many rows in the order.
const LONGEST_SERIES: usize = 1 << 20;
/// A departure gets a warning if it is this many standard errors, and large enough to matter.
const CLEAR: f64 = 3.0;

/// The distribution of the deviance residuals.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ResidualSummary {
    /// Their mean.
    pub mean: Option<f64>,
    /// Their standard deviation.
    pub sd: Option<f64>,
    /// Their skewness.
    pub skewness: Option<f64>,
    /// Their kurtosis, less the normal distribution's 3.
    pub excess_kurtosis: Option<f64>,
    /// The least, the quartiles and the greatest.
    pub quantiles: [Option<f64>; 5],
    /// The Pearson statistic per residual degree of freedom, over the model's scale. It should be near 1.
    pub dispersion: Option<f64>,
    /// The correlation of their size with the rank of the fitted value. It should be near 0.
    pub spread_trend: Option<f64>,
    /// What to do.
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Default)]
pub(super) struct Moments {
    pub rows: usize,
    /// Of powers 1 to 4.
    sums: [f64; 4],
    pearson: f64,
    range: Option<(f64, f64)>,
}

impl Moments {
    pub fn add(&mut self, residuals: &[Residuals]) {
        self.rows += residuals.len();
        for &Residuals { deviance: r, pearson, .. } in residuals {
            let powers = [r, r * r, r * r * r, r * r * r * r];
            self.sums.iter_mut().zip(powers).for_each(|(sum, power)| *sum += power);
            self.pearson += pearson * pearson;
            self.range = Some(self.range.map_or((r, r), |(low, high)| (low.min(r), high.max(r))));
        }
    }

    pub fn summary(&self, model: &Model, sample: &[Sampled]) -> ResidualSummary {
        let n = self.rows as f64;
        let [mean, second, third, fourth] = self.sums.map(|sum| sum / n);
        let variance = second - mean * mean;
        let skew = third - 3.0 * mean * second + 2.0 * mean.powi(3);
        let peak = fourth - 4.0 * mean * third + 6.0 * mean * mean * second - 3.0 * mean.powi(4);

        let mut rows: Vec<_> = sample.iter().map(|row| row.residuals).collect();
        rows.sort_by(|a, b| a.fit.total_cmp(&b.fit));
        let sizes = centred(rows.iter().map(|row| row.deviance.abs()).collect());
        let ranks = centred((0..rows.len()).map(|rank| rank as f64).collect());
        rows.sort_by(|a, b| a.deviance.total_cmp(&b.deviance));
        let quartile = |which: f64| {
            let position = which / 4.0 * (rows.len() - 1) as f64;
            let [low, high] =
                [position.floor(), position.ceil()].map(|i| rows[i as usize].deviance);
            low + position.fract() * (high - low)
        };
        let (least, most) = self.range.unwrap_or_default();
        let dispersion = finite(self.pearson / (n - model.edf()) / model.scale());
        let mut summary = ResidualSummary {
            mean: finite(mean),
            sd: finite(variance.sqrt()),
            skewness: finite(skew / variance.powf(1.5)),
            excess_kurtosis: finite(peak / (variance * variance) - 3.0),
            quantiles: [least, quartile(1.0), quartile(2.0), quartile(3.0), most].map(finite),
            dispersion: dispersion.filter(|&ratio| ratio >= 0.0 && model.classes().is_none()),
            spread_trend: finite(
                dot(&sizes, &ranks) / (dot(&sizes, &sizes) * dot(&ranks, &ranks)).sqrt(),
            ),
            verdict: Verdict::fine("The residuals show no sign of a wrong family."),
        };
        if has_single_outcomes(model) {
            summary.verdict = Verdict::fine(
                "Residuals of single outcomes say little about the family: score the model on new rows.",
            );
        } else if let Some(advice) = summary.fault(model, n) {
            summary.verdict = Verdict::warning(advice);
        }
        summary
    }
}

/// Whether each row is one trial or one class, whose distribution its mean settles.
fn has_single_outcomes(model: &Model) -> bool {
    let frame = &model.record().frame;
    match model.family().response_kind() {
        ResponseKind::Proportion => frame.failures.or(frame.weights).is_none(),
        kind => kind == ResponseKind::Class,
    }
}

fn centred(mut values: Vec<f64>) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    values
}

impl ResidualSummary {
    fn fault(&self, model: &Model, rows: f64) -> Option<String> {
        // Each statistic's variance under the model is about `variance / rows`.
        let beyond = |value: Option<f64>, matters: f64, variance: f64| {
            value.filter(|value| value.abs() > matters.max(CLEAR * (variance / rows).sqrt()))
        };
        let family = model.family();
        let remedy = match family.response_kind() {
            ResponseKind::Class => return None,
            ResponseKind::Proportion => "the quasibinomial family",
            ResponseKind::Count => "the nb or quasipoisson family",
            ResponseKind::Measurement => return self.measurement_fault(model, beyond),
        };
        let excess = beyond(self.dispersion.map(|ratio| ratio - 1.0), 0.25, 3.0)?;
        let effect = if excess > 0.0 { "small" } else { "large" };
        (family.scale() == Scale::Known).then(|| {
            format!(
                "The variance is {} times what the family allows, so the standard errors are too \
                 {effect}: look for a missing term, or try {remedy}.",
                significant(excess + 1.0, 3)
            )
        })
    }

    fn measurement_fault(
        &self,
        model: &Model,
        beyond: impl Fn(Option<f64>, f64, f64) -> Option<f64>,
    ) -> Option<String> {
        // Exact zeros make the residuals of a sound model lopsided.
        if model.family().check(&[0.0]).is_ok() && model.family().check(&[-1.0]).is_err() {
            return None;
        }
        let advice = if let Some(trend) = beyond(self.spread_trend, 0.15, 1.0) {
            if trend > 0.0 {
                "The residuals spread out as the fit rises: try a family whose variance grows faster, \
                 such as gamma or tweedie, or the log of the response."
            } else {
                "The residuals narrow as the fit rises: try a family whose variance grows more slowly, \
                 or weights."
            }
        } else if beyond(self.skewness, 1.0, 6.0).is_some() {
            "The residuals are skewed, so prediction intervals will be off centre: try another \
             family, or transform the response."
        } else if beyond(self.excess_kurtosis, 2.0, 24.0).is_some() {
            "The residuals have heavy tails: look at the most extreme rows, or try the scaled-t family."
        } else {
            return None;
        };
        Some(advice.into())
    }
}

/// The correlation of the deviance residuals with those before them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Autocorrelation {
    /// The column that orders the rows, unless they are taken as they come.
    pub order: Option<String>,
    /// The number of rows that were used.
    pub rows: usize,
    /// The correlations at lags 1 to 10.
    pub lags: Vec<f64>,
    /// The p-value of the Ljung-Box test on those.
    pub p_value: Option<f64>,
    /// What to do.
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// Residuals with their places in an order.
pub(super) struct Series {
    earliest: Least<f64>,
    seen: usize,
}

impl Series {
    pub fn new() -> Self {
        Self { earliest: Least::new(LONGEST_SERIES), seen: 0 }
    }

    pub fn add(
        &mut self,
        table: &Table<'_>,
        order: Option<&str>,
        observed: &Observed<'_, '_>,
        residuals: &[Residuals],
    ) -> Result<()> {
        let times = |name: &str| {
            let message = || format!("`{name}` holds text, and an order needs numbers or dates");
            table.column(name)?.numbers().ok_or_else(|| InferenceError::Unsuitable(message()))
        };
        let times = order.map(times).transpose()?;
        for (row, own) in residuals.iter().enumerate() {
            let time = times.map_or((self.seen + row) as f64, |times| times[observed.origin(row)]);
            self.earliest.offer(time, || own.deviance);
        }
        self.seen += residuals.len();
        Ok(())
    }

    pub fn finish(self, order: Option<String>) -> Autocorrelation {
        let series = centred(self.earliest.into_sorted().into_iter().map(|(_, r)| r).collect());
        let (n, total) = (series.len() as f64, dot(&series, &series));
        let correlation = |lag: usize| finite(dot(&series, &series[lag..]) / total);
        let lags: Vec<f64> = (1..=LAGS.min(series.len() / 4)).map_while(correlation).collect();
        let squares = lags.iter().zip(1..).map(|(r, lag)| r * r / (n - f64::from(lag)));
        let p_value = Divisor::Known.tail(lags.len() as f64, n * (n + 2.0) * squares.sum::<f64>());
        let name = order.as_ref().map_or("row order".to_owned(), |name| format!("order of {name}"));
        // Smoothing leaves residuals a little negatively correlated, which does no harm.
        let highest = lags.iter().copied().zip(1..).max_by(|a, b| a.0.total_cmp(&b.0));
        let verdict = match highest.filter(|(r, _)| *r > (CLEAR / n.sqrt()).max(0.1)) {
            Some((r, lag)) => Verdict::warning(format!(
                "In {name} the residuals are correlated ({} at lag {lag}), so intervals are too \
                 narrow and smooths may be too wiggly: add a term for time or group, and judge the \
                 model by blocked cross-validation.",
                fixed(r, 2)
            )),
            None => {
                Verdict::fine(format!("In {name} the residuals show no correlation that matters."))
            }
        };
        Autocorrelation { order, rows: series.len(), lags, p_value, verdict }
    }
}
