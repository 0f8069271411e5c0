//! One file for each family.

mod beta;
mod binomial;
mod gamma;
mod gaussian;
mod inverse_gaussian;
mod multinomial;
mod negative_binomial;
mod poisson;
mod quasi;
mod scaled_t;
mod tweedie;

pub use beta::Beta;
pub use binomial::Binomial;
pub use gamma::Gamma;
pub use gaussian::Gaussian;
pub use inverse_gaussian::InverseGaussian;
pub use multinomial::Multinomial;
pub use negative_binomial::NegativeBinomial;
pub use poisson::Poisson;
pub use quasi::{QuasiBinomial, QuasiPoisson};
pub use scaled_t::ScaledT;
pub use tweedie::Tweedie;
