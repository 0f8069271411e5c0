//! The tables.

pub mod headline;
pub mod scale;
pub mod toolkit;
pub mod wide;
