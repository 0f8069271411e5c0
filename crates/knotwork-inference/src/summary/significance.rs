//! Tests that a term is zero.

use knotwork_dense::{
    cholesky, cross_product, outer_product, product, solve_upper_transposed, symmetric_eigen,
};
use knotwork_model::Model;
use knotwork_model::anatomy::Term;
use nalgebra::{DMatrix, DVector};
use serde::Serialize;

use crate::scales::{divisor, finite, indices, is_plain_random};
use crate::tails::{ChiSquare, Divisor};

/// A test that a term is zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Test {
    /// The degrees of freedom that the statistic is referred to.
    pub df: f64,
    /// χ², or F where the scale is estimated.
    pub statistic: Option<f64>,
    /// The p-value.
    pub p_value: Option<f64>,
}

/// A statistic on the scale of χ², with its degrees of freedom and p-value.
struct Evidence {
    df: f64,
    statistic: f64,
    p_value: Option<f64>,
}

impl Test {
    pub(super) fn new(model: &Model, term: &Term) -> Self {
        let indices = indices(model, term);
        let dense = model.inverse().dense().nrows();
        let evidence = match term.smooth() {
            _ if indices.is_empty() => None,
            _ if indices.iter().any(|&index| index >= dense) => by_moments(model, term, &indices),
            None => Block::new(model, indices).and_then(|block| block.wald()),
            Some(smooth) if smooth.has_null_space || smooth.smoothing_parameters.is_empty() => {
                Block::new(model, indices).and_then(|block| block.low_rank(term.test_edf))
            }
            Some(_) => Block::new(model, indices).and_then(|block| block.random_effect(term)),
        };
        let Some(Evidence { df, statistic, p_value }) = evidence else {
            return Self { df: term.test_edf, statistic: None, p_value: None };
        };
        let statistic = match divisor(model) {
            Divisor::Known => finite(statistic),
            Divisor::Estimated(residual) => finite(statistic / df).filter(|_| residual > 0.0),
        };
        Self { df, statistic, p_value }
    }
}

/// A term's dense coefficients b, whose block of H⁻¹ is UᵀU.
struct Block<'m> {
    model: &'m Model,
    indices: Vec<usize>,
    root: DMatrix<f64>,
    /// U⁻ᵀb/√φ.
    whitened: DMatrix<f64>,
}

fn block_of(matrix: &DMatrix<f64>, indices: &[usize]) -> DMatrix<f64> {
    DMatrix::from_fn(indices.len(), indices.len(), |i, j| matrix[(indices[i], indices[j])])
}

impl<'m> Block<'m> {
    fn new(model: &'m Model, indices: Vec<usize>) -> Option<Self> {
        // Where the inverse has lost its digits, the factor of H still has them.
        let root = cholesky(&block_of(model.inverse().dense(), &indices)).unwrap_or_else(|_| {
            crate::posterior::root_of(model, indices.iter().map(|&i| vec![(i, 1.0)]))
        });
        let scaled = |i: usize, _| model.coefficients()[indices[i]] / model.scale().sqrt();
        let mut whitened = DMatrix::from_fn(indices.len(), 1, scaled);
        solve_upper_transposed(&root, &mut whitened);
        finite(whitened.norm_squared()).map(|_| Self { model, indices, root, whitened })
    }

    fn wald(&self) -> Option<Evidence> {
        let (df, statistic) = (self.indices.len() as f64, self.whitened.norm_squared());
        Some(Evidence { df, statistic, p_value: divisor(self.model).tail(df, statistic) })
    }

    /// Wood's (2013a) Wald test on the best-determined directions, for a rank that is not whole.
    fn low_rank(&self, rank: f64) -> Option<Evidence> {
        let information = block_of(&self.model.record().smoothing.information, &self.indices);
        let fitted = outer_product(&product(&self.root, &information), &self.root);
        let z = cross_product(&symmetric_eigen(&fitted).ok()?.vectors, &self.whitened);
        let df = rank.clamp(1.0, z.len() as f64);
        let (whole, part) = (df as usize, df.fract());
        let (last, next) = (z[whole - 1], z.get(whole).copied().unwrap_or(0.0));
        let statistic = z.rows(0, whole).norm_squared() + part * next * next;
        let cross = (2.0 * part * (1.0 - part)).sqrt() * last * next;
        let larger = (1.0 + part + (1.0 - part * part).sqrt()) / 2.0;
        let null = [(1.0, whole as f64 - 1.0), (larger, 1.0), (1.0 + part - larger, 1.0)];
        let null = null.map(|(weight, df)| ChiSquare { weight, df });
        // The eigenvectors' signs are arbitrary, and with them that of the cross term.
        let tail = |statistic| divisor(self.model).weighted_tail(null.to_vec(), statistic);
        let tails = tail(statistic + cross).zip(tail(statistic - cross));
        Some(Evidence { df, statistic, p_value: tails.map(|(a, b)| a.midpoint(b)) })
    }

