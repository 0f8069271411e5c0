//! Thin plate regression splines of several inputs.

use knotwork_dense::{cross_product, product, symmetric_eigen};
use multiversion::multiversion;
use nalgebra::DMatrix;

use super::PenalizedBasis;
use super::eigenbasis::Eigenbasis;
use crate::error::{Result, at_most, require};
use crate::radial::{self, Radial};
use crate::thin_plate::Parts;
use crate::{ThinPlate, design};

/// A thin plate regression spline of `k` functions: mgcv's `tp`.
///
/// `points` holds up to 10,000 distinct points as one list per input. The penalty's `order`
/// defaults to the least m with 2m > inputs + 1. The last columns are the unpenalized polynomials
/// in (x − mean) / deviation; the others have mean square 1 over the points.
pub fn thin_plate(
    points: &[Vec<f64>],
    k: usize,
    order: Option<usize>,
    means: &[f64],
    deviations: &[f64],
) -> Result<PenalizedBasis<ThinPlate>> {
    let count = points.first().map_or(0, Vec::len);
    at_most("number of points of a thin plate spline", count, 10_000)?;
    let order = order.unwrap_or(points.len().div_ceil(2) + 1);
    let with_weights = |weights| {
        let (means, deviations) = (means.to_vec(), deviations.to_vec());
        ThinPlate::try_from(Parts { knots: points.to_vec(), order, means, deviations, weights })
    };
    let inputs: Vec<&[f64]> = points.iter().map(Vec::as_slice).collect();
    let polynomials = design::dense(&with_weights(DMatrix::zeros(0, count))?, &inputs)?;
    let triangle = radial_triangle(points, Radial::new(points.len(), order));
    let multiply = |vector: &[f64], out: &mut [f64]| symmetric_product(&triangle, vector, out);
    let Eigenbasis { pairs, free } = Eigenbasis::new(&polynomials, k, &multiply)?;

    // At the points the functions are UΛZ, and their penalty is ZᵀΛZ. Making that diagonal keeps
    // the leading eigenvectors from dominating every column.
    let stretched = product(&DMatrix::from_diagonal(&pairs.values), &free);
    let penalty = symmetric_eigen(&cross_product(&free, &stretched))?;
    require(penalty.values.iter().all(|&value| value > 0.0), || {
        format!("the points are too unevenly spread for k = {k}; lower k or transform the inputs")
    })?;
    let mut rotation = penalty.vectors;
    let mut root = DMatrix::zeros(rotation.ncols(), k);
    for (j, mut column) in rotation.column_iter_mut().enumerate() {
        let scale = (count as f64).sqrt() / (&stretched * &column).norm();
        column *= scale;
        root[(j, j)] = scale * penalty.values[j].sqrt();
    }
    let weights = product(&pairs.vectors, &product(&free, &rotation)).transpose();
    PenalizedBasis::untransformed(with_weights(weights)?, root, &[])
}

/// The rows of the radial matrix up to the diagonal, which is zero, one after another.
fn radial_triangle(points: &[Vec<f64>], radial: Radial) -> Vec<f64> {
    let count = points[0].len();
    let mut triangle = vec![0.0; count * (count - 1) / 2];
    for row in 1..count {
        let point: Vec<f64> = points.iter().map(|input| input[row]).collect();
        radial::evaluate(radial, points, &point, &mut triangle[row * (row - 1) / 2..][..row]);
    }
    triangle
}

/// The product with the symmetric matrix of a triangle, which is read once.
#[multiversion(targets("x86_64+avx2+fma"))]
fn symmetric_product(triangle: &[f64], vector: &[f64], out: &mut [f64]) {
    const LANES: usize = 8;
    for (row, &own) in vector.iter().enumerate() {
        let entries = &triangle[row * row.saturating_sub(1) / 2..][..row];
        let (groups, rest) = entries.as_chunks::<LANES>();
        let mut sums = [0.0; LANES];
        for (entries, others) in groups.iter().zip(vector.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                sums[lane] += entries[lane] * others[lane];
            }
        }
        for (sum, entry) in out.iter_mut().zip(entries) {
            *sum += own * entry;
        }
        out[row] =
            sums.iter().sum::<f64>() + crate::combination::dot(rest, &vector[row - rest.len()..]);
    }
}
