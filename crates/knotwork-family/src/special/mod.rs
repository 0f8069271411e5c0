//! The mathematical functions under the likelihoods.

pub mod compound;
pub mod elementary;
pub mod gamma;
pub mod incomplete;
pub mod normal;

/// ½ ln 2π.
pub const HALF_LN_TAU: f64 = 0.918_938_533_204_672_8;
