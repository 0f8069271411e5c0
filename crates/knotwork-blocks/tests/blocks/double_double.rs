//! Numbers of 32 digits, as the sum of two doubles (Dekker 1971).

use std::ops::{Add, Div, Mul, Sub};

#[derive(Clone, Copy, Debug, Default)]
pub struct Wide(pub f64, f64);

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        Self(value, 0.0)
    }
}

fn exact_sum(a: f64, b: f64) -> Wide {
    let sum = a + b;
    let from_b = sum - a;
    Wide(sum, (a - (sum - from_b)) + (b - from_b))
}

fn halves(value: f64) -> (f64, f64) {
    let spread = 134_217_729.0 * value;
    let high = spread - (spread - value);
    (high, value - high)
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (high, low) = (exact_sum(self.0, other.0), exact_sum(self.1, other.1));
        let middle = exact_sum(high.0, high.1 + low.0);
        exact_sum(middle.0, middle.1 + low.1)
    }
}

impl Sub for Wide {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(Self(-other.0, -other.1))
    }
}

impl Mul for Wide {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let (product, (a, b), (c, d)) = (self.0 * other.0, halves(self.0), halves(other.0));
        let error = ((a * c - product) + a * d + b * c) + b * d;
        exact_sum(product, error + (self.0 * other.1 + self.1 * other.0))
    }
}

impl Div for Wide {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let first = self.0 / other.0;
        exact_sum(first, (self - other * first.into()).0 / other.0)
    }
}
