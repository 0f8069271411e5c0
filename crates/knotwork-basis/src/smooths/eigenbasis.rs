//! The truncation that turns a thin plate spline into a regression spline (Wood 2003).

use knotwork_constraints::null_space;
use knotwork_dense::{Eigen, cross_product, leading_eigenpairs};
use nalgebra::{DMatrix, DVector, DVectorView, DVectorViewMut};

use crate::error::{Result, at_least, require};

/// The k leading eigenpairs (U, Λ) of the radial matrix E, and a null space Z of PᵀU.
pub(super) struct Eigenbasis {
    pub pairs: Eigen,
    pub free: DMatrix<f64>,
}

impl Eigenbasis {
    /// Takes the unpenalized `polynomials` P at the points, and the product with E.
    pub fn new(
        polynomials: &DMatrix<f64>,
        k: usize,
        multiply: &dyn Fn(&[f64], &mut [f64]),
    ) -> Result<Self> {
        let (points, unpenalized) = polynomials.shape();
        at_least("functions (k)", k, unpenalized + 1)?;
        at_least("distinct points", points, k)?;
        let pairs = graded_eigenpairs(points, k, multiply)?;
        let moments = cross_product(polynomials, &pairs.vectors);
        let free = null_space(&moments, &DVector::zeros(unpenalized))?.basis;
        require(free.ncols() + unpenalized == k, || {
            "the points do not determine the smooth's unpenalized polynomial; \
             are its inputs collinear?"
                .into()
        })?;
        Ok(Self { pairs, free })
    }
}

/// Leading eigenpairs whose values may span far more than sixteen digits, as with a far outlier.
///
/// One search resolves only values near the largest. Those are projected out before and after
/// each product of the next search, which leaves ε² of them in place of ε.
fn graded_eigenpairs(
    size: usize,
    count: usize,
    multiply: &dyn Fn(&[f64], &mut [f64]),
) -> Result<Eigen> {
    const RESOLVED: f64 = 1e-8;
    let (mut values, mut vectors) = (Vec::new(), DMatrix::zeros(size, 0));
    while values.len() < count {
        let project = |vector: &mut [f64]| {
            let mut vector = DVectorViewMut::from_slice(vector, size);
            for _ in 0..2 {
                let parts = vectors.tr_mul(&vector);
                vector.gemv(-1.0, &vectors, &parts, 1.0);
            }
        };
        let deflated = |vector: &[f64], out: &mut [f64]| {
            let mut vector = vector.to_vec();
            project(&mut vector);
            multiply(&vector, out);
            project(out);
        };
        let operator = if values.is_empty() { multiply } else { &deflated };
        let mut found = leading_eigenpairs(size, count - values.len(), operator)?;
        let least = RESOLVED * found.values[0].abs();
        let mut entries = vectors.as_slice().to_vec();
        for (&value, vector) in
            found.values.iter().zip(found.vectors.as_mut_slice().chunks_mut(size))
        {
            if value.abs() >= least {
                if !vectors.is_empty() {
                    project(vector);
                }
                entries.extend(&DVectorView::from_slice(vector, size).normalize());
                values.push(value);
            }
        }
        vectors = DMatrix::from_vec(size, values.len(), entries);
    }
    Ok(Eigen { values: DVector::from_vec(values), vectors })
}
