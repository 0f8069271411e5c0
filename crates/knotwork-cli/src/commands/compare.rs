//! `knotwork drop1` and `knotwork compare`.

use std::fmt::Display;
use std::path::PathBuf;

use clap::Args;
use knotwork::core::Table;
use knotwork::inference::{compare, drop1};
use knotwork::model::Model;
use serde::Serialize;

use crate::console::Console;
use crate::failure::Result;
use crate::input::{DATA_HELP, MODEL_HELP, Reader, load_model, load_rows};
use crate::output::Output;

const DROP1_EXAMPLES: &str = "Examples:
  knotwork drop1 heart.json heart.csv
  knotwork drop1 heart.json heart.csv > deletions.csv";

const COMPARE_EXAMPLES: &str = "Examples:
  knotwork compare linear.json smooth.json
  knotwork compare small.json medium.json large.json --json";

#[derive(Args)]
#[command(after_help = DROP1_EXAMPLES)]
pub struct Drop1 {
    #[arg(help = MODEL_HELP)]
    model: PathBuf,
    #[arg(help = DATA_HELP)]
    data: PathBuf,
    /// Print JSON [default: aligned text in a terminal, and CSV elsewhere]
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reader: Reader,
}

impl Drop1 {
    pub fn run(self, console: &Console) -> Result {
        let model = load_model(&self.model, console)?;
        let data = self.reader.open(&self.data, console)?;
        let rows = load_rows(&data, model.training_columns(), &[], console)?;
        console.begin("Refitting");
        let deletions = drop1(&model, rows)?;
        let unsettled = deletions.terms.iter().filter(|deletion| !deletion.converged);
        console
            .notes(unsettled.map(|fit| format!("the fit without {} did not converge", fit.term)));
        print(&deletions, &deletions.to_table()?, self.json, console)
    }
}

#[derive(Args)]
#[command(after_help = COMPARE_EXAMPLES)]
pub struct Compare {
    /// Saved models; each is tested against the one before it
    #[arg(value_name = "MODEL", required = true, num_args = 2..)]
    models: Vec<PathBuf>,
    /// Print JSON [default: aligned text in a terminal, and CSV elsewhere]
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn run(self, console: &Console) -> Result {
        let models = self.models.iter().map(|path| load_model(path, console));
        let models = models.collect::<Result<Vec<_>>>()?;
        let names: Vec<_> = self.models.iter().map(|path| path.to_string_lossy()).collect();
        let named: Vec<(&str, &Model)> = names.iter().map(AsRef::as_ref).zip(&models).collect();
        let comparison = compare(&named)?;
        print(&comparison, &comparison.to_table()?, self.json, console)
    }
}

fn print(
    report: &(impl Display + Serialize),
    table: &Table<'_>,
    as_json: bool,
    console: &Console,
) -> Result {
    let output = Output::standard(console);
    if as_json || output.is_terminal() {
        output.report(report, as_json)
    } else {
        output.table(table)
    }
}
