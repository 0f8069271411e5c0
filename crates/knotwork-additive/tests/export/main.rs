//! Each export is run by the program that it is meant for, and compared with `predict`.

mod cases;
mod data;
mod pieces;
mod refusals;
mod rust;
#[cfg(feature = "libreoffice")]
mod spreadsheet;
mod sql;
