//! The truncated power basis.

use knotwork_core::{Basis, Side};
use serde::{Deserialize, Serialize};

use crate::bsplines::check_degree;
use crate::error::{BasisError, Result};
use crate::powers::falling_factorial;
use crate::{Powers, knots};

/// 1, x, …, xᵈ and then (x − ξ)₊ᵈ for each knot ξ.
///
/// It spans the splines of degree d, and is easier to read but worse conditioned than B-splines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct TruncatedPowers {
    knots: Vec<f64>,
    degree: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    knots: Vec<f64>,
    degree: usize,
}

impl TryFrom<Saved> for TruncatedPowers {
    type Error = BasisError;

    fn try_from(saved: Saved) -> Result<Self> {
        Self::new(saved.knots, saved.degree)
    }
}

impl TruncatedPowers {
    /// The basis of a degree on increasing knots.
    pub fn new(knots: impl Into<Vec<f64>>, degree: usize) -> Result<Self> {
        let knots = knots.into();
        check_degree(degree)?;
        knots::check(&knots, 0, f64::lt)?;
        Ok(Self { knots, degree })
    }
}

impl Basis for TruncatedPowers {
    fn dimension(&self) -> usize {
        self.degree + 1 + self.knots.len()
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        self.derivatives(point[0], 0, Side::Right, out);
    }

    fn breaks(&self) -> Vec<f64> {
        self.knots.clone()
    }

    fn derivatives(&self, x: f64, order: usize, side: Side, out: &mut [f64]) {
        let (powers, hinges) = out.split_at_mut(self.degree + 1);
        Powers::new(0..=self.degree).derivatives(x, order, side, powers);
        let factor = falling_factorial(self.degree, order);
        for (out, &knot) in hinges.iter_mut().zip(&self.knots) {
            let is_before = x < knot || (x == knot && side == Side::Left);
            let power = (x - knot).powi(self.degree.saturating_sub(order) as i32);
            *out = if is_before { 0.0 } else { factor * power };
        }
    }

    fn integrals(&self, from: f64, to: f64, out: &mut [f64]) {
        let (powers, hinges) = out.split_at_mut(self.degree + 1);
        Powers::new(0..=self.degree).integrals(from, to, powers);
        let order = self.degree as i32 + 1;
        for (out, knot) in hinges.iter_mut().zip(&self.knots) {
            let [low, high] = [from, to].map(|x| (x - knot).max(0.0).powi(order));
            *out = (high - low) / f64::from(order);
        }
    }
}
