//! Matrices with structure.

use nalgebra::{DMatrix, DVector};
use nalgebra_sparse::CscMatrix;
use serde::{Deserialize, Serialize};

/// A symmetric matrix whose first p coefficients are dense and whose last q are sparse.
///
/// Random effects and smoothing splines go in the sparse part, so that they cost time and memory
/// in proportion to their size. Most models have q = 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlockMatrix {
    /// The p × p block, both triangles.
    pub dense: DMatrix<f64>,
    /// The p × q block.
    pub border: DMatrix<f64>,
    /// The lower triangle of the q × q block, with every diagonal entry present.
    pub sparse: CscMatrix<f64>,
}

impl From<DMatrix<f64>> for BlockMatrix {
    fn from(dense: DMatrix<f64>) -> Self {
        Self { border: DMatrix::zeros(dense.nrows(), 0), dense, sparse: CscMatrix::zeros(0, 0) }
    }
}

impl BlockMatrix {
    /// The number of dense coefficients, p.
    pub fn dense_size(&self) -> usize {
        self.dense.nrows()
    }

    /// The number of coefficients, p + q.
    pub fn size(&self) -> usize {
        self.dense_size() + self.sparse.ncols()
    }

    /// The entry at a row and column, or `None` where the sparse part stores nothing.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> Option<f64> {
        self.dense.get((column, row)).copied().or_else(|| self.get_beyond_dense(row, column))
    }

    fn get_beyond_dense(&self, row: usize, column: usize) -> Option<f64> {
        let (low, high, p) = (row.min(column), row.max(column), self.dense_size());
        if low < p {
            return self.border.get((low, high - p)).copied();
        }
        let column = self.sparse.get_col(low - p)?;
        let position = column.row_indices().binary_search(&(high - p)).ok()?;
        Some(column.values()[position])
    }

    /// The diagonal.
    pub fn diagonal(&self) -> DVector<f64> {
        DVector::from_fn(self.size(), |i, _| self.get(i, i).unwrap_or(0.0))
    }

    /// The product with a vector.
    pub fn times(&self, vector: &DVector<f64>) -> DVector<f64> {
        let (p, q) = self.border.shape();
        let (head, tail) = (vector.rows(0, p), vector.rows(p, q));
        let mut product = DVector::zeros(p + q);
        product.rows_mut(0, p).gemv(1.0, &self.dense, &head, 0.0);
        let (head, tail) = (head.as_slice(), tail.as_slice());
        let (to_head, to_tail) = product.as_mut_slice().split_at_mut(p);
        let (starts, rows, values) = self.sparse.csc_data();
        for (column, (ends, &own)) in starts.windows(2).zip(tail).enumerate() {
            let mut sum = 0.0;
            let border = &self.border.as_slice()[column * p..][..p];
            for ((to, value), other) in to_head.iter_mut().zip(border).zip(head) {
                *to += value * own;
                sum += value * other;
            }
            for (&row, value) in rows[ends[0]..ends[1]].iter().zip(&values[ends[0]..]) {
                sum += value * tail[row];
                if row != column {
                    to_tail[row] += value * own;
                }
            }
            to_tail[column] += sum;
        }
        product
    }

    /// The entrywise product with a matrix of the same shape and pattern.
    pub fn entrywise(&self, other: &Self) -> Self {
        let mut product = self.clone();
        product.combine(other, |a, b| a * b);
        product
    }

    /// Replaces each entry by a function of it and its twin in a matrix of the same pattern.
    pub fn combine(&mut self, other: &Self, function: impl Fn(f64, f64) -> f64) {
        let parts = [
            (self.dense.as_mut_slice(), other.dense.as_slice()),
            (self.border.as_mut_slice(), other.border.as_slice()),
            (self.sparse.values_mut(), other.sparse.values()),
        ];
        for (own, other) in parts {
            own.iter_mut().zip(other).for_each(|(a, &b)| *a = function(*a, b));
        }
    }

    /// The matrix on the dense coefficients that are listed, and all the sparse ones.
    pub fn select_dense(&self, kept: &[usize]) -> Self {
        Self {
            dense: self.dense.select_rows(kept).select_columns(kept),
            border: self.border.select_rows(kept),
            sparse: self.sparse.clone(),
        }
    }
}

/// A matrix whose rows each hold `width` neighbouring entries.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BandedRows {
    width: usize,
    starts: Vec<usize>,
    values: Vec<f64>,
}

impl BandedRows {
    /// A matrix with no rows yet.
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Adds a row whose entries begin at column `start`. It is cut or padded with zeros to the width.
    pub fn push(&mut self, start: usize, values: &[f64]) {
        self.starts.push(start);
        self.values.extend(values.iter().copied().chain(std::iter::repeat(0.0)).take(self.width));
    }

    /// The number of entries in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    /// Each row's first column and entries.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[f64])> {
        self.starts.iter().copied().zip(self.values.chunks_exact(self.width.max(1)))
    }

    /// The matrix in full, cut off after `columns` columns.
    pub fn to_dense(&self, columns: usize) -> DMatrix<f64> {
        let mut dense = DMatrix::zeros(self.rows(), columns);
        for (row, (start, values)) in self.iter().enumerate() {
            (start..columns).zip(values).for_each(|(column, &v)| dense[(row, column)] = v);
        }
        dense
    }
}
