//! Sines and cosines.

use std::f64::consts::TAU;

use knotwork_core::{Basis, RowBlock, Side};
use serde::{Deserialize, Serialize};

use crate::error::{BasisError, Result, at_least, at_most, require};
use crate::powers::fill_dense;

/// sin(2πjx / period) and cos(2πjx / period), in that order, for each j from 1 to `order`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct Fourier {
    order: usize,
    period: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    order: usize,
    period: f64,
}

impl TryFrom<Saved> for Fourier {
    type Error = BasisError;

    fn try_from(saved: Saved) -> Result<Self> {
        Self::new(saved.order, saved.period)
    }
}

impl Fourier {
    /// The first `order` harmonics, at most 10,000, of a period.
    pub fn new(order: usize, period: f64) -> Result<Self> {
        at_least("harmonics", order, 1)?;
        at_most("number of harmonics", order, 10_000)?;
        require(period > 0.0 && period.is_finite(), || {
            format!("the period must be a positive number, not {period}")
        })?;
        Ok(Self { order, period })
    }

    /// The number of harmonics.
    pub fn order(&self) -> usize {
        self.order
    }

    /// The period of the first harmonic.
    pub fn period(&self) -> f64 {
        self.period
    }

    /// Each harmonic's angular frequency, with its two entries of a row.
    fn harmonics<'a>(&self, row: &'a mut [f64]) -> impl Iterator<Item = (f64, &'a mut [f64; 2])> {
        (1..=self.order).map(|j| TAU * j as f64 / self.period).zip(row.as_chunks_mut().0)
    }
}

impl Basis for Fourier {
    fn dimension(&self) -> usize {
        2 * self.order
    }

    #[inline]
    fn values(&self, point: &[f64], out: &mut [f64]) {
        // The remainder is exact, so a large x loses no digits of its phase.
        let phase = if point[0].abs() < self.period { point[0] } else { point[0] % self.period };
        let (sine, cosine) = (TAU * (phase / self.period)).sin_cos();
        let mut pair = [0.0, 1.0];
        for out in out.as_chunks_mut().0 {
            pair = [pair[0] * cosine + pair[1] * sine, pair[1] * cosine - pair[0] * sine];
            *out = pair;
        }
    }

    fn derivatives(&self, x: f64, order: usize, _: Side, out: &mut [f64]) {
        self.values(&[x], out);
        for (frequency, pair) in self.harmonics(out) {
            let turned = (0..order % 4).fold(*pair, |[sine, cosine], _| [cosine, -sine]);
            *pair = turned.map(|value| value * frequency.powf(order as f64));
        }
    }

    fn integrals(&self, from: f64, to: f64, out: &mut [f64]) {
        self.values(&[from.midpoint(to)], out);
        for (frequency, pair) in self.harmonics(out) {
            let window = 2.0 * (frequency * (to - from) / 2.0).sin() / frequency;
            *pair = pair.map(|value| value * window);
        }
    }

    fn fill(&self, inputs: &[&[f64]], block: &mut RowBlock) {
        fill_dense(inputs, block, self.dimension(), |x, out| self.values(&[x], out));
    }
}
