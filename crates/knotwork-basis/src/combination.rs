//! How the functions of a spline basis are made of B-splines.

use knotwork_core::{BandedRows, Basis, matrix_format};
use knotwork_dense::product;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::BSplines;
use crate::error::{Result, exactly, finite, require};
use crate::table::{Beyond, Table};

/// A matrix with a row for each B-spline and a column for each function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Combination {
    Dense(#[serde(with = "matrix_format")] DMatrix<f64>),
    Banded { columns: usize, rows: BandedRows },
}

impl Combination {
    pub fn check(&self, bsplines: usize) -> Result<()> {
        const ROWS: &str = "rows, one for each B-spline";
        match self {
            Self::Dense(matrix) => {
                exactly(ROWS, matrix.nrows(), bsplines)?;
                finite("weights", matrix.as_slice())
            }
            Self::Banded { columns, rows } => {
                exactly(ROWS, rows.iter().count(), bsplines)?;
                exactly(ROWS, rows.rows(), bsplines)?;
                rows.iter().try_for_each(|(start, weights)| {
                    let fits =
                        *columns <= bsplines && start.saturating_add(weights.len()) <= *columns;
                    require(fits, || "the band of weights leaves the matrix".into())?;
                    finite("weights", weights)
                })
            }
        }
    }

    pub fn columns(&self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.ncols(),
            Self::Banded { columns, .. } => *columns,
        }
    }

    pub fn times(&self, right: &DMatrix<f64>) -> DMatrix<f64> {
        match self {
            Self::Dense(matrix) => product(matrix, right),
            Self::Banded { rows, .. } => banded_product(rows, right),
        }
    }

    pub fn tabulate(&self, bsplines: &BSplines, beyond: Beyond) -> Table {
        match self {
            Self::Dense(matrix) => {
                let (weights, width) = (matrix.transpose(), matrix.ncols());
                let row = |index: usize| (0, &weights.as_slice()[index * width..][..width]);
                tabulate_rows(bsplines, width, beyond, row)
            }
            Self::Banded { columns, rows } => {
                let rows: Vec<_> = rows.iter().collect();
                tabulate_rows(bsplines, *columns, beyond, |index| rows[index])
            }
        }
    }
}

/// A banded matrix, cut off at the last row of `right`, times `right`.
pub(crate) fn banded_product(left: &BandedRows, right: &DMatrix<f64>) -> DMatrix<f64> {
    let mut entries = Vec::with_capacity(left.rows() * right.ncols());
    for column in right.as_slice().chunks(right.nrows().max(1)) {
        entries.extend(left.iter().map(|(start, row)| dot(row, &column[start..])));
    }
    entries.resize(left.rows() * right.ncols(), 0.0);
    DMatrix::from_vec(left.rows(), right.ncols(), entries)
}

/// The sum of products, as far as the shorter slice goes.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Tabulates a combination that gives each B-spline's first column and weights.
fn tabulate_rows<'a>(
    bsplines: &BSplines,
    columns: usize,
    beyond: Beyond,
    row: impl Fn(usize) -> (usize, &'a [f64]),
) -> Table {
    let order = bsplines.degree() + 1;
    let reach = |first: usize| {
        let rows = (first..first + order).map(&row);
        rows.fold((columns, 0), |(low, high), (start, weights)| {
            (low.min(start), high.max(start + weights.len()))
        })
    };
    let firsts = 0..=bsplines.dimension() - order;
    let width = firsts.map(reach).fold(0, |most, (low, high)| most.max(high - low));
    bsplines.tabulate(width, beyond, |first, polynomials, out| {
        let start = reach(first).0.min(columns - width);
        for (terms, sums) in polynomials.chunks(order).zip(out.chunks_mut(width.max(1))) {
            for (term, (column, weights)) in terms.iter().zip((first..).map(&row)) {
                let sums = sums[column - start..].iter_mut();
                sums.zip(weights).for_each(|(sum, weight)| *sum += term * weight);
            }
        }
        start
    })
}
