//! Raw polynomials.

use std::ops::RangeInclusive;

use knotwork_core::{Basis, RowBlock, Side};
use serde::{Deserialize, Serialize};

use crate::error::{BasisError, Result, at_most, finite, require};

/// n(n − 1)…(n − count + 1): the factor that `count` derivatives put on xⁿ.
pub(crate) fn falling_factorial(n: usize, count: usize) -> f64 {
    (0..count.min(n + 1)).map(|taken| (n - taken) as f64).product()
}

/// Fills a block for a one-input basis whose rows are dense, by `row(x, out)`.
#[inline]
pub(crate) fn fill_dense(
    inputs: &[&[f64]],
    block: &mut RowBlock,
    width: usize,
    row: impl Fn(f64, &mut [f64]),
) {
    let points = inputs.first().copied().unwrap_or_default();
    let (starts, values) = block.reshape(points.len(), width);
    starts.fill(0);
    points.iter().zip(values.chunks_exact_mut(width.max(1))).for_each(|(&x, out)| row(x, out));
}

/// Consecutive powers of (x − centre) / scale. `0..=0` is the constant, and `0..=1` spans the lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct Powers {
    lowest: usize,
    highest: usize,
    centre: f64,
    scale: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    lowest: usize,
    highest: usize,
    centre: f64,
    scale: f64,
}

impl TryFrom<Saved> for Powers {
    type Error = BasisError;

    fn try_from(Saved { lowest, highest, centre, scale }: Saved) -> Result<Self> {
        // Past this, even the powers of 2 overflow.
        at_most("degree", highest, f64::MAX_EXP as usize)?;
        finite("centre and scale", &[centre, scale])?;
        require(scale != 0.0, || "the scale must not be zero".into())?;
        Ok(Self::new(lowest..=highest).standardized(centre, scale))
    }
}

impl Powers {
    /// The powers of x with these exponents.
    pub fn new(degrees: RangeInclusive<usize>) -> Self {
        Self { lowest: *degrees.start(), highest: *degrees.end(), centre: 0.0, scale: 1.0 }
    }

    /// The same powers of (x − centre) / scale, which keep their digits when x is far from zero.
    #[must_use]
    pub fn standardized(self, centre: f64, scale: f64) -> Self {
        Self { centre, scale, ..self }
    }

    /// The exponents.
    pub fn degrees(&self) -> RangeInclusive<usize> {
        self.lowest..=self.highest
    }

    /// The number that is subtracted from x.
    pub fn centre(&self) -> f64 {
        self.centre
    }

    /// The number that then divides it.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    #[inline]
    fn standard(&self, x: f64) -> f64 {
        (x - self.centre) / self.scale
    }
}

impl Basis for Powers {
    fn dimension(&self) -> usize {
        self.highest.saturating_add(1).saturating_sub(self.lowest)
    }

    #[inline]
    fn values(&self, point: &[f64], out: &mut [f64]) {
        let t = self.standard(point[0]);
        let mut power = (0..self.lowest).fold(1.0, |power, _| power * t);
        for out in out {
            (*out, power) = (power, power * t);
        }
    }

    fn derivatives(&self, x: f64, order: usize, _: Side, out: &mut [f64]) {
        for (out, degree) in out.iter_mut().zip(self.degrees()) {
            *out = degree.checked_sub(order).map_or(0.0, |left| {
                let factor = falling_factorial(degree, order) / self.scale.powi(order as i32);
                factor * self.standard(x).powi(left as i32)
            });
        }
    }

    fn integrals(&self, from: f64, to: f64, out: &mut [f64]) {
        for (out, degree) in out.iter_mut().zip(self.degrees()) {
            let [low, high] = [from, to].map(|x| self.standard(x).powi(degree as i32 + 1));
            *out = self.scale * (high - low) / (degree + 1) as f64;
        }
    }

    fn fill(&self, inputs: &[&[f64]], block: &mut RowBlock) {
        let own = self.clone();
        match (self.lowest, self.highest) {
            (1, 1) => fill_dense(inputs, block, 1, move |x, out| out[0] = own.standard(x)),
            _ => fill_dense(inputs, block, self.dimension(), move |x, out| own.values(&[x], out)),
        }
    }
}
