//! The distribution of a new response: the family's, mixed over the uncertainty of the fit.

use std::borrow::Cow;

use knotwork_core::{Observations, ResponseKind};
use knotwork_model::Model;
use knotwork_model::anatomy::{Term, UNSEEN};

use crate::error::{Result, require};
use crate::scales::{divisor, is_plain_random};

/// The quadrature covers this many standard errors of η on each side.
const REACH: f64 = 5.0;
const MOST_NODES_A_SIDE: f64 = 100.0;
/// Three nodes are enough while the fit's error is at most this share of the response's spread.
const SLIGHT: f64 = 0.2;
/// The error allowed in the probability beyond a quantile, as a share of it.
const TOLERANCE: f64 = 1e-6;
const MOST_STEPS: usize = 200;

/// A new row: its linear predictor with that one's variance, and its prior weight.
#[derive(Clone, Copy)]
pub(crate) struct NewRow {
    pub predictor: f64,
    pub variance: f64,
    pub weight: f64,
}

/// Adds the variance between groups, φ/λ, for each row with a new level of a random intercept or slope.
/// `inputs` are the frame's variables, encoded.
pub(crate) fn add_group_variances<'m>(
    model: &'m Model,
    terms: impl Iterator<Item = &'m Term>,
    inputs: &[Cow<'_, [f64]>],
    variances: &mut [f64],
) {
    for (term, smooth) in terms.filter_map(|term| Some((term, term.smooth()?))) {
        let (true, &[lambda]) = (is_plain_random(smooth), &smooth.smoothing_parameters[..]) else {
            continue;
        };
        let is_factor = |&input: &usize| model.record().frame.variables[input].levels().is_some();
        let (factors, slopes): (Vec<_>, Vec<_>) =
            model.record().design.inputs(term).into_iter().partition(is_factor);
        for (row, variance) in variances.iter_mut().enumerate() {
            let applies = smooth
                .by
                .is_none_or(|(by, level)| level.is_none_or(|l| inputs[by][row] == l as f64));
            if applies && factors.iter().any(|&factor| inputs[factor][row] == UNSEEN) {
                let size: f64 = slopes.iter().map(|&slope| inputs[slope][row]).product();
                *variance += size * size * model.scale() / lambda;
            }
        }
    }
}

/// Central prediction intervals of one level.
pub(crate) struct Predictive<'m> {
    model: &'m Model,
    /// The probability beyond each end.
    tail: f64,
    /// The multiple for the closed form.
    multiple: f64,
    /// The least and greatest response.
    support: (f64, f64),
}

impl<'m> Predictive<'m> {
    pub fn new(model: &'m Model, level: f64) -> Result<Self> {
        let family = model.family();
        let (response, weights, predictors) = (&[], &[], &[]);
        let parameters = &model.record().estimate.parameters;
        let rows = Observations { response, weights, predictors, parameters };
        let has_distribution =
            family.predictors() == 1 && family.probabilities_below(rows, 1.0).is_some();
        let message = format!(
            "the {} family has no distribution function, so it has no prediction intervals; \
             ask for a confidence interval",
            family.name()
        );
        require(has_distribution, message)?;
        let end = |beyond: f64, end: f64| {
            if family.check(&[beyond]).is_ok() { beyond * f64::INFINITY } else { end }
        };
        let (tail, multiple) = ((1.0 - level) / 2.0, divisor(model).critical_value(level));
        Ok(Self { model, tail, multiple, support: (end(-1.0, 0.0), end(2.0, 1.0)) })
    }

    pub fn interval(&self, row: NewRow) -> [f64; 2] {
        if !(row.predictor.is_finite() && row.variance.is_finite() && row.weight > 0.0) {
            return [f64::NAN; 2];
        }
        if self.model.family().is_least_squares() {
            let margin = self.multiple * (row.variance + self.model.scale() / row.weight).sqrt();
            return [row.predictor - margin, row.predictor + margin];
        }
        let mixture = Mixture::new(self.model, row);
        [(self.tail, -self.multiple), (1.0 - self.tail, self.multiple)]
            .map(|(chance, multiple)| mixture.quantile(chance, multiple, self.support))
    }

    /// Whether the interval holds a response, which needs no quantile.
    pub fn covers(&self, row: NewRow, response: f64) -> bool {
        if self.model.family().is_least_squares() {
            let [lower, upper] = self.interval(row);
            return lower <= response && response <= upper;
        }
        let mixture = Mixture::new(self.model, row);
        let at_most = mixture.below(response);
        let less = match mixture.unit {
            _ if response <= self.support.0 => 0.0,
            Some(unit) => mixture.below(response - unit),
            None => at_most,
        };
        at_most >= self.tail && less < 1.0 - self.tail
    }
}

