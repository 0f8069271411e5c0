//! The fast way to a local basis's triangle: sums of squares, where they lose few digits.

use knotwork_core::AlignedBuffer;
use multiversion::multiversion;
use nalgebra::{DMatrix, DVector};

use super::TILE_ROWS;
use super::tiles::{Sample, Tile};
use crate::SolveError;
use crate::banded::BandedTriangle;

/// The largest variance inflation factor of a column, which is about the factor by which sums of
/// squares magnify rounding. That of cubic B-splines on evenly spread data is below 10.
const MOST_INFLATION: f64 = 1e3;
/// A residual sum of squares below this share of yᵀWy is not taken from their difference.
const LEAST_UNEXPLAINED: f64 = 1e-4;

/// The sample's triangle, or `None` if only QR would be accurate.
pub(super) fn triangle(sample: &Sample) -> Result<Option<BandedTriangle>, SolveError> {
    let width = sample.offsets.len();
    let empty = LocalSums {
        blocks: AlignedBuffer::zeros(sample.starts() * width * (width + 1)),
        square: 0.0,
    };
    let add = |sums: &mut LocalSums, tile: &Tile| {
        sums.square += add_tile(&mut sums.blocks, tile);
        Ok(())
    };
    let sums = sample.pass(TILE_ROWS, empty, add, LocalSums::merge)?;
    let (band, target) = sums.assemble(sample);
    let Some(mut triangle) = BandedTriangle::from_sums(&band, target, sums.square) else {
        return Ok(None);
    };
    let inflation = triangle.inverse_band().row(0).component_mul(&band.row(0));
    if !(sums.square.is_normal() && inflation.iter().all(|&factor| factor <= MOST_INFLATION)) {
        return Ok(None);
    }
    if triangle.leftover < LEAST_UNEXPLAINED * sums.square {
        triangle.leftover = residual_sum_of_squares(sample, &triangle.solution())?;
    }
    Ok(Some(triangle))
}

#[derive(Clone)]
struct LocalSums {
    /// For each start, the square Σ w x xᵀ and then Σ w x y, over the rows that start there.
    blocks: AlignedBuffer,
    /// Σ w y².
    square: f64,
}

impl LocalSums {
    fn merge(&mut self, other: &Self) {
        self.blocks.iter_mut().zip(other.blocks.iter()).for_each(|(own, other)| *own += other);
        self.square += other.square;
    }

    /// The band of XᵀWX, with entry (i, i + k) at (k, i), and XᵀWy.
    fn assemble(&self, sample: &Sample) -> (DMatrix<f64>, Vec<f64>) {
        let (offsets, width) = (&sample.offsets, sample.offsets.len());
        let mut band = DMatrix::zeros(sample.band_width(), sample.basis.dimension());
        let mut target = vec![0.0; band.ncols()];
        for (start, block) in self.blocks.chunks_exact(width * (width + 1)).enumerate() {
            for (i, &offset) in offsets.iter().enumerate() {
                for j in i..width {
                    band[(offsets[j] - offset, start + offset)] += block[i * width + j];
                }
                target[start + offset] += block[width * width + i];
            }
        }
        (band, target)
    }
}

/// Adds a tile to the blocks, and returns its Σ w y².
#[multiversion(targets("x86_64+avx2+fma"))]
fn add_tile(blocks: &mut [f64], tile: &Tile) -> f64 {
    // A width known at compile time unrolls into a few vector instructions per row.
    match tile.block.width() {
        2 => add_rows(blocks, tile, 2),
        3 => add_rows(blocks, tile, 3),
        4 => add_rows(blocks, tile, 4),
        width => add_rows(blocks, tile, width),
    }
}

#[inline(always)]
fn add_rows(blocks: &mut [f64], tile: &Tile, width: usize) -> f64 {
    let (size, mut square) = (width * (width + 1), 0.0);
    for (start, values, response, weight) in tile.iter() {
        add_row(&mut blocks[start * size..][..size], &values[..width], response, weight);
        square += weight * response * response;
    }
    square
}

#[inline(always)]
fn add_row(block: &mut [f64], values: &[f64], response: f64, weight: f64) {
    let width = values.len();
    for i in 0..=width {
        let factor = if i < width { values[i] } else { response };
        for (sum, value) in block[i * width..][..width].iter_mut().zip(values) {
            *sum += factor * (weight * value);
        }
    }
}

fn residual_sum_of_squares(
    sample: &Sample,
    coefficients: &DVector<f64>,
) -> Result<f64, SolveError> {
    let add = |total: &mut f64, tile: &Tile| {
        let squares = tile.iter().map(|(start, values, response, weight)| {
            let own = &coefficients.as_slice()[start..];
            let fitted: f64 =
                values.iter().zip(&sample.offsets).map(|(value, &j)| value * own[j]).sum();
            weight * (response - fitted) * (response - fitted)
        });
        *total += squares.sum::<f64>();
        Ok(())
    };
    sample.pass(TILE_ROWS, 0.0, add, |total, part| *total += part)
}
