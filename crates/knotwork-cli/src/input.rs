//! The options of every command that reads data.

use std::num::NonZeroUsize;
use std::path::Path;

use clap::Args;
use knotwork::core::Wanted;
use knotwork::data::{
    Data, DateOrder, DecimalMark, Encoding, ReadOptions, Rows, Separator, parse_size,
};
use knotwork::model::Model;

use crate::console::Console;
use crate::failure::Result;

pub const DATA_HELP: &str =
    "A CSV, TSV, Parquet or Arrow file, a folder or glob of them, or - for standard input";
pub const MODEL_HELP: &str = "A model that `fit --out` saved";

#[derive(Args)]
#[command(next_help_heading = "Reading data")]
pub struct Reader {
    /// Keep the rows where this is true, as in 'date < "2012-11-01"'
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true)]
    condition: Option<String>,
    /// The encoding of a text file, such as windows-1252 [default: utf-8]
    #[arg(long)]
    encoding: Option<Encoding>,
    /// What stands between cells: a punctuation mark, tab or space [default: detected]
    #[arg(long)]
    separator: Option<Separator>,
    /// The decimal mark: point or comma [default: detected]
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// How to read 03/04/2020: dmy or mdy [default: detected]
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// One more spelling of a missing value, such as -999; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The line that holds the columns' names, from 1 [default: detected]
    #[arg(long, value_name = "LINE")]
    header_line: Option<NonZeroUsize>,
    /// The memory for data, such as 500MB; larger data are streamed
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,
}

impl Reader {
    /// Opens the data as far as the columns' names.
    pub fn open(self, location: &Path, console: &Console) -> Result<Data> {
        console.begin("Reading");
        let Self { encoding, separator, decimal, date_order, missing, header_line, memory, .. } =
            self;
        let options =
            ReadOptions { encoding, separator, decimal, date_order, missing, header_line, memory };
        let data = Data::open(location, &options)?;
        Ok(match self.condition {
            Some(condition) => data.filter(&condition)?,
            None => data,
        })
    }
}

/// Loads a model, with a warning if its numbers cannot be trusted.
pub fn load_model(path: &Path, console: &Console) -> Result<Model> {
    let model = Model::load(path)?;
    if !model.converged() {
        console.notes([format!("the fit of {} did not converge", path.display())]);
    }
    Ok(model)
}

/// Loads columns, and shows the reader's notes.
pub fn load_rows(
    data: &Data,
    wanted: Vec<Wanted>,
    keep: &[String],
    console: &Console,
) -> Result<&'static Rows> {
    let rows = data.load_keeping(wanted, keep)?;
    console.notes(rows.notes());
    // The system takes the memory back at exit faster than freeing it part by part would.
    Ok(Box::leak(Box::new(rows)))
}
