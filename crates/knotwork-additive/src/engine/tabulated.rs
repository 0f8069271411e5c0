//! Keeping the values of thin plate surfaces from one pass to the next.
//!
//! Such a basis evaluates hundreds of radial functions for each row, so reading its few values back
//! is far quicker than finding them again.

use std::sync::Arc;

use knotwork_basis::ThinPlate;
use knotwork_core::{Basis, RowBlock};
use knotwork_kernel::TILE_ROWS;
use knotwork_model::anatomy::{Block, Margin, MarginBasis, Rows};

use super::sweep::{map_in_order, strips};

/// The most values that are kept: 64 MB.
const MOST_VALUES: usize = 1 << 23;

/// The surfaces that have been tabulated, each with the margin that stands in for it.
#[derive(Default)]
pub(super) struct Tabulated(Vec<(Arc<ThinPlate>, Margin)>);

/// A basis's values in each strip of rows. Its input is a row's place, as [`number`] gives it.
struct Lookup(Vec<RowBlock>);

/// Gives the rows one more input, which holds their places. Each part begins a new strip.
pub(super) fn number(parts: &mut [Rows<'_>]) {
    let mut first = 0;
    for part in parts {
        part.inputs.push((first..first + part.rows).map(|place| place as f64).collect());
        first += part.rows.next_multiple_of(TILE_ROWS);
    }
}

/// Whether so many rows could have a surface of any size tabulated.
pub(super) fn has_room_for(rows: usize) -> bool {
    rows <= MOST_VALUES / 16
}

impl Tabulated {
    /// Puts stand-ins in place of the surfaces that there is room for. The rows must be numbered.
    pub fn substitute(&mut self, blocks: &mut [Block], parts: &[Rows<'_>]) {
        // A basis that nothing else holds belongs to a model that has been given up.
        self.0.retain(|(basis, _)| Arc::strong_count(basis) > 1);
        let rows: usize = parts.iter().map(|part| part.rows).sum();
        for margin in blocks.iter_mut().flat_map(|block| &mut block.margins) {
            let MarginBasis::ThinPlate(basis) = &margin.basis else { continue };
            let width: usize = self.0.iter().map(|(kept, _)| kept.dimension()).sum();
            if let Some((_, stand_in)) = self.0.iter().find(|(kept, _)| Arc::ptr_eq(kept, basis)) {
                *margin = stand_in.clone();
            } else if rows > 0 && rows * (width + basis.dimension()) <= MOST_VALUES {
                let lookup = Lookup::of(basis, &margin.inputs, parts, rows);
                let inputs = vec![parts[0].inputs.len() - 1];
                let stand_in =
                    Margin { inputs, basis: MarginBasis::Custom(Arc::new(lookup)), ..*margin };
                self.0.push((basis.clone(), stand_in.clone()));
                *margin = stand_in;
            }
        }
    }
}

impl Lookup {
    fn of(basis: &ThinPlate, inputs: &[usize], parts: &[Rows<'_>], rows: usize) -> Self {
        let operations = rows * basis.knots()[0].len() * basis.dimension();
        Self(map_in_order(strips(parts).collect(), operations, |strip| {
            let mut block = RowBlock::default();
            basis.fill(&Vec::from_iter(inputs.iter().map(|&input| strip.input(input))), &mut block);
            block
        }))
    }
}

impl Basis for Lookup {
    fn dimension(&self) -> usize {
        self.0[0].width()
    }

    fn values(&self, point: &[f64], out: &mut [f64]) {
        let (strip, row) = (point[0] as usize / TILE_ROWS, point[0] as usize % TILE_ROWS);
        out.copy_from_slice(&self.0[strip].values()[row * out.len()..][..out.len()]);
    }
}
