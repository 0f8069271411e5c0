//! Matrices to and from NumPy.

use knotwork::nalgebra::DMatrix;
use numpy::ndarray::{Array2, ShapeBuilder};
use numpy::{PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::failure::{Failure, Result};

pub type Vector<'py> = Bound<'py, PyArray1<f64>>;
pub type Matrix<'py> = Bound<'py, PyArray2<f64>>;

/// Hands a matrix's memory to NumPy, column after column.
pub fn to_numpy(py: Python<'_>, matrix: DMatrix<f64>) -> Result<Matrix<'_>> {
    let array = Array2::from_shape_vec(matrix.shape().f(), matrix.data.into());
    Ok(PyArray2::from_owned_array(py, array.map_err(Failure::data)?))
}

pub fn from_numpy(array: &PyReadonlyArray2<'_, f64>) -> DMatrix<f64> {
    let array = array.as_array();
    DMatrix::from_iterator(array.nrows(), array.ncols(), array.t().iter().copied())
}

pub fn slice<'a>(array: &'a PyReadonlyArray1<'_, f64>) -> Result<&'a [f64]> {
    Ok(array.as_slice().map_err(PyErr::from)?)
}

pub fn slices<'a>(arrays: &'a [PyReadonlyArray1<'_, f64>]) -> Result<Vec<&'a [f64]>> {
    arrays.iter().map(slice).collect()
}
