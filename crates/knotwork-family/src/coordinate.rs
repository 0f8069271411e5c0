//! From a link's η to the coordinate in which a distribution is written.
//!
//! A chain rule through the mean overflows where the mean is tiny, and loses 1 − μ where that is.
//! So a distribution is written in an unbounded coordinate: μ, ln μ or the log-odds.

use std::any::Any;

use knotwork_core::Link;

use crate::special::elementary::{exp, ln};
use crate::special::normal;
use crate::{Cloglog, Identity, Log, Logit, Probit, Sqrt};

/// The means that a distribution can have, which settle its coordinate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Any number: the coordinate is the mean.
    Real,
    /// Positive numbers: it is their logarithm.
    Positive,
    /// Probabilities: it is their log-odds.
    Unit,
}

impl Domain {
    /// The exponential that leads from the coordinate back to the mean.
    #[inline(always)]
    pub fn exponential(self, coordinate: f64) -> f64 {
        match self {
            Self::Real => 0.0,
            Self::Positive => exp(coordinate),
            Self::Unit => exp(-coordinate.abs()),
        }
    }
}

/// How to get the coordinate from η.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// η is the coordinate.
    Direct,
    Probit,
    Cloglog,
    /// A negative root is impossible, though its square is a mean.
    Root,
    ThroughMean(Domain),
}

impl Route {
    pub fn new(link: &dyn Any, domain: Domain) -> Self {
        match domain {
            Domain::Real if link.is::<Identity>() => Self::Direct,
            Domain::Positive if link.is::<Log>() => Self::Direct,
            Domain::Positive if link.is::<Sqrt>() => Self::Root,
            Domain::Unit if link.is::<Logit>() => Self::Direct,
            Domain::Unit if link.is::<Probit>() => Self::Probit,
            Domain::Unit if link.is::<Cloglog>() => Self::Cloglog,
            _ => Self::ThroughMean(domain),
        }
    }

    /// The coordinate and its first three derivatives in η, or NaN if the mean is impossible.
    pub fn coordinate(self, link: &dyn Link, eta: f64) -> [f64; 4] {
        match self {
            Self::Direct => [eta, 1.0, 0.0, 0.0],
            Self::Probit => {
                let (yes, no) = (normal::log_below(eta), normal::log_below(-eta));
                [yes[0] - no[0], yes[1] + no[1], yes[2] - no[2], yes[3] + no[3]]
            }
            Self::Cloglog => cloglog_log_odds(eta),
            Self::Root => logarithm([eta, 1.0, 0.0, 0.0]).map(|x| 2.0 * x),
            Self::ThroughMean(Domain::Real) => link.mean_derivatives(eta),
            Self::ThroughMean(Domain::Positive) => logarithm(link.mean_derivatives(eta)),
            Self::ThroughMean(Domain::Unit) => {
                let mean = link.mean_derivatives(eta);
                let (yes, no) =
                    (logarithm(mean), logarithm([1.0 - mean[0], -mean[1], -mean[2], -mean[3]]));
                std::array::from_fn(|order| yes[order] - no[order])
            }
        }
    }
}

/// The logarithm of a function, each with three derivatives.
fn logarithm([value, first, second, third]: [f64; 4]) -> [f64; 4] {
    if !(value > 0.0 && value.is_finite()) {
        return [f64::NAN; 4];
    }
    let [first, second, third] = [first / value, second / value, third / value];
    let bend = second - first * first;
    [ln(value), first, bend, third - first * (second + 2.0 * bend)]
}

/// ln(eˣ − 1) for x = exp η.
fn cloglog_log_odds(eta: f64) -> [f64; 4] {
    let x = exp(eta.clamp(f64::NEG_INFINITY, 705.0));
    if x < 0.03 {
        // η + x/2 + x²/24 − x⁴/2880 + x⁶/181440, where differentiating multiplies xᵏ by k.
        let square = x * x;
        let series = |[two, four, six]: [f64; 3]| {
            x / 2.0 + square * (two / 24.0 - square * (four / 2880.0 - square * six / 181_440.0))
        };
        let (first, second) = (series([2.0, 4.0, 6.0]), series([4.0, 16.0, 36.0]));
        return [eta + series([1.0; 3]), 1.0 + first, second, series([8.0, 64.0, 216.0])];
    }
    let mean = -libm::expm1(-x);
    let slope = x / mean;
    let excess = slope * exp(-x);
    let bend = slope * (1.0 - excess);
    [x + ln(mean), slope, bend, bend * (1.0 - excess) + slope * (excess * (slope - 1.0))]
}
