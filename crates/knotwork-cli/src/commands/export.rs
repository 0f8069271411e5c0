//! `knotwork export`.

use std::path::PathBuf;

use clap::Args;
use knotwork::model::export::Target;

use crate::console::Console;
use crate::failure::Result;
use crate::input::{MODEL_HELP, load_model};
use crate::output::Output;

const EXAMPLES: &str = "Examples:
  knotwork export co2.json --to sql
  knotwork export co2.json --to rust --out co2.rs";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Export {
    #[arg(help = MODEL_HELP)]
    model: PathBuf,
    /// pieces, sql, excel or rust
    #[arg(long, value_name = "TARGET")]
    to: Target,
    /// Write to this file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Export {
    pub fn run(self, console: &Console) -> Result {
        let output = Output::new(self.out.as_deref(), console)?;
        output.spare(&self.model)?;
        output.text(load_model(&self.model, console)?.export(self.to)?)
    }
}
