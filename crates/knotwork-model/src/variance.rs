//! The variance of each row's linear predictors.

use knotwork_kernel::{QuadraticForm, TILE_ROWS, Tile};
use nalgebra::DMatrix;

use crate::Model;
use crate::placement::Placement;

/// Past this variance inflation, xᵀVx loses too many digits to cancellation.
const ILL_CONDITIONED: f64 = 1e8;

pub(crate) enum Variance<'m> {
    /// The covariance in local columns, for each pair of linear predictors.
    Local(Vec<QuadraticForm<'m>>),
    /// A triangular solve per row, which does not square the condition number.
    Solved(&'m Model),
}

impl<'m> Variance<'m> {
    pub fn new(model: &'m Model, placement: &Placement<'_>) -> Self {
        let ((p, all), m) = (placement.sizes(), model.family().predictors());
        let (inverse, scale) = (model.inverse(), model.scale());
        let root = model.record().estimate.factor.dense_root();
        let inflation = |i: usize| root.column(i).norm_squared() * inverse.dense()[(i, i)];
        if m == 1 && p == all && (0..p).any(|i| inflation(i) > ILL_CONDITIONED) {
            return Self::Solved(model);
        }

        let form = |(a, b): (usize, usize)| {
            let block = inverse.dense().view((a * p, b * p), (p, p));
            let dense = placement.expand_square(&((block + block.transpose()) * (scale / 2.0)));
            let sparse = placement.sparse_coefficients();
            let border =
                DMatrix::from_fn(p, sparse.len(), |i, j| scale * inverse.get(i, sparse[j]));
            let (border, size) = (placement.expand(&border), dense.nrows());
            QuadraticForm::new(&placement.layout, move |i, j| match (i.min(j), i.max(j)) {
                (low, high) if high < size => dense[(high, low)],
                (low, high) if low < size => border[(low, high - size)],
                (low, high) => scale * inverse.get(sparse[low - size], sparse[high - size]),
            })
        };
        Self::Local((0..m).flat_map(|a| (0..=a).map(move |b| (a, b))).map(form).collect())
    }

    /// Writes each of a tile's rows' variances and covariances in turn.
    pub fn evaluate(&self, placement: &Placement<'_>, tile: &mut Tile<'_>, out: &mut [f64]) {
        match self {
            Self::Local(forms) => {
                let values = &mut [0.0; TILE_ROWS][..tile.rows()];
                // Rounding can leave a variance just below zero; a covariance may truly be.
                let least = if forms.len() == 1 { 0.0 } else { f64::NEG_INFINITY };
                for (pair, form) in forms.iter().enumerate() {
                    form.evaluate(tile, values);
                    let rows = out.chunks_exact_mut(forms.len()).zip(&*values);
                    rows.for_each(|(row, value)| row[pair] = value.max(least));
                }
            }
            Self::Solved(model) => {
                let factor = &model.record().estimate.factor;
                let whitened = factor.whiten(&placement.reduce(&tile.to_columns()));
                let rows = out.iter_mut().zip(whitened.column_iter());
                rows.for_each(|(out, row)| *out = model.scale() * row.norm_squared());
            }
        }
    }
}
