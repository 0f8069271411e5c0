//! Saved models: those of every format version, and damaged ones.
//!
//! The files in `version-N` never change. knotwork-additive's `tests/fit/fixtures.rs` adds new ones.

mod damage;
mod fixtures;
