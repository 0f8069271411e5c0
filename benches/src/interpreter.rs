//! A long-lived R or Python process that times what it is asked to.
//!
//! The script first prints the engines that it has, separated by tabs. A request is a line of
//! `key=value` fields, separated by tabs. The script answers `ready` once it has loaded the data,
//! and then the best time in seconds. In place of either it may answer `skipped` or `failed REASON`.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::clock::MOST_RUNS;

/// The seconds allowed for starting and for loading data.
const LOADING: f64 = 120.0;

pub type Request = Vec<(&'static str, String)>;

/// How long to spend on a request, in seconds.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// On preparing, such as fitting the model that is to predict.
    pub preparation: f64,
    /// On one run.
    pub cutoff: f64,
    /// On repeating it.
    pub budget: f64,
}

pub struct Interpreter {
    program: PathBuf,
    script: PathBuf,
    engines: Vec<String>,
    process: Option<Process>,
}

impl Interpreter {
    /// Starts one of the scripts in `benches/peers`.
    pub fn start(program: &Path, script: &str) -> Result<Self> {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(script);
        let (process, engines) = Process::start(program, &script)?;
        Ok(Self { program: program.to_owned(), script, engines, process: Some(process) })
    }

    pub fn has(&self, engine: &str) -> bool {
        self.engines.iter().any(|name| name == engine)
    }

    /// The best time, or none if the engine cannot do the task or is past the cutoff.
    pub fn time(&mut self, request: &Request, allowance: Allowance) -> Result<Option<f64>> {
        let Allowance { preparation, cutoff, budget } = allowance;
        // A process that is not put back is dropped, which stops it.
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.program, &self.script)?.0,
        };
        for (key, value) in request {
            write!(process.requests, "{key}={value}\t")?;
        }
        let limits = format!("preparation={preparation}\tcutoff={cutoff}\tbudget={budget}");
        writeln!(process.requests, "{limits}\truns={MOST_RUNS}")?;

        let mut answer = process.answer(LOADING + preparation)?;
        if answer.as_deref() == Some("ready") {
            // The last run may start at the end of the budget. The spare second saves restarts.
            answer = process.answer(budget + cutoff + 1.0)?;
        }
        let Some(answer) = answer else { return Ok(None) };
        self.process = Some(process);
        match answer.strip_prefix("failed ") {
            Some(reason) => bail!("{reason}"),
            None if answer == "skipped" => Ok(None),
            None => Ok(Some(answer.parse().with_context(|| format!("it answered `{answer}`"))?)),
        }
    }
}

struct Process {
    child: Child,
    requests: ChildStdin,
    answers: Receiver<String>,
}

impl Process {
    /// Returns the script's engines too.
    fn start(program: &Path, script: &Path) -> Result<(Self, Vec<String>)> {
        let mut command = Command::new(program);
        // OpenBLAS is fastest when left to choose its own kernels.
        command.arg(script).env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        // Errors come back as answers. The rest is thousands of warnings from OpenBLAS.
        command.stderr(Stdio::null());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (requests, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let (sender, answers) = channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        let process = Self { child, requests, answers };
        let engines = process.answer(LOADING).ok().flatten();
        let engines =
            engines.with_context(|| format!("run it on {} to see why", script.display()))?;
        Ok((process, engines.split('\t').map(str::to_owned).collect()))
    }

    /// The next line, if it comes in time.
    fn answer(&self, seconds: f64) -> Result<Option<String>> {
        match self.answers.recv_timeout(Duration::from_secs_f64(seconds)) {
            Ok(line) => Ok(Some(line)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => bail!("the process ended"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only if it has already ended.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
