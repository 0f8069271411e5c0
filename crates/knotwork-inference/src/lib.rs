//! Summaries, tests, intervals and diagnostics of fitted additive models.
//!
//! ```
//! use knotwork_additive::Gam;
//! use knotwork_core::Table;
//! use knotwork_inference::{Effect, EffectOptions, Interval, Predict, PredictOptions, Summary};
//!
//! let x: Vec<f64> = (0..100).map(|i| f64::from(i) / 20.0).collect();
//! let y: Vec<f64> = x.iter().map(|x| x.sin() + 0.1 * (997.0 * x).sin()).collect();
//! let data = Table::new().with("x", x)?.with("y", y)?;
//! let model = Gam::formula("y ~ s(x)")?.fit(&data)?;
//!
//! let summary = Summary::new(&model);
//! assert!(summary.smooths[0].test.p_value.is_some_and(|p| p < 1e-6));
//!
//! let options = PredictOptions { interval: Some(Interval::Prediction), ..Default::default() };
//! let predicted = Predict::new(&model, options)?.apply(&data)?;
//! assert_eq!(predicted.table.names(), ["fit", "lower", "upper"]);
//!
//! let options = EffectOptions { derivative: 1, simultaneous: true, ..Default::default() };
//! let slope = Effect::new(&model, "s(x)", options)?.on_grid()?;
//! assert_eq!(slope.names(), ["x", "fit", "se", "lower", "upper"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Question | Answer |
//! |---|---|
//! | What did the fit find? | [`Summary`], [`coefficients`], [`vcov`], [`posterior_draws`] |
//! | What does it say of new rows? | [`Predict`] |
//! | What does one term look like? | [`Effect`], [`FittedRows`] |
//! | Which model is better? | [`compare`], [`drop1`], [`score`], [`cross_validate`] |
//! | Does it suit the data? | [`check`] |
//!
//! Whatever takes a [`Source`](knotwork_core::Source) reads it a part at a time, and gives the same
//! bits for any number of threads. [`Filtered`] keeps the rows of one that meet a [`Condition`].

mod check;
mod compare;
mod deletion;
mod effect;
mod error;
mod frames;
mod observed;
mod posterior;
mod predict;
mod sample;
mod scales;
mod score;
mod subset;
mod summary;
mod tails;
mod text;

pub use check::{
    Autocorrelation, BasisCheck, Check, CheckOptions, Concurvity, ResidualSummary, Verdict, check,
};
pub use compare::{Compared, Comparison, RatioTest, compare};
pub use deletion::{Deletion, Deletions, drop1};
pub use effect::{Effect, EffectOptions};
pub use error::InferenceError;
pub use observed::observed_columns;
pub use posterior::{coefficients, posterior_draws, vcov};
pub use predict::{Interval, Predict, PredictOptions, PredictType, Predicted};
pub use sample::FittedRows;
pub use score::{Folds, Group, Measures, Score, ScoreOptions, cross_validate, score};
pub use subset::{Condition, Filtered};
pub use summary::{
    Coefficient, FamilyParameter, SmoothSummary, Summary, TermSummary, Test, VarianceComponent,
};
