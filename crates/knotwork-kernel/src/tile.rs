//! A few rows of the design matrix.

use knotwork_core::{AlignedBuffer, RowBlock};
use nalgebra::DMatrix;

use crate::layout::{Factor, Layout, Product};
use crate::loops;

/// The number of rows at which a tile of a few terms stays in the first-level cache.
pub const TILE_ROWS: usize = 256;

/// Some rows of a [`Layout`], and the scratch space to work on them. It is made once and refilled.
pub struct Tile<'a> {
    pub(crate) layout: &'a Layout<'a>,
    /// One block per group.
    pub(crate) blocks: Vec<RowBlock>,
    /// Each row's cell, for the groups whose stride is not 1.
    cells: Vec<Vec<u32>>,
    rows: usize,
    spare: [RowBlock; 3],
    pub(crate) slots: Vec<u32>,
    pub(crate) scratch: AlignedBuffer,
}

impl<'a> Tile<'a> {
    /// A tile with no rows yet.
    pub fn new(layout: &'a Layout<'a>) -> Self {
        Self {
            layout,
            blocks: vec![RowBlock::default(); layout.groups.len()],
            cells: vec![Vec::new(); layout.groups.len()],
            rows: 0,
            spare: Default::default(),
            slots: Vec::new(),
            scratch: AlignedBuffer::default(),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Evaluates the bases. `input` gives an input's `rows` values.
    pub fn fill<'v>(&mut self, rows: usize, input: impl Fn(usize) -> &'v [f64]) {
        self.rows = rows;
        let [part, spare @ ..] = &mut self.spare;
        let groups = self.layout.groups.iter().zip(&mut self.blocks).zip(&mut self.cells);
        for ((group, block), cells) in groups {
            if let [product] = group.products[..] {
                fill_product(&self.layout.products[product], rows, &input, block, spare);
            } else {
                let (starts, values) = block.reshape(rows, group.width());
                starts.fill(0);
                for &product in &group.products {
                    fill_product(&self.layout.products[product], rows, &input, part, spare);
                    let first = self.layout.columns_of(product).start;
                    loops::copy_columns(
                        part,
                        &mut values[first.min(rows * group.width())..],
                        group.width(),
                    );
                }
            }
            if group.stride > 1 && !group.is_full() {
                cells.clear();
                cells.extend(block.starts().iter().map(|start| start / group.stride as u32));
            }
        }
    }

    /// Each row's cell in a group.
    pub(crate) fn cells(&self, group: usize) -> &[u32] {
        match self.cells[group].len() {
            0 => self.blocks[group].starts(),
            _ => &self.cells[group],
        }
    }

    /// Adds Xβ to `out`.
    pub fn add_product(&self, coefficients: &[f64], out: &mut [f64]) {
        for (group, block) in self.layout.groups.iter().zip(&self.blocks) {
            loops::add_dots(block, group, &coefficients[group.columns.clone()], out);
        }
    }

    /// Calls `visit` with the row, column and value of everything that the tile holds.
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize, f64)) {
        for (group, block) in self.layout.groups.iter().zip(&self.blocks) {
            for (row, (start, values)) in block.iter().enumerate() {
                for (offset, &value) in group.offsets.iter().zip(values) {
                    visit(row, group.columns.start + start + offset, value);
                }
            }
        }
    }

    /// The transposed rows in full: a column per row.
    pub fn to_columns(&self) -> DMatrix<f64> {
        let mut dense = DMatrix::zeros(self.layout.columns(), self.rows);
        self.for_each(|row, column, value| dense[(column, row)] = value);
        dense
    }
}

fn fill_product<'v>(
    product: &Product<'_>,
    rows: usize,
    input: &impl Fn(usize) -> &'v [f64],
    block: &mut RowBlock,
    [left, right]: &mut [RowBlock; 2],
) {
    let fill = |Factor { basis, inputs }: &Factor<'_>, block: &mut RowBlock| match **inputs {
        [only] => basis.fill(&[input(only)], block),
        _ => basis.fill(&inputs.iter().map(|&index| input(index)).collect::<Vec<_>>(), block),
    };
    let Some((first, rest)) = product.factors.split_first() else {
        let (starts, values) = block.reshape(rows, 1);
        starts.fill(0);
        return values.fill(1.0);
    };
    fill(first, block);
    for factor in rest {
        std::mem::swap(block, left);
        fill(factor, right);
        block.set_product(left, right, factor.basis.dimension());
    }
}
