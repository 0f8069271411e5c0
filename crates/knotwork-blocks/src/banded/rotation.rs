//! Merging the roots of a banded Gram matrix and of its penalties.

use knotwork_core::{BlockMatrix, TotalPenalty};
use nalgebra_sparse::CscMatrix;

use super::{Row, WIDTH};
use crate::error::{BlockError, is_pivot, require};

/// Shares of G's diagonal to add to it, tried in turn.
///
/// G is only semidefinite, and rounding can leave it slightly indefinite. Clipping a pivot that is
/// all rounding error would drop entries of size √ε. A shift changes G by no more than its own
/// rounding did, which is more than the first share only where many rows were summed.
const SHIFTS: [f64; 4] = [2e-15, 1e-13, 1e-11, 1e-9];

/// The rows of the triangular root of the sparse block of G + S.
pub(super) fn penalized_root(
    gram: &BlockMatrix,
    penalty: &TotalPenalty,
) -> Result<Vec<Row>, BlockError> {
    let (p, size) = (gram.dense_size(), gram.size());
    let ridge = &penalty.diagonal.as_slice()[p..];
    let mut roots: Vec<_> = penalty.banded.iter().collect();
    roots.sort_by_key(|(_, coefficients, _)| coefficients.start);
    for (lambda, coefficients, root) in &roots {
        require(
            *lambda >= 0.0 && p <= coefficients.start && coefficients.end <= size,
            "a banded penalty is negative or lies outside the sparse part",
        )?;
        if root.width() > WIDTH {
            return Err(BlockError::NotBanded);
        }
    }
    let mut penalty_rows = roots
        .into_iter()
        .flat_map(|(lambda, coefficients, root)| {
            root.iter().filter(|(start, _)| *start < coefficients.len()).map(|(start, values)| {
                let length = values.len().min(coefficients.len() - start);
                let entries = std::array::from_fn(|k| if k < length { values[k] } else { 0.0 });
                (coefficients.start - p + start, *lambda, entries)
            })
        })
        .peekable();

    let mut rows = SHIFTS
        .iter()
        .find_map(|&shift| semidefinite_root(&gram.sparse, ridge, shift))
        .ok_or(BlockError::NotPositiveDefinite)?;
    // Rows are taken in order of their first column, so each meets only the window's four.
    let mut window = [[0.0; WIDTH]; WIDTH];
    for (j, row) in rows.iter_mut().enumerate() {
        while let Some((_, lambda, entries)) = penalty_rows.next_if(|(start, ..)| *start == j) {
            rotate_in(&mut window, lambda, entries);
        }
        let [weight, u1, u2, u3] = *row;
        rotate_in(&mut window, weight, [1.0, u1, u2, u3]);
        *row = window[0];
        window = [window[1], window[2], window[3], [0.0; WIDTH]];
    }
    require(penalty_rows.next().is_none(), "a banded penalty's rows are out of order")?;
    Ok(rows)
}

/// The Cholesky root of `lower` plus `ridge`, with the diagonal raised by the share `shift`.
/// A coefficient that no data touch gets a row of zeros.
fn semidefinite_root(lower: &CscMatrix<f64>, ridge: &[f64], shift: f64) -> Option<Vec<Row>> {
    let mut rows = Vec::with_capacity(ridge.len());
    // What the rows so far have taken from the next three, and an empty fourth.
    let mut taken = [[0.0; WIDTH]; WIDTH];
    for (j, column) in lower.col_iter().enumerate() {
        let mut row = [0.0; WIDTH];
        column.row_indices().iter().zip(column.values()).for_each(|(i, &value)| row[i - j] = value);
        row[0] = (row[0] + ridge[j]) * (1.0 + shift);
        let row: Row = std::array::from_fn(|k| row[k] - taken[0][k]);
        taken = [taken[1], taken[2], taken[3], [0.0; WIDTH]];
        let mut scaled = row;
        if is_pivot(row[0]) {
            for k in 1..WIDTH {
                scaled[k] /= row[0];
                (k..WIDTH).for_each(|l| taken[k - 1][l - k] += scaled[k] * row[l]);
            }
        } else if row != [0.0; WIDTH] {
            return None;
        }
        rows.push(scaled);
    }
    Some(rows)
}

/// Rotates the row √`weight`·`entries` into a triangle, by Givens rotations without square roots
/// (Gentleman 1973).
#[inline(always)]
fn rotate_in(window: &mut [Row; WIDTH], mut weight: f64, mut entries: [f64; WIDTH]) {
    for (k, row) in window.iter_mut().enumerate() {
        let lead = entries[k];
        let pivot = row[0] + weight * lead * lead;
        if pivot < f64::MIN_POSITIVE {
            continue;
        }
        // Sharing one reciprocal between these costs a digit or two in a long band.
        let (cosine, sine) = (row[0] / pivot, weight * lead / pivot);
        for (kept, entry) in row[1..].iter_mut().zip(&mut entries[k + 1..]) {
            (*kept, *entry) = (cosine * *kept + sine * *entry, *entry - lead * *kept);
        }
        row[0] = pivot;
        weight *= cosine;
    }
}
