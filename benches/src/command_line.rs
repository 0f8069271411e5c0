//! Times the command line as a whole process.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::clock;

/// One call of the command line.
pub struct Call {
    pub binary: PathBuf,
    pub arguments: Vec<OsString>,
}

impl Call {
    pub fn run(&self) -> Result<()> {
        finish(Command::new(&self.binary).args(&self.arguments)).map(drop)
    }

    pub fn time(&self, budget: f64) -> Result<f64> {
        clock::best_of(budget, || self.run())
    }

    /// The peak resident bytes of one more run, if GNU time is installed.
    ///
    /// Asking the kernel directly would not do: a child's peak starts from its parent's.
    pub fn peak_memory(&self) -> Option<Result<u64>> {
        let timer = || Command::new("time");
        finish(timer().args(["--format=%M", "true"])).ok()?;
        let messages = finish(timer().arg("--format=%M").arg(&self.binary).args(&self.arguments));
        Some(messages.and_then(|messages| {
            Ok(1024 * messages.lines().last().context("no figure from time")?.parse::<u64>()?)
        }))
    }
}

/// Runs a command, and returns its messages.
fn finish(command: &mut Command) -> Result<String> {
    let output = command.stdout(Stdio::null()).output()?;
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    ensure!(output.status.success(), "{}: {}", output.status, messages.trim());
    Ok(messages)
}
