//! A piecewise polynomial function on NumPy arrays.

use knotwork::basis;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{Vector, slice};
use crate::failure::Result;
use crate::recipe::side;
use crate::running::briefly;

/// A fitted spline.
#[pyclass(frozen, module = "knotwork._native")]
pub struct Curve(pub basis::Curve);

#[pymethods]
impl Curve {
    fn derivatives<'py>(
        &self,
        py: Python<'py>,
        x: PyReadonlyArray1<'py, f64>,
        order: usize,
        from_left: bool,
    ) -> Result<Vector<'py>> {
        let x = slice(&x)?;
        let values = briefly(py, x.len(), || {
            Ok(match (order, from_left) {
                (0, false) => self.0.values(x),
                _ => x.iter().map(|&x| self.0.derivative(x, order, side(from_left))).collect(),
            })
        })?;
        Ok(PyArray1::from_vec(py, values))
    }

    fn integral(&self, start: f64, end: f64) -> f64 {
        self.0.integral(start, end)
    }

    fn invert(&self, y: f64) -> Option<f64> {
        self.0.invert(y)
    }

    fn domain(&self) -> (f64, f64) {
        self.0.domain().into_inner()
    }

    fn is_periodic(&self) -> bool {
        self.0.is_periodic()
    }

    /// Each polynomial's start, and its coefficients of rising powers about that point.
    ///
    /// The one below the domain starts a domain's length before it.
    fn pieces(&self) -> Vec<(f64, Vec<f64>)> {
        let (low, high) = self.domain();
        let about_start = |piece: basis::Piece| {
            let start = if piece.from.is_finite() { piece.from } else { low - (high - low) };
            (start, basis::Piece { origin: piece.origin - start, ..piece }.in_plain_powers())
        };
        self.0.pieces().into_iter().map(about_start).collect()
    }
}
