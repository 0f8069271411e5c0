//! Quadratic penalties, in forms whose rank is known by construction.

use nalgebra::DVector;

use crate::BandedRows;

/// A penalty βᵀSβ that has one smoothing parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Penalty {
    /// Σ dᵢβᵢ² over the listed coefficients and their positive weights dᵢ.
    ///
    /// Every dense smooth is rotated to this form, with exact zeros left out. A tensor product's
    /// Kronecker sum is several such penalties on the same coefficients.
    Diagonal(Vec<(usize, f64)>),
    /// ‖Dβ‖² on coefficients in the sparse part that no other penalty touches.
    Banded {
        /// The coefficients that D's columns stand for. D has full column rank; entries past the
        /// last column are zero.
        coefficients: std::ops::Range<usize>,
        /// D, with its rows in order of their first column.
        root: BandedRows,
    },
}

impl Penalty {
    /// For each of `size` coefficients, whether some penalty touches it.
    pub fn coverage(penalties: &[Self], size: usize) -> Vec<bool> {
        let mut covered = vec![false; size];
        for penalty in penalties {
            match penalty {
                Self::Diagonal(entries) => entries.iter().for_each(|&(i, _)| covered[i] = true),
                Self::Banded { coefficients, .. } => covered[coefficients.clone()].fill(true),
            }
        }
        covered
    }

    /// βᵀSβ.
    pub fn value(&self, beta: &DVector<f64>) -> f64 {
        match self {
            Self::Diagonal(entries) => entries.iter().map(|&(i, d)| d * beta[i] * beta[i]).sum(),
            Self::Banded { coefficients, root } => {
                let own = &beta.as_slice()[coefficients.clone()];
                root.iter().map(|(start, row)| dot(row, &own[start..]).powi(2)).sum()
            }
        }
    }

    /// Adds `factor` times Sβ to `out`.
    pub fn add_product(&self, factor: f64, beta: &[f64], out: &mut [f64]) {
        match self {
            Self::Diagonal(entries) => {
                entries.iter().for_each(|&(i, d)| out[i] += factor * d * beta[i]);
            }
            Self::Banded { coefficients, root } => {
                let (own, out) = (&beta[coefficients.clone()], &mut out[coefficients.clone()]);
                for (start, row) in root.iter() {
                    let size = factor * dot(row, &own[start..]);
                    out[start..].iter_mut().zip(row).for_each(|(out, d)| *out += size * d);
                }
            }
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The sum Σ λⱼSⱼ of a model's penalties.
#[derive(Clone, Debug)]
pub struct TotalPenalty<'a> {
    /// The sum of the diagonal penalties: one entry per coefficient.
    pub diagonal: DVector<f64>,
    /// Each banded penalty's λ, coefficients and root.
    pub banded: Vec<(f64, std::ops::Range<usize>, &'a BandedRows)>,
}

impl<'a> TotalPenalty<'a> {
    /// Adds up penalties on `size` coefficients, each times its smoothing parameter.
    pub fn new(size: usize, penalties: &'a [Penalty], smoothing_parameters: &[f64]) -> Self {
        let mut total = Self { diagonal: DVector::zeros(size), banded: Vec::new() };
        for (penalty, &lambda) in penalties.iter().zip(smoothing_parameters) {
            match penalty {
                Penalty::Diagonal(entries) => {
                    entries.iter().for_each(|&(i, d)| total.diagonal[i] += lambda * d);
                }
                Penalty::Banded { coefficients, root } => {
                    total.banded.push((lambda, coefficients.clone(), root));
                }
            }
        }
        total
    }
}
