//! Sharing rows among threads so that the result does not depend on how many there are.

use std::ops::Range;

use knotwork_kernel::{TILE_ROWS, Tile};
use knotwork_model::anatomy::Rows;
use rayon::prelude::*;

use super::Merge;

/// The fewest operations that are worth handing to another thread: from one of the pool's own, which
/// goes on with the rest, and from outside, where the caller must sleep and be woken too.
const SHAREABLE_INSIDE: usize = 1 << 17;
const SHAREABLE: usize = 1 << 20;
const MOST_CHUNKS: usize = 64;

fn is_worth_sharing(operations: usize) -> bool {
    operations >= rayon::current_thread_index().map_or(SHAREABLE, |_| SHAREABLE_INSIDE)
}

/// Maps items in order, on all threads if that takes many operations.
pub(crate) fn map_in_order<T: Send, U: Send>(
    items: Vec<T>,
    operations: usize,
    map: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    if items.len() > 1 && is_worth_sharing(operations) {
        items.into_par_iter().map(map).collect()
    } else {
        items.into_iter().map(map).collect()
    }
}

/// At most a tile of neighbouring rows.
#[derive(Clone)]
pub(super) struct Strip<'a> {
    pub rows: &'a Rows<'a>,
    pub range: Range<usize>,
}

impl<'a> Strip<'a> {
    pub fn input(&self, variable: usize) -> &'a [f64] {
        &self.rows.inputs[variable][self.range.clone()]
    }

    pub fn response(&self) -> &'a [f64] {
        &self.rows.response()[self.range.clone()]
    }

    pub fn weights(&self) -> &'a [f64] {
        static ONES: [f64; TILE_ROWS] = [1.0; TILE_ROWS];
        self.rows
            .weights()
            .map_or(&ONES[..self.range.len()], |weights| &weights[self.range.clone()])
    }

    pub fn fill(&self, tile: &mut Tile<'_>) {
        tile.fill(self.range.len(), |variable| self.input(variable));
    }
}

pub(super) fn strips<'a>(parts: &'a [Rows<'a>]) -> impl Iterator<Item = Strip<'a>> {
    parts.iter().flat_map(|rows| {
        let starts = (0..rows.rows).step_by(TILE_ROWS);
        starts.map(move |start| Strip { rows, range: start..rows.rows.min(start + TILE_ROWS) })
    })
}

/// The cost of a sweep, which sets how finely it is divided.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    /// Roughly, the operations for one row.
    pub per_row: usize,
    /// The number of values in one chunk's sums, which must be cleared and merged.
    pub storage: usize,
}

/// Sums `chunk` over runs of strips, taking one strip in `thinning`. The runs and the order of
/// merging depend only on the rows and the cost.
pub(super) fn sweep<S: Merge + Send>(
    parts: &[Rows<'_>],
    thinning: usize,
    cost: Cost,
    chunk: impl Fn(&[Strip<'_>]) -> S + Sync,
) -> S {
    let strips: Vec<Strip<'_>> = strips(parts).step_by(thinning.max(1)).collect();
    let work = (strips.len() * TILE_ROWS).saturating_mul(cost.per_row);
    // Two chunks pay even when merging is dear; more only even out the threads' loads.
    let halves = if work / 4 > cost.storage && work >= SHAREABLE_INSIDE { 2 } else { 1 };
    let chunks = (work / SHAREABLE).min(work / cost.storage.max(1) / 256).max(halves);
    in_halves(&strips, chunks.min(MOST_CHUNKS).ilog2(), is_worth_sharing(work), &chunk)
}

fn in_halves<S: Merge + Send>(
    strips: &[Strip<'_>],
    depth: u32,
    is_shared: bool,
    chunk: &(impl Fn(&[Strip<'_>]) -> S + Sync),
) -> S {
    if depth == 0 || strips.len() < 2 {
        return chunk(strips);
    }
    let (head, tail) = strips.split_at(strips.len() / 2);
    let half = |strips| move || in_halves(strips, depth - 1, is_shared, chunk);
    let (mut sums, more) =
        if is_shared { rayon::join(half(head), half(tail)) } else { (half(head)(), half(tail)()) };
    sums.merge(more);
    sums
}
