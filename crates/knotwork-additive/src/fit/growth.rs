//! `k="auto"`: doubling a basis while the fit fills it and gains from more.

use knotwork_core::Penalty;
use knotwork_model::anatomy::{Method, Term};
use knotwork_solve::likelihood::Solution;

use super::{Candidate, Fitting};
use crate::GamError;
use crate::error::Result;

/// A smooth fills its basis if it uses more than this share of it.
const FULL: f64 = 0.8;
/// A larger basis must lower the criterion by this much.
const WORTHWHILE: f64 = 2.0;

/// The sum of a value per coefficient over a term, in every linear predictor.
pub(super) fn sum_over(term: &Term, values: &[f64], size: usize) -> f64 {
    values.chunks(size).map(|own| term.coefficients().map(|index| own[index]).sum::<f64>()).sum()
}

impl Candidate {
    /// The indices of the terms that fill a basis which could be larger.
    pub(super) fn full_terms(&self) -> Vec<usize> {
        let (size, edf) = (self.assembly.sizes().1, self.solution.degrees_of_freedom.as_slice());
        let is_full = |&index: &usize| {
            let built = &self.assembly.terms[index];
            let room = built.term.coefficients().count() * (edf.len() / size);
            built.can_grow && sum_over(&built.term, edf, size) > FULL * room as f64
        };
        (0..self.assembly.terms.len()).filter(is_full).collect()
    }

    /// The criterion, made independent of how the unpenalized directions happen to be scaled.
    fn comparable_score(&self, method: Method, predictors: usize) -> f64 {
        let Solution { criterion, information, .. } = &self.solution;
        let penalized =
            Penalty::coverage(&self.assembly.penalties(predictors).0, information.size());
        let free: Vec<usize> =
            (0..information.dense_size()).filter(|&index| !penalized[index]).collect();
        match knotwork_dense::cholesky(&information.dense.select_rows(&free).select_columns(&free))
        {
            Ok(root) if method == Method::Reml => criterion - root.diagonal().map(f64::ln).sum(),
            _ => *criterion,
        }
    }
}

impl Fitting<'_> {
    pub(super) fn grow(&self, mut best: Candidate) -> Result<Candidate> {
        let mut may_grow: Vec<bool> = self.spec.smooths.iter().map(|smooth| smooth.grows).collect();
        let score = |candidate: &Candidate| {
            candidate.comparable_score(self.method, self.data.family().predictors())
        };
        loop {
            let mut full =
                best.full_terms().into_iter().filter_map(|index| best.assembly.terms[index].smooth);
            let Some(smooth) = full.find(|&smooth| may_grow[smooth]) else { return Ok(best) };
            let mut options = best.options.clone();
            options.doublings[smooth] += 1;
            match self.candidate(options) {
                Ok(larger) if score(&larger) <= score(&best) - WORTHWHILE => best = larger,
                // A basis past a limit is simply not taken.
                Ok(_) | Err(GamError::Term { .. }) => may_grow[smooth] = false,
                Err(error) => return Err(error),
            }
        }
    }
}
