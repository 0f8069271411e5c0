//! The commands. Each reads its inputs, calls the library and writes the result.

mod basis;
mod check;
mod compare;
mod completions;
mod effect;
mod export;
mod fit;
mod plot;
mod predict;
mod score;
mod summary;

use clap::{Parser, Subcommand, value_parser};

use crate::console::Console;
use crate::failure::{Failure, Result};

const MAX_THREADS: i64 = 1024;

const AFTER_HELP: &str = r#"Examples:
  knotwork fit co2.csv --formula 'co2 ~ s(time) + s(day, bs="cc", period=366)' --out co2.json
  knotwork predict co2.json co2.csv --interval prediction --keep date
  knotwork plot co2.json --data co2.csv --out co2.html

Exit status:
  0 done; 1 bad data or file; 2 bad usage or formula; 3 fitted and saved, but not converged"#;

/// Regression with splines and generalized additive models
#[derive(Parser)]
#[command(name = "knotwork", version, max_term_width = 100, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The number of threads, which does not change the result [default: one per core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    #[arg(value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Fit a model and print its summary
    Fit(fit::Fit),
    /// Print a saved model's summary
    Summary(summary::Summarize),
    /// Predict each row of the data, as CSV
    Predict(predict::Predictions),
    /// Write one term's curve with its band, as CSV
    Effect(effect::TermEffect),
    /// Measure how well a model predicts held-out data
    Score(score::Scoring),
    /// Check basis sizes, concurvity and residuals
    Check(check::Check),
    /// Refit a model without each term in turn
    Drop1(compare::Drop1),
    /// Compare models of the same rows by AIC and likelihood ratio
    Compare(compare::Compare),
    /// Draw a model's terms as SVG or PNG, or write an HTML report
    Plot(plot::Plot),
    /// Write a model as polynomial pieces, SQL, a spreadsheet formula or Rust
    Export(export::Export),
    /// Write a formula's design matrix, as CSV
    Basis(basis::Basis),
    /// Write a shell's completion script
    Completions(completions::Completions),
}

impl Cli {
    pub fn run(self, console: &Console) -> Result {
        // As one of the pool's threads, this one shares work without waiting to be woken again.
        let pool = rayon::ThreadPoolBuilder::new().use_current_thread();
        let pool = pool.num_threads(self.threads.map_or(0, usize::from));
        pool.build_global().map_err(Failure::Threads)?;
        match self.command {
            Command::Fit(command) => command.run(console),
            Command::Summary(command) => command.run(console),
            Command::Predict(command) => command.run(console),
            Command::Effect(command) => command.run(console),
            Command::Score(command) => command.run(console),
            Command::Check(command) => command.run(console),
            Command::Drop1(command) => command.run(console),
            Command::Compare(command) => command.run(console),
            Command::Plot(command) => command.run(console),
            Command::Export(command) => command.run(console),
            Command::Basis(command) => command.run(console),
            Command::Completions(command) => command.run(console),
        }
    }
}
