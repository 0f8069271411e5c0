//! The traits whose methods the bases have: `use knotwork_basis::prelude::*`.

pub use knotwork_core::Basis;
use nalgebra::{DMatrix, DVector};
use nalgebra_sparse::CsrMatrix;

use crate::curve::one_each;
use crate::error::Result;
use crate::{BSplines, Beyond, Constrained, Curve, Splines, Transformed, design};

/// Design matrices of any basis: a row for each point and a column for each function.
///
/// Large ones are built in parallel. A point that is not finite is an error.
pub trait Design: Basis {
    /// The dense matrix of a one-input basis.
    fn design(&self, x: &[f64]) -> Result<DMatrix<f64>> {
        self.design_of(&[x])
    }

    /// The dense matrix at points that are given as one slice per input.
    fn design_of(&self, inputs: &[&[f64]]) -> Result<DMatrix<f64>> {
        design::dense(self, inputs)
    }

    /// The sparse matrix of a one-input basis. Every row stores one entry per
    /// [offset](Basis::offsets), zero or not.
    ///
    /// A [`Constrained`] basis has full rows. For a large one, multiply its parent's sparse matrix
    /// by its [null space](Constrained::null_space).
    fn sparse_design(&self, x: &[f64]) -> Result<CsrMatrix<f64>> {
        self.sparse_design_of(&[x])
    }

    /// The sparse matrix at points that are given as one slice per input.
    fn sparse_design_of(&self, inputs: &[&[f64]]) -> Result<CsrMatrix<f64>> {
        design::sparse(self, inputs)
    }
}

impl<B: Basis + ?Sized> Design for B {}

/// Bases of piecewise polynomials. For any other basis there is [`Function`](crate::Function).
pub trait Piecewise: Basis {
    /// The curve Σ βₘ hₘ(x), plus the offset of a [`Constrained`] basis. It is NaN everywhere
    /// unless there is one coefficient per function.
    fn curve<'a>(&self, coefficients: impl IntoIterator<Item = &'a f64>) -> Curve;
}

impl<B: Piecewise> Piecewise for &B {
    fn curve<'a>(&self, coefficients: impl IntoIterator<Item = &'a f64>) -> Curve {
        (**self).curve(coefficients)
    }
}

impl Piecewise for BSplines {
    fn curve<'a>(&self, coefficients: impl IntoIterator<Item = &'a f64>) -> Curve {
        Splines::new(self.clone(), Beyond::Polynomial).curve(coefficients)
    }
}

impl<B: Piecewise> Piecewise for Constrained<B> {
    fn curve<'a>(&self, coefficients: impl IntoIterator<Item = &'a f64>) -> Curve {
        self.parent().curve(&self.expand(coefficients))
    }
}

impl<B: Piecewise> Piecewise for Transformed<B> {
    fn curve<'a>(&self, coefficients: impl IntoIterator<Item = &'a f64>) -> Curve {
        let coefficients = DVector::from_vec(one_each(coefficients, self.dimension()));
        self.parent().curve(&(self.matrix() * coefficients))
    }
}
