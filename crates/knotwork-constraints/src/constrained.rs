//! A basis with constraints built in.

use std::ops::RangeInclusive;

use knotwork_core::{Basis, RowBlock, Side};
use nalgebra::DVector;
use nalgebra_sparse::{CooMatrix, CsrMatrix};

use crate::elimination::Solutions;
use crate::row::Row;

/// A parent basis times the null space of some constraints.
///
/// Where a right-hand side is not zero, the functions that meet the constraints are
/// [`offset`](Self::offset) plus a combination of this basis. Subtract the offset from the response
/// before a fit; [`expand`](Self::expand) adds it back.
#[derive(Clone, Debug)]
pub struct Constrained<B> {
    parent: B,
    parent_offsets: Vec<usize>,
    matrix: CsrMatrix<f64>,
    right: DVector<f64>,
    null_space: CsrMatrix<f64>,
    particular: DVector<f64>,
}

impl<B: Basis> Constrained<B> {
    pub(crate) fn new(parent: B, rows: &[Row], solutions: Solutions) -> Self {
        let mut matrix = CooMatrix::new(rows.len(), parent.dimension());
        for (index, row) in rows.iter().enumerate() {
            row.entries.iter().for_each(|&(column, entry)| matrix.push(index, column, entry));
        }
        let groups = solutions.directions.iter();
        let directions: Vec<_> =
            groups.flat_map(|(first, group)| group.column_iter().map(|d| (*first, d))).collect();
        let mut null_space = CooMatrix::new(parent.dimension(), directions.len());
        for (column, (first, direction)) in directions.iter().enumerate() {
            let entries = (*first..).zip(direction).filter(|(_, entry)| **entry != 0.0);
            entries.for_each(|(row, &entry)| null_space.push(row, column, entry));
        }
        Self {
            parent_offsets: parent.offsets(),
            parent,
            matrix: (&matrix).into(),
            right: DVector::from_iterator(rows.len(), rows.iter().map(|row| row.right)),
            null_space: (&null_space).into(),
            particular: solutions.particular,
        }
    }

    /// The basis that was constrained.
    pub fn parent(&self) -> &B {
        &self.parent
    }

    /// The rows C and right-hand sides d of Cβ = d, on the parent's coefficients.
    pub fn matrix(&self) -> (&CsrMatrix<f64>, &DVector<f64>) {
        (&self.matrix, &self.right)
    }

    /// Orthonormal columns, each of which gives one function in the parent's coefficients.
    pub fn null_space(&self) -> &CsrMatrix<f64> {
        &self.null_space
    }

    /// The parent's coefficients of the offset: the shortest solution of Cβ = d.
    pub fn particular(&self) -> &DVector<f64> {
        &self.particular
    }

    /// The value at a point of the function that has all its coefficients zero.
    pub fn offset(&self, point: &[f64]) -> f64 {
        let mut values = vec![0.0; self.parent.dimension()];
        self.parent.values(point, &mut values);
        values.iter().zip(&self.particular).map(|(value, beta)| value * beta).sum()
    }

    /// The parent's coefficients of a function, offset included. They are NaN unless there is one
    /// coefficient per function.
    pub fn expand<'a>(&self, coefficients: impl IntoIterator<Item = &'a f64>) -> DVector<f64> {
        let coefficients = DVector::from_vec(coefficients.into_iter().copied().collect());
        if coefficients.len() != self.dimension() {
            return self.particular.map(|_| f64::NAN);
        }
        &self.null_space * coefficients + &self.particular
    }

    /// Multiplies a row of the parent, given as columns and values, by the null space.
    fn reduce(&self, columns: impl Iterator<Item = usize>, values: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        for (column, value) in columns.zip(values).filter(|(_, value)| **value != 0.0) {
            let row = self.null_space.row(column);
            row.col_indices().iter().zip(row.values()).for_each(|(&j, n)| out[j] += value * n);
        }
    }

    fn reduce_dense(&self, out: &mut [f64], fill: impl FnOnce(&mut [f64])) {
        let mut values = vec![0.0; self.parent.dimension()];
        fill(&mut values);
        self.reduce(0.., &values, out);
    }
}

impl<B: Basis> Basis for Constrained<B> {
    fn dimension(&self) -> usize {
        self.null_space.ncols()
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        self.reduce_dense(out, |values| self.parent.values(point, values));
    }

    fn inputs(&self) -> usize {
        self.parent.inputs()
    }

    fn domain(&self) -> Option<RangeInclusive<f64>> {
        self.parent.domain()
    }

    fn breaks(&self) -> Vec<f64> {
        self.parent.breaks()
    }

    fn derivatives(&self, x: f64, order: usize, side: Side, out: &mut [f64]) {
        self.reduce_dense(out, |values| self.parent.derivatives(x, order, side, values));
    }

    fn integrals(&self, from: f64, to: f64, out: &mut [f64]) {
        self.reduce_dense(out, |values| self.parent.integrals(from, to, values));
    }

    fn fill(&self, inputs: &[&[f64]], block: &mut RowBlock) {
        let mut parent = RowBlock::default();
        self.parent.fill(inputs, &mut parent);
        let (starts, values) = block.reshape(parent.rows(), self.dimension());
        starts.fill(0);
        for ((start, row), out) in parent.iter().zip(values.chunks_mut(self.dimension().max(1))) {
            self.reduce(self.parent_offsets.iter().map(|offset| start + offset), row, out);
        }
    }
}
