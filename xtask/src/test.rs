//! `cargo xtask test`.

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::manual;
use crate::python::Environment;
use crate::workspace::{Profile, Workspace};

/// One selection for every step, so that cargo builds each dependency once. Building the Python
/// bindings needs Python, so they are left to maturin.
const CRATES: [&str; 3] = ["--workspace", "--exclude", "knotwork-python"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Part {
    Rust,
    Examples,
    Manual,
    Python,
}

pub fn run(workspace: &Workspace, parts: &[Part]) -> Result<()> {
    let shell = &workspace.shell;
    let wanted = |part| parts.is_empty() || parts.contains(&part);
    if wanted(Part::Rust) {
        cmd!(shell, "cargo test {CRATES...} --no-fail-fast").run()?;
    }
    if wanted(Part::Examples) || wanted(Part::Manual) {
        cmd!(shell, "cargo build {CRATES...} --bins --examples").run()?;
    }
    if wanted(Part::Examples) {
        run_examples(workspace)?;
    }
    if wanted(Part::Manual) {
        let binary = Profile::Dev.binary(workspace, "knotwork");
        manual::run_commands(workspace, &manual::pages(workspace)?, &binary)?;
    }
    if wanted(Part::Python) {
        test_python(workspace)?;
    }
    Ok(())
}

fn run_examples(workspace: &Workspace) -> Result<()> {
    let scratch = manual::Scratch::new(workspace)?;
    for example in workspace.package("knotwork-examples")?.targets_of("example") {
        let program = Profile::Dev.binary(workspace, &format!("examples/{}", example.name));
        cmd!(scratch.shell, "{program}").ignore_stdout().run()?;
    }
    Ok(())
}

fn test_python(workspace: &Workspace) -> Result<()> {
    let Some(environment) = Environment::for_development(workspace)? else {
        ensure!(std::env::var_os("CI").is_none(), "CI is set, and the Python tests need python3");
        eprintln!("Skipped the Python tests: there is no python3 that can make a venv.");
        return Ok(());
    };
    environment.command(&workspace.shell, "maturin").arg("develop").run()?;
    environment.command(&workspace.shell, "pytest").run()?;
    Ok(())
}
