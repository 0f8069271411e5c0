//! One function in the span of any basis.

use std::ops::RangeInclusive;

use knotwork_core::{Basis, Side};

use crate::combination::dot;
use crate::compound::with_scratch;
use crate::error::{Result, exactly};
use crate::{Joined, inverse};

/// The function Σ βₘ hₘ(x) of any basis. For piecewise polynomials, [`Curve`](crate::Curve) is
/// faster.
///
/// With up to 64 functions, a point allocates only if the basis does. A point with the wrong number
/// of inputs gives NaN.
///
/// For a [`Constrained`](crate::Constrained) basis that has an offset, use its parent with the
/// [expanded](crate::Constrained::expand) coefficients.
#[derive(Clone, Debug, PartialEq)]
pub struct Function<B> {
    basis: B,
    coefficients: Vec<f64>,
}

impl<B: Basis> Function<B> {
    /// Takes one coefficient per function of the basis.
    pub fn new<'a>(basis: B, coefficients: impl IntoIterator<Item = &'a f64>) -> Result<Self> {
        let coefficients: Vec<f64> = coefficients.into_iter().copied().collect();
        exactly("coefficients", coefficients.len(), basis.dimension())?;
        Ok(Self { basis, coefficients })
    }

    /// The basis.
    pub fn basis(&self) -> &B {
        &self.basis
    }

    /// The coefficients.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    fn combine(&self, inputs: usize, write: impl FnOnce(&mut [f64])) -> f64 {
        if inputs != self.basis.inputs() {
            return f64::NAN;
        }
        with_scratch(self.coefficients.len(), |row| {
            write(row);
            dot(row, &self.coefficients)
        })
    }

    /// f(x).
    pub fn value(&self, x: f64) -> f64 {
        self.value_at(&[x])
    }

    /// The value at a point, which has one coordinate per input.
    pub fn value_at(&self, point: &[f64]) -> f64 {
        self.combine(point.len(), |row| self.basis.values(point, row))
    }

    /// f′(x).
    pub fn slope(&self, x: f64) -> f64 {
        self.derivative(x, 1, Side::Right)
    }

    /// A derivative of any order, from either side.
    pub fn derivative(&self, x: f64, order: usize, side: Side) -> f64 {
        self.combine(1, |row| self.basis.derivatives(x, order, side, row))
    }

    /// ∫f from `from` to `to`.
    pub fn integral(&self, from: f64, to: f64) -> f64 {
        self.combine(1, |row| self.basis.integrals(from, to, row))
    }

    /// A point where the function has the value `y`. The search starts with the interval `near`,
    /// and widens if the function is on the same side of `y` at both its ends.
    pub fn invert(&self, y: f64, near: RangeInclusive<f64>) -> Option<f64> {
        let function = |x, order| self.derivative(x, order, Side::Right);
        (near.start() < near.end())
            .then(|| inverse::search(function, y, &[*near.start(), *near.end()]))?
    }

    /// The values at many points, given as one slice per input, computed in parallel.
    pub fn values(&self, inputs: &[&[f64]]) -> Result<Vec<f64>> {
        crate::design::product(&self.basis, inputs, &self.coefficients)
    }

    /// The function times a number.
    #[must_use]
    pub fn scaled(mut self, factor: f64) -> Self {
        self.coefficients.iter_mut().for_each(|coefficient| *coefficient *= factor);
        self
    }

    /// The sum with a function of the same inputs, on the two bases joined.
    pub fn plus<C: Basis>(self, other: Function<C>) -> Result<Function<Joined<B, C>>> {
        let coefficients = [self.coefficients, other.coefficients].concat();
        Ok(Function { basis: Joined::new(self.basis, other.basis)?, coefficients })
    }
}
