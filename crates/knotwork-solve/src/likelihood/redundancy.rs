//! Finding unpenalized columns that the columns before them already span.

use knotwork_core::Gram;
use nalgebra::{DMatrix, DVector};

/// A column is redundant if this share of its length, or less, is new.
const FROM_ROOT: f64 = 1e-9;
/// Sums of squares cannot tell a smaller share from zero.
const FROM_SQUARES: f64 = 5e-7;
/// Below this share, sums of squares have lost half their digits.
const DOUBTFUL: f64 = 1e-4;

/// What a look at the unpenalized columns found.
pub(super) struct Redundancy {
    pub columns: Vec<usize>,
    /// Whether a column is so nearly redundant that only QR can tell.
    pub doubtful: bool,
}

pub(super) fn find(gram: &Gram, penalized: &[bool]) -> Redundancy {
    let free: Vec<usize> = (0..gram.matrix.dense_size()).filter(|&i| !penalized[i]).collect();
    let (shares, least) = match &gram.root {
        Some(root) => (new_shares_by_reflection(root.select_columns(&free)), FROM_ROOT),
        None => {
            let block = gram.matrix.dense.select_rows(&free).select_columns(&free);
            (new_shares_by_elimination(block), FROM_SQUARES)
        }
    };
    let columns = free.iter().zip(&shares).filter(|(_, share)| **share <= least);
    Redundancy {
        columns: columns.map(|(&column, _)| column).collect(),
        doubtful: gram.root.is_none() && shares.iter().any(|&s| s > least && s < DOUBTFUL),
    }
}

/// For each column, the share of its length outside the span of the kept columns before it.
fn new_shares_by_elimination(mut gram: DMatrix<f64>) -> Vec<f64> {
    let lengths = gram.diagonal().map(f64::sqrt);
    if let Ok(root) = knotwork_dense::cholesky(&gram) {
        let shares = root.diagonal().component_div(&lengths);
        if shares.iter().all(|&share| share > FROM_SQUARES) {
            return shares.data.into();
        }
    }
    let size = gram.nrows();
    let mut shares = vec![0.0; size];
    for j in 0..size {
        let pivot = gram[(j, j)];
        if pivot > (FROM_SQUARES * lengths[j]).powi(2) {
            shares[j] = pivot.sqrt() / lengths[j];
            let rest = size - j - 1;
            let column = gram.view((j + 1, j), (rest, 1)).column(0).into_owned();
            gram.view_mut((j + 1, j + 1), (rest, rest)).syger(-1.0 / pivot, &column, &column, 1.0);
        }
    }
    shares
}

/// The same from the columns themselves, by Householder reflections.
fn new_shares_by_reflection(mut columns: DMatrix<f64>) -> Vec<f64> {
    let lengths: Vec<f64> = columns.column_iter().map(|column| column.norm()).collect();
    let mut shares = vec![0.0; lengths.len()];
    let mut kept = 0;
    for (j, length) in lengths.into_iter().enumerate() {
        let mut mirror: DVector<f64> = columns.column(j).rows_range(kept..).into_owned();
        let new = mirror.norm();
        if new > FROM_ROOT * length {
            shares[j] = new / length;
            mirror[0] += new.copysign(mirror[0]);
            mirror.normalize_mut();
            let mut rest = columns.view_range_mut(kept.., j + 1..);
            let along = rest.tr_mul(&mirror);
            rest.ger(-2.0, &mirror, &along, 1.0);
            kept += 1;
        }
    }
    shares
}
