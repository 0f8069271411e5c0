//! Null spaces, and the constraints to blame when there is no solution.

use nalgebra::{DMatrix, DVector};

use crate::ConstraintError;
use crate::elimination::Solutions;
use crate::row::Row;

/// The solutions of Cβ = d, which are `particular + basis · γ` for any γ.
#[derive(Clone, Debug, PartialEq)]
pub struct NullSpace {
    /// Orthonormal columns that C maps to zero.
    pub basis: DMatrix<f64>,
    /// The shortest solution.
    pub particular: DVector<f64>,
}

/// Solves `rows · β = right` by rank-revealing Householder QR, after scaling each row.
///
/// Redundant rows are harmless. Contradictory ones are listed in the error.
pub fn null_space(rows: &DMatrix<f64>, right: &DVector<f64>) -> Result<NullSpace, ConstraintError> {
    if rows.nrows() != right.len() {
        return Err(ConstraintError::Shape { rows: rows.nrows(), right: right.len() });
    }
    let equations = rows.row_iter().zip(right);
    let groups = equations.map(|(row, &d)| vec![Row::new(row.iter().copied().enumerate(), d)]);
    let name = |index: usize| format!("row {}", index + 1);
    let Solutions { particular, mut directions, .. } =
        solve(&groups.collect::<Vec<_>>(), rows.ncols(), usize::MAX, name)?;
    Ok(NullSpace { basis: directions.pop().unwrap_or_default().1, particular })
}

/// Solves groups of rows, each of which is one constraint to the user.
pub(crate) fn solve(
    groups: &[Vec<Row>],
    columns: usize,
    widest_leaf: usize,
    name: impl Fn(usize) -> String,
) -> Result<Solutions, ConstraintError> {
    if let Some(index) = groups.iter().position(|rows| !rows.iter().all(Row::is_finite)) {
        let problem = "has a number that is not finite".into();
        return Err(ConstraintError::Invalid { name: name(index), problem });
    }
    let scaled: Vec<Vec<Row>> =
        groups.iter().map(|rows| rows.iter().map(Row::scaled).collect()).collect();
    let solve_some = |chosen: &[usize]| {
        let rows: Vec<&Row> = chosen.iter().flat_map(|&index| &scaled[index]).collect();
        Solutions::of(&rows, columns, widest_leaf)
    };
    let all: Vec<usize> = (0..groups.len()).collect();
    solve_some(&all).ok_or_else(|| {
        let blamed = culprits(&all, |chosen| solve_some(chosen).is_some());
        let owners = groups.iter().enumerate().flat_map(|(i, rows)| rows.iter().map(move |_| i));
        let rows = owners.enumerate().filter(|(_, owner)| blamed.binary_search(owner).is_ok());
        ConstraintError::Contradictory {
            rows: rows.map(|(row, _)| row).collect(),
            names: blamed.iter().copied().map(name).collect(),
        }
    })
}

/// A subset of contradictory constraints that is still contradictory and has none to spare.
///
/// The last constraint of the shortest contradictory prefix is needed. Each costs a bisection, so
/// past a dozen the remaining suspects are all blamed.
fn culprits(mut suspects: &[usize], is_solvable: impl Fn(&[usize]) -> bool) -> Vec<usize> {
    const MOST_SOUGHT: usize = 12;
    let mut found = Vec::new();
    while is_solvable(&found) && !suspects.is_empty() {
        if found.len() == MOST_SOUGHT {
            return [suspects, &found].concat();
        }
        let solvable_up_to = |&last: &usize| is_solvable(&[&suspects[..=last], &found].concat());
        let needed = suspects[..suspects.len() - 1].partition_point(solvable_up_to);
        found.insert(0, needed);
        suspects = &suspects[..needed];
    }
    found
}