    /// Wood's (2013b) test of a term that its penalty can shrink to zero. Under the null hypothesis
    /// the estimates have the covariance H⁻¹(H − S)H⁻¹, where S leaves out other random effects.
    fn random_effect(&self, term: &Term) -> Option<Evidence> {
        let model = self.model;
        let mut precision = model.record().smoothing.information.clone();
        let mut is_other = vec![false; precision.nrows()];
        for other in model.terms().iter().filter(|other| !std::ptr::eq(*other, term)) {
            let random = other.smooth().is_some_and(is_plain_random);
            let dense =
                indices(model, other).into_iter().filter(|&index| index < precision.nrows());
            dense.for_each(|index| is_other[index] = random);
        }
        let penalties = model.record().smoothing.penalties.iter().flatten();
        let mut loadings = model.inverse().dense().select_rows(&self.indices);
        solve_upper_transposed(&self.root, &mut loadings);
        let covariance = if precision.nrows() == model.coefficients().len() {
            // This form subtracts nothing, so it keeps the digits of a term that shrank to zero.
            penalties.filter(|(i, _)| is_other[*i]).for_each(|&(i, s)| precision[(i, i)] += s);
            outer_product(&product(&loadings, &precision), &loadings)
        } else {
            let mut penalty = DVector::zeros(precision.nrows());
            penalties.filter(|(i, _)| !is_other[*i]).for_each(|&(i, s)| penalty[i] += s);
            loadings.column_iter_mut().zip(&penalty).for_each(|(mut c, s)| c *= f64::sqrt(*s));
            DMatrix::identity(self.indices.len(), self.indices.len())
                - outer_product(&loadings, &loadings)
        };
        let weights = symmetric_eigen(&covariance).ok()?.values;
        let kept = weights.iter().filter(|&&weight| weight > 1e-9 * weights[0]);
        let null: Vec<_> = kept.map(|&weight| ChiSquare { weight, df: 1.0 }).collect();
        let (df, statistic) = (null.len().max(1) as f64, self.whitened.norm_squared());
        Some(Evidence { df, statistic, p_value: divisor(model).weighted_tail(null, statistic) })
    }
}

/// The random-effect test for a term too large for eigenvalues. The weights of its null distribution
/// sum to about tr F and their squares to tr F², and one scaled χ² matches both (Satterthwaite).
fn by_moments(model: &Model, term: &Term, indices: &[usize]) -> Option<Evidence> {
    // In a term that shrank to nothing, tr F² is lost to rounding, and the weights are taken as equal.
    let squares = if term.edf > 0.01 { 2.0 * term.edf - term.test_edf } else { 0.0 };
    let squares = squares.max(f64::MIN_POSITIVE);
    let df = finite((term.edf * term.edf / squares).clamp(1.0, indices.len() as f64))?;
    let statistic = finite(wald_by_iteration(model, indices) / model.scale())?;
    let null = vec![ChiSquare { weight: term.edf / df, df }];
    Some(Evidence { df, statistic, p_value: divisor(model).weighted_tail(null, statistic) })
}

/// bᵀ((H⁻¹)ᵦᵦ)⁻¹b by preconditioned conjugate gradients, which approach it from below.
fn wald_by_iteration(model: &Model, indices: &[usize]) -> f64 {
    const MOST_STEPS: usize = 200;
    const TOLERANCE: f64 = 1e-5;
    let factor = &model.record().estimate.factor;
    let times = |vector: &DVector<f64>| {
        let mut whole = DVector::zeros(factor.size());
        indices.iter().zip(vector).for_each(|(&index, &value)| whole[index] = value);
        factor.solve_vector(&whole).select_rows(indices)
    };
    let diagonal =
        DVector::from_fn(indices.len(), |i, _| model.inverse().get(indices[i], indices[i]));
    let mut residual = DVector::from_fn(indices.len(), |i, _| model.coefficients()[indices[i]]);
    let mut direction = residual.component_div(&diagonal);
    let (mut size, mut statistic) = (residual.dot(&direction), 0.0);
    for _ in 0..MOST_STEPS {
        let image = times(&direction);
        let Some(step) = finite(size / direction.dot(&image)) else { break };
        statistic += step * size;
        if step * size <= TOLERANCE * statistic {
            break;
        }
        residual.axpy(-step, &image, 1.0);
        let scaled = residual.component_div(&diagonal);
        let previous = std::mem::replace(&mut size, residual.dot(&scaled));
        direction.axpy(1.0, &scaled, size / previous);
    }
    statistic
}
