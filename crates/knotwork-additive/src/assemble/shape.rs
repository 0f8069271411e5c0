//! Shapes as linear inequalities.
//!
//! A polynomial is not negative on an interval if none of its Bernstein coefficients there is. So
//! a shape is a sign on the Bernstein coefficients of one derivative, on every piece, and holds at
//! every x. Each span is cut into a few pieces, which makes the condition nearly necessary too.

use knotwork_basis::{Side, Splines};
use knotwork_core::Basis;
use knotwork_solve::likelihood::Inequalities;
use knotwork_solve::{SolveError, minimise_quadratic};
use nalgebra::{DMatrix, DVector};

use super::diagonal::Diagonal;
use super::equalities::without_cancelled_rows;
use crate::error::{InTerm, Result};
use crate::spec::SmoothSpec;
use crate::{GamError, Shape};

/// Spans are cut until there are about this many pieces, but into no more than eight each.
const PIECES: usize = 64;

/// A row on the local coefficients, and its lower bound.
type Bound = (DVector<f64>, f64);

/// The inequalities on a smooth's coefficients, or an error if nothing can meet them.
pub(super) fn inequalities(
    spec: &SmoothSpec,
    splines: &Splines,
    basis: &Diagonal,
) -> Result<Inequalities> {
    let bounds: Vec<Bound> =
        spec.shapes.iter().flat_map(|&shape| bounds(splines, shape, spec.min_slope)).collect();
    let local =
        DMatrix::from_fn(bounds.len(), splines.dimension(), |row, column| bounds[row].0[column]);
    let rows = without_cancelled_rows(&local, &basis.transform);
    let shift =
        DVector::from_column_slice(&basis.shift).resize_vertically(splines.dimension(), 0.0);

    let clash = || {
        let shapes: Vec<String> = spec.shapes.iter().map(Shape::to_string).collect();
        let mut rules: Vec<String> = spec.constraints.iter().map(ToString::to_string).collect();
        rules.extend((spec.min_slope > 0.0).then(|| format!("min_slope={}", spec.min_slope)));
        rules.extend(spec.pin.iter().map(|pin| format!("pc={}", pin[0])));
        let (shapes, rules) = (shapes.join(" and "), rules.join(", "));
        let advice = "they contradict each other, or need more knots";
        GamError::term(&spec.label, format!("cannot be {shapes} and meet {rules}: {advice}"))
    };
    let (mut kept, mut least) = (Vec::new(), Vec::new());
    for (index, (row, bound)) in bounds.iter().enumerate() {
        let remaining = bound - row.dot(&shift);
        if rows.row(index).amax() > 0.0 {
            kept.push(index);
            least.push(remaining);
        } else if remaining > 1e-9 * (bound.abs() + row.norm() * shift.amax()) {
            return Err(clash());
        }
    }
    let held = Inequalities { rows: rows.select_rows(&kept), bounds: DVector::from_vec(least) };
    if held.bounds.iter().all(|&bound| bound <= 0.0) {
        return Ok(held);
    }
    let size = basis.size();
    match minimise_quadratic(
        &DMatrix::identity(size, size),
        &DVector::zeros(size),
        &held.rows,
        &held.bounds,
    ) {
        Err(SolveError::Infeasible { .. }) => Err(clash()),
        other => other.map(|_| held).in_term(&spec.label),
    }
}

pub(super) fn derivatives(basis: &dyn Basis, x: f64, order: usize, side: Side) -> DVector<f64> {
    let mut row = DVector::zeros(basis.dimension());
    basis.derivatives(x, order, side, row.as_mut_slice());
    row
}

/// The change of a derivative across a knot.
pub(super) fn jump(basis: &dyn Basis, x: f64, order: usize) -> DVector<f64> {
    derivatives(basis, x, order, Side::Right) - derivatives(basis, x, order, Side::Left)
}

/// The highest derivative that is continuous at a break.
pub(super) fn continuity(splines: &Splines, x: f64) -> isize {
    let bsplines = splines.bsplines();
    bsplines.degree() as isize - bsplines.knots().iter().filter(|&&knot| knot == x).count() as isize
}

fn bounds(splines: &Splines, shape: Shape, min_slope: f64) -> Vec<Bound> {
    let (order, sign, least) = match shape {
        Shape::Positive => (0, 1.0, 0.0),
        Shape::Increasing => (1, 1.0, min_slope),
        Shape::Decreasing => (1, -1.0, min_slope),
        Shape::Convex => (2, 1.0, 0.0),
        Shape::Concave => (2, -1.0, 0.0),
    };
    let Some(domain) = splines.domain() else { return Vec::new() };
    let breaks = splines.breaks();
    let edges = [&[*domain.start()], &breaks[..], &[*domain.end()]].concat();
    let mut bounds = Vec::new();

    if let Some(degree) = splines.bsplines().degree().checked_sub(order) {
        let cuts = if degree > 1 { (PIECES / edges.len()).clamp(1, 8) } else { 1 };
        for span in edges.windows(2) {
            let width = (span[1] - span[0]) / cuts as f64;
            let is_joined =
                span[1] < *domain.end() && continuity(splines, span[1]) >= order as isize;
            for cut in 0..cuts {
                let mut rows =
                    bernstein(splines, span[0] + cut as f64 * width, width, order, degree);
                // The last coefficient is the value at the end, where the next piece starts.
                if degree > 0 && (cut + 1 < cuts || is_joined) {
                    rows.pop();
                }
                bounds.extend(rows.into_iter().map(|row| (row * sign, least)));
            }
        }
    }
    // Where a lower derivative may jump, the one just below must jump the right way, and any other
    // not at all.
    for &x in &breaks {
        for lower in (continuity(splines, x) + 1) as usize..order {
            let change = jump(splines, x, lower) * sign;
            bounds.extend((lower + 1 < order).then(|| (-&change, 0.0)));
            bounds.push((change, 0.0));
        }
    }
    bounds
}

/// The Bernstein coefficients of a derivative on one piece: bⱼ = Σᵢ C(j,i)/C(d,i)·f⁽ⁱ⁾(a)·hⁱ/i!.
fn bernstein(
    splines: &Splines,
    start: f64,
    width: f64,
    order: usize,
    degree: usize,
) -> Vec<DVector<f64>> {
    let taylor: Vec<_> =
        (0..=degree).map(|i| derivatives(splines, start, order + i, Side::Right)).collect();
    let coefficient = |j: usize| {
        let (mut factor, mut sum) = (1.0, taylor[0].clone());
        for (i, derivative) in taylor.iter().enumerate().take(j + 1).skip(1) {
            factor *= (j + 1 - i) as f64 / (degree + 1 - i) as f64 * width / i as f64;
            sum += derivative * factor;
        }
        sum
    };
    let mut rows: Vec<_> = (0..=degree).map(coefficient).collect();
    // At a natural end the curvature is zero already, and its row is rounding error.
    let largest = rows.iter().map(DVector::norm).fold(0.0, f64::max);
    rows.iter_mut().filter(|row| row.norm() < 1e-9 * largest).for_each(|row| row.fill(0.0));
    rows
}
