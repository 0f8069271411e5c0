//! The named kinds of splines.

use std::ops::RangeInclusive;

use knotwork_core::{BandedRows, Basis};
use nalgebra::DMatrix;

use crate::bsplines::check_degree;
use crate::combination::Combination;
use crate::error::Result;
use crate::{BSplines, Beyond, Splines, smooths};

impl Splines {
    /// Natural cubic splines, which go on as straight lines. The first and last knots are the ends
    /// of the domain, and a coefficient is the value at a knot.
    pub fn natural(knots: &[f64]) -> Result<Self> {
        let smooth = smooths::cubic_regression(knots)?;
        smooth.local.combined(&smooth.transform)
    }

    /// Periodic B-splines, one for each span. The first and last knots are the ends of the period.
    pub fn periodic(knots: &[f64], degree: usize) -> Result<Self> {
        let smooth = smooths::cyclic_p_splines(knots, degree, 0)?;
        smooth.local.combined(&smooth.transform)
    }

    /// M-splines: B-splines scaled so that each integrates to 1 over the domain (Ramsay 1988).
    pub fn m_splines(domain: RangeInclusive<f64>, inner: &[f64], degree: usize) -> Result<Self> {
        let bsplines = BSplines::clamped(domain, inner, degree)?;
        let mut rows = BandedRows::new(1);
        for (index, knots) in bsplines.knots().windows(degree + 2).enumerate() {
            rows.push(index, &[(degree + 1) as f64 / (knots[degree + 1] - knots[0])]);
        }
        let combination = Combination::Banded { columns: bsplines.dimension(), rows };
        Self::from_combination(bsplines, combination, Beyond::Polynomial)
    }

    /// I-splines: the integrals of the M-splines of this degree. Each rises from 0 to 1 over the
    /// domain and is constant outside, so coefficients that are not negative give a rising curve.
    pub fn i_splines(domain: RangeInclusive<f64>, inner: &[f64], degree: usize) -> Result<Self> {
        check_degree(degree)?;
        let bsplines = BSplines::clamped(domain, inner, degree + 1)?;
        let local = smooths::local_basis(bsplines, Beyond::Constant)?;
        let size = local.dimension();
        local.combined(&DMatrix::from_fn(size, size - 1, |row, column| f64::from(row > column)))
    }
}
