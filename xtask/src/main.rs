//! The project's chores. `cargo xtask --help` lists them.

mod bench;
mod edits;
mod installs;
mod lint;
mod manual;
mod markdown;
mod python;
mod readmes;
mod release;
mod test;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use xshell::cmd;
use xtask::BenchOptions;

use crate::workspace::Workspace;

/// The project's chores
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Runs the Rust tests, the examples, the manual's commands and the Python tests
    Test {
        /// The parts to run [default: all]
        parts: Vec<test::Part>,
    },
    /// Runs rustfmt, clippy, rustdoc, ruff and mypy, and checks the toolkit's dependencies
    Lint,
    /// Draws the pictures in docs/images
    Figures,
    /// Writes each crate's README from its front page
    Readmes,
    Bench(BenchOptions),
    Release(release::Options),
    Installs(installs::Options),
}

fn main() -> ExitCode {
    // Returning the error would print a backtrace, where the cause is a command's own output.
    let outcome = run(Chore::parse()).inspect_err(|error| eprintln!("error: {error:#}"));
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(chore: Chore) -> Result<()> {
    let workspace = Workspace::at(&std::env::current_dir()?)?;
    match chore {
        Chore::Test { parts } => test::run(&workspace, &parts),
        Chore::Lint => lint::run(&workspace),
        Chore::Figures => draw_figures(&workspace),
        Chore::Readmes => readmes::write(&workspace),
        Chore::Bench(options) => bench::run(&workspace, &options),
        Chore::Release(options) => release::run(&workspace, &options),
        Chore::Installs(options) => installs::run(&workspace, &options),
    }
}

fn draw_figures(workspace: &Workspace) -> Result<()> {
    let shell = &workspace.shell;
    let folder = shell.create_dir("docs/images")?;
    for example in ["co2", "piecewise_fits"] {
        cmd!(shell, "cargo run --package knotwork-examples --example {example} {folder}").run()?;
    }
    Ok(())
}
