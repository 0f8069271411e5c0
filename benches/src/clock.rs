//! The one rule of timing: the best of several runs.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;

/// The most runs of anything. The peers' scripts get it in each request.
pub const MOST_RUNS: usize = 200;

/// The seconds of the fastest run, from as many as start within `budget` seconds.
pub fn best_of<T>(budget: f64, mut run: impl FnMut() -> Result<T>) -> Result<f64> {
    let (first_start, mut best) = (Instant::now(), f64::INFINITY);
    for _ in 0..MOST_RUNS {
        let start = Instant::now();
        let _output = black_box(run()?);
        best = best.min(start.elapsed().as_secs_f64());
        if first_start.elapsed().as_secs_f64() > budget {
            break;
        }
    }
    Ok(best)
}
