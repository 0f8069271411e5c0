//! Where a sparse Cholesky factor has entries.

use std::ops::Range;

use nalgebra_sparse::pattern::SparsityPattern;
use serde::{Deserialize, Serialize};

use super::ordering::Ordering;
use crate::error::{BlockError, require};
use crate::triangle::packed_length;

/// The pattern of a lower triangular factor, whose rows and columns are in order of elimination.
///
/// An entry's *position* counts down one column after another. The head's columns list their
/// rows, from the diagonal down; the tail's are full.
#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub(crate) struct Structure {
    /// The coefficient that each column eliminates.
    order: Vec<usize>,
    /// The first position of each column of the head, and of the tail.
    starts: Vec<usize>,
    /// The row at each position in the head.
    rows: Vec<usize>,
    /// The column that eliminates each coefficient.
    #[serde(skip)]
    ranks: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    order: Vec<usize>,
    starts: Vec<usize>,
    rows: Vec<usize>,
}

impl TryFrom<Unchecked> for Structure {
    type Error = BlockError;

    fn try_from(Unchecked { order, starts, rows }: Unchecked) -> Result<Self, BlockError> {
        let size = order.len();
        let mut ranks = vec![size; size];
        for (rank, &coefficient) in order.iter().enumerate() {
            require(ranks.get(coefficient) == Some(&size), "the order is not a permutation")?;
            ranks[coefficient] = rank;
        }
        require(
            starts.len() <= size + 1
                && (starts.first(), starts.last()) == (Some(&0), Some(&rows.len()))
                && starts.is_sorted_by(|a, b| a < b),
            "the columns' starts do not divide their rows",
        )?;
        let structure = Self { order, starts, rows, ranks };
        require(rows_are_triangular(&structure), "the sparse pattern is not a lower triangle")?;
        require(holds_its_fill(&structure), "the sparse pattern lacks part of its fill-in")?;
        Ok(structure)
    }
}

fn rows_are_triangular(structure: &Structure) -> bool {
    structure.starts.windows(2).enumerate().all(|(column, ends)| {
        let rows = &structure.rows[ends[0]..ends[1]];
        rows[0] == column
            && rows.is_sorted_by(|a, b| a < b)
            && rows[rows.len() - 1] < structure.order.len()
    })
}

/// Whether every column's rows recur in its parent, the column of the first of them. By induction
/// any two rows of a column then meet in the pattern.
fn holds_its_fill(structure: &Structure) -> bool {
    (0..structure.head_size()).all(|column| {
        let rows = &structure.rows[structure.below(column)];
        rows.iter().all(|&row| structure.position(row, rows[0]).is_some())
    })
}

impl Structure {
    /// The structure of the factor of a matrix with this lower triangle.
    pub fn new(pattern: &SparsityPattern) -> Result<Self, BlockError> {
        let ordering = Ordering::new(pattern)?;
        let (starts, rows) = ordering.head_columns();
        Ok(Self { order: ordering.order, starts, rows, ranks: ordering.ranks })
    }

    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn rank(&self, coefficient: usize) -> usize {
        self.ranks[coefficient]
    }

    pub fn head_size(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn tail_size(&self) -> usize {
        self.order.len() - self.head_size()
    }

    pub fn head_entries(&self) -> usize {
        self.rows.len()
    }

    pub fn entries(&self) -> usize {
        self.head_entries() + packed_length(self.tail_size())
    }

    /// The position of a column's diagonal entry.
    pub fn start(&self, column: usize) -> usize {
        self.starts.get(column).copied().unwrap_or_else(|| self.tail_position(column, column))
    }

    /// The positions under the diagonal in a column of the head.
    pub fn below(&self, column: usize) -> Range<usize> {
        self.starts[column] + 1..self.starts[column + 1]
    }

    /// The row at a position in the head.
    pub fn row(&self, position: usize) -> usize {
        self.rows[position]
    }

    /// The position of an entry on or under the diagonal in a column of the tail.
    pub fn tail_position(&self, row: usize, column: usize) -> usize {
        self.entries() - packed_length(self.order.len() - column) + (row - column)
    }

    /// The position of an entry or of its mirror image.
    pub fn position(&self, i: usize, j: usize) -> Option<usize> {
        let (row, column) = (i.max(j), i.min(j));
        if column >= self.head_size() {
            return Some(self.tail_position(row, column));
        }
        let start = self.starts[column];
        Some(start + self.rows[start..self.starts[column + 1]].binary_search(&row).ok()?)
    }

    /// The positions of the entries of the matrix that was analysed.
    pub fn positions(&self, pattern: &SparsityPattern) -> Vec<usize> {
        pattern.entries().filter_map(|(j, i)| self.position(self.rank(i), self.rank(j))).collect()
    }

    /// Visits each pair of positions a ≤ b under the diagonal in a column of the head, with the
    /// position at which their rows meet.
    pub fn visit_pairs(&self, column: usize, mut visit: impl FnMut(usize, usize, usize)) {
        let below = self.below(column);
        for a in below.clone() {
            let (target, pairs) = (self.rows[a], (a..).zip(&self.rows[a..below.end]));
            let mut meeting = self.start(target);
            if target >= self.head_size() {
                pairs.for_each(|(b, row)| visit(a, b, meeting + (row - target)));
                continue;
            }
            let end = self.starts[target + 1];
            for (b, row) in pairs {
                if self.rows[meeting] != *row {
                    meeting += self.rows[meeting..end].partition_point(|other| other < row);
                }
                visit(a, b, meeting);
                meeting += 1;
            }
        }
    }
}
