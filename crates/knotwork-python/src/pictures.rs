//! Figures, and writing them to files.

use std::io::Write;
use std::path::PathBuf;

use knotwork::model::write_atomically;
use knotwork::plot;
use pyo3::prelude::*;

use crate::failure::{Failure, Result};

/// Panels that are ready to be drawn.
#[pyclass(frozen, module = "knotwork._native")]
pub struct Figure(pub plot::Figure);

#[pymethods]
impl Figure {
    fn to_svg(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_svg())
    }

    fn to_png(&self, py: Python<'_>) -> Result<Vec<u8>> {
        Ok(py.detach(|| self.0.to_png())?)
    }

    /// Writes a file. If that fails, a file that was there stays whole.
    #[staticmethod]
    fn write(path: PathBuf, contents: &[u8]) -> Result<()> {
        write_atomically(&path, |file| file.write_all(contents))
            .map_err(|error| Failure::data(format!("cannot write {}: {error}", path.display())))
    }
}
