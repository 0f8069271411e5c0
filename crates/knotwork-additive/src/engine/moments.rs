//! Passes whose replies are a few plain sums.

use std::sync::Arc;

use knotwork_core::Observations;
use knotwork_kernel::{ColumnSums, TILE_ROWS, Tile};
use knotwork_model::anatomy::{Block, Design, Placement, Rows};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::Setting;
use super::sums::linear_predictors;
use super::sweep::{Cost, sweep};

/// The unweighted sum of each column of some blocks, in the order of their layout.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub blocks: Vec<Block>,
}

impl Totals {
    pub fn run(&self, _: &Setting, rows: &[Rows<'_>]) -> Vec<f64> {
        let layout = Block::layout(&self.blocks);
        sweep(
            rows,
            1,
            Cost { per_row: 10 * layout.row_width(), storage: 4 * layout.columns() },
            |strips| {
                let (mut tile, mut sums) = (Tile::new(&layout), ColumnSums::zeros(&layout));
                for strip in strips {
                    strip.fill(&mut tile);
                    sums.add(&tile, &[1.0; TILE_ROWS][..tile.rows()]);
                }
                sums.to_vector(&layout).data.into()
            },
        )
    }
}

/// One step of Stieltjes's procedure: Σ p(x)² and Σ (x − α₀)·p(x)² for the next monic orthogonal
/// polynomial p.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recurrence {
    pub variable: usize,
    pub alphas: Vec<f64>,
    /// The squared norms of the polynomials so far, one per α.
    pub norms: Vec<f64>,
}

impl Recurrence {
    pub fn run(&self, _: &Setting, rows: &[Rows<'_>]) -> Vec<f64> {
        let ratios = [0.0].into_iter().chain(self.norms.windows(2).map(|pair| pair[1] / pair[0]));
        let steps: Vec<(f64, f64)> = self.alphas.iter().copied().zip(ratios).collect();
        sweep(rows, 1, Cost { per_row: 8 * steps.len(), storage: 2 }, |strips| {
            let mut sums = vec![0.0; 2];
            for x in strips.iter().flat_map(|strip| strip.input(self.variable)) {
                let step =
                    |(below, p): (f64, f64), &(alpha, ratio)| (p, (x - alpha) * p - ratio * below);
                let (_, p) = steps.iter().fold((0.0, 1.0), step);
                sums[0] += p * p;
                sums[1] += (x - self.alphas[0]) * p * p;
            }
            sums
        })
    }
}

/// For a fit with one linear predictor: the reported deviance, the Pearson statistic and
/// Σ (y − μ)·v′(μ)/v(μ).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Residuals {
    pub design: Arc<Design>,
    pub local_coefficients: DMatrix<f64>,
    pub parameters: Vec<f64>,
}

impl Residuals {
    pub fn run(&self, Setting { frame, family }: &Setting, rows: &[Rows<'_>]) -> Vec<f64> {
        let layout = Placement::for_fitting(&self.design, frame).layout;
        sweep(rows, 1, Cost { per_row: 100 + 6 * layout.row_width(), storage: 3 }, |strips| {
            let (mut tile, mut predictors, mut sums) =
                (Tile::new(&layout), Vec::new(), vec![0.0; 3]);
            for strip in strips {
                strip.fill(&mut tile);
                linear_predictors(
                    &tile,
                    strip,
                    &self.local_coefficients,
                    &frame.offsets,
                    &mut predictors,
                );
                let (response, weights, parameters) =
                    (strip.response(), strip.weights(), &self.parameters[..]);
                let deviances = &mut [0.0; TILE_ROWS][..tile.rows()];
                family.deviances(
                    Observations { response, weights, predictors: &predictors, parameters },
                    deviances,
                );
                sums[0] += deviances.iter().sum::<f64>();
                for ((y, weight), &eta) in response.iter().zip(weights).zip(&predictors) {
                    let mean = family.link().mean(eta);
                    let [variance, slope] = family.variance(mean, parameters);
                    if variance > 0.0 {
                        sums[1] += weight * (y - mean).powi(2) / variance;
                        sums[2] += (y - mean) * slope / variance;
                    }
                }
            }
            sums
        })
    }
}
