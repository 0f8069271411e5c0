//! `knotwork predict`.

use std::path::PathBuf;

use clap::Args;
use knotwork::inference::{Interval, Predict, PredictOptions, PredictType};
use knotwork::stream::Stream;

use crate::console::Console;
use crate::failure::Result;
use crate::input::{DATA_HELP, MODEL_HELP, Reader, load_model, load_rows};
use crate::output::Output;

const EXAMPLES: &str = "Examples:
  knotwork predict co2.json co2.csv --se --keep date,co2
  knotwork predict co2.json future.csv --interval prediction --level 0.9 --out forecast.csv
  knotwork predict co2.json co2.csv --exclude 's(day)'";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Predictions {
    #[arg(help = MODEL_HELP)]
    model: PathBuf,
    #[arg(help = DATA_HELP)]
    data: PathBuf,
    /// response, link, terms, residuals or design
    #[arg(long = "type", value_name = "TYPE", default_value = "response")]
    kind: PredictType,
    /// Add standard errors
    #[arg(long)]
    se: bool,
    /// Leave out a term, by its label in the summary; may be repeated
    #[arg(long, value_name = "TERM")]
    exclude: Vec<String>,
    /// Add an interval: confidence, for the mean, or prediction, for a new response
    #[arg(long, value_name = "KIND")]
    interval: Option<Interval>,
    /// The interval's coverage
    #[arg(long, requires = "interval", default_value_t = PredictOptions::default().level)]
    level: f64,
    /// Copy these input columns, separated by commas, before the predictions
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    keep: Vec<String>,
    /// Write to this file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reader: Reader,
}

impl Predictions {
    pub fn run(self, console: &Console) -> Result {
        let output = Output::new(self.out.as_deref(), console)?;
        output.spare(&self.model)?;
        let model = load_model(&self.model, console)?;
        let Self { kind, se, exclude, interval, level, .. } = self;
        let predict = Predict::new(&model, PredictOptions { kind, se, exclude, interval, level })?;
        let data = self.reader.open(&self.data, console)?;
        output.spare_data(&data)?;
        let rows = load_rows(&data, predict.wanted(data.names()), &self.keep, console)?;
        output.stream(Stream::predictions(&predict).keep(&self.keep), rows)
    }
}
