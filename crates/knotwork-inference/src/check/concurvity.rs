//! How far a smooth lies in the space of the other terms.

use knotwork_dense::{
    cholesky, cross_product, inverse_from_cholesky, outer_product, product, solve_upper_transposed,
    symmetric_eigen,
};
use knotwork_kernel::{PairSums, TILE_ROWS, Tile};
use knotwork_model::Model;
use knotwork_model::anatomy::{Placement, Rows, Term};
use nalgebra::DMatrix;
use serde::Serialize;

use super::Verdict;
use crate::scales::{Outcome, finite};
use crate::text::percent;

/// Added to the diagonal of the columns' correlations, so that terms may overlap exactly.
const RIDGE: f64 = 1e-11;
const HIGH: f64 = 0.8;

/// The share of a smooth's sum of squares that the other terms can reproduce, from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Concurvity {
    /// The term.
    pub label: String,
    /// The share for the worst function in its basis.
    pub worst: f64,
    /// The share for the function that was fitted.
    pub observed: Option<f64>,
    /// What to do.
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// XᵀX, without weights, for the terms that have no sparse part.
pub(super) struct Overlap<'m> {
    model: &'m Model,
    placement: Placement<'m>,
    sums: PairSums,
}

fn is_dense(model: &Model, term: &Term) -> bool {
    term.parts.iter().all(|part| !model.record().design.blocks[part.block].sparse)
}

impl<'m> Overlap<'m> {
    pub fn new(model: &'m Model) -> Self {
        let included = |index: usize| is_dense(model, &model.terms()[index]);
        let placement = Placement::new(&model.record().design, included);
        Self { model, sums: PairSums::zeros(&placement.layout), placement }
    }

    pub fn add(&mut self, rows: &Rows<'_>) {
        let mut tile = Tile::new(&self.placement.layout);
        for start in (0..rows.rows).step_by(TILE_ROWS) {
            let length = TILE_ROWS.min(rows.rows - start);
            tile.fill(length, |input| &rows.inputs[input][start..start + length]);
            self.sums.add(&mut tile, &[1.0; TILE_ROWS][..length]);
        }
    }

    pub fn finish(self) -> Vec<Concurvity> {
        let size = self.placement.sizes().0;
        let maps = self.placement.expand(&DMatrix::identity(size, size));
        let local = self.sums.to_matrix(&self.placement.layout).dense;
        let gram = cross_product(&maps, &product(&local, &maps));
        let norms = gram.diagonal().map(|square| if square > 0.0 { square.sqrt() } else { 1.0 });
        let mut correlations = gram.component_div(&(&norms * norms.transpose()));
        correlations.fill_diagonal(1.0 + RIDGE);
        let Ok(root) = cholesky(&correlations) else { return Vec::new() };
        let inverse = inverse_from_cholesky(&root);

        let outcomes = Outcome::all(self.model);
        let fitted: Vec<_> =
            outcomes.iter().map(|o| o.combine(self.model.coefficients())).collect();
        let measure = |term: &Term| {
            let own: Vec<usize> = term.coefficients().collect();
            let block = |matrix: &DMatrix<f64>| matrix.select_rows(&own).select_columns(&own);
            // A block of the inverse is the inverse of what the other columns leave unexplained.
            let (root, inflation) = (cholesky(&block(&correlations)).ok()?, block(&inverse));
            let ratios =
                symmetric_eigen(&outer_product(&product(&root, &inflation), &root)).ok()?;
            let worst = (1.0 - 1.0 / ratios.values.get(0)?).clamp(0.0, 1.0);
            let mut scaled =
                DMatrix::from_fn(own.len(), fitted.len(), |i, j| fitted[j][own[i]] * norms[own[i]]);
            let total = product(&root, &scaled).norm_squared();
            solve_upper_transposed(&cholesky(&inflation).ok()?, &mut scaled);
            let observed = finite(1.0 - scaled.norm_squared() / total).map(|x| x.clamp(0.0, 1.0));
            Some(Concurvity::new(term, worst, observed))
        };
        let terms = self.model.terms().iter();
        terms
            .filter(|t| t.smooth().is_some() && is_dense(self.model, t))
            .filter_map(measure)
            .collect()
    }
}

impl Concurvity {
    fn new(term: &Term, worst: f64, observed: Option<f64>) -> Self {
        let label = term.label.clone();
        let verdict = if term.smooth().is_some_and(|smooth| smooth.random) {
            Verdict::fine(format!("{label} is a random effect, whose penalty keeps it apart."))
        } else if observed > Some(HIGH) {
            Verdict::warning(format!(
                "The other terms can reproduce {} of {label}, so its shape and p-value are unstable, \
                 though predictions are not: drop or merge the terms that overlap.",
                percent(observed)
            ))
        } else {
            Verdict::fine(format!("The fitted {label} is distinct from the other terms."))
        };
        Self { label, worst, observed, verdict }
    }
}
