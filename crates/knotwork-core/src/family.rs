//! The traits of likelihoods and links.
//!
//! A family writes its log-likelihood as ℓ = ℓₛ(φ, θ) − D(η, θ) / 2φ: a saturated part that does not
//! depend on the linear predictor η, and a deviance. φ is the scale and θ the family's own parameters.

use std::fmt::Debug;

use serde::{Deserialize, Serialize};

/// Maps a mean μ to a linear predictor η, and back.
pub trait Link: Debug + Send + Sync {
    /// The name that options and saved models use.
    fn name(&self) -> &str;

    /// η for a mean.
    fn predictor(&self, mean: f64) -> f64;

    /// μ and its first three derivatives in η.
    fn mean_derivatives(&self, predictor: f64) -> [f64; 4];

    /// μ for a linear predictor.
    fn mean(&self, predictor: f64) -> f64 {
        self.mean_derivatives(predictor)[0]
    }
}

/// Which second derivative of the likelihood gives the weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Curvature {
    /// ½ ∂²D/∂η², which may be negative.
    Observed,
    /// Its expectation, the Fisher information, which never is.
    Expected,
}

/// Where the scale φ of the standard errors comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// It is 1.
    Known,
    /// From the Pearson statistic, with Fletcher's (2012) correction.
    Pearson,
    /// From the smoothness criterion.
    Likelihood,
}

/// What a family's response holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ResponseKind {
    /// Any measurement.
    Measurement,
    /// A count.
    Count,
    /// The share of successes among as many trials as the row's weight.
    Proportion,
    /// The index of a class, from 0.
    Class,
}

/// One of a family's own parameters, on the unbounded scale on which it is estimated.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// Its name on the natural scale.
    pub name: &'static str,
    /// The lowest and highest values to try.
    pub bounds: (f64, f64),
    /// Converts to the natural scale, for reports.
    pub natural: fn(f64) -> f64,
}

/// What starting values may depend on.
#[derive(Clone, Debug, Default)]
pub struct ResponseMoments {
    /// The weighted mean.
    pub mean: f64,
    /// The weighted variance.
    pub variance: f64,
    /// For classes, each one's share of the weight.
    pub shares: Vec<f64>,
}

/// Where a fit starts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    /// A finite constant for each linear predictor.
    pub predictors: Vec<f64>,
    /// The family's own parameters.
    pub parameters: Vec<f64>,
    /// The scale.
    pub scale: f64,
}

/// Some rows, and the point at which to look at their likelihood.
#[derive(Clone, Copy, Debug)]
pub struct Observations<'a> {
    /// The response of each of the n rows.
    pub response: &'a [f64],
    /// The n prior weights, all positive.
    pub weights: &'a [f64],
    /// η: n values for the first linear predictor, then n for the next.
    pub predictors: &'a [f64],
    /// θ.
    pub parameters: &'a [f64],
}

/// A value with its gradient and Hessian.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SecondOrder {
    /// The value.
    pub value: f64,
    /// The first derivatives.
    pub gradient: Vec<f64>,
    /// The second derivatives: the full square, row after row.
    pub hessian: Vec<f64>,
}

impl SecondOrder {
    /// Zero, as a function of `variables` variables.
    pub fn zeros(variables: usize) -> Self {
        Self {
            value: 0.0,
            gradient: vec![0.0; variables],
            hessian: vec![0.0; variables * variables],
        }
    }

    /// Adds another function of the same variables.
    pub fn add(&mut self, other: &Self) {
        self.value += other.value;
        let own = self.gradient.iter_mut().chain(&mut self.hessian);
        own.zip(other.gradient.iter().chain(&other.hessian)).for_each(|(a, b)| *a += b);
    }
}

/// The deviance of n rows and its derivatives, prior weights included and the scale left out.
///
/// With m linear predictors and t parameters, each vector is a run of slices of n values. Pairs
/// of predictors come in the order (0,0), (1,0), (1,1), (2,0) and so on.
#[derive(Clone, Debug, Default)]
pub struct Derivatives {
    /// D summed over the rows, as a function of θ. Infinite if a mean is impossible.
    pub deviance: SecondOrder,
    /// The scores u = −½ ∂D/∂η: m slices.
    pub scores: Vec<f64>,
    /// The weights w: m(m + 1)/2 slices.
    pub weights: Vec<f64>,
    /// ∂u/∂θ: t slices.
    pub score_slopes: Vec<f64>,
    /// Given leverages h, Σ hₐᵦ ∂wₐᵦ/∂η over all a and b: m slices. For one predictor, h·w′.
    pub tilts: Vec<f64>,
    /// Given leverages h, Σ h ∂w/∂θ over the rows: t values.
    pub parameter_tilts: Vec<f64>,
}

/// A distribution of the response, with its link.
pub trait Family: Debug + Send + Sync {
    /// The name that options and saved models use.
    fn name(&self) -> &str;

    /// The link.
    fn link(&self) -> &dyn Link;

    /// Where the scale comes from.
    fn scale(&self) -> Scale;

    /// Checks finite responses. The error gives the first bad row and what is wrong with its
    /// value, in words that follow it: "is negative, and a count cannot be".
    fn check(&self, response: &[f64]) -> Result<(), (usize, &'static str)>;

    /// Starting values.
    fn start(&self, moments: &ResponseMoments) -> Start;

    /// Sizes and fills `out`. The tilts are filled only given `leverages`, laid out like the weights.
    fn derivatives(
        &self,
        rows: Observations<'_>,
        curvature: Curvature,
        leverages: Option<&[f64]>,
        out: &mut Derivatives,
    );

    /// ℓₛ summed over the rows, as a function of log φ and then θ. It does not read the predictors.
    fn saturated(&self, rows: Observations<'_>, scale: f64) -> SecondOrder;

    /// Each row's deviance as it is reported. It sums to the deviance of
    /// [`derivatives`](Self::derivatives), up to a term that does not depend on η.
    fn deviances(&self, rows: Observations<'_>, out: &mut [f64]);

    /// The variance of a response of weight 1 at scale 1, and its derivative in the mean.
    fn variance(&self, mean: f64, parameters: &[f64]) -> [f64; 2];

    /// What the response holds.
    fn response_kind(&self) -> ResponseKind {
        ResponseKind::Measurement
    }

    /// The number of linear predictors.
    fn predictors(&self) -> usize {
        1
    }

    /// The family's own parameters θ.
    fn parameters(&self) -> Vec<Parameter> {
        Vec::new()
    }

    /// Whether observed and expected weights are the same.
    fn is_canonical(&self) -> bool {
        false
    }

    /// Whether the deviance is a weighted sum of squares of y − η, so that one pass is enough.
    fn is_least_squares(&self) -> bool {
        false
    }

    /// Whether ℓ is a true log-likelihood, as it is not for a quasi family.
    fn has_likelihood(&self) -> bool {
        true
    }

    /// The means of one row: a probability for each class, or else a single value.
    fn means(&self, predictors: &[f64], out: &mut [f64]) {
        out.iter_mut().zip(predictors).for_each(|(mean, &eta)| *mean = self.link().mean(eta));
    }

    /// P(Y ≤ y) for each row, or `None` if the family has no distribution function.
    fn probabilities_below(&self, _rows: Observations<'_>, _scale: f64) -> Option<Vec<f64>> {
        None
    }
}
