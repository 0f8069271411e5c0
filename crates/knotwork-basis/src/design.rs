//! Design matrices, built in parallel.

use knotwork_core::{Basis, RowBlock};
use nalgebra::DMatrix;
use nalgebra_sparse::CsrMatrix;
use nalgebra_sparse::pattern::SparsityPattern;
use rayon::prelude::*;

use crate::error::{BasisError, Result, exactly, finite, require};
use crate::memory::untouched_zeros;

/// Values in one call of [`Basis::fill`], which then stay in the cache.
const VALUES_PER_TILE: usize = 1 << 13;
/// Matrices with fewer values are built on the calling thread.
const LEAST_PARALLEL: usize = 1 << 17;

/// The number of rows, once the inputs are known to suit the basis.
fn checked_rows<B: Basis + ?Sized>(basis: &B, inputs: &[&[f64]]) -> Result<usize> {
    exactly("inputs", inputs.len(), basis.inputs())?;
    let rows = inputs.first().map_or(0, |input| input.len());
    inputs.iter().try_for_each(|input| exactly("values in each input", input.len(), rows))?;
    Ok(rows)
}

/// Evaluates the basis on each tile of rows, and has `store` copy them to that tile's `outputs`.
fn for_each_tile<B: Basis + ?Sized, Output: Send>(
    basis: &B,
    inputs: &[&[f64]],
    offsets: &[usize],
    outputs: Vec<Output>,
    store: impl Fn(usize, &RowBlock, Output) + Sync,
) -> Result<()> {
    let (tile, is_ordered) = (tile_rows(offsets.len()), offsets.is_sorted_by(|a, b| a < b));
    let last_start = basis.dimension().checked_sub(offsets.last().map_or(0, |last| last + 1));
    let is_small = outputs.len() * tile * offsets.len() < LEAST_PARALLEL;
    let run = |block: &mut RowBlock, (index, output): (usize, Output)| {
        let first = index * tile;
        let inputs: Vec<_> = inputs.iter().map(|x| &x[first..x.len().min(first + tile)]).collect();
        inputs.iter().try_for_each(|input| finite("inputs", input))?;
        basis.fill(&inputs, block);
        let latest = block.starts().iter().fold(0, |latest, &start| start.max(latest)) as usize;
        let has_shape = (block.rows(), block.width()) == (inputs[0].len(), offsets.len());
        require(is_ordered && has_shape && Some(latest) <= last_start, || {
            "the basis's rows do not match its offsets and dimension".into()
        })?;
        store(first, block, output);
        Ok(())
    };
    if is_small || outputs.len() == 1 {
        let mut block = RowBlock::default();
        return outputs.into_iter().enumerate().try_for_each(|task| run(&mut block, task));
    }
    outputs.into_par_iter().enumerate().try_for_each_init(RowBlock::default, run)
}

fn tile_rows(width: usize) -> usize {
    (VALUES_PER_TILE / width.max(1)).max(64)
}

pub(crate) fn dense<B: Basis + ?Sized>(basis: &B, inputs: &[&[f64]]) -> Result<DMatrix<f64>> {
    let (rows, offsets) = (checked_rows(basis, inputs)?, basis.offsets());
    let tile = tile_rows(offsets.len());
    let mut entries = untouched_zeros(rows * basis.dimension());
    let mut tiles: Vec<Vec<&mut [f64]>> = (0..rows.div_ceil(tile)).map(|_| Vec::new()).collect();
    for column in entries.chunks_mut(rows.max(1)) {
        tiles.iter_mut().zip(column.chunks_mut(tile)).for_each(|(tile, part)| tile.push(part));
    }
    for_each_tile(basis, inputs, &offsets, tiles, |_, block, mut columns| {
        for (row, (start, values)) in block.iter().enumerate() {
            for (offset, &value) in offsets.iter().zip(values) {
                columns[start + offset][row] = value;
            }
        }
    })?;
    Ok(DMatrix::from_vec(rows, basis.dimension(), entries))
}

pub(crate) fn sparse<B: Basis + ?Sized>(basis: &B, inputs: &[&[f64]]) -> Result<CsrMatrix<f64>> {
    let (rows, offsets) = (checked_rows(basis, inputs)?, basis.offsets());
    let (width, tile) = (offsets.len(), tile_rows(offsets.len()));
    let dimension = basis.dimension();
    if width == 0 {
        return Ok(CsrMatrix::zeros(rows, dimension));
    }
    let (mut ends, mut columns) = (untouched_zeros(rows + 1), untouched_zeros(rows * width));
    let mut values = untouched_zeros(rows * width);
    let entries = columns.chunks_mut(tile * width).zip(values.chunks_mut(tile * width));
    let tiles = ends[1..].chunks_mut(tile).zip(entries).collect();
    for_each_tile(basis, inputs, &offsets, tiles, |first, block, (ends, (columns, values))| {
        values.copy_from_slice(block.values());
        ends.iter_mut().zip(first + 1..).for_each(|(end, row)| *end = row * width);
        for (columns, &start) in columns.chunks_exact_mut(width).zip(block.starts()) {
            columns.iter_mut().zip(&offsets).for_each(|(j, offset)| *j = start as usize + offset);
        }
    })?;
    // SAFETY: the rows' ends rise evenly from 0 to the number of entries, and `for_each_tile` has
    // checked that each row's columns increase and lie in the basis. Checking the whole pattern
    // again, on one thread, would take as long as building it.
    #[allow(unsafe_code)]
    let pattern = unsafe {
        SparsityPattern::from_offset_and_indices_unchecked(rows, dimension, ends, columns)
    };
    CsrMatrix::try_from_pattern_and_values(pattern, values)
        .map_err(|error| BasisError::Invalid(error.to_string()))
}

/// The design matrix times coefficients, without the matrix.
pub(crate) fn product(basis: &impl Basis, inputs: &[&[f64]], beta: &[f64]) -> Result<Vec<f64>> {
    let (mut sums, offsets) = (vec![0.0; checked_rows(basis, inputs)?], basis.offsets());
    let tile = tile_rows(offsets.len());
    for_each_tile(basis, inputs, &offsets, sums.chunks_mut(tile).collect(), |_, block, sums| {
        for (sum, (start, values)) in sums.iter_mut().zip(block.iter()) {
            *sum = offsets.iter().zip(values).map(|(j, value)| beta[start + j] * value).sum();
        }
    })?;
    Ok(sums)
}
