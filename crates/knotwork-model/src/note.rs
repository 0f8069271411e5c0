//! What a user should know about a fit.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Something that a fit did or found, which a user should know. Terms are named by their labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Note {
    /// A default basis was larger than the data allow.
    BasisShrank {
        /// The term.
        term: String,
        /// The size that it got.
        k: usize,
    },
    /// A smooth uses nearly all of its basis.
    BasisLooksSmall {
        /// The term.
        term: String,
        /// The size of its basis.
        k: usize,
    },
    /// A smoothing spline could not have a knot at every distinct value.
    FewerKnots {
        /// The term.
        term: String,
        /// The number that it got.
        knots: usize,
    },
    /// Ties made a term's quantile knots coincide.
    KnotsFromDistinctValues(String),
    /// These columns are combinations of others, and were dropped.
    Redundant(Vec<String>),
    /// This term shares unpenalized directions with other terms, which kept them.
    Overlap(String),
    /// Some fitted means run off to the edge of their range, through these terms.
    Separation(Vec<String>),
    /// A random effect of a column of whole numbers is a slope, where groups may have been meant.
    NumericRandomEffect {
        /// The term.
        term: String,
        /// The column.
        variable: String,
    },
    /// GCV cannot estimate a family's own parameters.
    RemlInPlaceOfGcv,
    /// The fit uses up the rows, so the scale cannot be estimated.
    NoResidualFreedom,
    /// The fit equals the response to within rounding, so the scale is zero.
    NoNoise,
    /// The fit did not meet its tolerances.
    NotConverged,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BasisShrank { term, k } => {
                write!(f, "{term} has too few distinct values for the default basis, so k is {k}")
            }
            Self::BasisLooksSmall { term, k } => write!(
                f,
                "{term} uses nearly all of its basis (k = {k}), which may be too small; \
                 try a larger k, or k=\"auto\""
            ),
            Self::FewerKnots { term, knots } => write!(
                f,
                "{term} has {knots} knots at quantiles; a knot at every value needs one plain \
                 smoothing spline beside an intercept, and no large random effect"
            ),
            Self::KnotsFromDistinctValues(term) => write!(
                f,
                "ties make the quantile knots of {term} coincide, so they are quantiles of its \
                 distinct values"
            ),
            Self::Redundant(columns) => write!(
                f,
                "dropped as constant or a combination of other columns: {}",
                abridged(columns)
            ),
            Self::Overlap(term) => write!(
                f,
                "{term} overlaps other terms, which keep what they share; the predictions are not \
                 affected"
            ),
            Self::Separation(terms) => write!(
                f,
                "separation in {}: some rows are fitted exactly, as in a level with no events, so \
                 those coefficients are arbitrarily large and their tests mean nothing",
                abridged(terms)
            ),
            Self::NumericRandomEffect { term, variable } => write!(
                f,
                "{variable} holds numbers, so {term} is a random slope; for an effect per group, \
                 write factor({variable})"
            ),
            Self::RemlInPlaceOfGcv => {
                f.write_str("GCV cannot estimate this family's parameters, so REML was used")
            }
            Self::NoResidualFreedom => f.write_str(
                "the model has as many degrees of freedom as rows, so it fits them exactly and its \
                 standard errors mean nothing",
            ),
            Self::NoNoise => f.write_str(
                "the model fits the response exactly, so there are no tests and standard errors \
                 are zero; check that the response is not constant or made from the terms",
            ),
            Self::NotConverged => f.write_str(
                "the fit did not converge, so it may be wrong; try fewer terms, smaller bases or \
                 another link",
            ),
        }
    }
}

fn abridged(names: &[String]) -> String {
    const MOST_LISTED: usize = 20;
    let listed = names[..names.len().min(MOST_LISTED)].join(", ");
    match names.len().saturating_sub(MOST_LISTED) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}
