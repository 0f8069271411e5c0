//! Tests of the whole fit, from a formula and a table to predictions.

mod constraints;
mod data;
mod fitting;
mod fixtures;
mod hard_data;
mod invariance;
mod mgcv;
mod options;
mod refusals;
mod routes;
mod shapes;
mod typed;
