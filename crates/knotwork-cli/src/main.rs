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

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let console = Console::new();
    let outcome = panics::catch(|| command.run(&console));
    console.end_progress();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) if failure.is_closed_pipe() => ExitCode::SUCCESS,
        Err(failure) => {
            console.error(&failure);
            ExitCode::from(failure.status())
        }
    }
}
