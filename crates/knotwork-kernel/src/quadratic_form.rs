//! xᵀMx for each row x.

use knotwork_core::AlignedBuffer;
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::layout::Layout;
use crate::loops::{self, Rows};
use crate::pairs::{Addressing, Pair};
use crate::tile::Tile;

type Entries<'a> = Box<dyn Fn(usize, usize) -> f64 + Send + Sync + 'a>;

/// A symmetric matrix M, arranged so that a row's xᵀMx reads only neighbouring values.
pub struct QuadraticForm<'a> {
    stores: Vec<AlignedBuffer>,
    entry: Entries<'a>,
}

impl<'a> QuadraticForm<'a> {
    /// Arranges the matrix whose entries `entry` gives. Between two sparse products, it is only
    /// asked for the entries that rows turn out to need.
    pub fn new(
        layout: &Layout<'_>,
        entry: impl Fn(usize, usize) -> f64 + Send + Sync + 'a,
    ) -> Self {
        let arrange = |pair: &Pair| {
            let mut store = AlignedBuffer::zeros(pair.storage(&layout.groups));
            // A square keeps its lower triangle, with the upper one folded onto it.
            let copies = |a: usize, b: usize| match pair.addressing {
                Addressing::Own => 1.0,
                Addressing::Square if b <= a => f64::from(a == b),
                _ => 2.0,
            };
            let offsets = &layout.groups[pair.right].offsets;
            let mut lines = store.chunks_exact_mut(offsets.len());
            pair.for_each_line(&layout.groups, &[], |a, start| {
                for (value, offset) in lines.next().unwrap_or_default().iter_mut().zip(offsets) {
                    *value = copies(a, start + offset) * entry(a, start + offset);
                }
            });
            store
        };
        Self { stores: layout.pairs.iter().map(arrange).collect(), entry: Box::new(entry) }
    }

    /// Writes xᵀMx for each row of a tile.
    pub fn evaluate(&self, tile: &mut Tile<'_>, out: &mut [f64]) {
        let (mut slots, mut scratch) =
            (std::mem::take(&mut tile.slots), std::mem::take(&mut tile.scratch));
        let widest = tile.blocks.iter().map(|block| block.width()).max().unwrap_or(0);
        scratch.set_len(tile.rows() * (4 + widest));
        // Four partial sums per row put off the slow additions across a vector until the end.
        let (lanes, product) = scratch.split_at_mut(4 * tile.rows());
        let lanes = lanes.as_chunks_mut::<4>().0;
        lanes.fill([0.0; 4]);

        for (pair, store) in tile.layout.pairs.iter().zip(&self.stores) {
            let (left, right) = (&tile.blocks[pair.left], &tile.blocks[pair.right]);
            match pair.addressing {
                Addressing::Square => {
                    let (width, rows) = (left.width(), left.rows());
                    let product = &mut product[..width * rows];
                    knotwork_dense::set_lower_product(
                        DMatrixViewMut::from_slice(product, width, rows),
                        DMatrixView::from_slice(store, width, width),
                        DMatrixView::from_slice(left.values(), width, rows),
                    );
                    loops::add_row_dots(left, product, lanes);
                }
                Addressing::Own | Addressing::Across => {
                    pair.find_slots(tile, &mut slots);
                    loops::add_bilinear(Rows { pair, left, right, slots: &slots }, store, lanes);
                }
                Addressing::Listed => self.add_by_lookup(pair, tile, lanes),
            }
        }
        out.iter_mut().zip(&*lanes).for_each(|(out, l)| *out = (l[0] + l[2]) + (l[1] + l[3]));
        (tile.slots, tile.scratch) = (slots, scratch);
    }

    fn add_by_lookup(&self, pair: &Pair, tile: &Tile<'_>, lanes: &mut [[f64; 4]]) {
        let entries = |group: usize| {
            let rows = tile.cells(group).iter().zip(tile.blocks[group].iter());
            rows.map(move |(&cell, (_, row))| {
                tile.layout.groups[group].columns_of(cell as usize).zip(row)
            })
        };
        for ((left, right), lanes) in entries(pair.left).zip(entries(pair.right)).zip(lanes) {
            for (i, a) in left {
                lanes[0] +=
                    2.0 * a * right.clone().map(|(j, b)| b * (self.entry)(i, j)).sum::<f64>();
            }
        }
    }
}
