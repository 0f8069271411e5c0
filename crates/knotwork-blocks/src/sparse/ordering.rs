//! The order of elimination, and the fill-in that it causes.

use std::cmp::Reverse;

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
    /// otherwise the cheaper of two that suit different designs.
    pub fn new(lower: &SparsityPattern) -> Result<Self, BlockError> {
        let upper = lower.transpose();
        if let Some(counts) = column_counts(&upper, 0) {
            let order: Vec<usize> = (0..counts.len()).collect();
            return Ok(Self { ranks: order.clone(), order, upper, counts });
        }
        let orders = [Some(largest_effect_first(&upper)), minimum_degree(lower)];
        let candidates = orders.into_iter().filter_map(|order| Self::within_limit(lower, order?));
        candidates
            .min_by(|a, b| a.cheapest_tail().1.total_cmp(&b.cheapest_tail().1))
            .ok_or(BlockError::FillLimit)
    }

    fn within_limit(lower: &SparsityPattern, order: Vec<usize>) -> Option<Self> {
        let mut ranks = vec![0; order.len()];
        order.iter().enumerate().for_each(|(rank, &coefficient)| ranks[coefficient] = rank);
        let mut reordered = CooMatrix::new(order.len(), order.len());
        for (i, j) in lower.entries().map(|(i, j)| (ranks[i], ranks[j])) {
            reordered.push(i.min(j), i.max(j), 1_u8);
        }
        let (upper, _) = CscMatrix::from(&reordered).into_pattern_and_values();
        let counts = column_counts(&upper, FILL_LIMIT)?;
        Some(Self { order, ranks, upper, counts })
    }

    /// The starts and rows of the columns that stay sparse.
    pub fn head_columns(&self) -> (Vec<usize>, Vec<usize>) {
        let head_size = self.order.len() - self.cheapest_tail().0;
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

    /// The number of last columns to treat as dense for the least work within the limit on
    /// fill-in, and that work. A column of c entries costs c² operations.
    fn cheapest_tail(&self) -> (usize, f64) {
        let scattered = |&count: &usize| DENSE_ADVANTAGE * ((count - 1) as f64).powi(2);
        let mut sparse_entries: usize = self.counts.iter().sum();
        let mut work: f64 = self.counts.iter().map(scattered).sum();
        let mut best = (0, work);
        for (size, count) in (1..).zip(self.counts.iter().rev()) {
            sparse_entries -= count;
            if sparse_entries + packed_length(size) > self.upper.nnz() + FILL_LIMIT {
                break;
            }
            work += (size as f64).powi(2) - scattered(count);
            if work < best.1 {
                best = (size, work);
            }
        }
        best
    }
}

/// The order that confines fill-in to the smaller effects, which minimum degree fails to do when
/// crossed effects are of like size.
///
/// The levels of one effect never meet, so a greedy colouring of the graph recovers the effects.
fn largest_effect_first(upper: &SparsityPattern) -> Vec<usize> {
    let size = upper.major_dim();
    let (mut colours, mut members) = (Vec::with_capacity(size), vec![0_usize; size]);
    let mut last_clash = vec![None; size];
    for j in 0..size {
        upper.lane(j).iter().filter(|&&i| i < j).for_each(|&i| last_clash[colours[i]] = Some(j));
        let colour = last_clash.iter().take_while(|&&clash| clash == Some(j)).count();
        colours.push(colour);
        members[colour] += 1;
    }
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by_key(|&j| Reverse(members[colours[j]]));
    order
}

/// Approximate minimum degree (Amestoy, Davis and Duff 1996).
fn minimum_degree(lower: &SparsityPattern) -> Option<Vec<usize>> {
    let (size, starts, rows) = (lower.major_dim(), lower.major_offsets(), lower.minor_indices());
    let graph = SymbolicSparseColMatRef::new_checked(size, size, starts, None, rows);
    let (mut order, mut ranks) = (vec![0; size], vec![0; size]);
    let mut memory = MemBuffer::new(amd::order_scratch::<usize>(size, lower.nnz()));
    // A level costs the square of its degree to order, so those that meet over √q others go last.
    let control = amd::Control { dense: 1.0, aggressive: true };
    amd::order(&mut order, &mut ranks, graph, control, MemStack::new(&mut memory)).ok()?;
    Some(order)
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

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Eliminating the hub of a star first links all the other points: 6 new entries for 4.
    #[test]
    fn counting_stops_past_the_allowed_fill() {
        let (starts, columns) = (vec![0, 1, 3, 5, 7, 9], vec![0, 0, 1, 0, 2, 0, 3, 0, 4]);
        let star = SparsityPattern::try_from_offsets_and_indices(5, 5, starts, columns).unwrap();
        assert_eq!(column_counts(&star, 6), Some(vec![5, 4, 3, 2, 1]));
        assert_eq!(column_counts(&star, 5), None);
        assert_eq!(Ordering::new(&star.transpose()).unwrap().counts, [2, 2, 2, 2, 1]);
        assert!(BlockError::FillLimit.to_string().contains("limit"));
    }

    #[test]
    fn crossed_effects_fill_in_only_the_smaller_one() {
        let mut lower = CooMatrix::<f64>::new(250, 250);
        (0..250).for_each(|j| lower.push(j, j, 1.0));
        let mut random = StdRng::seed_from_u64(1);
        (0..3000).for_each(|row| lower.push(100 + row % 150, random.random_range(0..100), 1.0));
        let ordering = Ordering::new(CscMatrix::from(&lower).pattern()).unwrap();
        let (tail, _) = ordering.cheapest_tail();
        assert!((90..=105).contains(&tail), "{tail}");
    }
}
