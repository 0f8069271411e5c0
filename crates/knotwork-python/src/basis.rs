//! A basis on NumPy arrays.

use knotwork::basis::{Design, Function, knots};
use knotwork::nalgebra::DMatrix;
use knotwork::plot;
use knotwork::solve::BasisLeastSquares;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{Matrix, Vector, slice, slices, to_numpy};
use crate::curve::Curve;
use crate::failure::{Failure, Result};
use crate::least_squares::Fit;
use crate::pictures::Figure;
use crate::recipe::{Built, Recipe, side};
use crate::running::briefly;

type Numbers<'py> = PyReadonlyArray1<'py, f64>;
type Indices<'py> = Bound<'py, PyArray1<usize>>;

/// Functions of one or more inputs.
#[pyclass(frozen, module = "knotwork._native")]
pub struct Basis(Built);

fn length(inputs: &[&[f64]]) -> usize {
    inputs.first().map_or(0, |input| input.len())
}

impl Basis {
    /// The function that has all its coefficients zero, unless it is zero itself.
    fn offset(&self, inputs: &[&[f64]]) -> Result<Option<Vec<f64>>> {
        let Some(shifted) = self.0.shifted() else { return Ok(None) };
        Ok(Some(Function::new(shifted.parent(), shifted.particular())?.values(inputs)?))
    }

    fn check_one_input(&self) -> Result<()> {
        match self.0.basis.inputs() {
            1 => Ok(()),
            inputs => Err(Failure::usage(format!("this needs a basis of one input, not {inputs}"))),
        }
    }
}

#[pymethods]
impl Basis {
    #[new]
    fn new(py: Python<'_>, recipe: &str) -> Result<Self> {
        let recipe: Recipe = serde_json::from_str(recipe)
            .map_err(|error| Failure::usage(format!("the basis cannot be built: {error}")))?;
        briefly(py, 0, || recipe.build().map(Self))
    }

    fn dimension(&self) -> usize {
        self.0.basis.dimension()
    }

    fn inputs(&self) -> usize {
        self.0.basis.inputs()
    }

    fn domain(&self) -> Option<(f64, f64)> {
        self.0.basis.domain().map(|domain| domain.into_inner())
    }

    fn design<'py>(&self, py: Python<'py>, inputs: Vec<Numbers<'py>>) -> Result<Matrix<'py>> {
        let inputs = slices(&inputs)?;
        to_numpy(py, briefly(py, length(&inputs), || Ok(self.0.basis.design_of(&inputs)?))?)
    }

    /// The values, their columns and the rows' starts.
    fn sparse_design<'py>(
        &self,
        py: Python<'py>,
        inputs: Vec<Numbers<'py>>,
    ) -> Result<(Vector<'py>, Indices<'py>, Indices<'py>)> {
        let inputs = slices(&inputs)?;
        let matrix =
            briefly(py, length(&inputs), || Ok(self.0.basis.sparse_design_of(&inputs)?))?;
        let (starts, columns, values) = matrix.disassemble();
        let indices = |indices| PyArray1::from_vec(py, indices);
        Ok((PyArray1::from_vec(py, values), indices(columns), indices(starts)))
    }

    fn derivatives<'py>(
        &self,
        py: Python<'py>,
        x: Numbers<'py>,
        order: usize,
        from_left: bool,
    ) -> Result<Matrix<'py>> {
        self.check_one_input()?;
        let x = slice(&x)?;
        let mut by_point = DMatrix::zeros(self.dimension(), x.len());
        py.detach(|| {
            for (out, &x) in by_point.as_mut_slice().chunks_mut(self.dimension().max(1)).zip(x) {
                self.0.basis.derivatives(x, order, side(from_left), out);
            }
        });
        to_numpy(py, by_point.transpose())
    }

    fn integrals<'py>(&self, py: Python<'py>, start: f64, end: f64) -> Result<Vector<'py>> {
        self.check_one_input()?;
        let mut integrals = vec![0.0; self.dimension()];
        self.0.basis.integrals(start, end, &mut integrals);
        Ok(PyArray1::from_vec(py, integrals))
    }

    fn values<'py>(
        &self,
        py: Python<'py>,
        coefficients: Numbers<'py>,
        inputs: Vec<Numbers<'py>>,
    ) -> Result<Vector<'py>> {
        let (function, inputs) =
            (Function::new(&self.0.basis, slice(&coefficients)?)?, slices(&inputs)?);
        let values = briefly(py, length(&inputs), || {
            let mut values = function.values(&inputs)?;
            let offset = self.offset(&inputs)?.unwrap_or_default();
            values.iter_mut().zip(offset).for_each(|(value, offset)| *value += offset);
            Ok(values)
        })?;
        Ok(PyArray1::from_vec(py, values))
    }

    fn fit(
        &self,
        py: Python<'_>,
        inputs: Vec<Numbers<'_>>,
        response: Numbers<'_>,
        weights: Option<Numbers<'_>>,
    ) -> Result<Fit> {
        let (inputs, response) = (slices(&inputs)?, slice(&response)?);
        let weights = weights.as_ref().map(slice).transpose()?;
        briefly(py, response.len(), || {
            let rest = self.offset(&inputs)?.map(|offset| {
                let mut rest = response.to_vec();
                rest.iter_mut().zip(offset).for_each(|(y, offset)| *y -= offset);
                rest
            });
            let response = rest.as_deref().unwrap_or(response);
            let problem = BasisLeastSquares::new(&self.0.basis, &inputs, response);
            Ok(Fit(weights.into_iter().fold(problem, BasisLeastSquares::weights).solve()?))
        })
    }

    fn curve(&self, coefficients: Numbers<'_>) -> Result<Curve> {
        let function = Function::new(&self.0.basis, slice(&coefficients)?)?;
        let refusal = || Failure::usage("only splines and pieces make a curve; use `values`");
        Ok(Curve(self.0.curve.as_ref().ok_or_else(refusal)?(function.coefficients())))
    }

    /// The null space and the shortest solution of the constraints, on the parent's coefficients.
    fn solutions<'py>(&self, py: Python<'py>) -> Result<(Matrix<'py>, Vector<'py>)> {
        let own =
            self.0.constrained.as_ref().ok_or_else(|| Failure::usage("it has no constraints"))?;
        let particular = PyArray1::from_slice(py, own.particular().as_slice());
        Ok((to_numpy(py, own.null_space().into())?, particular))
    }

    fn plot(&self, ranges: Vec<(f64, f64)>) -> Result<Figure> {
        let ranges: Vec<_> = ranges.into_iter().map(|(low, high)| low..=high).collect();
        Ok(Figure(match ranges.is_empty() {
            true => plot::basis_functions(&self.0.basis)?,
            false => plot::basis_functions_over(&self.0.basis, &ranges)?,
        }))
    }
}

/// Equally spaced quantiles of distinct, sorted values, ends included.
#[pyfunction]
pub fn quantile_knots(sorted: Numbers<'_>, count: usize) -> Result<Vec<f64>> {
    let sorted = slice(&sorted)?;
    match (2..=sorted.len()).contains(&count) {
        true => Ok(knots::quantiles(sorted, count)),
        false => Err(Failure::usage(format!(
            "cannot place {count} knots: give from 2 to the number of distinct values, {}",
            sorted.len()
        ))),
    }
}
