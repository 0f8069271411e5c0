//! What the suites share.

use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};
use knotwork_benches::Sample;
use xtask::{BINARY_VARIABLE, BenchOptions};

use crate::case::Case;
use crate::command_line::Call;
use crate::files::Files;
use crate::interpreter::Allowance;
use crate::peers::Peers;
use crate::report::{self, Report};

pub struct Bench {
    pub options: BenchOptions,
    pub peers: Peers,
    pub report: Report,
    binary: PathBuf,
    /// The last sample, which neighbouring cases often share.
    files: Option<Rc<Files>>,
}

impl Bench {
    pub fn new(options: BenchOptions) -> Result<Self> {
        let binary = std::env::var_os(BINARY_VARIABLE).context("run `cargo xtask bench`")?.into();
        let peers = Peers::start(&options);
        Ok(Self { options, peers, report: Report::default(), binary, files: None })
    }

    pub fn wants(&self, suite: &str, name: &str) -> bool {
        match self.options.filter.as_deref().unwrap_or_default() {
            filter @ ("headline" | "toolkit" | "wide" | "scale") => filter == suite,
            filter => format!("{suite}/{name}").contains(filter),
        }
    }

    /// The numbers of rows that were asked for, or else the suite's own.
    pub fn rows(&self, own: &[usize]) -> Vec<usize> {
        if self.options.rows.is_empty() { own } else { &self.options.rows }.to_vec()
    }

    /// The time for a peer, given the suite's own limit on one run and its budget for repeats.
    pub fn allowance(&self, limit: u32, budget: f64) -> Allowance {
        let limit = f64::from(self.options.limit.unwrap_or(limit));
        let budget = if self.options.debug { 0.0 } else { budget };
        Allowance { preparation: limit, cutoff: limit, budget }
    }

    pub fn files(&mut self, sample: Sample) -> Result<Rc<Files>> {
        let sample = Sample { seed: self.options.seed, ..sample };
        let files = match self.files.take().filter(|files| files.sample == sample) {
            Some(files) => files,
            None => Rc::new(Files::new(sample)?),
        };
        Ok(self.files.insert(files).clone())
    }

    pub fn call(&self, arguments: Vec<OsString>) -> Call {
        Call { binary: self.binary.clone(), arguments }
    }

    /// Starts a table for [`compare`](Self::compare).
    pub fn start_comparison(&mut self, title: &str) {
        let columns = ["Case", "Fastest peer", "Rust", "Command line", "Python", "Peak memory"];
        self.report.start_table(title, &columns);
    }

    /// Prints a row that times a case through each front, beside its fastest peer.
    pub fn compare(&mut self, case: &Case, allowance: Allowance) -> Result<()> {
        let (files, budget) = (&self.files(case.sample)?, allowance.budget);
        let peer =
            self.peers.fastest(case.peers, &case.request(&case.peer_formula), files, allowance);
        let peer = peer.as_ref();

        let rust = case.time_in_rust(&files.table, budget);
        let fit = self.call(case.fit_arguments(&files.parquet()?, &files.path("model.json")));
        let prepared = if case.task.needs_model() { fit.run() } else { Ok(()) };
        let call = self.call(case.arguments(files)?);
        let process = prepared.and_then(|()| call.time(budget));
        let memory = process.is_ok().then(|| call.peak_memory()).flatten();
        let python = self.peers.package(&case.request(&case.formula), files, budget);
        self.report.row(&[
            case.name.clone(),
            report::winner(peer),
            report::against(Some(rust), peer),
            report::against(Some(process), peer),
            report::against(python, peer),
            report::cell(memory, report::size),
        ]);
        Ok(())
    }
}
