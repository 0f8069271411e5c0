//! Figures are read back with an XML parser and compared with what went into them.

mod figures;
mod models;
mod picture;
mod text;
