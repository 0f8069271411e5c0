//! Moving vectors and matrices between a model's coefficients and its local columns.

use std::borrow::Cow;

use knotwork_kernel::Layout;
use nalgebra::{DMatrix, DVector};

use crate::design::{Block, Design};
use crate::frame::Frame;
use crate::term::{Map, Part};

/// Some of a design's terms laid out in local columns. With L the local design matrix, their design
/// matrix is L·T, where T has the small matrices on its diagonal.
pub struct Placement<'a> {
    /// The local columns.
    pub layout: Layout<'a>,
    /// Each part, and its first local column.
    parts: Vec<(Cow<'a, Part>, usize)>,
    /// The number of coefficients of one linear predictor: dense, and in all.
    sizes: (usize, usize),
}

impl<'a> Placement<'a> {
    /// Places the terms for whose index `included` is true.
    pub fn new(design: &'a Design, included: impl Fn(usize) -> bool) -> Self {
        let terms = design.terms.iter().enumerate().filter(|(index, _)| included(*index));
        Self::of_parts(design, terms.flat_map(|(_, term)| &term.parts).map(Cow::Borrowed).collect())
    }

    /// Places every term, for passes over the training rows. B-splines sum to one, so where there
    /// are any, the constant needs no column of its own.
    pub fn for_fitting(design: &'a Design, frame: &Frame) -> Self {
        let parts = || design.terms.iter().flat_map(|term| &term.parts);
        let sums_to_one = |&block: &usize| design.blocks[block].sums_to_one(frame);
        let host = parts().map(|part| part.block).find(sums_to_one);
        let hosted = |part: &'a Part| match host {
            Some(block) if design.blocks[part.block].margins.is_empty() => {
                let map = Map::Matrix(DMatrix::repeat(design.blocks[block].dimension(), 1, 1.0));
                Cow::Owned(Part { block, map, ..part.clone() })
            }
            _ => Cow::Borrowed(part),
        };
        Self::of_parts(design, parts().map(hosted).collect())
    }

    fn of_parts(design: &'a Design, parts: Vec<Cow<'a, Part>>) -> Self {
        let mut blocks: Vec<usize> = parts.iter().map(|part| part.block).collect();
        blocks.sort_unstable();
        blocks.dedup();
        let layout = Block::layout(blocks.iter().map(|&index| &design.blocks[index]));
        let first = |part: &Part| {
            layout.columns_of(blocks.partition_point(|&b| b < part.block)).start + part.first_column
        };
        let firsts: Vec<usize> = parts.iter().map(|part| first(part)).collect();
        Self { layout, parts: parts.into_iter().zip(firsts).collect(), sizes: design.sizes() }
    }

    /// The number of coefficients of one linear predictor: dense, and in all.
    pub fn sizes(&self) -> (usize, usize) {
        self.sizes
    }

    /// The parts among the first `coefficients` coefficients.
    fn parts_within(&self, coefficients: usize) -> impl Iterator<Item = (&Part, usize)> {
        let parts = self.parts.iter().map(|(part, first)| (&**part, *first));
        parts.filter(move |(part, _)| part.coefficients().end <= coefficients)
    }

    /// T·M, for a matrix with a row per coefficient, or per dense coefficient.
    pub fn expand(&self, matrix: &DMatrix<f64>) -> DMatrix<f64> {
        let whole = matrix.nrows() == self.sizes.1;
        let rows = if whole { self.layout.columns() } else { self.layout.dense_columns() };
        let mut local = DMatrix::zeros(rows, matrix.ncols());
        for (part, first) in self.parts_within(matrix.nrows()) {
            let from = matrix.rows_range(part.coefficients());
            let mut to = local.rows_mut(first, part.map.columns());
            match &part.map {
                Map::Identity(_) => to += from,
                Map::Columns(columns) => {
                    for (mut to, from) in to.column_iter_mut().zip(from.column_iter()) {
                        columns.iter().zip(&from).for_each(|(&row, &value)| to[row] += value);
                    }
                }
                Map::Matrix(map) => knotwork_dense::add_product(to, map.as_view(), from),
            }
        }
        local
    }

    /// Tᵀ·M, for a matrix with a row per local column, or per dense local column.
    pub fn reduce(&self, local: &DMatrix<f64>) -> DMatrix<f64> {
        let rows = if local.nrows() == self.layout.columns() { self.sizes.1 } else { self.sizes.0 };
        let mut matrix = DMatrix::zeros(rows, local.ncols());
        let inside = |(part, first): &(&Part, usize)| first + part.map.columns() <= local.nrows();
        for (part, first) in self.parts_within(rows).filter(inside) {
            let from = local.rows(first, part.map.columns());
            let mut to = matrix.rows_range_mut(part.coefficients());
            match &part.map {
                Map::Identity(_) => to.copy_from(&from),
                Map::Columns(columns) => {
                    for (mut to, from) in to.column_iter_mut().zip(from.column_iter()) {
                        to.iter_mut().zip(columns).for_each(|(to, &row)| *to = from[row]);
                    }
                }
                Map::Matrix(map) => {
                    knotwork_dense::add_product(to, map.transpose().as_view(), from)
                }
            }
        }
        matrix
    }

    /// T·M·Tᵀ, for a square matrix on the dense coefficients.
    pub fn expand_square(&self, matrix: &DMatrix<f64>) -> DMatrix<f64> {
        self.expand(&self.expand(&matrix.transpose()).transpose())
    }

    /// Tᵀ·M·T, for a symmetric matrix on the dense local columns.
    pub fn reduce_square(&self, local: &DMatrix<f64>) -> DMatrix<f64> {
        let mut matrix = self.reduce(&self.reduce(local).transpose());
        matrix.fill_upper_triangle_with_lower_triangle();
        matrix
    }

    /// The local coefficients of each linear predictor, fixed shifts included: a column for each.
    pub fn local_coefficients(&self, coefficients: &[f64], predictors: usize) -> DMatrix<f64> {
        let mut local =
            self.expand(&DMatrix::from_column_slice(self.sizes.1, predictors, coefficients));
        for (part, first) in self.parts.iter().filter(|(part, _)| !part.shift.is_empty()) {
            for mut column in local.column_iter_mut() {
                column.rows_mut(*first, part.shift.len()).axpy(
                    1.0,
                    &DVector::from_column_slice(&part.shift),
                    1.0,
                );
            }
        }
        local
    }

    /// The coefficient that each sparse local column stands for.
    pub(crate) fn sparse_coefficients(&self) -> Vec<usize> {
        let dense = self.layout.dense_columns();
        let mut coefficients = vec![self.sizes.0; self.layout.columns() - dense];
        for (part, first) in
            self.parts.iter().filter(|(part, _)| part.first_coefficient >= self.sizes.0)
        {
            let own = coefficients.iter_mut().skip(first.saturating_sub(dense));
            own.zip(part.coefficients()).for_each(|(slot, index)| *slot = index);
        }
        coefficients
    }
}
