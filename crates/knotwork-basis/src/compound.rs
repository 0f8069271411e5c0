//! Bases made of other bases.

use std::ops::RangeInclusive;

use knotwork_core::{Basis, RowBlock, Side};
use nalgebra::DMatrix;

use crate::combination::dot;
use crate::error::{Result, exactly, finite};
use crate::knots;

/// The functions of one basis followed by those of another, of the same inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Joined<A, B> {
    first: A,
    second: B,
}

impl<A: Basis, B: Basis> Joined<A, B> {
    /// Joins two bases that have the same number of inputs.
    pub fn new(first: A, second: B) -> Result<Self> {
        exactly("inputs in the second basis", second.inputs(), first.inputs())?;
        Ok(Self { first, second })
    }

    fn each(&self, out: &mut [f64], write: impl Fn(&dyn Basis, &mut [f64])) {
        let (first, second) = out.split_at_mut(self.first.dimension());
        write(&self.first, first);
        write(&self.second, second);
    }
}

impl<A: Basis, B: Basis> Basis for Joined<A, B> {
    fn dimension(&self) -> usize {
        self.first.dimension() + self.second.dimension()
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        self.each(out, |part, out| part.values(point, out));
    }

    fn inputs(&self) -> usize {
        self.first.inputs()
    }

    fn domain(&self) -> Option<RangeInclusive<f64>> {
        let domains = [self.first.domain(), self.second.domain()].into_iter().flatten();
        domains.reduce(|a, b| a.start().min(*b.start())..=a.end().max(*b.end()))
    }

    fn breaks(&self) -> Vec<f64> {
        let domains = [self.first.domain(), self.second.domain()].into_iter().flatten();
        let ends = domains.flat_map(|domain| [*domain.start(), *domain.end()]).collect();
        let ends = knots::distinct(ends);
        let inner_ends = ends.get(1..ends.len().saturating_sub(1)).unwrap_or_default();
        knots::distinct([&self.first.breaks(), &self.second.breaks(), inner_ends].concat())
    }

    fn derivatives(&self, x: f64, order: usize, side: Side, out: &mut [f64]) {
        self.each(out, |part, out| part.derivatives(x, order, side, out));
    }

    fn integrals(&self, from: f64, to: f64, out: &mut [f64]) {
        self.each(out, |part, out| part.integrals(from, to, out));
    }
}

/// Every product of a function of one basis with a function of another.
///
/// The inputs are the first's and then the second's, and the second's index runs fastest. Local
/// bases have a local product.
#[derive(Clone, Debug, PartialEq)]
pub struct TensorProduct<A, B> {
    first: A,
    second: B,
}

impl<A: Basis, B: Basis> TensorProduct<A, B> {
    /// The product of two bases.
    pub fn new(first: A, second: B) -> Self {
        Self { first, second }
    }
}

impl<A: Basis, B: Basis> Basis for TensorProduct<A, B> {
    fn dimension(&self) -> usize {
        self.first.dimension() * self.second.dimension()
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        let (left, right) = point.split_at(self.first.inputs());
        with_scratch(self.first.dimension() + self.second.dimension(), |values| {
            let (first, second) = values.split_at_mut(self.first.dimension());
            self.first.values(left, first);
            self.second.values(right, second);
            let products = first.iter().flat_map(|a| second.iter().map(move |b| a * b));
            out.iter_mut().zip(products).for_each(|(out, product)| *out = product);
        });
    }

    fn inputs(&self) -> usize {
        self.first.inputs() + self.second.inputs()
    }

    fn offsets(&self) -> Vec<usize> {
        let (first, second) = (self.first.offsets(), self.second.offsets());
        RowBlock::product_offsets(&first, &second, self.second.dimension())
    }

    fn fill(&self, inputs: &[&[f64]], block: &mut RowBlock) {
        let (left, right) = inputs.split_at(self.first.inputs());
        let (mut first, mut second) = (RowBlock::default(), RowBlock::default());
        self.first.fill(left, &mut first);
        self.second.fill(right, &mut second);
        block.set_product(&first, &second, self.second.dimension());
    }
}

/// A basis times a matrix: a change of basis, or a subspace if the matrix has fewer columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Transformed<B> {
    parent: B,
    matrix: DMatrix<f64>,
}

impl<B: Basis> Transformed<B> {
    /// Each column of the matrix gives one new function in the parent's coefficients.
    pub fn new(parent: B, matrix: DMatrix<f64>) -> Result<Self> {
        exactly("rows, one for each function", matrix.nrows(), parent.dimension())?;
        finite("entries of the matrix", matrix.as_slice())?;
        Ok(Self { parent, matrix })
    }

    /// The basis that is multiplied.
    pub fn parent(&self) -> &B {
        &self.parent
    }

    /// The matrix that multiplies it.
    pub fn matrix(&self) -> &DMatrix<f64> {
        &self.matrix
    }

    fn multiply(&self, out: &mut [f64], write: impl FnOnce(&mut [f64])) {
        with_scratch(self.matrix.nrows(), |row| {
            write(row);
            for (index, out) in out.iter_mut().enumerate() {
                *out = dot(row, &self.matrix.as_slice()[index * row.len()..]);
            }
        });
    }
}

impl<B: Basis> Basis for Transformed<B> {
    fn dimension(&self) -> usize {
        self.matrix.ncols()
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        self.multiply(out, |row| self.parent.values(point, row));
    }

    fn derivatives(&self, x: f64, order: usize, side: Side, out: &mut [f64]) {
        self.multiply(out, |row| self.parent.derivatives(x, order, side, row));
    }

    fn integrals(&self, from: f64, to: f64, out: &mut [f64]) {
        self.multiply(out, |row| self.parent.integrals(from, to, row));
    }

    fn breaks(&self) -> Vec<f64> {
        self.parent.breaks()
    }

    fn domain(&self) -> Option<RangeInclusive<f64>> {
        self.parent.domain()
    }

    fn inputs(&self) -> usize {
        self.parent.inputs()
    }
}

/// Lends some numbers, which are on the stack unless there are more than 64.
pub(crate) fn with_scratch<T>(len: usize, work: impl FnOnce(&mut [f64]) -> T) -> T {
    match [0.0; 64].get_mut(..len) {
        Some(scratch) => work(scratch),
        None => work(&mut vec![0.0; len]),
    }
}
