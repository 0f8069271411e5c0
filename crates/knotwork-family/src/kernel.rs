//! The loop over rows: prior weights, the chain rule through the link, and the sums.

use knotwork_core::{Derivatives, Link, Observations, ResponseKind};
use multiversion::multiversion;

use crate::coordinate::Route;
use crate::distribution::{Distribution, Loss, MOST_PARAMETERS};

/// The rows handled at once. Their intermediate values stay on the stack.
const TILE: usize = 256;

/// Sizes the output for some rows and zeroes its sums, keeping its allocations.
pub fn prepare(
    out: &mut Derivatives,
    rows: usize,
    predictors: usize,
    parameters: usize,
    tilted: bool,
) {
    let zeroed = |values: &mut Vec<f64>, length| {
        values.clear();
        values.resize(length, 0.0);
    };
    out.deviance.value = 0.0;
    zeroed(&mut out.deviance.gradient, parameters);
    zeroed(&mut out.deviance.hessian, parameters * parameters);
    zeroed(&mut out.parameter_tilts, if tilted { parameters } else { 0 });
    out.scores.resize(rows * predictors, 0.0);
    out.weights.resize(rows * predictors * (predictors + 1) / 2, 0.0);
    out.score_slopes.resize(rows * parameters, 0.0);
    out.tilts.resize(if tilted { rows * predictors } else { 0 }, 0.0);
}

/// Where a mean was impossible, makes the deviance infinite and keeps NaN out of the caller's sums.
pub fn settle(out: &mut Derivatives) {
    if out.deviance.value.is_finite() {
        return;
    }
    out.deviance.value = f64::INFINITY;
    let Derivatives { deviance, scores, weights, score_slopes, tilts, parameter_tilts } = out;
    let (gradient, hessian) = (&mut deviance.gradient, &mut deviance.hessian);
    for values in [gradient, hessian, scores, weights, score_slopes, tilts, parameter_tilts] {
        values.iter_mut().filter(|x| !x.is_finite()).for_each(|x| *x = 0.0);
    }
}

/// One request for derivatives.
#[derive(Clone, Copy)]
pub struct Job<'a, D> {
    pub distribution: D,
    pub link: &'a dyn Link,
    pub route: Route,
    pub rows: Observations<'a>,
    pub expected: bool,
    pub leverages: Option<&'a [f64]>,
}

#[multiversion(targets("x86_64+avx2+fma"))]
pub fn derivatives<D: Distribution>(job: Job<'_, D>, out: &mut Derivatives) {
    let rows = job.rows.response.len();
    prepare(out, rows, 1, D::PARAMETERS.len(), job.leverages.is_some());
    for start in (0..rows).step_by(TILE) {
        let range = start..rows.min(start + TILE);
        let (response, predictors) =
            (&job.rows.response[range.clone()], &job.rows.predictors[range]);
        if job.route != Route::Direct {
            let mut coordinates = [[0.0; TILE]; 4];
            for (row, &eta) in predictors.iter().enumerate() {
                let coordinate = job.route.coordinate(job.link, eta);
                coordinates.iter_mut().zip(coordinate).for_each(|(all, x)| all[row] = x);
            }
            let [at, slopes @ ..] = &coordinates;
            tile::<D, false>(job, start, &at[..response.len()], Some(slopes), out);
        } else if D::RESPONSE == ResponseKind::Proportion && is_binary(response) {
            tile::<D, true>(job, start, predictors, None, out);
        } else {
            tile::<D, false>(job, start, predictors, None, out);
        }
    }
    // A link's slopes can overflow before the deviance does.
    if job.route != Route::Direct
        && !out.scores.iter().chain(&out.weights).chain(&out.tilts).all(|x| x.is_finite())
    {
        out.deviance.value = f64::INFINITY;
    }
    settle(out);
}

#[inline(always)]
fn is_binary(response: &[f64]) -> bool {
    response.iter().fold(true, |all, &y| all & ((y == 0.0) | (y == 1.0)))
}

