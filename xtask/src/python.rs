//! Python environments and the wheel.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

use crate::workspace::{Profile, Workspace};

/// A virtual environment.
pub struct Environment {
    folder: PathBuf,
}

impl Environment {
    /// Makes the environment in a folder, unless it is there.
    pub fn at(shell: &Shell, folder: PathBuf) -> Result<Self> {
        let environment = Self { folder };
        if !environment.program("pip").exists() {
            cmd!(shell, "python3 -m venv").arg(&environment.folder).run()?;
        }
        Ok(environment)
    }

    /// The environment in `target/` with the development tools, if the machine has Python.
    pub fn for_development(workspace: &Workspace) -> Result<Option<Self>> {
        let shell = &workspace.shell;
        // Debian's python3 comes without ensurepip, and then cannot make an environment.
        if cmd!(shell, "python3 -c 'import ensurepip'").quiet().ignore_stderr().run().is_err() {
            return Ok(None);
        }
        let environment = Self::at(shell, workspace.target.join("venv"))?;
        let requirements = "crates/knotwork-python/requirements-dev.txt";
        environment.install(shell).args(["-r", requirements]).run()?;
        Ok(Some(environment))
    }

    /// The same, for chores that cannot do without it.
    pub fn required(workspace: &Workspace) -> Result<Self> {
        Self::for_development(workspace)?.context("this needs a python3 that can make a venv")
    }

    pub fn program(&self, name: &str) -> PathBuf {
        let programs = if cfg!(windows) { "Scripts" } else { "bin" };
        self.folder.join(programs).join(format!("{name}{EXE_SUFFIX}"))
    }

    pub fn command<'a>(&self, shell: &'a Shell, name: &str) -> Cmd<'a> {
        // maturin refuses to choose between a venv and a conda environment.
        let command = shell.cmd(self.program(name)).env_remove("CONDA_PREFIX");
        command.env("VIRTUAL_ENV", &self.folder)
    }

    /// `pip install`, still without its arguments.
    pub fn install<'a>(&self, shell: &'a Shell) -> Cmd<'a> {
        self.command(shell, "pip").args(["install", "--quiet", "--disable-pip-version-check"])
    }

    /// Builds the wheel in a folder, and returns its path.
    pub fn build_wheel(&self, shell: &Shell, profile: Profile, folder: &Path) -> Result<PathBuf> {
        let fresh = tempfile::tempdir()?;
        let build = self.command(shell, "maturin").args(["build", "--profile", profile.name()]);
        build.arg("--out").arg(fresh.path()).run()?;
        let built = shell.read_dir(fresh.path())?.pop().context("maturin built no wheel")?;
        let wheel = shell.create_dir(folder)?.join(built.strip_prefix(fresh.path())?);
        shell.copy_file(&built, &wheel)?;
        Ok(wheel)
    }
}