/// The family's distribution at some values of η, each with a share.
struct Mixture<'m> {
    model: &'m Model,
    predictors: Vec<f64>,
    shares: Vec<f64>,
    weights: Vec<f64>,
    mean: f64,
    /// Roughly the standard deviation.
    spread: f64,
    /// The gap between neighbouring responses, if they are discrete.
    unit: Option<f64>,
}

impl<'m> Mixture<'m> {
    fn new(model: &'m Model, NewRow { predictor, variance, weight }: NewRow) -> Self {
        let family = model.family();
        let [mean, slope, ..] = family.link().mean_derivatives(predictor);
        let unit = match family.response_kind() {
            ResponseKind::Count => Some(1.0),
            ResponseKind::Proportion => Some(1.0 / weight),
            _ => None,
        };
        let own = family.variance(mean, &model.record().estimate.parameters)[0] * model.scale();
        let (own, error) = ((own / weight).sqrt(), variance.sqrt());
        // The nodes must be closer than the family's spread, and than the link's curvature.
        let bend = if family.link().name() == "identity" { 0.0 } else { error };
        let ratio = (error * slope.abs() / own).max(bend);
        let nodes: Vec<(f64, f64)> = if ratio <= SLIGHT {
            vec![(-(3f64.sqrt()), 1.0), (0.0, 4.0), (3f64.sqrt(), 1.0)]
        } else {
            let count = (2.0 * REACH * ratio).clamp(REACH + 1.0, MOST_NODES_A_SIDE) as i32;
            let nodes = (-count..=count).map(|index| REACH * f64::from(index) / f64::from(count));
            nodes.map(|z| (z, (-z * z / 2.0).exp())).collect()
        };
        let predictors = nodes.iter().map(|(z, _)| predictor + z * error).collect();
        let shares = nodes.iter().map(|node| node.1).collect();
        let (weights, spread) = (vec![weight; nodes.len()], own.hypot(error * slope));
        Self { model, predictors, shares, weights, mean, spread, unit }
    }

    /// P(Y ≤ y). Values of η that give an impossible mean are left out.
    fn below(&self, y: f64) -> f64 {
        let rows = Observations {
            response: &vec![y; self.shares.len()],
            weights: &self.weights,
            predictors: &self.predictors,
            parameters: &self.model.record().estimate.parameters,
        };
        let chances = self.model.family().probabilities_below(rows, self.model.scale());
        let possible = chances.iter().flatten().zip(&self.shares).filter(|(p, _)| !p.is_nan());
        let (sum, total) =
            possible.fold((0.0, 0.0), |(a, b), (p, share)| (a + p * share, b + share));
        sum / total
    }

    /// The least response with at least a `chance` at or below it. The search starts `multiple`
    /// spreads from the mean.
    fn quantile(&self, chance: f64, multiple: f64, (least, most): (f64, f64)) -> f64 {
        let snap =
            |y: f64| self.unit.map_or(y, |unit| (y / unit).round() * unit).clamp(least, most);
        let probe = |y: f64| (y, if y >= most { 1.0 } else { self.below(y) } - chance);
        let mut step = (self.spread / 4.0).max(self.unit.unwrap_or(f64::MIN_POSITIVE));
        let mut low = probe(snap(self.mean + multiple * self.spread));
        let mut high = low;
        while low.1 >= 0.0 || high.1 < 0.0 {
            if low.1 < 0.0 {
                (low, high) = (high, probe(snap(high.0 + step)));
            } else if low.0 > least {
                (low, high) = (probe(snap(low.0 - step)), low);
            } else {
                return least;
            }
            step *= 2.0;
        }
        if low.1.is_nan() || high.1.is_nan() {
            return f64::NAN;
        }

        // The Illinois method: false position, with the value halved at an end that stays twice.
        let mut last_was_low = None;
        for _ in 0..MOST_STEPS {
            let share = if self.unit.is_some() { 0.5 } else { low.1 / (low.1 - high.1) };
            let next = probe(snap(low.0 + share * (high.0 - low.0)));
            if !(low.0 < next.0 && next.0 < high.0) {
                break;
            }
            if self.unit.is_none() && next.1.abs() <= TOLERANCE * chance.min(1.0 - chance) {
                return next.0;
            }
            let is_low = next.1 < 0.0;
            let (moved, stayed) =
                if is_low { (&mut low, &mut high) } else { (&mut high, &mut low) };
            *moved = next;
            if last_was_low.replace(is_low) == Some(is_low) {
                stayed.1 /= 2.0;
            }
        }
        high.0
    }
}
