//! `knotwork basis`.

use std::path::PathBuf;

use clap::Args;
use knotwork::additive::Gam;
use knotwork::stream::Stream;

use crate::console::Console;
use crate::failure::Result;
use crate::input::{DATA_HELP, Reader, load_rows};
use crate::output::Output;

const EXAMPLES: &str = "Examples:
  knotwork basis co2.csv --formula '~ ns(time, 4)'
  knotwork basis co2.csv --formula '~ 0 + fourier(day, order=2, period=365.25)' --keep date";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Basis {
    #[arg(help = DATA_HELP)]
    data: PathBuf,
    /// The terms in R's syntax, as in '~ ns(x, 4)'
    #[arg(long)]
    formula: String,
    /// Copy these input columns, separated by commas, before the matrix
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    keep: Vec<String>,
    /// Write to this file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reader: Reader,
}

impl Basis {
    pub fn run(self, console: &Console) -> Result {
        let gam = Gam::formula(&self.formula)?;
        let output = Output::new(self.out.as_deref(), console)?;
        let data = self.reader.open(&self.data, console)?;
        output.spare_data(&data)?;
        let rows = load_rows(&data, gam.wanted(data.names())?, &self.keep, console)?;
        console.begin("Placing knots");
        let basis = gam.basis(rows)?;
        console.notes(basis.notes());
        output.stream(Stream::basis(&basis).keep(&self.keep), rows)
    }
}
