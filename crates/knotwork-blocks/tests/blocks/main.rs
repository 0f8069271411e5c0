//! Block factors against dense algebra and higher precision.

mod dense_oracle;
mod double_double;
mod problems;
mod refusals;
mod saving;
mod spline;
