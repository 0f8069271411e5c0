//! `knotwork check`.

use std::path::PathBuf;

use clap::Args;
use knotwork::inference::{CheckOptions, check};

use crate::console::Console;
use crate::failure::Result;
use crate::input::{DATA_HELP, MODEL_HELP, Reader, load_model, load_rows};
use crate::output::Output;

const EXAMPLES: &str = "Examples:
  knotwork check co2.json co2.csv
  knotwork check co2.json co2.csv --order date --json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    #[arg(help = MODEL_HELP)]
    model: PathBuf,
    #[arg(help = DATA_HELP)]
    data: PathBuf,
    /// Look for autocorrelation in the order of this column [default: the rows' order]
    #[arg(long, value_name = "COLUMN")]
    order: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reader: Reader,
}

impl Check {
    pub fn run(self, console: &Console) -> Result {
        let model = load_model(&self.model, console)?;
        let options = CheckOptions { order: self.order };
        let data = self.reader.open(&self.data, console)?;
        let rows = load_rows(&data, options.wanted(&model, data.names()), &[], console)?;
        console.begin("Checking");
        Output::standard(console).report(&check(&model, rows, &options)?, self.json)
    }
}
