//! XᵀWX.

use std::collections::HashMap;

use knotwork_core::{AlignedBuffer, BlockMatrix};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};
use nalgebra_sparse::{CooMatrix, CscMatrix};
use serde::{Deserialize, Serialize};

use crate::layout::Layout;
use crate::loops::{self, Rows};
use crate::pairs::Addressing;
use crate::tile::Tile;

/// One pair of groups' sums.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Store {
    values: AlignedBuffer,
    /// With listed addressing, the pairs of cells in order of first appearance.
    listed: Vec<(u32, u32)>,
    #[serde(skip)]
    positions: HashMap<(u32, u32), u32>,
}

impl Store {
    /// The position of a pair of cells, which gets `size` zeros if it is new.
    fn position(&mut self, cells: (u32, u32), size: usize) -> u32 {
        if self.positions.len() < self.listed.len() {
            self.positions = self.listed.iter().copied().zip(0..).collect();
        }
        *self.positions.entry(cells).or_insert_with(|| {
            self.listed.push(cells);
            self.values.set_len(self.listed.len() * size);
            self.listed.len() as u32 - 1
        })
    }
}

/// XᵀWX as it is gathered, tile by tile. Sums over different rows merge.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PairSums {
    stores: Vec<Store>,
}

impl PairSums {
    /// The sums over no rows.
    pub fn zeros(layout: &Layout<'_>) -> Self {
        let stores = layout.pairs.iter().map(|pair| Store {
            values: AlignedBuffer::zeros(pair.storage(&layout.groups)),
            listed: Vec::new(),
            positions: HashMap::new(),
        });
        Self { stores: stores.collect() }
    }

    /// Adds a tile's rows, each with its weight.
    pub fn add(&mut self, tile: &mut Tile<'_>, weights: &[f64]) {
        let mut slots = std::mem::take(&mut tile.slots);
        for (pair, store) in tile.layout.pairs.iter().zip(&mut self.stores) {
            let (left, right) = (&tile.blocks[pair.left], &tile.blocks[pair.right]);
            match pair.addressing {
                Addressing::Square => {
                    let (width, rows) = (left.width(), left.rows());
                    tile.scratch.set_len(width * rows);
                    loops::scale_rows(left, weights, &mut tile.scratch);
                    knotwork_dense::add_lower_outer_product(
                        DMatrixViewMut::from_slice(&mut store.values, width, width),
                        DMatrixView::from_slice(&tile.scratch, width, rows),
                        DMatrixView::from_slice(left.values(), width, rows),
                    );
                    continue;
                }
                Addressing::Own if tile.layout.groups[pair.left].is_full() => {
                    store.values[0] += loops::weighted_squares(left.values(), weights);
                    continue;
                }
                Addressing::Own | Addressing::Across => pair.find_slots(tile, &mut slots),
                Addressing::Listed => {
                    let cells = tile.cells(pair.left).iter().zip(tile.cells(pair.right));
                    let (lines, size) = (left.width() as u32, left.width() * right.width());
                    slots.clear();
                    slots.extend(cells.map(|(&a, &b)| store.position((a, b), size) * lines));
                }
            }
            loops::add_outer_products(
                Rows { pair, left, right, slots: &slots },
                weights,
                &mut store.values,
            );
        }
        tile.slots = slots;
    }

    /// Adds the sums over other rows of the same layout.
    pub fn merge(&mut self, other: &Self) {
        for (own, other) in self.stores.iter_mut().zip(&other.stores) {
            if other.listed.is_empty() {
                loops::add(&mut own.values, &other.values);
                continue;
            }
            let size = other.values.len() / other.listed.len();
            for (&cells, values) in other.listed.iter().zip(other.values.chunks_exact(size)) {
                let position = own.position(cells, size) as usize;
                loops::add(&mut own.values[position * size..], values);
            }
        }
    }

    /// The matrix. The sparse pattern depends on which rows were added, but not on their weights.
    pub fn to_matrix(&self, layout: &Layout<'_>) -> BlockMatrix {
        let p = layout.dense_columns();
        let q = layout.columns() - p;
        // The dense part's upper triangle, and then the border, column after column.
        let mut upper = vec![0.0; p * (p + q)];
        let mut sparse = CooMatrix::new(q, q);
        for (pair, store) in layout.pairs.iter().zip(&self.stores) {
            let (left, right) = (&layout.groups[pair.left], &layout.groups[pair.right]);
            let (across, along) = if pair.left <= pair.right { (1, p) } else { (p, 1) };
            let mut lines = store.values.chunks_exact(right.width());
            pair.for_each_line(&layout.groups, &store.listed, |a, start| {
                let columns = right.offsets.iter().map(|offset| start + offset);
                let entries = columns.zip(lines.next().unwrap_or_default());
                if left.sparse && right.sparse {
                    // A group with itself holds both triangles.
                    let once = entries.filter(|&(b, _)| pair.left != pair.right || a <= b);
                    once.for_each(|(b, &value)| sparse.push(a.max(b) - p, a.min(b) - p, value));
                } else {
                    entries.for_each(|(b, value)| upper[a * across + b * along] += value);
                }
            });
        }
        let mut dense = DMatrix::from_iterator(p, p, upper.drain(..p * p));
        dense.fill_lower_triangle_with_upper_triangle();
        let border = DMatrix::from_vec(p, q, upper);
        BlockMatrix { dense, border, sparse: CscMatrix::from(&sparse) }
    }
}
