//! Cubic splines with natural or periodic ends, penalized by ∫f″².

use knotwork_constraints::{Constraints, null_space};
use knotwork_core::{BandedRows, Basis};
use nalgebra::DVector;

use super::roughness::{Ends, derivative_root};
use super::{PenalizedBasis, constrained_in_coordinates, cyclic_root, local_basis};
use crate::combination::{Combination, banded_product};
use crate::error::{Result, require};
use crate::{BSplines, Beyond, Splines, design, knots};

fn cubics(knots: &[f64]) -> Result<BSplines> {
    knots::check(knots, 3, f64::lt)?;
    let last = knots.len() - 1;
    BSplines::clamped(knots[0]..=knots[last], &knots[1..last], 3)
}

/// Natural cubic splines whose coefficients are their values at the knots: mgcv's `cr`.
pub fn cubic_regression(knots: &[f64]) -> Result<PenalizedBasis<Splines>> {
    let local = local_basis(cubics(knots)?, Beyond::Linear)?;
    let values = design::dense(&local, &[knots])?;
    let transform = constrained_in_coordinates(&Constraints::on(&local).natural(), &values)?;
    let root = banded_product(&derivative_root(local.bsplines(), 2, Ends::Zero)?, &transform);
    PenalizedBasis::new(local, transform, root, knots)
}

/// Periodic cubic splines: mgcv's `cc`. The first and last knots are the ends of the period, and
/// the coefficients are the values at all but the last.
pub fn cyclic_cubic(knots: &[f64]) -> Result<PenalizedBasis<Splines>> {
    let local = local_basis(cubics(knots)?, Beyond::Periodic)?;
    let values = design::dense(&local, &[&knots[..knots.len() - 1]])?;
    let transform = constrained_in_coordinates(&Constraints::on(&local).periodic(2), &values)?;
    let root = banded_product(&derivative_root(local.bsplines(), 2, Ends::Free)?, &transform);
    PenalizedBasis::new(local, transform, cyclic_root(root), knots)
}

/// The natural cubic splines that are zero at both end knots, with a square banded root of ∫f″² on
/// them, in time and memory proportional to the number of knots.
///
/// Together with the straight lines, which are not penalized, they span the smoothing splines.
pub fn smoothing_spline(knots: &[f64]) -> Result<(Splines, BandedRows)> {
    let bsplines = cubics(knots)?;
    let (count, columns) = (knots.len(), knots.len() - 2);
    // The end conditions tie the three outermost B-splines into one function, and leave the rest.
    let mut weights = vec![1.0; bsplines.dimension()];
    weights[1] = end_weight(&knots[..3], knots[0], [1, 2])?;
    weights[count] = end_weight(&knots[count - 3..], knots[count - 1], [3, 2])?;
    (weights[0], weights[count + 1]) = (0.0, 0.0);
    let column = |bspline: usize| bspline.saturating_sub(2).min(columns - 1);

    let mut rows = BandedRows::new(1);
    weights.iter().enumerate().for_each(|(index, &weight)| rows.push(column(index), &[weight]));
    let mut root = BandedRows::new(4);
    for (first, entries) in derivative_root(&bsplines, 2, Ends::Zero)?.iter() {
        let mut row = [0.0; 4];
        for ((index, entry), weight) in (first..).zip(entries).zip(&weights[first..]) {
            row[column(index) - column(first)] += entry * weight;
        }
        root.push(column(first), &row);
    }
    let combination = Combination::Banded { columns, rows };
    Ok((Splines::from_combination(bsplines, combination, Beyond::Linear)?, root))
}

/// The ratio of two B-splines' coefficients, on the three knots at one end, in a function with no
/// value or curvature at that `end`.
fn end_weight(knots: &[f64], end: f64, pair: [usize; 2]) -> Result<f64> {
    let (curvature, _) = Constraints::on(cubics(knots)?).curvature(end, 0.0).matrix();
    let free = null_space(&curvature.select_columns(&pair), &DVector::zeros(1))?.basis;
    require(free.ncols() == 1, || format!("the knots near {end} are too close together"))?;
    Ok(free[0] / free[1])
}
