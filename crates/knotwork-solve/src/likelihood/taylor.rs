//! Functions of the settings, known to second order at one point.

use std::ops::{Add, Mul};

use knotwork_core::SecondOrder;
use nalgebra::{DMatrix, DVector};

/// A value with its gradient and Hessian.
#[derive(Clone, Debug)]
pub(super) struct Taylor {
    pub value: f64,
    pub gradient: DVector<f64>,
    pub hessian: DMatrix<f64>,
}

impl Taylor {
    pub fn constant(value: f64, variables: usize) -> Self {
        let hessian = DMatrix::zeros(variables, variables);
        Self { value, gradient: DVector::zeros(variables), hessian }
    }

    /// A quadratic, moved by `step` from the point where it was expanded.
    pub fn moved(expansion: &SecondOrder, step: &DVector<f64>) -> Self {
        let hessian = DMatrix::from_row_slice(step.len(), step.len(), &expansion.hessian);
        let (gradient, bend) = (DVector::from_column_slice(&expansion.gradient), &hessian * step);
        let value = expansion.value + step.dot(&gradient) + step.dot(&bend) / 2.0;
        Self { value, gradient: gradient + bend, hessian }
    }

    /// The same function, with `count` variables that it does not depend on put first.
    pub fn after(self, count: usize) -> Self {
        Self {
            value: self.value,
            gradient: self.gradient.insert_rows(0, count, 0.0),
            hessian: self.hessian.insert_rows(0, count, 0.0).insert_columns(0, count, 0.0),
        }
    }

    pub fn ln(self) -> Self {
        let gradient = self.gradient / self.value;
        let hessian = self.hessian / self.value - &gradient * gradient.transpose();
        Self { value: self.value.ln(), gradient, hessian }
    }

    pub fn is_finite(&self) -> bool {
        self.value.is_finite() && self.gradient.iter().chain(&self.hessian).all(|v| v.is_finite())
    }
}

impl Add for Taylor {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            gradient: self.gradient + other.gradient,
            hessian: self.hessian + other.hessian,
        }
    }
}

impl Mul<f64> for Taylor {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self {
            value: self.value * factor,
            gradient: self.gradient * factor,
            hessian: self.hessian * factor,
        }
    }
}
