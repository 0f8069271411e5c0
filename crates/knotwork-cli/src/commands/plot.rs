//! `knotwork plot`.

use std::path::PathBuf;

use clap::Args;
use knotwork::core::Source;
use knotwork::inference::observed_columns;
use knotwork::plot::render;

use crate::console::Console;
use crate::failure::Result;
use crate::input::{MODEL_HELP, Reader, load_model, load_rows};
use crate::output::Output;

const EXAMPLES: &str = "Examples:
  knotwork plot co2.json --out co2.svg
  knotwork plot co2.json --data co2.csv --out report.html";

#[derive(Args)]
#[command(after_help = EXAMPLES, mut_group("Reader", |group| group.requires("data")))]
pub struct Plot {
    #[arg(help = MODEL_HELP)]
    model: PathBuf,
    /// Data for the rug, the partial residuals and the report's checks
    #[arg(long)]
    data: Option<PathBuf>,
    /// The file to write, whose name ends in .svg, .png or .html
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    reader: Reader,
}

impl Plot {
    pub fn run(self, console: &Console) -> Result {
        let output = Output::new(Some(&self.out), console)?;
        output.spare(&self.model)?;
        let model = load_model(&self.model, console)?;
        let mut rows: Option<&dyn Source> = None;
        if let Some(location) = &self.data {
            let data = self.reader.open(location, console)?;
            output.spare_data(&data)?;
            rows = Some(load_rows(&data, observed_columns(&model, data.names()), &[], console)?);
        }
        console.begin("Drawing");
        let extension = self.out.extension().unwrap_or(self.out.as_os_str());
        output.bytes(&render(&model, rows, &extension.to_string_lossy())?)
    }
}
