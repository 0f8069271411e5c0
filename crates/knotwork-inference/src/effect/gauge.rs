//! Estimates, standard errors and simultaneous bands for linear functions of some terms.

use knotwork_dense::cross_product;
use knotwork_model::Model;
use knotwork_model::anatomy::Term;
use nalgebra::{DMatrix, DVector};
use rand_distr::{ChiSquared, Distribution};

use super::rows::Row;
use crate::posterior::{generator, normal_matrix, root_of};
use crate::scales::{Outcome, divisor, variance_of, weighted_sum};
use crate::tails::Divisor;

/// The most coefficients whose covariance is held as a triangle.
const LARGEST_ROOT: usize = 300;
/// The draws for a simultaneous band. Its level then has a standard error of 0.2% at 95%.
const DRAWS: usize = 10_000;
/// A band with more rows or coefficients than this gets a tenth of the draws.
const LARGE: usize = 20_000;
/// The most coefficients for which all of a grid's rows are solved for at once.
const LONGEST_SOLVE: usize = 100_000;
const DRAWS_AT_ONCE: usize = 50;

enum Spread {
    /// The coefficients in order, and the root of their covariance. Nothing cancels.
    Root(Vec<usize>, DMatrix<f64>),
    /// The centre's covariance with each coefficient, and its variance. A row costs only its non-zeros.
    Entries(DVector<f64>, f64),
}

/// Measures rows less a common centre, for one outcome.
pub(crate) struct Gauge<'m> {
    model: &'m Model,
    pub outcome: Outcome<'m>,
    coefficients: Vec<f64>,
    centre: Vec<(usize, f64)>,
    /// The centre's estimate.
    pub level: f64,
    spread: Spread,
}

/// The weights that give the mean over the training rows of a sum of terms, each with its sign.
pub(crate) fn centre_of(terms: &[(&Term, f64)]) -> Vec<(usize, f64)> {
    let parts = terms.iter().flat_map(|&(term, sign)| term.parts.iter().map(move |p| (p, sign)));
    parts
        .flat_map(|(p, sign)| p.coefficients().zip(p.means.iter().map(move |m| sign * m)))
        .collect()
}

