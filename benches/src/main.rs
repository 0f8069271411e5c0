//! Times knotwork beside its peers. `cargo xtask bench` builds and runs this.

mod bench;
mod case;
mod clock;
mod command_line;
mod files;
mod interpreter;
mod peers;
mod report;
mod suites;
mod task;

use anyhow::{Result, ensure};
use clap::Parser;
use xtask::BenchOptions;

use crate::bench::Bench;

fn main() -> Result<()> {
    let bench = &mut Bench::new(BenchOptions::parse())?;
    suites::headline::run(bench)?;
    suites::toolkit::run(bench)?;
    suites::wide::run(bench)?;
    suites::scale::run(bench)?;
    ensure!(bench.report.has_rows(), "the filter matches no benchmark");
    Ok(())
}
