//! Least squares on NumPy arrays.

use knotwork::nalgebra::DVector;
use knotwork::solve::{self, LeastSquares};
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{Matrix, Vector, from_numpy, slice, to_numpy};
use crate::failure::Result;
use crate::running::briefly;

/// A solved least-squares problem.
#[pyclass(frozen, module = "knotwork._native")]
pub struct Fit(pub solve::Fit);

#[pymethods]
impl Fit {
    fn coefficients<'py>(&self, py: Python<'py>) -> Vector<'py> {
        PyArray1::from_slice(py, self.0.coefficients().as_slice())
    }

    fn standard_errors<'py>(&self, py: Python<'py>) -> Vector<'py> {
        PyArray1::from_slice(py, self.0.standard_errors().as_slice())
    }

    fn covariance<'py>(&self, py: Python<'py>) -> Result<Matrix<'py>> {
        to_numpy(py, briefly(py, 0, || Ok(self.0.covariance()))?)
    }

    fn rank(&self) -> usize {
        self.0.rank()
    }

    fn aliased(&self) -> Vec<usize> {
        self.0.aliased().to_vec()
    }

    fn residual_sum_of_squares(&self) -> f64 {
        self.0.residual_sum_of_squares()
    }

    fn edf(&self) -> f64 {
        self.0.effective_degrees_of_freedom()
    }
}

/// The parts of a problem that may be absent.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options<'py> {
    weights: Option<PyReadonlyArray1<'py, f64>>,
    ridge: f64,
    penalty: Option<PyReadonlyArray2<'py, f64>>,
    subject_to: Option<(PyReadonlyArray2<'py, f64>, Vec<f64>)>,
}

/// Minimises a weighted and penalized sum of squares, within inequalities.
#[pyfunction]
pub fn solve_least_squares(
    py: Python<'_>,
    design: PyReadonlyArray2<'_, f64>,
    response: PyReadonlyArray1<'_, f64>,
    options: Options<'_>,
) -> Result<Fit> {
    let (design, penalty) = (from_numpy(&design), options.penalty.as_ref().map(from_numpy));
    let inequalities =
        options.subject_to.map(|(rows, bounds)| (from_numpy(&rows), DVector::from_vec(bounds)));
    let mut problem = LeastSquares::new(&design, slice(&response)?);
    if let Some(weights) = &options.weights {
        problem = problem.weights(slice(weights)?);
    }
    if options.ridge != 0.0 {
        problem = problem.ridge(options.ridge);
    }
    if let Some(penalty) = &penalty {
        problem = problem.penalty(penalty, 1.0);
    }
    if let Some((rows, bounds)) = &inequalities {
        problem = problem.subject_to(rows, bounds);
    }
    briefly(py, design.nrows(), || Ok(Fit(problem.solve()?)))
}
