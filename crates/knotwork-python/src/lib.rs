//! The native module of the Python package, `knotwork._native`.
//!
//! Its types are in `python/knotwork/_native.pyi`. The Python layer turns frames into columns and
//! back; this one moves columns across without the GIL and calls the `knotwork` crate.

mod arrays;
mod basis;
mod columns;
mod curve;
mod engine;
mod failure;
mod fitting;
mod input;
mod least_squares;
mod model;
mod pictures;
mod recipe;
mod report;
mod results;
mod running;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        basis::{Basis, quantile_knots},
        columns::Stream,
        curve::Curve,
        engine::{fit_on_engine, job_columns, merge_replies, run_job},
        fitting::{Gam, design_matrix},
        input::Input,
        least_squares::{Fit, solve_least_squares},
        model::{Model, compare},
        pictures::Figure,
        report::Report,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::running::remember_process();
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
