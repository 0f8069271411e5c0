//! The names that most programs need: `use knotwork::prelude::*`.

pub use knotwork_additive::{Expansion, Gam, Method, Shape, Smooth, SmoothBasis};
pub use knotwork_basis::prelude::*;
pub use knotwork_basis::{BSplines, Curve, Fourier, PiecewisePolynomial, Splines};
pub use knotwork_constraints::Constraints;
pub use knotwork_core::{Column, Family, Source, Table};
pub use knotwork_family::{
    Beta, Binomial, Gamma, Gaussian, InverseGaussian, Multinomial, NegativeBinomial, Poisson,
    QuasiBinomial, QuasiPoisson, ScaledT, Tweedie,
};
pub use knotwork_inference::{
    Effect, EffectOptions, Interval, Predict, PredictOptions, PredictType, Summary,
};
pub use knotwork_model::Model;
pub use knotwork_solve::{LeastSquares, least_squares};

#[cfg(feature = "data")]
pub use crate::data::{Data, ReadOptions};
