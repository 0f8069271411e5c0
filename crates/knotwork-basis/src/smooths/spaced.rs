//! Penalized B-splines whose knots go on beyond the domain.

use knotwork_constraints::Constraints;
use knotwork_core::Basis;
use nalgebra::DMatrix;

use super::roughness::{Ends, derivative_root};
use super::{PenalizedBasis, constrained_in_coordinates, cyclic_root, local_basis};
use crate::bsplines::check_degree;
use crate::error::{Result, at_least, at_most};
use crate::{BSplines, Beyond, Splines, knots};

/// B-splines on breaks that go on outwards: around the period, or else by the end spacings.
fn extended(breaks: &[f64], degree: usize, beyond: Beyond) -> Result<Splines> {
    check_degree(degree)?;
    knots::check(breaks, 2, f64::le)?;
    let spans = breaks.len() - 1;
    let (low, high) = (breaks[0], breaks[spans]);
    knots::enclosed(&(low..=high), &breaks[1..spans])?;
    let cycle = if beyond == Beyond::Periodic { spans } else { 1 };
    let outward = |steps: usize| {
        let (turns, rest) = ((steps / cycle) as f64, steps % cycle);
        let down = turns * (breaks[cycle] - low) + (breaks[cycle] - breaks[cycle - rest]);
        let up = turns * (high - breaks[spans - cycle]) + (breaks[rest] - low);
        (low - down, high + up)
    };
    let (mut below, above): (Vec<f64>, Vec<f64>) = (1..=degree).map(outward).unzip();
    below.reverse();
    local_basis(BSplines::new([&below, breaks, &above].concat(), degree)?, beyond)
}

/// Differences of an order between neighbouring coefficients. Rows wrap around past the last one.
fn differences(rows: usize, columns: usize, order: usize) -> Result<DMatrix<f64>> {
    at_most("order of the differences", order, 20)?;
    at_least("functions for differences of this order", columns, order + 1)?;
    let mut matrix = DMatrix::zeros(rows, columns);
    let mut weight = 1.0;
    for step in 0..=order {
        (0..rows).for_each(|row| matrix[(row, (row + step) % columns)] = weight);
        weight = -weight * (order - step) as f64 / (step + 1) as f64;
    }
    Ok(matrix)
}

/// B-splines penalized by differences of their coefficients (Eilers and Marx 1996): mgcv's `ps`.
///
/// `knots` run from one end of the domain to the other.
pub fn p_splines(
    knots: &[f64],
    degree: usize,
    difference_order: usize,
) -> Result<PenalizedBasis<Splines>> {
    let local = extended(knots, degree, Beyond::Linear)?;
    let size = local.dimension();
    let root = differences(size.saturating_sub(difference_order), size, difference_order)?;
    PenalizedBasis::untransformed(local, root, knots)
}

/// B-splines penalized by the integral of a squared derivative: mgcv's `bs`.
///
/// `knots` run from one end of the domain to the other. Inner ones may repeat, and the jumps that
/// this allows are not penalized.
pub fn penalized_b_splines(
    knots: &[f64],
    degree: usize,
    derivative_order: usize,
) -> Result<PenalizedBasis<Splines>> {
    let local = extended(knots, degree, Beyond::Linear)?;
    let root = derivative_root(local.bsplines(), derivative_order, Ends::Free)?;
    let root = root.to_dense(local.dimension());
    PenalizedBasis::untransformed(local, root, knots)
}

/// Periodic B-splines, one per span, penalized by differences around the period: mgcv's `cp`.
///
/// `knots` run from one end of the period to the other.
pub fn cyclic_p_splines(
    knots: &[f64],
    degree: usize,
    difference_order: usize,
) -> Result<PenalizedBasis<Splines>> {
    let local = extended(knots, degree, Beyond::Periodic)?;
    let spans = knots.len() - 1;
    let free = Constraints::on(&local);
    let joined = if degree == 0 { free } else { free.periodic(degree - 1) };
    // The middle coefficients determine the others best.
    let chosen = |row: usize, column: usize| f64::from(column == row + degree / 2);
    let coefficients = DMatrix::from_fn(spans, local.dimension(), chosen);
    let transform = constrained_in_coordinates(&joined, &coefficients)?;
    let root = differences(spans, spans, difference_order)?;
    let root = if difference_order == 0 { root } else { cyclic_root(root) };
    PenalizedBasis::new(local, transform, root, knots)
}
