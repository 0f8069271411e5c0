//! Thin plate regression splines of several inputs.

use std::ops::Range;

use knotwork_dense::{cross_product, product, symmetric_eigen};
use multiversion::multiversion;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::PenalizedBasis;
use super::clusters::Clusters;
use super::eigenbasis::Eigenbasis;
use crate::error::{Result, at_most, require};
use crate::radial::{self, Radial, plus_product};
use crate::thin_plate::Parts;
use crate::{ThinPlate, design};

/// Up to this many points are all knots, as in mgcv.
const MOST_KNOTS: usize = 2_000;
/// With this many clusters for each function, a fit is about as near to the one on all the points
/// as mgcv's is with its 2,000 random knots.
const CLUSTERS_PER_FUNCTION: usize = 8;
/// From this many knots on, the radial matrix is cut into bands that threads share.
const SHARED_KNOTS: usize = 600;
const BANDS: usize = 4;

/// A thin plate regression spline of `k` functions: mgcv's `tp`.
///
/// `points` holds distinct points as one list per input. Past 2,000 of them, the knots are the
/// centres of clusters, each weighted by its size. The penalty's `order` defaults to the least m
/// with 2m > inputs + 1. The last columns are the unpenalized polynomials in (x − mean) / deviation;
/// the others have mean square 1 over the points.
pub fn thin_plate(
    points: &[Vec<f64>],
    k: usize,
    order: Option<usize>,
    means: &[f64],
    deviations: &[f64],
) -> Result<PenalizedBasis<ThinPlate>> {
    let count = points.first().map_or(0, Vec::len);
    at_most("size (k) of a thin plate spline", k, MOST_KNOTS)?;
    let order = order.unwrap_or(points.len().div_ceil(2) + 1);
    let about = |knots: &[Vec<f64>], weights| {
        let (means, deviations) = (means.to_vec(), deviations.to_vec());
        ThinPlate::try_from(Parts { knots: knots.to_vec(), order, means, deviations, weights })
    };
    about(points, DMatrix::zeros(0, count))?;
    if count <= MOST_KNOTS {
        return on_clusters(Clusters::sample(points, count), k, about);
    }
    // Just past the limit few points are merged, since mgcv then leaves out few.
    let fading = MOST_KNOTS as f64 * (MOST_KNOTS as f64 / count as f64).powi(2);
    let wanted = (fading as usize).max(CLUSTERS_PER_FUNCTION * k).min(MOST_KNOTS);
    // On a grid that is far narrower in one input, the centres can all lie on a line.
    on_clusters(Clusters::of(points, wanted), k, about)
        .or_else(|_| on_clusters(Clusters::sample(points, MOST_KNOTS), k, about))
}

/// `about` makes the basis that has some knots, and some combinations of their radial functions.
fn on_clusters(
    Clusters { centres, sizes }: Clusters,
    k: usize,
    about: impl Fn(&[Vec<f64>], DMatrix<f64>) -> Result<ThinPlate>,
) -> Result<PenalizedBasis<ThinPlate>> {
    // With W for the sizes, the eigenproblem is that of √W·E·√W (Nyström's method).
    let roots = DVector::from_vec(sizes).map(f64::sqrt);
    let weighted = |mut matrix: DMatrix<f64>| {
        matrix.column_iter_mut().for_each(|mut column| column.component_mul_assign(&roots));
        matrix
    };
    let inputs: Vec<&[f64]> = centres.iter().map(Vec::as_slice).collect();
    let polynomial = about(&centres, DMatrix::zeros(0, roots.len()))?;
    let polynomials = weighted(design::dense(&polynomial, &inputs)?);
    let matrix = RadialMatrix::new(
        &centres,
        roots.as_slice(),
        Radial::new(centres.len(), polynomial.order()),
    );
    let Eigenbasis { pairs, free } =
        Eigenbasis::new(&polynomials, k, &|vector, out| matrix.multiply(vector, out))?;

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
        let scale = roots.norm() / (&stretched * &column).norm();
        column *= scale;
        root[(j, j)] = scale * penalty.values[j].sqrt();
    }
    let weights = weighted(product(&pairs.vectors, &product(&free, &rotation))).transpose();
    PenalizedBasis::untransformed(about(&centres, weights)?, root, &[])
}

/// The lower triangle of √W·E·√W, less its diagonal of zeros, in bands of rows.
struct RadialMatrix {
    bands: Vec<(Range<usize>, Vec<f64>)>,
}

impl RadialMatrix {
    fn new(knots: &[Vec<f64>], roots: &[f64], radial: Radial) -> Self {
        let count = if roots.len() < SHARED_KNOTS { 1 } else { BANDS };
        // Bands of equal area.
        let edge =
            |band: usize| (roots.len() as f64 * (band as f64 / count as f64).sqrt()) as usize;
        let band = |index: usize| {
            let rows = edge(index)..edge(index + 1);
            let mut entries = vec![0.0; rows.clone().sum()];
            let mut rest = &mut entries[..];
            for row in rows.clone() {
                let point: Vec<f64> = knots.iter().map(|input| input[row]).collect();
                let own;
                (own, rest) = rest.split_at_mut(row);
                radial::evaluate(radial, knots, &point, own);
                own.iter_mut().zip(roots).for_each(|(entry, root)| *entry *= roots[row] * root);
            }
            (rows, entries)
        };
        let bands = match count {
            1 => vec![band(0)],
            _ => (0..count).into_par_iter().map(band).collect(),
        };
        Self { bands }
    }

    fn multiply(&self, vector: &[f64], out: &mut [f64]) {
        let of_band = |(rows, entries): &(Range<usize>, Vec<f64>)| {
            symmetric_product(rows.clone(), entries, vector)
        };
        let parts: Vec<Vec<f64>> = match &self.bands[..] {
            [only] => vec![of_band(only)],
            bands => bands.par_iter().map(of_band).collect(),
        };
        out.fill(0.0);
        for part in parts {
            out.iter_mut().zip(part).for_each(|(sum, value)| *sum += value);
        }
    }
}

/// What some rows of a triangle, and their mirror image, add to the product with its symmetric matrix.
#[multiversion(targets("x86_64+avx2+fma"))]
fn symmetric_product(rows: Range<usize>, mut triangle: &[f64], vector: &[f64]) -> Vec<f64> {
    const LANES: usize = 16;
    const FUSED: bool = multiversion::target::target_cfg_f!(target_feature = "fma");
    let mut out = vec![0.0; rows.end];
    for row in rows {
        let entries;
        (entries, triangle) = triangle.split_at(row);
        let ((groups, rest), own) = (entries.as_chunks::<LANES>(), vector[row]);
        let mut sums = [0.0; LANES];
        let others = vector.as_chunks::<LANES>().0.iter().zip(out.as_chunks_mut::<LANES>().0);
        for (entries, (others, out)) in groups.iter().zip(others) {
            sums = std::array::from_fn(|j| plus_product::<FUSED>(sums[j], entries[j], others[j]));
            *out = std::array::from_fn(|j| plus_product::<FUSED>(out[j], own, entries[j]));
        }
        let done = row - rest.len();
        out[done..].iter_mut().zip(rest).for_each(|(sum, entry)| *sum += own * entry);
        out[row] = sums.iter().sum::<f64>() + crate::combination::dot(rest, &vector[done..]);
    }
    out
}
