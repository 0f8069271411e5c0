//! `cargo bench`: the parts of a fit one by one, and then whole fits.

mod bases;
mod models;
mod pass;
mod solvers;

use anyhow::Result;
use criterion::Criterion;

/// The rows of a large benchmark. An unoptimised build only checks that the benchmarks run.
const ROWS: usize = if cfg!(debug_assertions) { 2_000 } else { 1_000_000 };

fn main() -> Result<()> {
    let criterion = &mut Criterion::default().sample_size(20).configure_from_args();
    pass::bench(criterion)?;
    solvers::bench(criterion)?;
    bases::bench(criterion)?;
    models::bench_prediction(criterion)?;
    models::bench_fits(criterion)?;
    criterion.final_summary();
    Ok(())
}
