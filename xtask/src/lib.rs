//! What `cargo xtask bench` shares with the program that it builds and runs.

use std::path::PathBuf;

/// The variable that gives that program the path of the command line's binary.
pub const BINARY_VARIABLE: &str = "KNOTWORK_BINARY";

/// The variable that gives it a Python interpreter, if there is one.
pub const PYTHON_VARIABLE: &str = "KNOTWORK_PYTHON";

/// Times knotwork beside the peers that are installed, and prints Markdown tables
#[derive(Debug, clap::Parser)]
pub struct BenchOptions {
    /// A suite (headline, toolkit, wide, scale), or any part of a row's SUITE/NAME [default: all]
    pub filter: Option<String>,
    /// A Python with pandas and pyarrow, and the peers scipy and gamrs [default: the tests' own]
    #[arg(long, value_name = "PATH")]
    pub python: Option<PathBuf>,
    /// An Rscript with mgcv and data.table
    #[arg(long, value_name = "PATH", default_value = "Rscript")]
    pub rscript: PathBuf,
    /// Numbers of rows, in place of each suite's own
    #[arg(long, value_delimiter = ',', num_args = 1..)]
    pub rows: Vec<usize>,
    /// The seed of the simulated data
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// The time allowed to one run of a peer [default: 90; in `wide`, 5 up to 20,000 rows]
    #[arg(long, value_name = "SECONDS")]
    pub limit: Option<u32>,
    /// Time knotwork alone
    #[arg(long)]
    pub no_peers: bool,
    /// Neither build nor time knotwork's Python package
    #[arg(long)]
    pub no_wheel: bool,
    /// Build without optimisation, to try the benchmarks themselves
    #[arg(long)]
    pub debug: bool,
}
