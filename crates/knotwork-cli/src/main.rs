//! The knotwork command line.

fn main() {}
