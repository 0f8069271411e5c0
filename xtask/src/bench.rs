//! `cargo xtask bench`: builds what is to be timed, and hands over to the program in `benches/`.

use std::process::Command;

use anyhow::{Result, ensure};
use xshell::cmd;
use xtask::{BINARY_VARIABLE, BenchOptions, PYTHON_VARIABLE};

use crate::python::Environment;
use crate::workspace::{Profile, Workspace};

pub fn run(workspace: &Workspace, options: &BenchOptions) -> Result<()> {
    let shell = &workspace.shell;
    let profile = if options.debug { Profile::Dev } else { Profile::Release };
    let name = profile.name();
    cmd!(shell, "cargo build --profile {name} -p knotwork-cli -p knotwork-benches").run()?;

    let mut timer = Command::new(profile.binary(workspace, "knotwork-benches"));
    timer.args(std::env::args_os().skip(2));
    timer.env(BINARY_VARIABLE, profile.binary(workspace, "knotwork"));

    let mut python = options.python.clone();
    if !options.no_wheel
        && let Some(environment) = Environment::for_development(workspace)?
    {
        // The package goes in a folder of its own, which leaves the peers' environment as it is.
        let package = workspace.target.join("bench-python");
        shell.remove_path(&package)?;
        let wheel = environment.build_wheel(shell, profile, &workspace.target.join("wheels"))?;
        environment
            .install(shell)
            .args(["--no-deps", "--target"])
            .args([&package, &wheel])
            .run()?;
        timer.env("PYTHONPATH", package);
        python.get_or_insert(environment.program("python"));
    }
    timer.envs(python.map(|python| (PYTHON_VARIABLE, python)));
    ensure!(timer.status()?.success(), "the benchmarks failed");
    Ok(())
}
