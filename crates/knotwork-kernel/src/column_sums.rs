//! Xᵀv.

use knotwork_core::AlignedBuffer;
use nalgebra::DVector;
use serde::{Deserialize, Serialize};

use crate::layout::Layout;
use crate::loops;
use crate::tile::Tile;

/// Xᵀv as it is gathered, tile by tile. Sums over different rows merge.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ColumnSums {
    /// For each group, a line per cell.
    lines: Vec<AlignedBuffer>,
}

impl ColumnSums {
    /// The sums over no rows.
    pub fn zeros(layout: &Layout<'_>) -> Self {
        let lines = layout.groups.iter().map(|g| AlignedBuffer::zeros(g.cells() * g.width()));
        Self { lines: lines.collect() }
    }

    /// Adds a tile's rows, each times its value.
    pub fn add(&mut self, tile: &Tile<'_>, values: &[f64]) {
        for (index, (lines, block)) in self.lines.iter_mut().zip(&tile.blocks).enumerate() {
            loops::add_scaled_rows(block, tile.cells(index), values, lines);
        }
    }

    /// Adds the sums over other rows of the same layout.
    pub fn merge(&mut self, other: &Self) {
        self.lines.iter_mut().zip(&other.lines).for_each(|(own, other)| loops::add(own, other));
    }

    /// The vector.
    pub fn to_vector(&self, layout: &Layout<'_>) -> DVector<f64> {
        let mut vector = DVector::zeros(layout.columns());
        for (group, lines) in layout.groups.iter().zip(&self.lines) {
            let columns = (0..group.cells()).flat_map(|cell| group.columns_of(cell));
            columns.zip(lines.iter()).for_each(|(column, value)| vector[column] += value);
        }
        vector
    }
}