impl<'m> Gauge<'m> {
    /// A gauge of a sum of terms for each outcome.
    pub fn all(model: &'m Model, terms: &[(&Term, f64)], is_centred: bool) -> Vec<Self> {
        let mut indices: Vec<_> = terms.iter().flat_map(|(term, _)| term.coefficients()).collect();
        indices.sort_unstable();
        indices.dedup();
        let centre = if is_centred { centre_of(terms) } else { Vec::new() };
        let gauge = |outcome: Outcome<'m>| {
            let is_small = indices.len() <= LARGEST_ROOT && model.coefficients().len() <= LARGE;
            let spread = if is_small || outcome.loadings.len() > 1 {
                let units = indices.iter().map(|&index| outcome.spread(model, &[(index, 1.0)]));
                Spread::Root(indices.clone(), root_of(model, units) * model.scale().sqrt())
            } else {
                let mut weights = DVector::zeros(model.coefficients().len());
                centre.iter().for_each(|&(index, weight)| weights[index] += weight);
                let covariances =
                    model.record().estimate.factor.solve_vector(&weights) * model.scale();
                let variance = covariances.dot(&weights);
                Spread::Entries(covariances, variance)
            };
            let coefficients = outcome.combine(model.coefficients());
            let level = weighted_sum(&centre, &coefficients);
            Self { model, outcome, coefficients, centre: centre.clone(), level, spread }
        };
        Outcome::all(model).into_iter().map(gauge).collect()
    }

    pub fn estimate(&self, row: &Row) -> f64 {
        let constant = row.constant * self.outcome.loadings.iter().sum::<f64>();
        weighted_sum(&row.weights, &self.coefficients) + constant - self.level
    }

    /// A column for each row, whose inner products are the rows' covariances.
    fn whiten(&self, indices: &[usize], root: &DMatrix<f64>, rows: &[Row]) -> DMatrix<f64> {
        let mut weights = DMatrix::zeros(indices.len(), rows.len());
        let position = |index: usize| indices.partition_point(|&other| other < index);
        for (mut column, row) in weights.column_iter_mut().zip(rows) {
            row.weights.iter().for_each(|&(index, weight)| column[position(index)] += weight);
            self.centre.iter().for_each(|&(index, weight)| column[position(index)] -= weight);
        }
        knotwork_dense::product(root, &weights)
    }

    pub fn standard_errors(&self, rows: &[Row]) -> Vec<f64> {
        match &self.spread {
            Spread::Root(indices, root) => {
                self.whiten(indices, root, rows).column_iter().map(|column| column.norm()).collect()
            }
            Spread::Entries(covariances, variance) => {
                let centred = |Row { weights, .. }: &Row| {
                    let shared = weighted_sum(weights, covariances.as_slice());
                    (variance_of(self.model, weights) - 2.0 * shared + variance).max(0.0).sqrt()
                };
                rows.iter().map(centred).collect()
            }
        }
    }

    /// The multiple of the standard errors within which a posterior draw stays at all the rows, with
    /// a chance of `level` (Ruppert, Wand and Carroll 2003, section 6.5).
    pub fn simultaneous_multiple(&self, rows: &[Row], level: f64, seed: u64) -> f64 {
        let errors = self.standard_errors(rows);
        let floor = 1e-7 * errors.iter().copied().fold(0.0, f64::max);
        let size = self.model.coefficients().len();
        let whitened = match &self.spread {
            Spread::Root(indices, root) => Some(self.whiten(indices, root, rows)),
            // A curve with many coefficients has few rows, so draws are cheaper among the rows.
            Spread::Entries(..) if rows.len() <= LARGEST_ROOT && size <= LONGEST_SOLVE => {
                let centre = self.centre.iter().map(|&(index, weight)| (index, -weight));
                let centred =
                    |row: &Row| row.weights.iter().copied().chain(centre.clone()).collect();
                Some(root_of(self.model, rows.iter().map(centred)) * self.model.scale().sqrt())
            }
            Spread::Entries(..) => None,
        };
        let noise = whitened.as_ref().map_or(size, DMatrix::nrows);
        let draws = if rows.len().max(noise) > LARGE { DRAWS / 10 } else { DRAWS };
        let scale_error = match divisor(self.model) {
            Divisor::Estimated(df) => ChiSquared::new(df).ok().map(|squares| (squares, df)),
            Divisor::Known => None,
        };
        let (mut random, mut extremes) = (generator(seed), Vec::new());
        while extremes.len() < draws {
            let noise = normal_matrix(noise, DRAWS_AT_ONCE, &mut random);
            let deviations = match &whitened {
                Some(whitened) => cross_product(whitened, &noise),
                None => self.deviations(rows, &noise),
            };
            for draw in deviations.column_iter() {
                let ratios = draw.iter().zip(&errors).filter(|(_, se)| **se > floor);
                let extreme =
                    ratios.map(|(deviation, se)| deviation.abs() / se).fold(0.0, f64::max);
                let ratio =
                    scale_error.map_or(1.0, |(squares, df)| squares.sample(&mut random) / df);
                extremes.push(extreme / ratio.sqrt());
            }
        }
        extremes.sort_by(f64::total_cmp);
        extremes[((level * draws as f64) as usize).min(draws - 1)]
    }

    /// Each row's error in the draws that some standard normal columns stand for.
    fn deviations(&self, rows: &[Row], noise: &DMatrix<f64>) -> DMatrix<f64> {
        let draws = self.model.record().estimate.factor.colour(noise) * self.model.scale().sqrt();
        let values = draws.as_slice().chunks_exact(draws.nrows()).flat_map(|draw| {
            let centre = weighted_sum(&self.centre, draw);
            rows.iter().map(move |row| weighted_sum(&row.weights, draw) - centre)
        });
        DMatrix::from_iterator(rows.len(), noise.ncols(), values)
    }
}
