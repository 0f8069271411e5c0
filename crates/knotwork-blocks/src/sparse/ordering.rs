//! The order of elimination, and the fill-in that it causes.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;
use nalgebra_sparse::pattern::SparsityPattern;
use nalgebra_sparse::{CooMatrix, CscMatrix};

use crate::BlockError;
use crate::triangle::packed_length;

/// The most entries that a factor may have beyond those of its matrix.
pub(crate) const FILL_LIMIT: usize = 50_000_000;

/// How many operations a dense routine does in the time of one scattered update.
const DENSE_ADVANTAGE: f64 = 20.0;

/// An order of elimination, with the size of the factor in that order.
pub(super) struct Ordering {
    pub order: Vec<usize>,
    pub ranks: Vec<usize>,
    /// The reordered matrix's upper triangle: lane k lists the columns that row k has entries in.
    upper: SparsityPattern,
    /// The number of entries in each column of the factor.
    counts: Vec<usize>,
}

impl Ordering {
    /// The given order if it causes no fill-in, which keeps the border's columns in sequence, and
    /// otherwise approximate minimum degree (Amestoy, Davis and Duff 1996).
    pub fn new(lower: &SparsityPattern) -> Result<Self, BlockError> {
        let size = lower.major_dim();
        let (mut order, mut ranks): (Vec<_>, Vec<_>) = (0..size).map(|j| (j, j)).unzip();
        let upper = lower.transpose();
        if let Some(counts) = column_counts(&upper, 0) {
            return Ok(Self { order, ranks, upper, counts });
        }
        let (starts, rows) = (lower.major_offsets(), lower.minor_indices());
        let graph = SymbolicSparseColMatRef::new_checked(size, size, starts, None, rows);
        let mut memory = MemBuffer::new(amd::order_scratch::<usize>(size, lower.nnz()));
        let control = amd::Control::default();
        amd::order(&mut order, &mut ranks, graph, control, MemStack::new(&mut memory))
            .map_err(|_| BlockError::FillLimit)?;
        let mut reordered = CooMatrix::new(size, size);
        for (i, j) in lower.entries().map(|(i, j)| (ranks[i], ranks[j])) {
            reordered.push(i.min(j), i.max(j), 1_u8);
        }
        let (upper, _) = CscMatrix::from(&reordered).into_pattern_and_values();
        let counts = column_counts(&upper, FILL_LIMIT).ok_or(BlockError::FillLimit)?;
        Ok(Self { order, ranks, upper, counts })
    }

    /// The starts and rows of the columns that stay sparse.
    pub fn head_columns(&self) -> (Vec<usize>, Vec<usize>) {
        let head_size = self.order.len() - self.cheapest_tail();
        let mut starts = vec![0; head_size + 1];
        (0..head_size).for_each(|j| starts[j + 1] = starts[j] + self.counts[j]);
        let (mut next, mut rows) = (starts.clone(), vec![0; starts[head_size]]);
        visit_factor(&self.upper, head_size, |row, column| {
            rows[next[column]] = row;
            next[column] += 1;
            Some(())
        });
        (starts, rows)
    }

    /// The number of last columns to treat as dense, for the least work within the limit on
    /// fill-in. A column of c entries costs c² operations.
    fn cheapest_tail(&self) -> usize {
        let mut sparse_entries: usize = self.counts.iter().sum();
        let (mut saving, mut best) = (0.0, (0.0, 0));
        for (size, &count) in (1..).zip(self.counts.iter().rev()) {
            sparse_entries -= count;
            if sparse_entries + packed_length(size) > self.upper.nnz() + FILL_LIMIT {
                break;
            }
            saving += DENSE_ADVANTAGE * ((count - 1) as f64).powi(2) - (size as f64).powi(2);
            if saving > best.0 {
                best = (saving, size);
            }
        }
        best.1
    }
}

/// The number of entries in each column of the factor, unless more than `most_fill` are new.
fn column_counts(upper: &SparsityPattern, most_fill: usize) -> Option<Vec<usize>> {
    let mut counts = vec![0; upper.major_dim()];
    let mut allowance = upper.nnz() + most_fill;
    visit_factor(upper, counts.len(), |_, column| {
        counts[column] += 1;
        allowance.checked_sub(1).map(|left| allowance = left)
    })?;
    Some(counts)
}

/// Visits the entries in the factor's first `columns` columns row by row, until told to stop.
///
/// Row k of the factor lies on the paths up the elimination tree from the entries in row k of the
/// matrix (Liu 1990). The tree grows as it is walked: a column's parent is the first row to reach it.
fn visit_factor(
    upper: &SparsityPattern,
    columns: usize,
    mut visit: impl FnMut(usize, usize) -> Option<()>,
) -> Option<()> {
    const NONE: usize = usize::MAX;
    let (mut parents, mut last_rows) = (vec![NONE; columns], vec![NONE; columns]);
    for row in 0..upper.major_dim() {
        for mut column in upper.lane(row).iter().copied() {
            while column < columns && last_rows[column] != row {
                visit(row, column)?;
                last_rows[column] = row;
                if parents[column] == NONE && column != row {
                    parents[column] = row;
                }
                column = parents[column];
            }
        }
    }
    Some(())
}
