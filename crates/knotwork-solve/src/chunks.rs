//! Splitting rows so that the result has the same bits for any number of threads.

use std::ops::Range;

use rayon::prelude::*;

use crate::SolveError;

/// Fewer rows than this are not worth a thread's time.
const LEAST_ROWS: usize = 1 << 15;
/// Bounds the memory of the partial results, which are all held until they merge.
const MOST_CHUNKS: usize = 64;

/// Consecutive ranges of at most `length` rows.
pub(crate) fn split(rows: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(length).map(move |first| first..rows.end.min(first + length))
}

/// Summarizes chunks of rows in parallel, and merges the summaries in the order of the rows.
///
/// A chunk has many rows for each of the `columns`, so that merging stays a small share of the work.
pub(crate) fn summarize<T: Send>(
    rows: usize,
    columns: usize,
    summary: impl Fn(Range<usize>) -> Result<T, SolveError> + Sync,
    merge: impl Fn(&mut T, &T),
) -> Result<T, SolveError> {
    let length = LEAST_ROWS.max(rows.div_ceil(MOST_CHUNKS)).max(32 * columns);
    if rows <= length {
        return summary(0..rows);
    }
    let chunks: Vec<_> = split(0..rows, length).collect();
    let mut parts: Vec<_> = chunks.into_par_iter().map(&summary).collect();
    let mut total = parts.remove(0)?;
    for part in parts {
        merge(&mut total, &part?);
    }
    Ok(total)
}
