//! The bases against slow oracles, finite differences and R's output.

mod calculus;
mod curves;
mod refusals;
mod smooths;
mod spaces;

use proptest::test_runner::{Config, RngSeed};

/// Evenly scattered points of (0, 1): the fractional parts of the multiples of a step.
fn scattered(count: usize, step: f64) -> Vec<f64> {
    (1..=count).map(|index| index as f64 * step % 1.0).collect()
}

const GOLDEN: f64 = 0.6180339887;

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

fn seeded() -> Config {
    Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Each difference is within the tolerance, relative to the wanted value where that exceeds 1.
#[track_caller]
fn assert_close(got: &[f64], want: &[f64], tolerance: f64) {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs().max(1.0);
    assert!(got.len() == want.len() && got.iter().zip(want).all(is_close), "{got:?}\n{want:?}");
}
