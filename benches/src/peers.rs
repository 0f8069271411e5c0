//! The programs that knotwork is timed beside, and its own Python package.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xtask::{BenchOptions, PYTHON_VARIABLE};

use crate::files::Files;
use crate::interpreter::{Allowance, Interpreter, Request};

/// The peers for additive models. The one that is never very slow goes first, since the best time
/// so far cuts the others short.
pub const GENERAL: &[&str] = &["bam discrete", "gamrs fREML", "gamrs", "bam", "gam"];

/// The fastest peer.
pub struct Winner {
    pub name: String,
    pub seconds: f64,
}

pub struct Peers {
    r: Option<Interpreter>,
    python: Option<Interpreter>,
    is_racing: bool,
    has_package: bool,
}

impl Peers {
    pub fn start(options: &BenchOptions) -> Self {
        let start = |program: &Path, script| {
            let complain = |error: &_| eprintln!("Going without {}: {error}", program.display());
            Interpreter::start(program, script).inspect_err(complain).ok()
        };
        let is_racing = !options.no_peers;
        let python = std::env::var_os(PYTHON_VARIABLE).map(PathBuf::from);
        Self {
            r: is_racing.then(|| start(&options.rscript, "timer.R")).flatten(),
            python: python.and_then(|python| start(&python, "timer.py")),
            is_racing,
            has_package: !options.no_wheel,
        }
    }

    /// Races those of the engines that are installed.
    pub fn fastest(
        &mut self,
        engines: &[&str],
        request: &Request,
        files: &Files,
        mut allowance: Allowance,
    ) -> Option<Winner> {
        let mut winner: Option<Winner> = None;
        for &engine in if self.is_racing { engines } else { &[] } {
            match self.time(engine, request, files, allowance) {
                Ok(Some(seconds)) if winner.as_ref().is_none_or(|best| seconds < best.seconds) => {
                    // A first run is slower than the best, so a rival gets some room.
                    allowance.cutoff = allowance.cutoff.min(1.5 * seconds + 0.1);
                    winner = Some(Winner { name: engine.to_owned(), seconds });
                }
                Ok(_) => {}
                Err(error) => eprintln!("{engine} failed: {error:#}"),
            }
        }
        winner
    }

    /// Times knotwork's Python package, if it is there.
    pub fn package(
        &mut self,
        request: &Request,
        files: &Files,
        budget: f64,
    ) -> Option<Result<f64>> {
        const PATIENCE: f64 = 3600.0;
        self.python.as_ref().filter(|python| self.has_package && python.has("knotwork"))?;
        let allowance = Allowance { preparation: PATIENCE, cutoff: PATIENCE, budget };
        let time = self.time("knotwork", request, files, allowance);
        Some(time.and_then(|time| time.context("no answer from Python")))
    }

    fn time(
        &mut self,
        engine: &str,
        request: &Request,
        files: &Files,
        allowance: Allowance,
    ) -> Result<Option<f64>> {
        let (interpreter, data) = match (&mut self.r, &mut self.python) {
            (Some(r), _) if r.has(engine) => (r, files.csv()?),
            (_, Some(python)) if python.has(engine) => (python, files.parquet()?),
            _ => return Ok(None),
        };
        let mut request = request.clone();
        request.extend([("engine", engine.to_owned()), ("data", data.display().to_string())]);
        interpreter.time(&request, allowance)
    }
}
