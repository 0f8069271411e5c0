//! Looking for a lower valley than the one that Newton's method ended in.
//!
//! A criterion may have two minima in one smoothing parameter: a wiggly fit and a straight one. So
//! each is scanned in turn with the others held, and any other dip that comes close is followed down.

use knotwork_core::{Penalty, Scale};
use nalgebra::{DMatrix, DVector};

use super::newton::{Bounds, Minimum, Objective};
use super::{Criterion, Smoothness};

/// A dip this far above the minimum may still end below it, once the other settings adjust.
const PROMISING: f64 = 1.0;
/// A valley must be lower by this much to be preferred.
const CLEARLY_LOWER: f64 = 1e-3;
/// Penalties of higher rank are not scanned.
const MOST_RANK: usize = 200;
/// Past this many penalties times p², only the closed form of the scan is used.
const MOST_WORK: usize = 500_000;
/// In log λ: the flat stretch under its upper bound, the stretch below that which is scanned, and
/// the scan's step.
const FLAT: f64 = 12.0;
const SCANNED: f64 = 24.0;
const STEP: f64 = 1.2;

fn with(settings: &DVector<f64>, j: usize, value: f64) -> DVector<f64> {
    settings.map_with_location(|i, _, own| if i == j { value } else { own })
}

impl Objective<'_> {
    /// A clearly lower minimum, if one turns up. `start` holds the settings that the fit began with.
    pub fn lower_valley(
        &self,
        found: &Minimum,
        start: &DVector<f64>,
        bounds: &Bounds,
    ) -> Option<Minimum> {
        let problem = self.working.problem;
        let estimated =
            self.working.smoothing().filter(|&j| problem.smoothness[j] == Smoothness::Estimated);
        let is_cheap = problem.penalties.len() * self.working.sums.score.len().pow(2) <= MOST_WORK;
        let follow = |current: &Minimum, settings: DVector<f64>| {
            let lower = self.minimise(self.at(settings).ok()?, bounds).ok()?;
            (lower.corrected.value < current.corrected.value - CLEARLY_LOWER).then_some(lower)
        };

        // Smooths that are penalized away may be worth having together, though none is alone.
        let mut best = None;
        let flat = estimated.clone().filter(|&j| found.settings[j] > bounds.upper[j] - FLAT);
        let flat: Vec<usize> = flat.collect();
        if is_cheap && !flat.is_empty() {
            let mut settings = found.settings.clone();
            flat.iter().for_each(|&j| settings[j] = start[j] - 2.0);
            best = follow(found, bounds.clamp(&settings));
        }
        for j in estimated.filter(|_| is_cheap || problem.criterion != Criterion::Gcv) {
            let current = best.as_ref().unwrap_or(found);
            let profile = self.profile(current, j, bounds.upper[j]).unwrap_or_default();
            let dip = other_dip(&profile, current.settings[j]);
            best =
                dip.and_then(|place| follow(current, with(&current.settings, j, place))).or(best);
        }
        best
    }

    /// The criterion's rise at values of one log λ, from `top` down.
    fn profile(&self, at: &Minimum, j: usize, top: f64) -> Option<Vec<(f64, f64)>> {
        let Penalty::Diagonal(entries) = &self.working.problem.penalties[j] else { return None };
        let dense = self.working.sums.gram.matrix.dense_size();
        if entries.len() > MOST_RANK || entries.iter().any(|&(i, _)| i >= dense) {
            return None;
        }
        let below = (0..(SCANNED / STEP) as usize).map(|i| top - FLAT - STEP * i as f64);
        let places = [top].into_iter().chain(below);
        if self.working.problem.criterion == Criterion::Gcv {
            let rise = |x: f64| {
                Some((
                    x,
                    self.at(with(&at.settings, j, x)).ok()?.corrected.value - at.corrected.value,
                ))
            };
            return Some(places.filter_map(rise).collect());
        }
        let rise = self.likelihood_along(at, j, entries)?;
        Some(places.map(|place| (place, rise(place - at.settings[j]))).collect())
    }

    /// The rise of the marginal likelihood criterion as one log λ moves, at fixed weights.
    ///
    /// With the penalty times 1 + δ, and e the eigenvalues of √S·H⁻¹·√S, log|H| rises by
    /// Σ log(1 + δe) and the penalized deviance by Σ δb²/(1 + δe), where b is √S·β in that basis.
    fn likelihood_along(
        &self,
        at: &Minimum,
        j: usize,
        entries: &[(usize, f64)],
    ) -> Option<impl Fn(f64) -> f64 + use<>> {
        let (working, trial, scale) = (self.working, &at.evaluation.trial, at.evaluation.scale);
        let lambda = trial.smoothing_parameters[j];
        let roots: Vec<(usize, f64)> =
            entries.iter().map(|&(i, d)| (i, (lambda * d).sqrt())).collect();
        let spectrum = |inverse: &DMatrix<f64>| {
            let scaled =
                |a: usize, b: usize| roots[a].1 * roots[b].1 * inverse[(roots[a].0, roots[b].0)];
            knotwork_dense::symmetric_eigen(&DMatrix::from_fn(roots.len(), roots.len(), scaled))
                .ok()
        };
        let fit = spectrum(&trial.posterior.inverse.dense)?;
        let determinant = match working.problem.criterion {
            Criterion::Ml => spectrum(&at.evaluation.probe().dense)?.values,
            _ => fit.values.clone(),
        };
        let rough = DVector::from_iterator(
            roots.len(),
            roots.iter().map(|&(i, root)| root * trial.coefficients[i]),
        );
        let rough = fit.vectors.tr_mul(&rough);
        let total = working.total_penalty(&trial.smoothing_parameters).diagonal;
        let shares: Vec<f64> = roots.iter().map(|&(i, root)| root * root / total[i]).collect();
        let rows =
            (working.problem.family.scale() != Scale::Known).then_some(working.sums.rows as f64);

        Some(move |step: f64| {
            let factor = step.exp();
            let stretch = |e: f64| (1.0 - e).max(0.0) + factor * e.clamp(0.0, 1.0);
            let deviance =
                rough.iter().zip(&fit.values).map(|(b, &e)| (factor - 1.0) * b * b / stretch(e));
            let deviance = deviance.sum::<f64>() / scale;
            let ratios = determinant
                .iter()
                .zip(&shares)
                .map(|(&e, &share)| (stretch(e) / stretch(share)).ln());
            (rows.map_or(deviance, |rows| rows * (deviance / rows).ln_1p()) + ratios.sum::<f64>())
                / 2.0
        })
    }
}

/// The lowest promising point of a profile that has a hill between it and `here`.
fn other_dip(profile: &[(f64, f64)], here: f64) -> Option<f64> {
    let is_behind_hill = |&&(place, rise): &&(f64, f64)| {
        let is_between = |x: f64| (x - here) * (place - x) > 0.0;
        rise < -CLEARLY_LOWER
            || profile.iter().any(|&(x, hill)| is_between(x) && hill > rise + CLEARLY_LOWER)
    };
    let promising = profile.iter().filter(|(_, rise)| *rise < PROMISING).filter(is_behind_hill);
    promising.min_by(|a, b| a.1.total_cmp(&b.1)).map(|&(place, _)| place)
}
