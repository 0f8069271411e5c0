//! Sums and products over the rows of a local design matrix X that is never stored.
//!
//! A [`Layout`] puts products of bases side by side. A [`Tile`] holds a few hundred rows of it,
//! without their zeros, and gives Xβ; [`ColumnSums`] gathers Xᵀv, [`PairSums`] gathers XᵀWX, and a
//! [`QuadraticForm`] gives each row's xᵀMx.
//!
//! ```
//! use knotwork_core::Basis;
//! use knotwork_kernel::{Factor, Layout, PairSums, Product, Tile};
//!
//! struct Line;
//! impl Basis for Line {
//!     fn dimension(&self) -> usize { 2 }
//!     fn values(&self, x: &[f64], out: &mut [f64]) { out.copy_from_slice(&[1.0, x[0]]) }
//! }
//!
//! let factors = vec![Factor { basis: &Line, inputs: &[0] }];
//! let layout = Layout::new(vec![Product { factors, sparse: false }]);
//! let (mut tile, mut sums) = (Tile::new(&layout), PairSums::zeros(&layout));
//! tile.fill(3, |_| &[1.0, 2.0, 3.0]);
//! sums.add(&mut tile, &[1.0; 3]);
//! assert_eq!(sums.to_matrix(&layout).dense.as_slice(), [3.0, 6.0, 6.0, 14.0]);
//! ```
//!
//! The loops are compiled twice, and use AVX2 and fused multiply-add where the machine has them.
//!
//! This is the engine under `knotwork-model` and `knotwork-additive`. Its callers size every slice
//! to the layout and the tile; a slice of another length is a bug, and may panic.

mod column_sums;
mod layout;
mod loops;
mod pair_sums;
mod pairs;
mod quadratic_form;
#[cfg(test)]
mod tests;
mod tile;

pub use column_sums::ColumnSums;
pub use layout::{Factor, Layout, Product};
pub use pair_sums::PairSums;
pub use quadratic_form::QuadraticForm;
pub use tile::{TILE_ROWS, Tile};
