//! The `knotwork` command: fits additive models to files, and predicts from them.

mod commands;
mod console;
mod failure;
mod input;
mod interruption;
mod output;
mod panics;

use std::process::ExitCode;

use clap::Parser;

use commands::Cli;
use console::Console;
use failure::Failure;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new();
    let outcome = panics::catch(|| cli.run(&console));
    console.end_progress();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) if failure.is_closed_pipe() => ExitCode::SUCCESS,
        Err(failure) => {
            // The model's own note has said so already.
            if !matches!(failure, Failure::NotConverged) {
                console.error(&failure);
            }
            ExitCode::from(failure.status())
        }
    }
}
