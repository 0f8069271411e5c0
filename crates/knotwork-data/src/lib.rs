//! CSV, Parquet and Arrow files as columns, in memory or streamed.
//!
//! ```
//! use knotwork_core::{Reading, Source, Wanted};
//! use knotwork_data::{Input, ReadOptions, TableWriter};
//!
//! let saved = "Trial results;\n\n Dose ;Arm\n0,5;a\n1,25;b\n";
//! let input = Input::from_bytes("trial.csv", saved, &ReadOptions::default())?;
//! let dataset = input.load(&[Wanted { name: "dose".into(), reading: Reading::Detect }])?;
//! let table = dataset.part(0)?;
//! assert_eq!(table.place(1), "trial.csv, line 5");
//!
//! let mut clean = Vec::new();
//! TableWriter::new(&mut clean).write(&table)?;
//! assert_eq!(clean, b"dose\n0.5\n1.25\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An [`Input`] knows the names of its columns. Loading some of them gives a [`Dataset`], a
//! [`Source`](knotwork_core::Source) whose parts are held in memory if they fit the budget in
//! [`ReadOptions`], and are otherwise read on demand.

mod block;
mod budget;
mod cells;
mod content;
mod dataset;
mod error;
mod input;
mod listing;
mod options;
mod store;
mod text;
mod typed;
mod writer;

pub use dataset::Dataset;
pub use error::ReadError;
pub use input::Input;
pub use options::{DateOrder, DecimalMark, Encoding, ReadOptions, Separator, parse_size};
pub use writer::TableWriter;

/// The most bytes in a row of a text file, line breaks inside quotes included.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// The most columns in a file, used or not.
pub const MAX_COLUMNS: usize = 100_000;
