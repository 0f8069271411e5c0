//! The trait of function bases.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::{RowBlock, calculus};

/// The side from which a point is approached. The two differ only at a break.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The limit from below.
    Left,
    /// The limit from above, which is the value at the point itself.
    Right,
}

/// Functions h₁ … hₘ of one or more inputs, whose combinations Σ βₘ hₘ(x) form a vector space.
///
/// Only [`dimension`](Self::dimension) and [`values`](Self::values) are required. Every `out` has
/// one entry per function and is overwritten.
pub trait Basis: Send + Sync {
    /// The number of functions.
    fn dimension(&self) -> usize;

    /// The functions' values at a point, which has one coordinate per input.
    fn values(&self, point: &[f64], out: &mut [f64]);

    /// The number of inputs.
    fn inputs(&self) -> usize {
        1
    }

    /// The interval that a one-input basis was made for, if it has one.
    fn domain(&self) -> Option<RangeInclusive<f64>> {
        None
    }

    /// The points inside the domain, in increasing order, where a function or a derivative may jump.
    fn breaks(&self) -> Vec<f64> {
        Vec::new()
    }

    /// The derivatives of a one-input basis at `x`; order 0 gives the one-sided values.
    ///
    /// The default differentiates a local interpolant that stays between breaks. It is exact to
    /// rounding for polynomials, and has about nine digits for the slopes of other functions.
    fn derivatives(&self, x: f64, order: usize, side: Side, out: &mut [f64]) {
        calculus::differentiate(self, x, order, side, out);
    }

    /// The integrals of a one-input basis from `from` to `to`.
    ///
    /// The default is adaptive Gauss-Legendre quadrature between the breaks.
    fn integrals(&self, from: f64, to: f64, out: &mut [f64]) {
        calculus::integrate(self, from, to, out);
    }

    /// The columns that may be non-zero in a row, counted from the row's start, in increasing order.
    ///
    /// A local basis overrides this, [`fill`](Self::fill) and
    /// [`local_derivatives`](Self::local_derivatives). The default is every column.
    fn offsets(&self) -> Vec<usize> {
        (0..self.dimension()).collect()
    }

    /// Writes the design matrix of some rows, given as one slice per input.
    ///
    /// A row's start plus the last offset is a column of the basis, whatever the input, NaN too.
    fn fill(&self, inputs: &[&[f64]], block: &mut RowBlock) {
        let rows = inputs.first().map_or(0, |input| input.len());
        let (starts, values) = block.reshape(rows, self.dimension());
        starts.fill(0);
        let mut point = vec![0.0; inputs.len()];
        for (row, out) in values.chunks_exact_mut(self.dimension().max(1)).enumerate() {
            point.iter_mut().zip(inputs).for_each(|(x, input)| *x = input[row]);
            self.values(&point, out);
        }
    }

    /// Like [`derivatives`](Self::derivatives), but `out` has one entry per offset. Returns the
    /// row's start.
    fn local_derivatives(&self, x: f64, order: usize, side: Side, out: &mut [f64]) -> usize {
        self.derivatives(x, order, side, out);
        0
    }
}

macro_rules! forward_basis {
    ($($pointer:ty),*) => {$(
        impl<B: Basis + ?Sized> Basis for $pointer {
            fn dimension(&self) -> usize {
                (**self).dimension()
            }
            fn values(&self, point: &[f64], out: &mut [f64]) {
                (**self).values(point, out);
            }
            fn inputs(&self) -> usize {
                (**self).inputs()
            }
            fn domain(&self) -> Option<RangeInclusive<f64>> {
                (**self).domain()
            }
            fn breaks(&self) -> Vec<f64> {
                (**self).breaks()
            }
            fn derivatives(&self, x: f64, order: usize, side: Side, out: &mut [f64]) {
                (**self).derivatives(x, order, side, out);
            }
            fn integrals(&self, from: f64, to: f64, out: &mut [f64]) {
                (**self).integrals(from, to, out);
            }
            fn offsets(&self) -> Vec<usize> {
                (**self).offsets()
            }
            fn fill(&self, inputs: &[&[f64]], block: &mut RowBlock) {
                (**self).fill(inputs, block);
            }
            fn local_derivatives(&self, x: f64, order: usize, side: Side, out: &mut [f64]) -> usize {
                (**self).local_derivatives(x, order, side, out)
            }
        }
    )*};
}

forward_basis!(&B, Box<B>, Arc<B>);
