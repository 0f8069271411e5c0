//! Runs the manual's Rust as doctests. They run in `examples/`, where `data` links to the data.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
mod tutorial {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/extending.md")]
mod extending {}
