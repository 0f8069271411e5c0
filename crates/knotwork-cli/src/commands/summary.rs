//! `knotwork summary`.

use std::path::PathBuf;

use clap::Args;
use knotwork::inference::Summary;
use knotwork::model::Model;

use crate::console::Console;
use crate::failure::Result;
use crate::input::MODEL_HELP;
use crate::output::Output;

const EXAMPLES: &str = "Examples:
  knotwork summary co2.json
  knotwork summary co2.json --json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Summarize {
    #[arg(help = MODEL_HELP)]
    model: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Summarize {
    pub fn run(self, console: &Console) -> Result {
        let summary = Summary::new(&Model::load(&self.model)?);
        console.notes(&summary.notes);
        Output::standard(console).report(&summary, self.json)
    }
}
