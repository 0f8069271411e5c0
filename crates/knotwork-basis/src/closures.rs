//! A user's own functions.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use knotwork_core::Basis;

type Closure = Arc<dyn Fn(&[f64]) -> f64 + Send + Sync>;

/// Any functions of any number of inputs. Derivatives and integrals are numerical.
///
/// ```
/// # use knotwork_basis::{Closures, prelude::*};
/// let basis = Closures::new(2).with(|x| x[1].powi(3)).with(|x| x[0] * x[1]).with(|x| x[0].sin());
/// let design = basis.design_of(&[&[0.0, 1.0], &[2.0, 3.0]])?;
/// assert_eq!(design[(1, 0)], 27.0);
/// # Ok::<(), knotwork_basis::BasisError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Closures {
    inputs: usize,
    functions: Vec<Closure>,
    domain: Option<RangeInclusive<f64>>,
    breaks: Vec<f64>,
}

impl Closures {
    /// No functions yet.
    pub fn new(inputs: usize) -> Self {
        Self { inputs, functions: Vec::new(), domain: None, breaks: Vec::new() }
    }

    /// Adds a function of a point, which has one coordinate per input.
    pub fn with(mut self, function: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        self.functions.push(Arc::new(function));
        self
    }

    /// Declares the interval of a one-input basis, which sets the step of its derivatives.
    pub fn with_domain(self, domain: RangeInclusive<f64>) -> Self {
        Self { domain: Some(domain), ..self }
    }

    /// Declares the points where a function has a jump or a kink.
    pub fn with_breaks(self, breaks: impl Into<Vec<f64>>) -> Self {
        Self { breaks: crate::knots::distinct(breaks.into()), ..self }
    }
}

impl fmt::Debug for Closures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} closures of {} inputs", self.functions.len(), self.inputs)
    }
}

impl Basis for Closures {
    fn dimension(&self) -> usize {
        self.functions.len()
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        out.iter_mut().zip(&self.functions).for_each(|(out, function)| *out = function(point));
    }

    fn inputs(&self) -> usize {
        self.inputs
    }

    fn domain(&self) -> Option<RangeInclusive<f64>> {
        self.domain.clone()
    }

    fn breaks(&self) -> Vec<f64> {
        self.breaks.clone()
    }
}
