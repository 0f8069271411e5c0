//! `knotwork score`.

use std::path::PathBuf;

use clap::Args;
use knotwork::inference::{Score, ScoreOptions, score};

use crate::console::Console;
use crate::failure::Result;
use crate::input::{DATA_HELP, MODEL_HELP, Reader, load_model, load_rows};
use crate::output::Output;

const EXAMPLES: &str = r#"Examples:
  knotwork score co2.json co2.csv --where 'date >= "1995-01-01"'
  knotwork score claims.json held-out.parquet --by region --json"#;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Scoring {
    #[arg(help = MODEL_HELP)]
    model: PathBuf,
    #[arg(help = DATA_HELP)]
    data: PathBuf,
    /// Also score each value of this column
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// The level of the prediction intervals whose coverage is counted
    #[arg(long, default_value_t = ScoreOptions::default().level)]
    level: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reader: Reader,
}

impl Scoring {
    pub fn run(self, console: &Console) -> Result {
        let model = load_model(&self.model, console)?;
        let options = ScoreOptions { by: self.by, level: self.level };
        let data = self.reader.open(&self.data, console)?;
        let rows = load_rows(&data, options.wanted(&model, data.names()), &[], console)?;
        console.begin("Scoring");
        let score = with_notes_shown(score(&model, rows, &options)?, self.json, console);
        Output::standard(console).report(&score, self.json)
    }
}

/// Sends a score's notes to standard error, and keeps them out of its text.
pub fn with_notes_shown(mut score: Score, as_json: bool, console: &Console) -> Score {
    console.notes(&score.notes);
    if !as_json {
        score.notes.clear();
    }
    score
}
