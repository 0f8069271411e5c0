//! The constant and the inputs themselves.

use knotwork_core::Basis;
use serde::{Deserialize, Serialize};

/// The one function that is 1 everywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constant {
    inputs: usize,
}

impl Constant {
    /// The constant as a function of some number of inputs.
    pub fn new(inputs: usize) -> Self {
        Self { inputs }
    }
}

impl Basis for Constant {
    fn dimension(&self) -> usize {
        1
    }

    fn values(&self, _: &[f64], out: &mut [f64]) {
        out.fill(1.0);
    }

    fn inputs(&self) -> usize {
        self.inputs
    }
}

/// The functions hₘ(x) = xₘ of a linear model. Join it to a [`Constant`] for an intercept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Linear {
    inputs: usize,
}

impl Linear {
    /// One function for each input.
    pub fn new(inputs: usize) -> Self {
        Self { inputs }
    }
}

impl Basis for Linear {
    fn dimension(&self) -> usize {
        self.inputs
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        out.iter_mut().zip(point).for_each(|(out, x)| *out = *x);
    }

    fn inputs(&self) -> usize {
        self.inputs
    }
}
