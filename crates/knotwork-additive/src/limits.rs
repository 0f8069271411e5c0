//! How large a model may be. Past a limit, a fit is refused before anything large is allocated.

/// The most functions in one term's basis, random effects and `ss` aside.
pub const MAX_BASIS_SIZE: usize = 2_000;
/// The most coefficients of a model, over all its linear predictors, large random effects and one
/// smoothing spline aside.
pub const MAX_COEFFICIENTS: usize = 5_000;
/// The most levels of a factor that is not a random effect.
pub const MAX_LEVELS: usize = 2_000;
/// The most coefficients of one random effect.
pub const MAX_RANDOM_COEFFICIENTS: usize = 5_000_000;
/// The most entries, over all linear predictors, that join sparse coefficients to the others.
pub const MAX_BORDER: usize = 100_000_000;
/// The highest degree of a polynomial or a spline.
pub const MAX_DEGREE: usize = 20;
/// The most inputs of one smooth.
pub const MAX_INPUTS: usize = 8;
/// Knots are placed among at most this many distinct values, chosen by their hashes.
pub const MAX_DISTINCT_VALUES: usize = 1 << 16;
/// The knots of a thin plate basis of several inputs stand for at most this many distinct points,
/// chosen by their hashes.
pub const MAX_DISTINCT_POINTS: usize = 1 << 14;
/// A thin plate basis has at most this many knots.
pub const MAX_THIN_PLATE_POINTS: usize = 2_000;
/// The largest size of a value in the data or in a term's arguments, so that squares stay finite.
pub const MAX_MAGNITUDE: f64 = 1e100;
/// The least size of a variable's largest value, unless all are zero, so that squares do not vanish.
pub const MIN_MAGNITUDE: f64 = 1e-80;