/// The rows from `start` on, given their coordinates and, unless those are η, their slopes in η.
#[inline(always)]
fn tile<D: Distribution, const BINARY: bool>(
    job: Job<'_, D>,
    start: usize,
    at: &[f64],
    slopes: Option<&[[f64; TILE]; 3]>,
    out: &mut Derivatives,
) {
    let (length, parameters) = (at.len().min(TILE), D::PARAMETERS.len());
    let (response, priors) =
        (&job.rows.response[start..][..length], &job.rows.weights[start..][..length]);
    let (scores, weights) =
        (&mut out.scores[start..][..length], &mut out.weights[start..][..length]);
    let (mut losses, mut weight_slopes) = ([0.0; TILE], [0.0; TILE]);
    let mut by_parameter = [[[0.0; TILE]; 3 + MOST_PARAMETERS]; MOST_PARAMETERS];
    let mut exponentials = [0.0; TILE];
    exponentials.iter_mut().zip(at).for_each(|(to, &at)| *to = D::DOMAIN.exponential(at));
    for row in 0..length {
        let (y, at, prior) = (response[row], at[row], priors[row]);
        let loss = if BINARY {
            job.distribution.binary_loss(y, at, exponentials[row])
        } else {
            job.distribution.loss(y, at, exponentials[row])
        };
        let loss = match slopes {
            Some([first, second, third]) => {
                in_predictor(loss, [first[row], second[row], third[row]])
            }
            None => loss,
        };
        losses[row] = loss.value;
        scores[row] = -prior * loss.first;
        weights[row] = prior * if job.expected { loss.information } else { loss.second };
        weight_slopes[row] = prior * if job.expected { loss.information_slope } else { loss.third };
        for (all, own) in by_parameter.iter_mut().zip(&loss.by_parameter).take(parameters) {
            let [values, scores, weights, hessian @ ..] = all;
            values[row] = own.value;
            scores[row] = -prior * own.first;
            weights[row] = prior * if job.expected { own.information } else { own.second };
            (hessian[0][row], hessian[1][row]) = (own.hessian[0], own.hessian[1]);
        }
    }

    out.deviance.value += 2.0 * dot(priors, &losses);
    let leverages = job.leverages.map(|all| &all[start..][..length]);
    if let Some(leverages) = leverages {
        let products = leverages.iter().zip(&weight_slopes).map(|(h, slope)| h * slope);
        out.tilts[start..].iter_mut().zip(products).for_each(|(tilt, product)| *tilt = product);
    }
    for (index, all) in by_parameter.iter().enumerate().take(parameters) {
        let [values, scores, weights, hessian @ ..] = all;
        out.deviance.gradient[index] += 2.0 * dot(priors, values);
        for (other, values) in hessian.iter().enumerate().take(parameters) {
            out.deviance.hessian[index * parameters + other] += 2.0 * dot(priors, values);
        }
        let first = index * job.rows.response.len() + start;
        out.score_slopes[first..][..length].copy_from_slice(&scores[..length]);
        if let Some(leverages) = leverages {
            out.parameter_tilts[index] += dot(leverages, weights);
        }
    }
}

/// The chain rule. Each product starts with the loss, which may be tiny where the slopes are huge.
#[inline(always)]
fn in_predictor(loss: Loss, [slope, bend, twist]: [f64; 3]) -> Loss {
    let mut by_parameter = loss.by_parameter;
    for own in &mut by_parameter {
        own.second = own.second * slope * slope + own.first * bend;
        own.first *= slope;
        own.information = own.information * slope * slope;
    }
    Loss {
        value: loss.value,
        first: loss.first * slope,
        second: loss.second * slope * slope + loss.first * bend,
        third: (loss.third * slope * slope + 3.0 * loss.second * bend) * slope + loss.first * twist,
        information: loss.information * slope * slope,
        information_slope: (loss.information_slope * slope * slope + 2.0 * loss.information * bend)
            * slope,
        by_parameter,
    }
}

/// Sums in a fixed number of lanes, which vectorises and gives the same bits on any machine.
#[inline(always)]
fn dot(short: &[f64], long: &[f64; TILE]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (short.as_chunks::<8>(), long[..short.len()].as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
