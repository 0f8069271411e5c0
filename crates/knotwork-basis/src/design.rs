//! Design matrices, built in parallel.

use knotwork_core::{Basis, RowBlock};
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::error::{Result, exactly, finite};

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
    tile: usize,
    outputs: Vec<Output>,
    store: impl Fn(usize, &RowBlock, Output) + Sync,
) -> Result<()> {
    let is_small = outputs.len() * tile * basis.offsets().len() < LEAST_PARALLEL;
    let run = |block: &mut RowBlock, (index, output): (usize, Output)| {
        let first = index * tile;
        let inputs: Vec<_> = inputs.iter().map(|x| &x[first..x.len().min(first + tile)]).collect();
        inputs.iter().try_for_each(|input| finite("inputs", input))?;
        basis.fill(&inputs, block);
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
    let mut entries = vec![0.0; rows * basis.dimension()];
    let mut tiles: Vec<Vec<&mut [f64]>> = (0..rows.div_ceil(tile)).map(|_| Vec::new()).collect();
    for column in entries.chunks_mut(rows.max(1)) {
        tiles.iter_mut().zip(column.chunks_mut(tile)).for_each(|(tile, part)| tile.push(part));
    }
    for_each_tile(basis, inputs, tile, tiles, |_, block, mut columns| {
        for (row, (start, values)) in block.iter().enumerate() {
            for (offset, &value) in offsets.iter().zip(values) {
                columns[start + offset][row] = value;
            }
        }
    })?;
    Ok(DMatrix::from_vec(rows, basis.dimension(), entries))
}
